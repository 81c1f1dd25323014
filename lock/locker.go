package lock

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/dict"
)

// Locker hands out locks by name. Its methods return small values that hold no state,
// so there is no need to keep them.
type Locker struct {
	backend  Backend
	local    *Local // the back end, if it can neither fail nor hang
	ownsIt   bool
	defaults Terms
	timeout  time.Duration

	id     string
	tokens atomic.Uint64

	life    context.Context // ends at Close
	end     context.CancelFunc
	busy    sync.WaitGroup // calls and goroutines that may use the back end
	closing sync.Once

	mu    sync.Mutex
	lines dict.Dict[string, *line]
	holds agenda[*hold] // every live hold, by when it next needs the watchdog
}

// New returns a Locker, which runs no goroutine while it is idle.
func New(o Options) (*Locker, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	l := &Locker{
		backend:  o.Backend,
		ownsIt:   o.Backend == nil,
		defaults: Terms{TTL: cmp.Or(o.TTL, defaultTTL), MaxHold: cmp.Or(o.MaxHold, time.Duration(never))},
		timeout:  cmp.Or(o.Timeout, defaultTimeout),
		id:       rand.Text(),
	}
	if l.ownsIt {
		l.backend = new(Local)
	}
	l.local, _ = l.backend.(*Local)
	l.life, l.end = context.WithCancel(context.Background())
	l.holds.init(&l.mu, (*hold).tend)
	return l, nil
}

// Close fails all waiters and ends all leases with [ErrClosed], releases those in the back end,
// and waits for the Locker's goroutines. It does not wait for holders to finish their work.
// An error means that some leases were left to lapse. A second call does nothing.
func (l *Locker) Close() (err error) {
	l.closing.Do(func() {
		l.mu.Lock()
		l.end()
		holds := l.holds.clear()
		for _, h := range holds {
			h.end(ErrClosed)
		}
		l.mu.Unlock()

		err = l.releaseAll(holds)
		l.holds.ringing.Wait()
		l.busy.Wait()
		if l.ownsIt {
			err = cmp.Or(err, l.local.Close())
		}
	})
	return err
}

// releaseAll gives up at the first failure, so that a dead back end delays Close only once.
func (l *Locker) releaseAll(holds []*hold) error {
	const atOnce = 16
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for _, h := range holds {
		group.Go(func() error {
			_, err := l.release(ctx, h.name, h.token)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("lock: releasing leases at Close: %w", err)
	}
	return nil
}

// enter admits a call, which must end with l.busy.Done, and says whether others await the name.
func (l *Locker) enter(ctx context.Context, name string, shape Shape) (awaited bool, err error) {
	if err := cmp.Or(checkName(name, shape), ctx.Err()); err != nil {
		return false, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return false, ErrClosed
	}
	q, awaited := l.lines.Get(name)
	if awaited {
		if err := q.shape.match(name, shape); err != nil {
			return false, err
		}
	}
	l.busy.Add(1)
	return awaited, nil
}

// newToken returns a copy of a name, and a token to use on it, in one allocation.
func (l *Locker) newToken(name string) (own, token string) {
	text := append(append(make([]byte, 0, 128), name...), l.id...)
	both := string(strconv.AppendUint(text, l.tokens.Add(1), 32))
	return both[:len(name)], both[len(name):]
}
