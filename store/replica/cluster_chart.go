package replica

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/slot"
)

// claims returns the primaries by rising epoch, and for each slot the one with the best claim, or nil.
func (c *cluster) claims() (primaries []node, best *[slot.Count]*node) {
	primaries = slices.DeleteFunc(slices.Collect(maps.Values(c.nodes)), func(n node) bool { return !n.primary })
	slices.SortFunc(primaries, func(a, b node) int { return cmp.Or(cmp.Compare(a.epoch, b.epoch), cmp.Compare(a.id, b.id)) })
	best = new([slot.Count]*node)
	for i, n := range primaries {
		for _, s := range n.slots {
			for number := range s.all {
				best[number] = &primaries[i]
			}
		}
	}
	return primaries, best
}

// draw gives each primary a link, and makes the next chart. A slot that nobody claims stays where it was.
func (c *cluster) draw() {
	primaries, best := c.claims()
	last := c.chart.Load()
	next := &chart{number: last.number + 1, at: time.Now(), owners: new(*last.owners), importers: map[int][]*shard{}}
	someSlot := map[string]int{}
	for number, n := range best {
		if n != nil && (number == 0 || best[number-1] != n) {
			someSlot[n.id] = number
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range primaries {
		if number, owns := someSlot[n.id]; owns && c.shardOf(n.id) == nil && last.owners[number] != nil {
			if _, still := someSlot[last.owners[number].node]; !still {
				last.owners[number].node = n.id // a failover, after which its offset may still be good
			}
		}
	}
	for i, n := range primaries {
		_, owns := someSlot[n.id]
		if !owns && !n.awaitsSlots() {
			continue
		}
		s := c.point(n)
		if owns || len(n.importing) > 0 {
			next.serving = append(next.serving, s)
		}
		for _, number := range n.importing {
			next.importers[number] = append(next.importers[number], s)
		}
		for _, claimed := range n.slots {
			for number := range claimed.all {
				if best[number] != &primaries[i] {
					continue
				}
				if next.owners[number] = s; c.owners[number] == nil && c.moves[number] == nil {
					c.owners[number] = s
				}
			}
		}
	}
	next.linked = slices.Clone(c.shards)
	c.chart.Store(next)
	c.charted.Ring()
}

// awaitsSlots reports whether a node is an empty primary. It is followed already, so as to be in step when keys come.
func (n node) awaitsSlots() bool { return n.primary && !n.failing && len(n.slots) == 0 }

func (c *cluster) shardOf(id string) *shard {
	if i := slices.IndexFunc(c.shards, func(s *shard) bool { return s.node == id }); i >= 0 {
		return c.shards[i]
	}
	return nil
}

// point returns a primary's shard, whose link goes to its present address.
func (c *cluster) point(n node) *shard {
	s, addr := c.shardOf(n.id), c.addrOf(n)
	if s != nil {
		if *s.addr.Swap(&addr) != addr {
			s.link.repoint()
		}
		return s
	}
	s = &shard{cluster: c, node: n.id, shadow: c.replica.follower.Stage()}
	s.life, s.end = context.WithCancel(c.replica.life)
	s.addr.Store(&addr)
	s.link = c.replica.follow(route{shard: s, find: func(context.Context) (string, error) { return *s.addr.Load(), nil }})
	c.shards = append(c.shards, s)
	return s
}

// retire drops the shards that have left, once others have taken over all that readers saw of them.
func (c *cluster) retire() error {
	latest := c.chart.Load()
	for _, s := range slices.Clone(c.shards) {
		if slices.Contains(latest.serving, s) || c.nodes[s.node].awaitsSlots() || slices.Contains(latest.owners[:], s) || !c.dismiss(s) {
			continue
		}
		s.link.drop()
		c.shards = slices.DeleteFunc(c.shards, func(other *shard) bool { return other == s })
		if err := c.edit(func(e *editor) { e.erase(s, everywhere) }); err != nil {
			return err
		}
		s.shadow.Close()
	}
	return nil
}

// dismiss keeps a shard from being handed a slot, unless it has one.
func (c *cluster) dismiss(s *shard) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.owners[:], s) {
		return false
	}
	s.end()
	return true
}
