package cache

import "github.com/marrow/marrow/internal/expiry"

// sweepSteps bounds one hold of a lock: each step is a region of some 32 entries, or a step of a resize.
const sweepSteps = 8

// watch has an entry swept once it is good for nothing.
func (t *tables[K, V, P]) watch(sp *space[K, P], hash uint64, s *stamp) {
	end := t.cache.windows.end(s)
	sp.deadlines.Note(hash, end)
	t.cache.sweeper.Wake(end)
}

// fit keeps what surrounds a table in proportion to it.
func (t *tables[K, V, P]) fit(sp *space[K, P]) {
	sp.deadlines.Fit(sp.table.Len())
	sp.history.Trim(sp.table.Len())
	if sp.table.Rehashing() && !sp.settling {
		sp.settling = true
		t.cache.sweeper.Wake(t.cache.now() + 1000) // in case writes stop before it is done
	}
}

// sweep frees the entries that have expired, finishes resizes, and returns the next deadline.
// It goes round the shards, so that each is unlocked for most of a long sweep.
func (c *Cache[K, V]) sweep() (next int64) {
	now := c.now()
	for again := true; again; {
		again, next = false, expiry.Never
		for i := range c.shards {
			sh := &c.shards[i]
			sh.lock.Lock()
			soonest, busy := c.storage.Sweep(sh, now)
			again, next = again || busy, min(next, soonest)
			c.unlock(sh)
		}
	}
	return next
}

func (t *tables[K, V, P]) Sweep(sh *shard[K, V], now int64) (next int64, busy bool) {
	c, sp := t.cache, &t.spaces[sh.index]
	read := func(e *entry[K, P]) (K, int64) { return e.key, c.windows.end(&e.stamp) }
	var expired []K
	for range sh.lock.Chore(sweepSteps) {
		switch {
		case sp.table.Rehashing(): // first, or each removal would take a step of it
			sp.table.Rehash()
		case sp.deadlines.Soonest() < now:
			expired = expiry.Due(expired[:0], &sp.deadlines, &sp.table, now, read, c.hash)
			for _, key := range expired {
				t.Drop(sh, c.hash(key), key)
			}
		default:
			sp.settling = false
			return sp.deadlines.Soonest(), false
		}
	}
	return now, true
}
