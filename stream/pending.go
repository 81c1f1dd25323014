package stream

import (
	"math"
	"time"
)

// pending is an entry that a group has delivered, and that has not been acknowledged.
type pending struct {
	link
	id         ID
	owner      *Consumer // nil after Nack
	time       int64     // of the last delivery; 0 after Nack
	deliveries int64
}

var pendingSize = sizeOf[pending]("")

// idleFor reports whether the entry has waited long enough to be claimed.
func (p *pending) idleFor(minIdle time.Duration, now int64) bool {
	ms := minIdle.Milliseconds()
	return p.owner == nil || ms <= 0 || now-p.time >= ms
}

func (p *pending) idle(now int64) time.Duration {
	return time.Duration(max(now-p.time, 0)) * time.Millisecond
}

// redelivered raises the count of deliveries, which stops at its highest.
func (p *pending) redelivered() { p.deliveries = min(p.deliveries, math.MaxInt64-1) + 1 }

// track makes an entry pending with an owner, which may be nil.
func (g *Group) track(id ID, owner *Consumer, at, deliveries int64) *pending {
	p := &pending{id: id, time: at, deliveries: deliveries}
	before := g.pending.MemoryUsage()
	g.pending.add(p)
	g.stream.bytes += pendingSize + g.pending.MemoryUsage() - before
	g.setOwner(p, owner)
	g.enqueue(p)
	return p
}

// hand gives a pending entry another owner and time.
func (g *Group) hand(p *pending, owner *Consumer, at int64) {
	g.dequeue(p)
	g.setOwner(p, owner)
	p.time = at
	g.enqueue(p)
}

func (g *Group) setOwner(p *pending, owner *Consumer) {
	if p.owner == owner {
		return
	}
	if c := p.owner; c != nil {
		before := c.pending.MemoryUsage()
		c.pending.remove(p.id)
		g.stream.bytes += c.pending.MemoryUsage() - before
	}
	if p.owner = owner; owner != nil {
		before := owner.pending.MemoryUsage()
		owner.pending.add(p)
		g.stream.bytes += owner.pending.MemoryUsage() - before
	}
}

// Ack ends an entry's being pending, and reports whether it was.
func (g *Group) Ack(id ID) bool {
	before := g.pending.MemoryUsage()
	p := g.pending.remove(id)
	if p == nil {
		return false
	}
	g.stream.bytes -= pendingSize + before - g.pending.MemoryUsage()
	g.dequeue(p)
	g.setOwner(p, nil)
	return true
}

// NackMode says what giving an entry up does to its count of deliveries.
type NackMode uint8

// The modes.
const (
	Fail   NackMode = iota // it stays
	Silent                 // it falls by one, as if the entry had not been delivered
	Fatal                  // it becomes the highest int64
)

// NackOptions are the options of [Group.Nack].
type NackOptions struct {
	Mode NackMode
	// With SetDeliveries, the count becomes Deliveries whatever the mode.
	SetDeliveries bool
	Deliveries    int64
	// Force also takes an entry that is in the stream but not pending.
	Force bool
}

// Nack leaves a pending entry with no owner, to be claimed at once and before all others. It reports whether it did.
func (g *Group) Nack(id ID, o NackOptions) bool {
	p := g.pending.get(id)
	switch {
	case p != nil:
		g.hand(p, nil, 0)
	case o.Force && g.stream.visit(new(row), id) != nil:
		p = g.track(id, nil, 0, 0)
	default:
		return false
	}
	switch {
	case o.SetDeliveries:
		p.deliveries = max(o.Deliveries, 0)
	case o.Mode == Silent:
		p.deliveries = max(p.deliveries-1, 0)
	case o.Mode == Fatal:
		p.deliveries = math.MaxInt64
	}
	return true
}
