package lock

import (
	"container/list"
	"time"
)

// A resource is a name in use.
type resource struct {
	name    string
	shape   Shape
	used    int             // weight held, or arrivals at a latch
	line    list.List       // of *ticket
	own     ticket          // room for one ticket, which is all that an uncontended name needs; or a latch's life
	arrived map[string]bool // a latch's tokens, until it opens
}

// A ticket is a lease, a place in line, or the life of a latch.
type ticket struct {
	booking
	of       *resource
	token    string // empty for the life of a latch
	weight   int
	fence    int64         // not zero for a lease
	place    *list.Element // not nil while in line
	patience time.Duration
}

// open returns a name's resource. If that is new, it keeps the string.
func (b *Local) open(name string, shape Shape) (*resource, error) {
	r, ok := b.names.Get(name)
	if ok {
		return r, r.shape.match(name, shape)
	}
	if r, b.spare = b.spare, nil; r == nil {
		r = new(resource)
	}
	r.name, r.shape = name, shape
	b.names.Set(name, r)
	return r, nil
}

func (r *resource) free() int { return r.shape.Capacity - r.used }

func (r *resource) first() *ticket {
	if e := r.line.Front(); e != nil {
		return e.Value.(*ticket)
	}
	return nil
}

// find returns a token's ticket, or nil. The resource may be nil too.
func (b *Local) find(r *resource, token string) *ticket {
	if r != nil && r.own.token == token && token != "" {
		return &r.own
	}
	if t, ok := b.tickets.Get(token); ok && t.of == r {
		return t
	}
	return nil
}

func (b *Local) issue(r *resource, c Claim) *ticket {
	t := &r.own
	if t.of != nil {
		t = new(ticket)
		b.tickets.Set(c.Token, t)
	}
	t.of, t.token, t.weight, t.patience = r, c.Token, c.Weight, c.Patience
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
	if t.token == "" {
		b.names.Delete(r.name)
		return
	}
	b.lapses.cancel(t)
	if t.leaveLine(); t.fence != 0 {
		r.used -= t.weight
	}
	if t == &r.own {
		r.own = ticket{}
	} else {
		b.tickets.Delete(t.token)
	}
	b.settle(r, now)
}

// settle calls the first in line once it fits, and frees a name that is idle.
func (b *Local) settle(r *resource, now instant) {
	switch first := r.first(); {
	case first == nil && r.used == 0:
		b.names.Delete(r.name)
		b.spare = r
	case first != nil && first.rank == 0 && first.weight <= r.free():
		b.lapses.book(first, now.add(first.patience))
		b.notify(r.name)
	}
}
