package lock

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/dict"
)

// Local is a [Backend] in this process's memory. It evicts nothing, and frees a name as
// soon as it is idle. A Locker makes its own by default; make one to share it among several.
// The zero Local is ready to use.
type Local struct {
	mu       sync.Mutex
	names    dict.Dict[string, *resource]
	tickets  dict.Dict[string, *ticket] // by token, but for each resource's own
	watchers dict.Dict[string, *list.List]
	lapses   agenda[*ticket]
	spare    *resource // the last to go idle, for the next new name
	closed   bool
}

// Close forgets everything, and makes later calls return [ErrClosed]. Close its Lockers first.
func (b *Local) Close() error {
	b.mu.Lock()
	b.closed = true
	b.lapses.clear()
	for name := range b.watchers.All() {
		b.notify(name)
	}
	b.names, b.tickets = dict.Dict[string, *resource]{}, dict.Dict[string, *ticket]{}
	b.mu.Unlock()
	b.lapses.ringing.Wait()
	return nil
}

// begin locks b, unless it fails, and drops what has lapsed.
func (b *Local) begin(ctx context.Context) (now instant, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return 0, ErrClosed
	}
	if b.lapses.due == nil {
		b.lapses.init(&b.mu, b.drop)
	}
	return b.lapses.catchUp(), nil
}

// Acquire implements [Backend].
func (b *Local) Acquire(ctx context.Context, c Claim) (Grant, error) {
	now, err := b.begin(ctx)
	if err != nil {
		return Grant{}, err
	}
	defer b.mu.Unlock()
	r, err := b.open(c.Name, c.Shape)
	if err != nil {
		return Grant{}, err
	}
	defer b.settle(r, now)

	t := b.find(r, c.Token)
	switch first := r.first(); {
	case t != nil && t.fence != 0:
		b.prolong(t, now.add(c.TTL))
	case (first == nil || first == t) && c.Weight <= r.free():
		if t == nil {
			t = b.issue(r, c)
		}
		t.leaveLine()
		t.fence = nextFence(b.lapses.clock.Started().UnixNano() + int64(now))
		r.used += t.weight
		b.lapses.book(t, now.add(c.TTL))
	default:
		if t == nil && c.Patience > 0 {
			t = b.issue(r, c)
			t.place = r.line.PushBack(t)
		}
		return Grant{}, nil
	}
	g := Grant{Fence: t.fence, Valid: c.TTL}
	if r.line.Len() == 0 {
		g.Free = r.free()
	}
	return g, nil
}

// lastFence serves every name and every Local, so that no idle name need be remembered.
var lastFence atomic.Int64

// nextFence keeps up with the wall clock, which carries the order across a restart:
// no process grants a lease every nanosecond.
func nextFence(unixNano int64) int64 {
	for {
		last := lastFence.Load()
		if next := max(last+1, unixNano); lastFence.CompareAndSwap(last, next) {
			return next
		}
	}
}

// Extend implements [Backend].
func (b *Local) Extend(ctx context.Context, name, token string, ttl time.Duration) (time.Duration, error) {
	now, err := b.begin(ctx)
	if err != nil {
		return 0, err
	}
	defer b.mu.Unlock()
	r, _ := b.names.Get(name)
	t := b.find(r, token)
	if t == nil || t.fence == 0 {
		return 0, ErrNotHeld
	}
	b.prolong(t, now.add(ttl))
	return ttl, nil
}

// Release implements [Backend].
func (b *Local) Release(ctx context.Context, name, token string) error {
	now, err := b.begin(ctx)
	if err != nil {
		return err
	}
	defer b.mu.Unlock()
	r, _ := b.names.Get(name)
	t := b.find(r, token)
	if t == nil {
		return ErrNotHeld
	}
	b.drop(t, now)
	return nil
}
