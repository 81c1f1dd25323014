package stream

import (
	"math"
	"time"
)

// Consumer is a member of a [Group]. It must not be used after it, or its group, has been deleted.
type Consumer struct {
	group   *Group
	name    string
	seen    int64 // when it last asked for entries
	active  int64 // when it last got any to acknowledge, or Unknown
	pending pendingList
}

// Read delivers up to count entries that are new to the group. Unless noAck is set, they become pending.
func (c *Consumer) Read(count int, noAck bool, now int64) []Entry {
	g, s := c.group, c.group.stream
	c.seen = now
	start, ok := g.lastID.Next()
	if !ok || s.lastID.Less(start) {
		return nil
	}
	var out collector
	if s.collect(&out, start, MaxID(), orAll(count), forward); len(out.entries) == 0 {
		return nil
	}
	out.node.finger = int32(out.at)
	first, _ := s.edge(forward)
	// Entries are pending already only if the group has been moved back, or they were claimed by force.
	mayBePending := !noAck && g.pending.Len() > 0 && !g.pending.highest().id.Less(start)
	for _, e := range out.entries {
		if g.advance(e.ID, first); noAck {
			continue
		}
		if mayBePending {
			g.Ack(e.ID)
		}
		g.track(e.ID, c, now, 1)
		c.active = now
	}
	return out.entries
}

// Behind reports whether entries have been added since the last that the group was given.
func (c *Consumer) Behind() bool { return c.group.lastID.Less(c.group.stream.lastID) }

// History delivers again up to count of the consumer's pending entries that are above an ID.
func (c *Consumer) History(after ID, count int, now int64) []Entry {
	var (
		out collector
		r   row
	)
	c.seen, count = now, orAll(count)
	out.expect(min(count, c.pending.Len(), pageSize))
	c.pending.from(after, func(p *pending) bool {
		if p.id == after {
			return true
		}
		if out.due <= 0 {
			out.due = pageSize
		}
		if n := c.group.stream.visit(&r, p.id); n != nil {
			out.add(n, &r)
			c.group.hand(p, c, now)
			p.redelivered()
		} else {
			out.entries = append(out.entries, Entry{ID: p.id})
		}
		return len(out.entries) < count
	})
	return out.entries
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
