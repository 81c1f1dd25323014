package store

import (
	"iter"
	"math/bits"
)

// shardSet has a bit for each shard.
type shardSet uint64

func (e *engine) allShards() shardSet { return 1<<len(e.shards) - 1 }

// each yields shards in order, which is what keeps two lockers from waiting on each other.
func (e *engine) each(set shardSet) iter.Seq[*shard] {
	return func(yield func(*shard) bool) {
		for ; set != 0; set &= set - 1 {
			if !yield(&e.shards[bits.TrailingZeros64(uint64(set))]) {
				return
			}
		}
	}
}

type lockMode uint8

const (
	shared    lockMode = iota // a command that only reads
	exclusive                 // a command that writes, and can be started again
	foreign                   // a caller's function, which cannot
)

func (e *engine) lock(set shardSet, mode lockMode) {
	e.guard.check()
	for sh := range e.each(set) {
		if mode == shared {
			sh.lock.Hold()
		} else {
			sh.lock.Lock()
		}
	}
}

// alone calls fn with every shard locked, outside any transaction.
func (e *engine) alone(fn func()) {
	e.lock(e.allShards(), exclusive)
	defer func() {
		for sh := range e.each(e.allShards()) {
			e.unlock(sh)
		}
	}()
	fn()
}

// holdShard keeps writers from one shard until done is called.
func (c *commands) holdShard(i int) (l lookup) {
	if c.tx == nil {
		c.engine.guard.check()
		l.lock = c.engine.shards[i].lock.RLock()
	}
	return l
}
