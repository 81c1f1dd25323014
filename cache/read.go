package cache

import (
	"iter"
	"sync/atomic"

	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/evict"
)

// Get returns a key's value, if it has one that has not expired. It allocates nothing, and never waits for a load.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	value, s, _ := c.lookup(key, due)
	return value, s != missing
}

// lookup counts a hit if a key stands at least so high, and otherwise finds it missing.
func (c *Cache[K, V]) lookup(key K, least standing) (value V, s standing, hash uint64) {
	hash = c.hash(key)
	i := int(hash>>6) & (len(c.shards) - 1)
	if c.plain == nil {
		value, s = c.lookupNoted(&c.shards[i], hash, key, least)
		return value, s, hash
	}
	// This is [tables.Read], flattened for bare values.
	sp, lane := &c.plain.spaces[i], c.shards[i].lock.RLock()
	e, _ := sp.table.Guess(hash)
	if e != nil && e.key != key {
		e, _ = sp.locate(hash, key)
	}
	if e != nil {
		if s = fresh; !e.lasting() {
			s = c.judgeTimed(&e.stamp)
		}
	}
	if s < least {
		c.count(lane, miss)
		lane.Unlock()
		return value, missing, hash
	}
	if !c.tracker.Current(e.usage()) {
		c.touch(&e.stamp, hash)
	}
	value = e.payload
	c.count(lane, hit)
	lane.Unlock()
	return value, s, hash
}

func (c *Cache[K, V]) lookupNoted(sh *shard[K, V], hash uint64, key K, least standing) (V, standing) {
	var lane *biased.Lane
	if c.opts.Sliding {
		sh.lock.Lock()
		lane = sh.lock.Main()
	} else {
		lane = sh.lock.RLock()
	}
	value, s := c.storage.Read(sh, hash, key, least)
	if s == missing {
		c.count(lane, miss)
	} else {
		c.count(lane, hit)
	}
	lane.Unlock()
	return value, s
}

// touch counts an access. Readers that race here differ only in the usage that they store.
func (c *Cache[K, V]) touch(s *stamp, hash uint64) {
	state := s.load()
	if usage := evict.Usage(state & usageMask); !c.tracker.Current(usage) {
		atomic.StoreUint32(&s.state, state&^usageMask|uint32(c.tracker.Reuse(usage, hash)))
	}
}

// Contains reports whether Get would find a key. It is no access: eviction, Sliding and the statistics take no notice.
func (c *Cache[K, V]) Contains(key K) bool {
	hash := c.hash(key)
	sh := c.shardOf(hash)
	defer sh.lock.RLock().Unlock()
	_, s := c.storage.Peek(sh, hash, key)
	return s != nil && c.judge(s) >= due
}

// All yields the live entries in no order, and counts no access. It holds no lock while the loop's body
// runs, so that may use the cache. A key that is there throughout comes once, and no key comes twice.
// Entries are read a few at a time, so a value may have been replaced or removed by the time that it comes.
func (c *Cache[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for it := range c.items {
			if c.judge(&it.stamp) >= due && !yield(it.key, it.value) {
				return
			}
		}
	}
}

func (c *Cache[K, V]) items(yield func(*item[K, V]) bool) {
	var items []item[K, V]
	for i := range c.shards {
		sh := &c.shards[i]
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			lane := sh.lock.RLock()
			cursor, items = c.storage.Scan(sh, cursor, items[:0])
			lane.Unlock()
			for k := range items {
				if !yield(&items[k]) {
					return
				}
			}
		}
	}
}
