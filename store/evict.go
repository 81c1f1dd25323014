package store

import (
	"math/rand/v2"

	"github.com/marrow/marrow/internal/evict"
)

// nominate returns a locked shard's best victims, over all databases, or a nil space.
func (e *engine) nominate(sh *shard, keep spared) (in *space, best evict.Podium) {
	if best = evict.NewPodium(); !e.budget.bounded {
		return nil, best // the limits were lifted since the caller looked, and the policy has stopped ranking
	}
	for sp := range e.spacesOf(sh) {
		if e.opts.Policy.evictable(sp.held) == 0 {
			if sp.held.keys == 0 && sp.structure > 0 {
				e.reset(sh, sp) // an emptied table keeps one bucket
			}
			continue
		}
		podium := e.sample(sh, sp, keep)
		sp.sampler.RunnerUp = podium.First.Slot()
		if podium.First < best.First {
			in, best = sp, podium
		}
	}
	return in, best
}

// evictFrom evicts one key from a locked shard, if the policy allows any.
func (e *engine) evictFrom(sh *shard, keep spared) bool {
	// Checking samples against keep means reading their keys, so first hope that the winner is not there.
	for filter := spared(nil); ; filter = keep {
		sp, podium := e.nominate(sh, filter)
		if sp == nil {
			return false
		}
		slot := podium.First.Slot()
		victim := sp.table.At(slot)
		hash := e.hash(victim.Key())
		if keep.has(identity(hash, sp.db)) {
			continue
		}
		sp.sampler.RunnerUp = podium.Second.Slot()
		sh.evicting = true
		why := Evicted
		if victim.HasDeadline() && victim.Deadline() < e.clock.Millis() {
			why = Expired
		} else {
			e.tracker.Evicted(&sh.history, hash, victim.Usage(), int(sh.held.keys))
		}
		if e.opts.OnRemove == nil {
			sh.spare = victim.Salvage()
		}
		e.remove(sh, sp, victim, slot, why)
		return true
	}
}

// evictAnywhere compares shards, one lock at a time, and evicts from the best unless the store has come
// within its limits. It notes the shards that have no key to give, and returns false once all are such.
func (e *engine) evictAnywhere(keep spared, exhausted *shardSet, g *grant) bool {
	var (
		from          *shard
		best          = evict.None
		shards, found int64
	)
	start, samples := rand.IntN(len(e.shards)), int64(e.current().Samples)
	for i := 0; i < len(e.shards) && (shards < 2 || found < samples); i++ {
		sh := &e.shards[(start+i)%len(e.shards)]
		if *exhausted&(1<<sh.index) != 0 {
			continue
		}
		sh.lock.Lock()
		if sp, podium := e.nominate(sh, keep.within(e, sh)); sp == nil {
			*exhausted |= 1 << sh.index
		} else {
			shards, found = shards+1, found+e.opts.Policy.evictable(sh.held)
			if podium.First < best {
				from, best = sh, podium.First
			}
		}
		e.unlock(sh)
	}
	if e.budget.fits(tally{}) {
		return true
	}
	if from != nil {
		from.lock.Lock()
		e.evictFrom(from, keep)
		g.errands = append(g.errands, e.unlock(from)...)
	}
	return from != nil
}

// within returns nil if no spared key lies in the shard.
func (s spared) within(e *engine, sh *shard) spared {
	for _, hash := range s {
		if e.shardOf(hash) == sh.index {
			return s
		}
	}
	return nil
}
