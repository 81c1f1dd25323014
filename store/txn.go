package store

import (
	"iter"
	"math/bits"
	"sync"

	"github.com/marrow/marrow/internal/bridge"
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

// txn is a set of held locks: those of a command with several keys, or of a call to Atomic.
type txn struct {
	Tx
	whole    bool     // it holds every shard, and may use any key
	keys     []string // otherwise, a copy of those it was given, if it writes
	declared spared   // for a caller's function, the hashes of keys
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
	inlineHashes [8]uint64
	inlineKeys   [8]string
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
func (t *txn) coversAll(keys []string) error {
	switch {
	case t.done:
		return ErrTxDone
	case keys == nil && !t.whole:
		return ErrUndeclaredKey
	}
	for _, key := range keys {
		if err := t.covers(t.engine.hash(key)); err != nil {
			return err
		}
	}
	return nil
}

// transact calls fn with the keys locked, or with nil keys, the whole store.
func (c *commands) transact(keys []string, mode lockMode, fn func(*commands) error) error {
	if c.tx != nil {
		if err := c.tx.coversAll(keys); err != nil {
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
		t := c.begin(keys, mode)
		err := t.run(fn, g)
		if mode != exclusive || err != errNoRoom { //nolint:errorlint // never wrapped
			if t.writes {
				err = c.acknowledge(t.position, err)
			}
			for _, key := range t.stale {
				c.reap(c.engine.hash(key), key)
			}
			if mode != foreign { // whose Tx must go on saying that it has ended
				*t = txn{}
				spareTxns.Put(t)
			}
			return err
		}
		if !c.engine.retry(t.wanted, t.keep, g) {
			return ErrOOM
		}
	}
}

var spareTxns = sync.Pool{New: func() any { return new(txn) }}

func (c *commands) begin(keys []string, mode lockMode) *txn {
	e := c.engine
	t := spareTxns.Get().(*txn)
	t.whole, t.mode = keys == nil, mode
	t.commands = *c
	t.tx, t.owner = t, false
	if t.whole {
		t.shards = e.allShards()
	} else if mode == exclusive {
		t.keys = append(t.inlineKeys[:0], keys...) // a copy lets the caller's slice stay on its stack
	}
	hashes, bounded := spared(t.inlineHashes[:0]), e.current().bounded()
	for _, key := range keys {
		hash := e.hash(key)
		t.shards |= 1 << e.shardOf(hash)
		switch {
		case mode == foreign:
			hashes = append(hashes, hash)
		case mode == exclusive && bounded:
			hashes = append(hashes, identity(hash, c.db))
		}
	}
	if mode == foreign {
		t.declared = hashes.sorted()
	} else {
		t.keep = hashes.sorted()
	}
	return t
}

func (t *txn) run(fn func(*commands) error, g *grant) error {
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
	return fn(&t.commands)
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
	g.errands = append(g.errands, t.errands...)
	for sh := range e.each(busy) {
		g.errands = append(g.errands, e.unlock(sh)...)
	}
	t.unlock(t.shards &^ busy)
	if overdrawn && !e.repay(t.keep, g) && t.mode == foreign {
		e.repay(nil, g) // it wrote more than the store can hold
	}
	e.finish(g)
}
