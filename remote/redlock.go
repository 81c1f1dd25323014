package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/lock"
)

const (
	defaultDrift        = 0.01
	defaultRestartDelay = time.Minute
	maxVoteTimeout      = 500 * time.Millisecond
	minVoteTimeout      = 10 * time.Millisecond
	minRedlockSeats     = 3
)

// RedlockOptions configures a [Redlock].
type RedlockOptions struct {
	// Prefix and AllowEviction are those of [LockOptions].
	Prefix        string
	AllowEviction bool

	// Timeout limits the wait for each server. The default is a tenth of the lease's TTL, from 10 to 500 ms.
	Timeout time.Duration

	// Drift is the share of a TTL by which a server's clock may run fast. The default is 0.01.
	Drift float64

	// RestartDelay is how long a server that has restarted, and so may have forgotten its votes, casts none. It is also
	// the longest TTL, and must be the same in every process. The default is a minute. It needs the INFO command.
	// Servers that are all new vote at once, if they all answer.
	RestartDelay time.Duration

	// TrustRestart does without RestartDelay. That is safe only if the servers sync every write to disk.
	TrustRestart bool
}

// Redlock is a [lock.Backend] on independent servers, which grant a lease by vote.
//
// Mutexes and read-write mutexes need a majority. A semaphore of k needs more than k/(k+1) of the
// servers, so that any k+1 holders would share one. Counting a latch down needs them all, and
// waiting for it a majority. Waiters of different Lockers go in no order.
type Redlock struct {
	options RedlockOptions
	seats   []*seat
	rounds  atomic.Int64

	life  context.Context // ends at Close
	end   context.CancelFunc
	calls sync.WaitGroup

	mu       sync.Mutex
	repeated error // two seats have turned out to be one server
}

// NewRedlock returns a back end for [lock.Options], on three servers or more. It does no I/O: if two
// clients turn out to reach one server, calls fail with [lock.ErrInvalid].
func NewRedlock(clients []redis.UniversalClient, o RedlockOptions) (*Redlock, error) {
	switch {
	case len(clients) < minRedlockSeats:
		return nil, fmt.Errorf("remote: Redlock needs at least %d servers, not %d", minRedlockSeats, len(clients))
	case o.Timeout < 0:
		return nil, fmt.Errorf("remote: Timeout is %v, and must not be negative", o.Timeout)
	case o.RestartDelay < 0:
		return nil, fmt.Errorf("remote: RestartDelay is %v, and must not be negative", o.RestartDelay)
	case o.RestartDelay > 0 && o.TrustRestart:
		return nil, errors.New("remote: RestartDelay and TrustRestart are both set")
	case math.IsNaN(o.Drift) || o.Drift < 0 || o.Drift > 0.5:
		return nil, fmt.Errorf("remote: Drift is %v, and must be from 0 to 0.5", o.Drift)
	}
	if o.Drift = cmp.Or(o.Drift, defaultDrift); !o.TrustRestart {
		o.RestartDelay = cmp.Or(o.RestartDelay, defaultRestartDelay)
	}
	b := &Redlock{options: o}
	for i, client := range clients {
		locks, err := NewLocks(client, LockOptions{Prefix: o.Prefix, AllowEviction: o.AllowEviction})
		if err != nil {
			return nil, err
		}
		if first := slices.Index(clients, client); first < i {
			return nil, sameServer(first, i)
		}
		b.seats = append(b.seats, &seat{Locks: locks, index: i})
	}
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Close ends the subscriptions and calls, and makes later ones return [lock.ErrClosed]. Close its Lockers first.
func (b *Redlock) Close() error {
	b.mu.Lock()
	b.end()
	b.mu.Unlock()
	b.calls.Wait()
	for _, s := range b.seats {
		s.watches.close()
	}
	return nil
}

func (b *Redlock) majority() int { return len(b.seats)/2 + 1 }

// quorum is the fewest votes by which holders that do not fit together must share a server.
// The smallest such set has two members, or for a semaphore up to one more than its permits.
func (b *Redlock) quorum(shape lock.Shape) int {
	n := len(b.seats)
	if shape.Kind != lock.KindSemaphore {
		return b.majority()
	}
	return n - (n-1)/(min(shape.Capacity, n)+1)
}

func (b *Redlock) timeout(ttl time.Duration) time.Duration {
	return cmp.Or(b.options.Timeout, min(max(ttl/10, minVoteTimeout), maxVoteTimeout))
}

func (b *Redlock) valid(ttl time.Duration) time.Duration {
	return ttl - time.Duration(float64(ttl)*b.options.Drift)
}

// CountDown implements [lock.Backend]. No server counts more arrivals than there were, so the one that
// has most is right. Arrivals on different majorities could leave every server short, so each goes to all.
func (b *Redlock) CountDown(ctx context.Context, a lock.Arrival) (lock.Tally, error) {
	if err := ctx.Err(); err != nil {
		return lock.Tally{}, err
	}
	quorum := b.majority()
	if a.Token != "" {
		quorum = len(b.seats)
	}
	votes, err := b.poll(ctx, b.timeout(longestWait), quorum, func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.countDown(ctx, a)
	})
	if err = cmp.Or(err, b.mismatch(votes, a.Name, latchShape(a)), votes.require(len(votes.yes), quorum)); err != nil {
		return lock.Tally{}, err
	}
	return lock.Tally{Remaining: int(slices.MinFunc(votes.yes, byFirstValue).values[0])}, nil
}

// Watch implements [lock.Backend].
func (b *Redlock) Watch(ctx context.Context, name string, wake func()) (stop func(), err error) {
	var stops []func()
	stop = func() {
		for _, stop := range stops {
			stop()
		}
	}
	for _, s := range b.seats {
		one, err := s.Watch(ctx, name, wake)
		if err != nil {
			stop()
			return nil, err
		}
		stops = append(stops, one)
	}
	return stop, nil
}
