package lock

import (
	"container/list"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/dict"
)

// Local is a [Backend] in this process's memory. It evicts nothing, and frees a name as
// soon as it is idle. A Locker makes its own by default; make one to share it among several.
type Local struct {
	mu       sync.Mutex
	names    dict.Dict[string, *resource]
	tickets  dict.Dict[string, *ticket] // by token
	watchers dict.Dict[string, *list.List]
	lapses   agenda[*ticket]
	closed   bool
}

// A resource is a name in use.
type resource struct {
	name  string
	shape Shape
	used  int       // weight held, or arrivals at a latch
	line  list.List // of *ticket
	latch *latchState
}

// A ticket is a lease, a place in line, or the life of a latch.
type ticket struct {
	booking
	of       *resource
	token    string
	weight   int
	fence    int64         // not zero for a lease
	place    *list.Element // not nil while in line
	patience time.Duration
}

// NewLocal returns a back end in which nothing is held.
func NewLocal() *Local {
	b := new(Local)
	b.lapses.init(&b.mu, b.drop)
	return b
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
	return b.lapses.catchUp(), nil
}

func (b *Local) open(name string, shape Shape) (*resource, error) {
	r, ok := b.names.Get(name)
	if !ok {
		r = &resource{name: strings.Clone(name), shape: shape}
		b.names.Set(r.name, r)
	}
	return r, r.shape.match(name, shape)
}

func (r *resource) free() int { return r.shape.Capacity - r.used }

func (r *resource) first() *ticket {
	if e := r.line.Front(); e != nil {
		return e.Value.(*ticket)
	}
	return nil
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

	t := b.find(c.Name, c.Token)
	switch first := r.first(); {
	case t != nil && t.fence != 0:
		b.prolong(t, now.add(c.TTL))
	case (first == nil || first == t) && c.Weight <= r.free():
		if t == nil {
			t = b.issue(r, c)
		}
		t.leaveLine()
		t.fence = nextFence(b.lapses.base.UnixNano() + int64(now))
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
	t := b.find(name, token)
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
	t := b.find(name, token)
	if t == nil {
		return ErrNotHeld
	}
	b.drop(t, now)
	return nil
}

func (b *Local) find(name, token string) *ticket {
	if t, ok := b.tickets.Get(token); ok && t.of.name == name {
		return t
	}
	return nil
}

func (b *Local) issue(r *resource, c Claim) *ticket {
	t := &ticket{of: r, token: c.Token, weight: c.Weight, patience: c.Patience}
	b.tickets.Set(t.token, t)
	return t
}

func (b *Local) prolong(t *ticket, until instant) { b.lapses.book(t, max(t.at, until)) }

func (t *ticket) leaveLine() {
	if t.place != nil {
		t.of.line.Remove(t.place)
		t.place = nil
	}
}

func (b *Local) drop(t *ticket, now instant) {
	r := t.of
	if r.latch != nil {
		b.names.Delete(r.name)
		return
	}
	b.lapses.cancel(t)
	b.tickets.Delete(t.token)
	if t.leaveLine(); t.fence != 0 {
		r.used -= t.weight
	}
	b.settle(r, now)
}

// settle calls the first in line once it fits, and frees a name that is idle.
func (b *Local) settle(r *resource, now instant) {
	switch first := r.first(); {
	case first == nil && r.used == 0:
		b.names.Delete(r.name)
	case first != nil && first.rank == 0 && first.weight <= r.free():
		b.lapses.book(first, now.add(first.patience))
		b.notify(r.name)
	}
}
