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

// ErrNoQuorum means that too few of a [Redlock]'s servers answered.
var ErrNoQuorum = errors.New("remote: too few servers answered")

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

// Acquire implements [lock.Backend]. One round collects votes, and a second records the highest of
// their fences on a quorum, where the next holder must come across it.
func (b *Redlock) Acquire(ctx context.Context, c lock.Claim) (lock.Grant, error) {
	if err := cmp.Or(ctx.Err(), b.checkTTL(c.TTL)); err != nil {
		return lock.Grant{}, err
	}
	round, began := b.rounds.Add(1), time.Now()
	votes, err := b.collect(ctx, c, round)
	if err == nil && len(votes.yes) >= b.quorum(c.Shape) {
		fence := votes.highest()
		if err = b.record(ctx, c, fence); err == nil {
			return lock.Grant{Fence: fence * fenceScale, Valid: b.valid(c.TTL)}, nil
		}
	}
	if len(votes.no)+len(votes.mismatches) < len(b.seats) {
		b.giveBack(ctx, c, round)
	}
	if err != nil {
		return lock.Grant{}, err
	}
	return lock.Grant{RetryAfter: votes.retryAfter(len(b.seats)-b.quorum(c.Shape), time.Since(began))}, nil
}

func (b *Redlock) collect(ctx context.Context, c lock.Claim, round int64) (ballot, error) {
	quorum, timeout := b.quorum(c.Shape), b.timeout(c.TTL)
	c.TTL = 3 * min(timeout, longestWait) // a vote need only outlast both rounds
	c.Patience = 0                        // lines in different orders would deadlock
	ask := func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.acquire(ctx, c, round, s.voter(b.options.RestartDelay))
	}
	votes, err := b.poll(ctx, timeout, quorum, ask)
	if err == nil && errors.Is(votes.require(votes.answered(), quorum), errYoung) && b.admitFounders(ctx, timeout) {
		votes, err = b.poll(ctx, timeout, quorum, ask)
	}
	return votes, cmp.Or(err, b.mismatch(votes, c.Name, c.Shape), votes.require(votes.answered(), quorum))
}

func (b *Redlock) record(ctx context.Context, c lock.Claim, fence int64) error {
	quorum := b.quorum(c.Shape)
	votes, err := b.poll(ctx, b.timeout(c.TTL), quorum, func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.extend(ctx, c.Name, c.Token, c.TTL, fence)
	})
	return cmp.Or(err, votes.require(len(votes.yes), quorum))
}

// giveBack also goes to servers that did not answer, and goes on if the context has ended. It names
// its round, so that if it is late it cannot take a vote from the token's next attempt.
func (b *Redlock) giveBack(ctx context.Context, c lock.Claim, round int64) {
	_, _ = b.poll(ctx, b.timeout(c.TTL), 0, func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.release(ctx, c.Name, c.Token, round)
	})
}

// mismatch disregards a minority, which may only have missed a release.
func (b *Redlock) mismatch(votes ballot, name string, shape lock.Shape) error {
	if len(votes.mismatches) <= len(b.seats)-b.majority() {
		return nil
	}
	return votes.mismatches[0].mismatch(name, shape)
}

// Extend implements [lock.Backend]. It also asks for the votes that the lease lacks, so that one
// which began with a bare quorum outlives the loss of a server.
func (b *Redlock) Extend(ctx context.Context, name, token string, ttl time.Duration) (time.Duration, error) {
	if err := cmp.Or(ctx.Err(), b.checkTTL(ttl)); err != nil {
		return 0, err
	}
	votes, err := b.poll(ctx, b.timeout(ttl), b.majority(), func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.extend(ctx, name, token, ttl, 0)
	})
	if err != nil {
		return 0, err
	}
	c := lock.Claim{Name: name, Token: token, TTL: ttl}
	if len(votes.yes) > 0 {
		lease := votes.yes[0].values
		c.Shape, c.Weight = shapeOf(lease[1], lease[2]), int(lease[3])
	}
	quorum := b.quorum(c.Shape)
	if len(votes.no) > len(b.seats)-quorum {
		return 0, lock.ErrNotHeld
	}
	err = votes.require(len(votes.yes), quorum)
	// A server that lagged may be the one that a semaphore's larger quorum needs.
	if len(votes.yes) > 0 && (len(votes.no) > 0 || err != nil) && b.widen(ctx, c, votes.highest()) == nil {
		err = nil
	}
	if err != nil {
		return 0, err
	}
	return b.valid(ttl), nil
}

func (b *Redlock) widen(ctx context.Context, c lock.Claim, fence int64) error {
	if _, err := b.collect(ctx, c, b.rounds.Add(1)); err != nil {
		return err
	}
	return b.record(ctx, c, fence)
}

// Release implements [lock.Backend].
func (b *Redlock) Release(ctx context.Context, name, token string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	votes, err := b.poll(ctx, b.timeout(longestWait), b.majority(), func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.release(ctx, name, token, lastRound)
	})
	if err == nil && len(votes.no) > len(b.seats)-b.majority() {
		return lock.ErrNotHeld
	}
	return cmp.Or(err, votes.require(votes.answered(), b.majority()))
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
