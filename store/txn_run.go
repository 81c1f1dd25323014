package store

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/marrow/marrow/internal/invariants"
)

// transact calls fn with the keys locked, or with nil keys, the whole store.
func (c *commands) transact(keys []string, mode lockMode, fn func(*commands) error) error {
	var hashes []uint64
	if keys != nil {
		hashes = c.engine.hashAll(new([fewKeys]uint64), keys)
	}
	return c.transactHashed(keys, hashes, mode, fn)
}

// transactHashed is transact for a command that needs the keys' hashes too. Nil hashes mean the whole store.
func (c *commands) transactHashed(keys []string, hashes []uint64, mode lockMode, fn func(*commands) error) error {
	if c.tx != nil {
		if err := c.tx.coversAll(hashes); err != nil {
			return err
		}
		if mode == exclusive && !c.upkeep {
			if err := c.tx.permit(); err != nil {
				return err
			}
		}
		return fn(c)
	}
	for g := new(grant); ; {
		t := c.begin(hashes, mode)
		err := t.run(keys, hashes, fn, g)
		if mode != exclusive || err != errNoRoom { //nolint:errorlint // never wrapped
			if t.writes {
				err = c.acknowledge(t.position, err)
			}
			for _, key := range t.stale {
				c.reap(c.engine.hash(key), key)
			}
			t.recycle()
			return err
		}
		if !c.engine.retry(t.wanted, t.keep, g) {
			return ErrOOM
		}
	}
}

func (t *txn) run(keys []string, hashes []uint64, fn func(*commands) error, g *grant) error {
	t.lock()
	if t.visited = t.shards; t.whole && t.mode == foreign {
		t.visited = 1 // see [txn.firstShard]
	}
	guarded := t.mode != shared && t.engine.guarded()
	if guarded {
		t.shareUnit(t.visited)
		t.refused = t.refusal()
	}
	defer t.end(g)
	if !g.room.isZero() {
		t.engine.redeem(t.firstShard(), g)
	}
	if t.engine.closed.Load() {
		return t.engine.whyClosed()
	}
	if guarded && t.mode == exclusive && !t.admitted { // blocked callers must each be told
		if err := t.permit(); err != nil {
			return err
		}
	}
	if t.mode == exclusive && len(keys) > 0 && t.engine.budget.bounded {
		t.protect(keys, hashes)
	}
	return fn(&t.commands)
}

// protect notes a command's keys, which it must not evict.
func (t *txn) protect(keys []string, hashes []uint64) {
	t.keys = append(t.inlineKeys[:0], keys...) // a copy lets the caller's slice stay on its stack
	t.keep = slices.Grow(t.inlineHashes[:0], len(hashes))
	for _, hash := range hashes {
		t.keep = append(t.keep, identity(hash, t.db))
	}
	t.keep = t.keep.sorted()
}

func (t *txn) lock() {
	e := t.engine
	if !t.whole {
		e.lock(t.shards, t.mode)
		return
	}
	if e.guard.check(); t.mode == shared {
		e.shards[0].lock.Group().HoldAll()
	} else {
		e.shards[0].lock.Group().LockAll()
	}
}

// unlock releases the last of the transaction's shards, which have nothing to post.
func (t *txn) unlock(rest shardSet) {
	if t.whole {
		t.engine.shards[0].lock.Group().Park(uint64(rest))
		return
	}
	for sh := range t.engine.each(rest) {
		sh.lock.Unlock()
	}
}

// firstShard is where a transaction keeps the room that it has reserved, and its unit.
func (t *txn) firstShard() *shard { return &t.engine.shards[bits.TrailingZeros64(uint64(t.shards))] }

func (t *txn) end(g *grant) {
	e := t.engine
	t.done = true
	if t.mode == shared {
		t.unlock(t.shards)
		return
	}
	if t.mode == foreign {
		t.keep = t.keep.sorted()
	}
	if invariants.Enabled {
		invariants.Must(t.checkUnvisited())
	}
	busy, overdrawn := t.settle()
	if e.journal != nil {
		t.position = t.commit()
	}
	if t.errands != nil {
		g.errands = append(g.errands, t.errands...)
	}
	for sh := range e.each(busy) {
		g.errands = append(g.errands, e.unlock(sh)...)
	}
	t.unlock(t.shards &^ busy)
	if overdrawn && !e.repay(t.keep, g) && t.mode == foreign {
		e.repay(nil, g) // it wrote more than the store can hold
	}
	e.finish(g)
}

// checkUnvisited looks for a change that [txn.covers] did not hear of.
func (t *txn) checkUnvisited() error {
	for sh := range t.engine.each(t.shards &^ t.visited) {
		if !sh.quiet() || sh.unit != nil && sh.unit.commands > 0 {
			return fmt.Errorf("store: a transaction changed shard %d without visiting it", sh.index)
		}
	}
	return nil
}
