package store

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/marrow/marrow/internal/bridge"
)

// txn is a set of held locks: those of a command with several keys, or of a call to Atomic.
type txn struct {
	txnState
	inlineHashes [fewKeys]uint64
	inlineKeys   [fewKeys]string
}

// fewKeys is how many a command can have before it allocates for them.
const fewKeys = 8

// txnState is the part of a txn that must be cleared for its next use.
type txnState struct {
	Tx
	whole    bool     // it holds every shard, and may use any key
	keys     []string // otherwise, a copy of a command's, if it writes to a bounded store
	declared spared   // for a caller's function, the hashes of its keys
	keep     spared   // a command's keys, or those that a caller's function has written
	shards   shardSet
	mode     lockMode
	now      Maybe[int64]
	done     bool
	errands  []errand
	stale    []string // keys that it found expired, and as a reader could not free

	writes   bool            // it has come to a write, and so must wait for the journal
	refused  error           // what each write gets, if the store refused writes when it began
	position bridge.Position // once it has ended

	admission
}

// covers reports whether the transaction may use the key with this hash.
func (t *txn) covers(hash uint64) error {
	switch {
	case t.done:
		return ErrTxDone
	case t.mode == foreign && !t.whole && !t.declared.has(hash):
		return ErrUndeclaredKey
	}
	return nil
}

// coversAll is covers for several keys, or with nil, for the whole store.
func (t *txn) coversAll(hashes []uint64) error {
	switch {
	case t.done:
		return ErrTxDone
	case hashes == nil && !t.whole:
		return ErrUndeclaredKey
	}
	for _, hash := range hashes {
		if err := t.covers(hash); err != nil {
			return err
		}
	}
	return nil
}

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
			if mode != foreign { // whose Tx must go on saying that it has ended
				t.recycle()
			}
			return err
		}
		if !c.engine.retry(t.wanted, t.keep, g) {
			return ErrOOM
		}
	}
}

var spareTxns = sync.Pool{New: func() any { return new(txn) }}

func (t *txn) recycle() {
	if t.keys != nil {
		t.inlineKeys = [fewKeys]string{}
	}
	t.txnState = txnState{}
	spareTxns.Put(t)
}

func (c *commands) begin(hashes []uint64, mode lockMode) *txn {
	e := c.engine
	t := spareTxns.Get().(*txn)
	t.commands = *c
	t.tx, t.owner, t.whole, t.mode = t, false, hashes == nil, mode
	if t.whole {
		t.shards = e.allShards()
	}
	for _, hash := range hashes {
		t.shards |= 1 << (e.shardOf(hash) & 63)
	}
	if mode == foreign {
		t.declared = append(spared(t.inlineHashes[:0]), hashes...).sorted()
	}
	return t
}

func (t *txn) run(keys []string, hashes []uint64, fn func(*commands) error, g *grant) error {
	t.lock()
	guarded := t.mode != shared && t.engine.guarded()
	if guarded {
		t.shareUnit()
		t.refused = t.refusal()
	}
	defer t.end(g)
	if g.room != (tally{}) {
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

// firstShard is where a transaction keeps the room that it has reserved.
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
