package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/lock"
)

var (
	acquireScript   = luaScript(needsMemory, "server", "lock", "lock_acquire")
	extendScript    = luaScript(evenIfFull, "lock", "lock_extend")
	releaseScript   = luaScript(evenIfFull, "lock", "lock_release")
	countDownScript = luaScript(needsMemory, "lock", "lock_countdown")
)

const (
	// fenceScale turns a server's microseconds into the nanoseconds of [lock.Local], so that fences
	// go on rising when a program moves from one back end to the other.
	fenceScale = 1000

	// lastRound is above every round of Redlock, and exact in Lua.
	lastRound = 1 << 52

	longestWait = 24 * time.Hour
)

// LockOptions configures [Locks].
type LockOptions struct {
	// Prefix begins every key and channel. The default is "marrow:".
	Prefix string

	// AllowEviction accepts a server that evicts keys when it is full, and may so give a lock
	// to a second holder. Without it, such a server gets [ErrEviction].
	AllowEviction bool
}

// Locks is a [lock.Backend] on one server, Sentinel set-up or Cluster. A failover or a restart can
// lose a lease, whose holder learns of that at its next renewal; fences guard against this.
type Locks struct {
	client        redis.UniversalClient
	prefix        string
	checkEviction bool
	highestFence  atomic.Int64 // of any name; it carries the order over to a server whose clock is behind
	watches       lockWatches
}

// NewLocks returns a back end for [lock.Options]. It does no I/O.
func NewLocks(client redis.UniversalClient, o LockOptions) (*Locks, error) {
	switch client.(type) {
	case nil:
		return nil, errNilClient
	case *redis.Ring:
		return nil, errors.New("remote: a Ring moves keys to another server when one fails, so it cannot hold locks")
	}
	b := &Locks{client: client, prefix: cmp.Or(o.Prefix, standardPrefix) + "lock:", checkEviction: !o.AllowEviction}
	b.watches.client, b.watches.prefix = client, b.prefix
	return b, nil
}

// Close ends the subscription, and makes later calls return [lock.ErrClosed]. Close its Lockers first.
func (b *Locks) Close() error {
	b.watches.close()
	return nil
}

func (b *Locks) run(ctx context.Context, script *redis.Script, name string, args ...any) (scriptReply, error) {
	if b.watches.closed.Load() {
		return scriptReply{}, lock.ErrClosed
	}
	return runScript(ctx, b.client, script, taggedKey(b.prefix, name), args...)
}

func waitOf(millis int64) time.Duration {
	return time.Duration(min(millis, longestWait.Milliseconds())) * time.Millisecond
}

func shapeOf(kind, capacity int64) lock.Shape {
	return lock.Shape{Kind: lock.Kind(kind), Capacity: int(capacity)}
}

func (r scriptReply) mismatch(name string, wanted lock.Shape) error {
	if r.status != statusMismatch {
		return nil
	}
	return fmt.Errorf("%w: %q is %v, not %v", lock.ErrMismatch, name, shapeOf(r.values[0], r.values[1]), wanted)
}

func (r scriptReply) held() error {
	if r.status != statusYes {
		return lock.ErrNotHeld
	}
	return nil
}

// Acquire implements [lock.Backend].
func (b *Locks) Acquire(ctx context.Context, c lock.Claim) (lock.Grant, error) {
	r, err := b.acquire(ctx, c, 0, voter{})
	if err = cmp.Or(err, r.mismatch(c.Name, c.Shape)); err != nil {
		return lock.Grant{}, err
	}
	if r.status == statusNo {
		return lock.Grant{RetryAfter: waitOf(r.values[0])}, nil
	}
	return lock.Grant{Fence: r.values[0] * fenceScale, Valid: c.TTL, Free: int(r.values[1])}, nil
}

// acquire asks for a lease, or in a round of Redlock for a vote.
func (b *Locks) acquire(ctx context.Context, c lock.Claim, round int64, v voter) (scriptReply, error) {
	r, err := b.run(ctx, acquireScript, c.Name, c.Token, int(c.Shape.Kind), c.Shape.Capacity, c.Weight,
		millis(c.TTL), millis(c.Patience), b.highestFence.Load(), round, millis(v.minUptime), v.founder, b.checkEviction)
	if r.status == statusYes {
		b.noteFence(r.values[0])
	}
	return r, err
}

func (b *Locks) noteFence(fence int64) {
	for seen := b.highestFence.Load(); seen < fence && !b.highestFence.CompareAndSwap(seen, fence); {
		seen = b.highestFence.Load()
	}
}

// Extend implements [lock.Backend].
func (b *Locks) Extend(ctx context.Context, name, token string, ttl time.Duration) (time.Duration, error) {
	r, err := b.extend(ctx, name, token, ttl, 0)
	if err = cmp.Or(err, r.held()); err != nil {
		return 0, err
	}
	return ttl, nil
}

// extend also gives the lease another fence, unless that is zero.
func (b *Locks) extend(ctx context.Context, name, token string, ttl time.Duration, fence int64) (scriptReply, error) {
	b.noteFence(fence)
	return b.run(ctx, extendScript, name, token, millis(ttl), fence)
}

// Release implements [lock.Backend].
func (b *Locks) Release(ctx context.Context, name, token string) error {
	r, err := b.release(ctx, name, token, lastRound)
	return cmp.Or(err, r.held())
}

// release takes back what a token got up to a round.
func (b *Locks) release(ctx context.Context, name, token string, round int64) (scriptReply, error) {
	call := 1 + rand.Int64N(lastRound)
	return b.run(ctx, releaseScript, name, token, call, round)
}

// CountDown implements [lock.Backend].
func (b *Locks) CountDown(ctx context.Context, a lock.Arrival) (lock.Tally, error) {
	r, err := b.countDown(ctx, a)
	if err = cmp.Or(err, r.mismatch(a.Name, latchShape(a))); err != nil {
		return lock.Tally{}, err
	}
	return lock.Tally{Remaining: int(r.values[0])}, nil
}

func (b *Locks) countDown(ctx context.Context, a lock.Arrival) (scriptReply, error) {
	return b.run(ctx, countDownScript, a.Name, a.Token, a.Count, millis(a.TTL), b.checkEviction)
}

func latchShape(a lock.Arrival) lock.Shape {
	return lock.Shape{Kind: lock.KindLatch, Capacity: a.Count}
}

// Watch implements [lock.Backend]. It does not wait for the subscription, but wakes once that stands.
func (b *Locks) Watch(ctx context.Context, name string, wake func()) (stop func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return b.watches.add(taggedKey(b.prefix, name), wake)
}
