package cache

import (
	"runtime"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/biased"
)

// shard is one lock, and what it guards besides its [space].
type shard[K comparable, V any] struct {
	_     cacheLine // keeps the neighbour's writes off the line that readers of the lock share
	lock  biased.Lock
	index int

	removed []removal[K, V] // under this hold of the lock, for OnRemove
	counts  counts
	flights dict.Table[*flight[K, V]]
}

type cacheLine [64]byte

func (c *Cache[K, V]) shardOf(hash uint64) *shard[K, V] {
	return &c.shards[int(hash>>6)&(len(c.shards)-1)]
}

func (c *Cache[K, V]) lock(hash uint64) *shard[K, V] {
	sh := c.shardOf(hash)
	sh.lock.Lock()
	return sh
}

// unlock releases a shard that may have lost entries, and reports them.
func (c *Cache[K, V]) unlock(sh *shard[K, V]) {
	if len(sh.removed) == 1 { // the usual case keeps its buffer
		one := [1]removal[K, V]{sh.removed[0]}
		clear(sh.removed)
		sh.removed = sh.removed[:0]
		sh.lock.Unlock()
		c.report(one[:])
		return
	}
	c.report(sh.release())
}

// release unlocks a shard, and leaves the reporting to its caller.
func (sh *shard[K, V]) release() (removed []removal[K, V]) {
	if len(sh.removed) > 0 {
		removed, sh.removed = sh.removed, nil
	}
	sh.lock.Unlock()
	return removed
}

// giveWay unlocks a shard for a moment, after a [tables.Put] has found the room held under other locks.
func (sh *shard[K, V]) giveWay(removed *[]removal[K, V]) {
	*removed = append(*removed, sh.release()...)
	runtime.Gosched()
	sh.lock.Lock()
}
