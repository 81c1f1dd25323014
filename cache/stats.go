package cache

import "github.com/marrow/marrow/internal/biased"

// Stats are a cache's size, and its counts since [New].
type Stats struct {
	Entries int   // as [Cache.Len]
	Cost    int64 // 0 without MaxCost

	// A read is a hit if the cache answers it, even with a stale value or a remembered ErrNotFound.
	Hits, Misses int64

	Loads      int64 // keys that a load has ended for, refreshes included
	LoadErrors int64 // those of them that failed, other than with ErrNotFound
	Guarded    int64 // misses that the [Guard] kept from the source

	Evictions, Expirations int64
}

// counts are a shard's part of [Stats].
type counts struct {
	reads                      [2]int64 // drained from the lanes
	removed                    [Evicted + 1]int64
	loads, loadErrors, guarded int64
}

const (
	hit = iota
	miss
)

// count counts in the lane that the reader holds, and so writes to no further cache line.
func (c *Cache[K, V]) count(lane *biased.Lane, outcome int) {
	if lane.Counts[outcome]++; lane.Counts[outcome] == 0 {
		c.wrapped[outcome].Add(1 << 32)
	}
}

// Stats returns the statistics. It reads one shard at a time, so they are not all of one moment.
func (c *Cache[K, V]) Stats() Stats {
	s := Stats{Entries: c.Len(), Cost: c.budget.cost.Load()}
	for i := range c.shards {
		sh := &c.shards[i]
		sh.lock.Hold()
		n, drained := &sh.counts, sh.lock.Drain()
		n.reads[hit], n.reads[miss] = n.reads[hit]+drained[hit], n.reads[miss]+drained[miss]
		s.Hits, s.Misses = s.Hits+n.reads[hit], s.Misses+n.reads[miss]
		s.Loads, s.LoadErrors, s.Guarded = s.Loads+n.loads, s.LoadErrors+n.loadErrors, s.Guarded+n.guarded
		s.Evictions, s.Expirations = s.Evictions+n.removed[Evicted], s.Expirations+n.removed[Expired]
		sh.lock.Unlock()
	}
	s.Hits, s.Misses = s.Hits+c.wrapped[hit].Load(), s.Misses+c.wrapped[miss].Load()
	return s
}
