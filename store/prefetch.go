package store

import (
	"math/bits"
	"runtime"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/record"
)

// cachedKeys is about how many keys stay in the CPU's cache unaided.
const cachedKeys = 8 << 10

// Prefetch is [bridge.Prefetch]. A look-up misses the cache twice, for its bucket and then for its
// record, and the locks of successive commands keep their misses from overlapping. Here the
// locks are taken first, and each kind of load has a short loop of its own.
func (e *engine) Prefetch(db int, keys []string) (worthwhile bool) {
	var hashes [bridge.MaxPrefetch]uint64
	var held uint64
	n := 0
	for _, key := range keys {
		hash := e.hash(key)
		if i := e.shardOf(hash); held>>i&1 != 0 || e.shards[i].lock.Main().TryLock() {
			held, hashes[n] = held|1<<i, hash
			n++
		}
	}
	size := e.warmKeys(*e.databases[db].Load(), hashes[:n])
	for ; held != 0; held &= held - 1 {
		e.shards[bits.TrailingZeros64(held)].lock.Unlock()
	}
	return size*len(e.shards) > n*cachedKeys
}

// prefetch is for a loop over the hashes of keys that are locked. Called at each index, it loads them a batch ahead of their use.
func (c *commands) prefetch(hashes []uint64, i int) {
	if i%bridge.MaxPrefetch == 0 && c.outgrowsCache(hashes[i]) {
		c.engine.warmKeys(c.spaces, hashes[i:min(i+bridge.MaxPrefetch, len(hashes))])
	}
}

// outgrowsCache judges the size of the database by the shard of one key, which is locked.
func (c *commands) outgrowsCache(hash uint64) bool {
	return c.spaces[c.engine.shardOf(hash)].table.Len()*len(c.spaces) > cachedKeys
}

// warmKeys loads a batch of keys that are locked, and returns the sum of the sizes of their tables.
func (e *engine) warmKeys(spaces []space, hashes []uint64) (size int) {
	var entries [bridge.MaxPrefetch]*record.Entry
	for i, hash := range hashes {
		table := &spaces[e.shardOf(hash)].table
		entries[i], _ = table.Guess(hash)
		size += table.Len()
	}
	warm(entries[:len(hashes)])
	return size
}

// warm loads the records of some entries, which may be nil, in a loop so short that the cache misses overlap.
func warm(entries []*record.Entry) {
	var sum byte
	for _, entry := range entries {
		if entry == nil {
			continue
		}
		if key := entry.Key(); key != "" {
			sum += key[0] + key[len(key)-1]
		}
	}
	runtime.KeepAlive(sum) // or the compiler drops the loads
}
