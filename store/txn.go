package store

import (
	"sync"

	"github.com/marrow/marrow/internal/bridge"
)

// txn is a set of held locks: those of a command with several keys, or of a call to Atomic.
// A caller may keep its Tx, which must go on saying that it has ended. So only the hold is reused.
type txn struct {
	Tx
	now Maybe[int64]
	*hold
}

// hold is what a txn needs only until it ends.
type hold struct {
	txnState
	inlineTxn    txn // for a command, whose Tx nobody keeps
	inlineHashes [fewKeys]uint64
	inlineKeys   [fewKeys]string
}

// fewKeys is how many a command can have before it allocates for them.
const fewKeys = 8

// txnState is the part of a hold that must be cleared for its next use.
type txnState struct {
	whole    bool     // it holds every shard, and may use any key
	keys     []string // otherwise, a copy of a command's, if it writes to a bounded store
	declared spared   // for a caller's function, the hashes of its keys
	keep     spared   // a command's keys, or those that a caller's function has written
	shards   shardSet
	visited  shardSet // all of them, except that AtomicAll adds each when it comes to it
	mode     lockMode
	done     bool
	errands  []errand
	stale    []string // keys that it found expired, and as a reader could not free

	writes   bool            // it has come to a write, and so must wait for the journal
	refused  error           // what each write gets, if the store refused writes when it began
	position bridge.Position // once it has ended

	admission
}

var (
	spareHolds = sync.Pool{New: func() any { return new(hold) }}
	ended      = &hold{txnState: txnState{mode: foreign, done: true}} // never changed
)

// covers reports whether the transaction may use the key with this hash. It comes before any use.
func (t *txn) covers(hash uint64) error {
	switch {
	case t.done:
		return ErrTxDone
	case t.whole:
		t.visit(1 << (t.engine.shardOf(hash) & 63))
	case t.mode == foreign && !t.declared.has(hash):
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
	case hashes == nil:
		t.visit(t.shards)
	}
	for _, hash := range hashes {
		if err := t.covers(hash); err != nil {
			return err
		}
	}
	return nil
}

// visit notes shards that the transaction may change. It spends nothing on the others, which it only holds.
func (t *txn) visit(set shardSet) {
	if set &^= t.visited; set != 0 {
		t.visited |= set
		t.shareUnit(set)
	}
}

func (t *txn) recycle() {
	h := t.hold
	if h.keys != nil {
		h.inlineKeys = [fewKeys]string{}
	}
	if h.mode == foreign {
		t.hold = ended
	} else {
		*t = txn{}
	}
	h.txnState = txnState{}
	spareHolds.Put(h)
}

func (c *commands) begin(hashes []uint64, mode lockMode) *txn {
	e, h := c.engine, spareHolds.Get().(*hold)
	if h.whole, h.mode = hashes == nil, mode; h.whole {
		h.shards = e.allShards()
	}
	for _, hash := range hashes {
		h.shards |= 1 << (e.shardOf(hash) & 63)
	}
	t := &h.inlineTxn
	if mode == foreign {
		t, h.declared = new(txn), append(spared(h.inlineHashes[:0]), hashes...).sorted()
	}
	t.commands, t.hold = *c, h
	t.tx, t.owner = t, false
	return t
}
