package cache

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/evict"
)

// makeRoom claims what an entry needs, of which so much is still owed. If it fails it holds none of it.
func (t *tables[K, V, P]) makeRoom(sh *shard[K, V], need, owed tally) bool {
	b, sp := &t.cache.budget, &t.spaces[sh.index]
	for n := 0; owed.entries > 0 || owed.cost > 0; n++ {
		if owed = b.claim(owed); owed.entries <= 0 && owed.cost <= 0 {
			break
		}
		var freed tally
		sp.evicting = true
		if sp.table.Len() >= evict.LocalChoice && n < evict.LocalLimit && (len(t.spaces) == 1 || !sp.history.Balances()) {
			freed = t.evict(sh, sp, t.nominate(sp))
		} else if freed = t.evictAnywhere(sh); freed.entries == 0 {
			b.release(need.minus(owed))
			t.fit(sp)
			return false
		}
		owed = owed.minus(freed)
	}
	b.release(tally{}.minus(owed))
	return true
}

// evictAnywhere compares a locked shard with others that are free, and evicts the worst entry that it finds, if any.
func (t *tables[K, V, P]) evictAnywhere(sh *shard[K, V]) (freed tally) {
	shards, own := t.cache.shards, &t.spaces[sh.index]
	from, best, seen := sh, t.nominate(own), own.table.Len()
	start := int(own.history.Random() >> 40)
	for i, rivals := 0, 0; i < len(shards) && (rivals == 0 || seen < 2*evict.Samples); i++ {
		other := &shards[(start+i)&(len(shards)-1)]
		if other == sh || !other.lock.TryLock() {
			continue
		}
		sp := &t.spaces[other.index]
		rivals, seen = rivals+min(sp.table.Len(), 1), seen+sp.table.Len()
		if podium := t.nominate(sp); podium.First < best.First {
			from, best, other = other, podium, from
		}
		if other != sh {
			other.lock.Unlock()
		}
	}
	if sp := &t.spaces[from.index]; best.First != evict.None {
		freed = t.evict(sh, sp, best)
		t.fit(sp)
	}
	if from != sh {
		from.lock.Unlock()
	}
	return freed
}

// nominate returns the worst entries of a sample.
func (t *tables[K, V, P]) nominate(sp *space[K, P]) evict.Podium {
	if sp.table.Len() == 0 {
		return evict.NewPodium()
	}
	ranker, perCost := t.cache.tracker.Ranker(), t.cache.opts.Cost != nil
	podium := evict.Sample(&sp.sampler, &sp.table, evict.Samples, func(podium evict.Podium, entries []entry[K, P], first dict.Slot) evict.Podium {
		for k := range entries {
			rank := ranker.Rank(entries[k].usage())
			if perCost {
				rank = evict.PerByte(rank, float32(t.tallyOf(&entries[k]).cost))
			}
			podium = podium.With(evict.NewCandidate(rank, first+dict.Slot(k)))
		}
		return podium
	})
	sp.sampler.RunnerUp = podium.First.Slot()
	return podium
}

// evict removes a space's nominee on behalf of a shard, which gets the room and reports the removal.
func (t *tables[K, V, P]) evict(sh *shard[K, V], sp *space[K, P], podium evict.Podium) tally {
	slot := podium.First.Slot()
	victim := sp.table.At(slot)
	sp.sampler.RunnerUp = podium.Second.Slot()
	if t.announce(sh, victim, Evicted) == Evicted {
		t.cache.tracker.Evicted(&sp.history, t.cache.hash(victim.key), victim.usage(), sp.table.Len())
	}
	return t.unlink(sp, victim, slot)
}

func (t *tables[K, V, P]) Survey(sh *shard[K, V], census *evict.Census) {
	sp, quota := &t.spaces[sh.index], evict.SurveyBuckets/len(t.spaces)
	sp.history.Survey(census, quota)
	evict.Survey(census, &sp.table, quota, (*entry[K, P]).usage)
}

// learn refits the eviction model. It is called with no lock held.
func (c *Cache[K, V]) learn() {
	c.tracker.Refit(func(census *evict.Census) {
		for i := range c.shards {
			sh := &c.shards[i]
			sh.lock.Hold()
			c.storage.Survey(sh, census)
			sh.lock.Unlock()
		}
	})
}
