package store

import (
	"cmp"
	"math"
	"sync/atomic"
)

// tally is an amount of what the limits count, or a change in it.
type tally struct {
	bytes, keys int64
	// The part that has no deadline, and so is out of a volatile policy's reach. Only the budget adds tables to these bytes.
	lastingBytes, lastingKeys int64
}

func (t tally) plus(u tally) tally {
	return tally{t.bytes + u.bytes, t.keys + u.keys, t.lastingBytes + u.lastingBytes, t.lastingKeys + u.lastingKeys}
}

func (t tally) minus(u tally) tally {
	return tally{t.bytes - u.bytes, t.keys - u.keys, t.lastingBytes - u.lastingBytes, t.lastingKeys - u.lastingKeys}
}

func (t tally) isZero() bool    { return t.bytes|t.keys|t.lastingBytes|t.lastingKeys == 0 }
func (t tally) grows() bool     { return t.bytes > 0 || t.keys > 0 }
func (t tally) volatile() int64 { return t.keys - t.lastingKeys }

// budget is the store-wide total. Shards post to it as they unlock, and only what
// they changed on balance: a write that evicts as much as it adds leaves it alone.
// Of what they post, it keeps no figure that the options do not need.
type budget struct {
	maxBytes, maxKeys atomic.Int64
	// Like the options, these may be read only under a shard's lock.
	bounded, countBytes, countsLasting bool
	cramped                            bool // the limit is too low for so many shards, so that empty tables matter

	bytes, keys, lastingBytes, lastingKeys atomic.Int64
}

func (b *budget) configure(opts Options, shards int) {
	b.maxBytes.Store(cmp.Or(opts.MaxMemory, math.MaxInt64))
	b.maxKeys.Store(cmp.Or(int64(opts.MaxKeys), math.MaxInt64))
	b.bounded, b.countBytes = opts.bounded(), opts.MaxMemory > 0
	b.countsLasting = b.bounded && opts.Policy.volatile()
	b.cramped = b.countBytes && shards > opts.shardCount()
}

// counted returns the part of a change that [budget.post] keeps.
func (b *budget) counted(change tally) (part tally) {
	if b.countBytes {
		part.bytes = change.bytes
	}
	if b.bounded {
		part.keys = change.keys
	}
	if b.countsLasting {
		part.lastingBytes, part.lastingKeys = change.lastingBytes, change.lastingKeys
	}
	return part
}

// add keeps all of a change. It is for those made with no shard locked, which a change of options may overtake.
func (b *budget) add(change tally) {
	addTo(&b.bytes, change.bytes)
	addTo(&b.keys, change.keys)
	addTo(&b.lastingBytes, change.lastingBytes)
	addTo(&b.lastingKeys, change.lastingKeys)
}

func addTo(total *atomic.Int64, change int64) {
	if change != 0 {
		total.Add(change)
	}
}

// post records what a locked shard has changed.
func (b *budget) post(change tally) {
	if b.bounded {
		b.add(b.counted(change))
	}
}

// fits reports whether the store would be within its limits after a change.
func (b *budget) fits(change tally) bool {
	return b.bytes.Load()+change.bytes <= b.maxBytes.Load() && b.keys.Load()+change.keys <= b.maxKeys.Load()
}

// reserve claims room for a shard to grow by need, first from what it has just freed.
// The claim is posted at once, so no two writers are promised the same room.
func (b *budget) reserve(sh *shard, need tally) bool {
	want := sh.pending.plus(need)
	// Settle for keys last: a claim on one that is then given back would look like a full store.
	return (!b.countBytes || claim(&b.bytes, b.maxBytes.Load(), want.bytes, &sh.pending.bytes)) &&
		claim(&b.keys, b.maxKeys.Load(), want.keys, &sh.pending.keys)
}

func claim(total *atomic.Int64, limit, want int64, pending *int64) bool {
	for want > 0 {
		used := total.Load()
		if used+want > limit {
			return false
		}
		if total.CompareAndSwap(used, used+want) {
			*pending -= want
			break
		}
	}
	return true
}
