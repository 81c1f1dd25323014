package store

import (
	"math"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/record"
)

const (
	// searchLimit is the number of buckets after which a search among keys that may not go settles for fewer samples.
	searchLimit = 16
	// sparse is the number of keys for each volatile one beyond which the deadline index finds those sooner.
	sparse = 128
)

// sample ranks some of the entries of a space that is not empty.
func (e *engine) sample(sh *shard, sp *space, keep spared) evict.Podium {
	if e.opts.Policy.volatile() && sp.held.volatile()*sparse < sp.held.keys {
		return e.sampleSparse(sh, sp, keep)
	}
	if e.opts.Policy == Adaptive && keep == nil {
		return e.sampleAdaptive(sp)
	}
	podium, seen, s := evict.NewPodium(), 0, &sp.sampler
	enter := func(entry *record.Entry, slot dict.Slot) {
		if entry != nil && e.mayEvict(sp, entry, keep) {
			podium, seen = podium.With(evict.NewCandidate(e.rank(sh, entry), slot)), seen+1
		}
	}
	for n, buckets := 0, sp.table.Buckets(); n < buckets && seen < e.opts.Samples && (seen == 0 || n < searchLimit); n++ {
		entries, first := evict.Advance(s, &sp.table)
		for k := range entries {
			enter(&entries[k], first+dict.Slot(k))
		}
	}
	enter(sp.table.At(s.RunnerUp), s.RunnerUp)
	return podium
}

// sampleAdaptive is sample for when any key may go. It makes no call for each entry.
func (e *engine) sampleAdaptive(sp *space) evict.Podium {
	ranker, perByte := e.tracker.Ranker(), e.budget.countBytes
	return evict.Sample(&sp.sampler, &sp.table, e.opts.Samples, func(podium evict.Podium, entries []record.Entry, first dict.Slot) evict.Podium {
		for k := range entries {
			rank := ranker.Rank(entries[k].Usage()) // rankAdaptive, which is too large to inline
			if perByte {
				rank = evict.PerByte(rank, entries[k].Weight())
			}
			podium = podium.With(evict.NewCandidate(rank, first+dict.Slot(k)))
		}
		return podium
	})
}

func rankAdaptive(ranker evict.Ranker, entry *record.Entry, perByte bool) uint32 {
	rank := ranker.Rank(entry.Usage())
	if perByte {
		rank = evict.PerByte(rank, entry.Weight())
	}
	return rank
}

func (e *engine) sampleSparse(sh *shard, sp *space, keep spared) evict.Podium {
	podium, wanted := evict.NewPodium(), min(int64(e.opts.Samples), sp.held.volatile())
	sp.deadlines.Search(sh.history.Random(), func(from, to uint64) (holds, more bool) {
		sp.table.Range(from, to, func(entry *record.Entry) {
			holds = holds || entry.HasDeadline()
			if e.mayEvict(sp, entry, keep) {
				_, slot := sp.locate(e.hash(entry.Key()), entry.Key())
				podium, wanted = podium.With(evict.NewCandidate(e.rank(sh, entry), slot)), wanted-1
			}
		})
		return holds, wanted > 0
	})
	return podium
}

func (e *engine) mayEvict(sp *space, entry *record.Entry, keep spared) bool {
	return (entry.HasDeadline() || !e.opts.Policy.volatile()) && (keep == nil || !keep.has(identity(e.hash(entry.Key()), sp.db)))
}

// rank orders entries, the lowest to go first.
func (e *engine) rank(sh *shard, entry *record.Entry) uint32 {
	switch e.opts.Policy {
	case Adaptive:
		return rankAdaptive(e.tracker.Ranker(), entry, e.budget.countBytes)
	case AllKeysRandom, VolatileRandom:
		return uint32(sh.history.Random())
	case VolatileTTL:
		return math.Float32bits(float32(max(entry.Deadline()-e.clock.Second()*1000, 0)))
	default:
		return e.tracker.Rank(entry.Usage())
	}
}

// survey counts a sample of the residents and ghosts, for Adaptive's model.
func (e *engine) survey(census *evict.Census) {
	quota := evict.SurveyBuckets / len(e.shards)
	for sh := range e.each(e.allShards()) {
		sh.lock.Hold()
		sh.history.Survey(census, quota)
		for sp := range e.spacesOf(sh) {
			evict.Survey(census, &sp.table, quota, (*record.Entry).Usage)
		}
		sh.lock.Unlock()
	}
}
