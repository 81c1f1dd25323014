package cache

import (
	"fmt"
	"log"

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

// Reason says why a value left the cache.
type Reason uint8

// The reasons. A value whose TTL has passed is Expired, whatever then removes it.
const (
	Deleted  Reason = iota + 1 // by Delete, Clear or Close, or because its source no longer has it
	Replaced                   // by a newer value
	Expired
	Evicted
)

func (r Reason) String() string {
	if r < Deleted || r > Evicted {
		return fmt.Sprintf("Reason(%d)", r)
	}
	return [...]string{"deleted", "replaced", "expired", "evicted"}[r-Deleted]
}

type removal[K comparable, V any] struct {
	key   K
	value V
	why   Reason
}

func (c *Cache[K, V]) report(removed []removal[K, V]) {
	for i := range removed {
		c.tell(&removed[i])
	}
}

// tell contains a panic, which would hit a caller who has nothing to do with the key, or nobody.
func (c *Cache[K, V]) tell(r *removal[K, V]) {
	defer func() {
		if p := recover(); p != nil {
			c.complain(r.key, panicked(p))
		}
	}()
	c.opts.OnRemove(r.key, r.value, r.why)
}

// complain passes on an error that no caller gets.
func (c *Cache[K, V]) complain(key K, err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Print(panicked(p))
		}
	}()
	if c.opts.OnError != nil {
		c.opts.OnError(key, err)
	} else if isPanic(err) {
		log.Print(err)
	}
}
