package stream

import (
	"math"
	"time"
)

// ClaimOptions are the options of [Consumer.Claim].
type ClaimOptions struct {
	// MinIdle must have passed since an entry was last delivered.
	MinIdle time.Duration
	// Idle backdates the new delivery. It is ignored if negative, or if it reaches before 1970.
	Idle time.Duration
	// With SetDeliveries, the count of deliveries becomes Deliveries.
	SetDeliveries bool
	Deliveries    int64
	// Force also takes an entry that is in the stream but not pending.
	Force bool
	// JustID returns no fields, and does not count as a delivery.
	JustID bool
	// LastID moves the group on to that ID, if it is behind.
	LastID ID
}

// Claim takes the given pending entries from their owners. Those that have been deleted stop being pending.
// It also reports whether the group has changed.
func (c *Consumer) Claim(ids []ID, o ClaimOptions, now int64) (claimed []Entry, changed bool) {
	var (
		out collector
		r   row
	)
	g, at, idle := c.group, now, o.Idle.Milliseconds()
	if c.seen = now; idle > 0 && idle <= now {
		at -= idle
	}
	if g.lastID.Less(o.LastID) {
		g.lastID, changed = o.LastID, true
	}
	if out.expect(len(ids)); len(ids) > pageSize {
		out.large = map[ID][]string{}
	}
	for _, id := range ids {
		n := g.stream.visit(&r, id)
		if n == nil {
			changed = g.Ack(id) || changed
			continue
		}
		p := g.pending.get(id)
		if p == nil && o.Force {
			p = g.track(id, nil, 0, 1)
		}
		if p == nil || !p.idleFor(o.MinIdle, now) {
			continue
		}
		if c.take(&out, p, n, &r, at, now, o.JustID); o.SetDeliveries {
			p.deliveries = max(o.Deliveries, 0)
		}
	}
	return out.entries, changed || len(out.entries) > 0
}

// AutoClaim is [Consumer.Claim] for the pending entries from start on, until it has claimed or found deleted
// count of them, or looked at ten times as many. It returns where to go on from, which is zero at the end.
func (c *Consumer) AutoClaim(start ID, minIdle time.Duration, count int, justID bool, now int64) (claimed []Entry, deleted []ID, next ID) {
	const looksEach = 10
	var (
		out collector
		r   row
	)
	g := c.group
	c.seen, count = now, min(orAll(count), math.MaxInt/looksEach)
	looks := count * looksEach
	g.pending.from(start, func(p *pending) bool {
		if looks--; looks < 0 || count == 0 {
			next = p.id
			return false
		}
		switch n := g.stream.visit(&r, p.id); {
		case n == nil:
			g.Ack(p.id)
			deleted = append(deleted, p.id)
			count--
		case p.idleFor(minIdle, now):
			if out.due <= 0 {
				out.expect(min(count, g.pending.Len(), pageSize))
			}
			c.take(&out, p, n, &r, now, now, justID)
			count--
		}
		return true
	})
	return out.entries, deleted, next
}

// ClaimIdle takes up to count pending entries that have been idle for minIdle, in whole milliseconds:
// the unowned, and then the longest idle. It sets their Claimed, and passes over those that have been deleted.
func (c *Consumer) ClaimIdle(minIdle time.Duration, count int, now int64) []Entry {
	var (
		out    collector
		r      row
		g      = c.group
		before []Delivery
		taken  = make([]*pending, 0, 16)
	)
	c.seen, count = now, orAll(count)
	for p := range g.claimable {
		if len(taken) == count || !p.idleFor(minIdle, now) {
			break
		}
		taken = append(taken, p)
	}
	if len(taken) > 0 {
		out.expect(len(taken))
		before = make([]Delivery, len(taken))
	}
	for i, p := range taken {
		before[i] = Delivery{p.idle(now), p.deliveries}
		c.take(&out, p, g.stream.visit(&r, p.id), &r, now, now, false)
		out.entries[i].Claimed = &before[i]
	}
	return out.entries
}

// UntilIdle returns how long it is until [Consumer.ClaimIdle] will find an entry, if any is pending.
func (g *Group) UntilIdle(minIdle time.Duration, now int64) (wait time.Duration, ok bool) {
	for p := range g.claimable {
		if p.idleFor(minIdle, now) {
			return 0, true
		}
		return minIdle.Truncate(time.Millisecond) - p.idle(now), true
	}
	return 0, false
}

// take claims a pending entry that is in the stream.
func (c *Consumer) take(out *collector, p *pending, n *node, r *row, at, now int64, justID bool) {
	c.group.hand(p, c, at)
	c.active = now
	if justID {
		out.entries = append(out.entries, Entry{ID: p.id})
		return
	}
	out.addOnce(n, r)
	p.redelivered()
}
