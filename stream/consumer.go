package stream

import (
	"iter"
	"strings"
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

// Consumer returns the consumer with a name, or nil.
func (g *Group) Consumer(name string) *Consumer {
	c, _ := g.consumers.Get(name)
	return c
}

// Consumers yields the consumers in order of name.
func (g *Group) Consumers() iter.Seq[*Consumer] { return g.consumers.Values() }

// AddConsumer returns the consumer with a name, and whether it had to make it.
func (g *Group) AddConsumer(name string, now int64) (c *Consumer, added bool) {
	if c = g.Consumer(name); c != nil {
		return c, false
	}
	c = &Consumer{group: g, name: strings.Clone(name), seen: now, active: Unknown}
	before := g.consumers.MemoryUsage()
	g.consumers.Set(name, c)
	g.stream.bytes += sizeOf[Consumer](name) + g.consumers.MemoryUsage() - before
	return c, true
}

// DeleteConsumer removes a consumer, and returns how many entries thereby stop being pending.
func (g *Group) DeleteConsumer(name string) (pending int, ok bool) {
	c := g.Consumer(name)
	if c == nil {
		return 0, false
	}
	pending = c.pending.Len()
	for p := range c.pending.all {
		g.Ack(p.id)
	}
	before := g.consumers.MemoryUsage()
	g.consumers.Delete(name)
	g.stream.bytes -= sizeOf[Consumer](name) + c.pending.MemoryUsage() + before - g.consumers.MemoryUsage()
	return pending, true
}
