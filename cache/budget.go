package cache

import "sync/atomic"

// tally is an amount of what the bounds count.
type tally struct{ entries, cost int64 }

func (t tally) minus(u tally) tally { return tally{t.entries - u.entries, t.cost - u.cost} }

// budget is the cache-wide total. Room is claimed before it is used, so the bounds hold at every
// moment. A write that evicts as much as it adds only reads it.
type budget struct {
	max           tally
	entries, cost atomic.Int64
}

// claim takes each part of what is owed if there is room for it, and returns the rest.
func (b *budget) claim(owed tally) tally {
	return tally{claim(&b.entries, b.max.entries, owed.entries), claim(&b.cost, b.max.cost, owed.cost)}
}

func claim(total *atomic.Int64, limit, want int64) (unmet int64) {
	for want > 0 {
		used := total.Load()
		if want > limit-used {
			break
		}
		if total.CompareAndSwap(used, used+want) {
			return 0
		}
	}
	return want
}

func (b *budget) release(t tally) {
	if t.entries != 0 {
		b.entries.Add(-t.entries)
	}
	if t.cost != 0 {
		b.cost.Add(-t.cost)
	}
}
