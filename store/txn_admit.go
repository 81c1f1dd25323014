package store

import (
	"slices"

	"github.com/marrow/marrow/internal/bridge"
)

// admission is how far a transaction has come toward being sure of its room.
type admission struct {
	missing  int64        // the declared keys that did not exist when a caller's function began
	mayGrow  bool         // it has passed mayWrite
	admitted bool         // it has then written, or reserved room to: nothing is refused for room from here on
	entries  Maybe[tally] // its own, if they are not just its keys in its database
	wanted   tally        // what it asked for when it got errNoRoom

	overdraws    bool // see [bridge.Overdraw]
	reconfigured bool // it has changed the options, and may have lowered a limit
}

// Overdraw is for the bridge.
func (*engine) Overdraw(tx bridge.View) {
	if t := tx.(*Tx).tx; !t.done {
		t.overdraws, t.mayGrow = true, true
	}
}

// strict reports whether the store has limits that eviction cannot always meet. It needs no lock.
func (e *engine) strict() bool {
	opts := e.current()
	return opts.bounded() && !opts.Policy.evictsFreely()
}

// canRepay reports whether eviction could make up for a transaction that overdraws by need.
func (e *engine) canRepay(need tally) bool {
	return e.opts.Policy.evictsFreely() || e.opts.Policy.volatile() && e.canEvictFor(need, tally{}) == nil
}

// mayWrite comes before every write of a transaction but Del and the flushes. A caller's function
// cannot be stopped once it has written, so it starts only with room for every key that it might
// create. That keeps a series of them from pushing the store ever further past its limits.
func (t *txn) mayWrite() error {
	if e := t.engine; !t.mayGrow && t.mode == foreign && e.budget.bounded {
		// A store that is a little over MaxMemory must still let a transaction take items out.
		need, margin := tally{keys: t.missing}, tally{bytes: e.budget.maxBytes.Load() / 16}
		if !e.canRepay(need) && (!e.budget.fits(t.gather().minus(margin)) || !e.budget.reserve(t.firstShard(), need)) {
			return ErrOOM
		}
	}
	t.mayGrow = true
	return nil
}

func (t *txn) wrote(id uint64) {
	t.admitted = t.mayGrow
	if t.mode == foreign && t.engine.budget.bounded && (len(t.keep) == 0 || t.keep[len(t.keep)-1] != id) {
		if len(t.keep) == cap(t.keep) && len(t.keep) >= 64 { // so that rewriting a few keys takes no more memory
			t.keep = t.keep.sorted()
			t.keep = slices.Grow(t.keep, len(t.keep))
		}
		t.keep = append(t.keep, id)
	}
}

// admitTx admits a whole transaction, at its first write that needs room. Size is that of the largest entry to come.
func (c *commands) admitTx(need tally, size int) (err error) {
	t, e := c.tx, c.engine
	if !e.budget.bounded || t.overdraws {
		return nil
	}
	if t.mode == foreign && !e.canHold(tally{bytes: int64(size), keys: 1}) {
		return errCannotFit
	}
	if err = t.mayWrite(); err != nil || t.admitted {
		return err
	}
	t.gather()
	switch sh := t.firstShard(); {
	case t.mode == foreign && e.canRepay(need), e.budget.reserve(sh, need):
	case t.mode == foreign:
		err = ErrOOM
	case c.letsPass(sh, need):
	default:
		t.wanted = need
		if !t.entries.OK {
			t.entries = Some(t.measure(t.keys))
		}
		err = e.admit(sh, need, t.entries.Value, t.keep)
	}
	t.admitted = err == nil
	return err
}

// clientOverdraft is how far the commands of Redis clients may take the store past MaxMemory.
const clientOverdraft = 1 << 20

// letsPass admits a Redis client's write that would otherwise be refused. Those clients expect a full store to be
// over its limit; their connection then refuses the commands that add data, but not such as RENAME and SMOVE.
func (c *commands) letsPass(sh *shard, need tally) bool {
	e := c.engine
	return c.caller().ID != 0 && !e.canRepay(need) &&
		e.budget.fits(tally{bytes: need.bytes - clientOverdraft}) && e.budget.reserve(sh, tally{keys: need.keys})
}

// gather moves what all the transaction's shards have pending to the first, and returns it.
func (t *txn) gather() (net tally) {
	for sh := range t.engine.each(t.visited) {
		net, sh.pending = net.plus(sh.pending), tally{}
	}
	if t.shards != 0 {
		t.firstShard().pending = net
	}
	return net
}

// settle posts the net change of all the shards as one, after repaying what it can from them. It returns the
// shards that have more to do than unlock, and whether the transaction took more than it had reserved.
func (t *txn) settle() (busy shardSet, overdrawn bool) {
	var (
		e     = t.engine
		net   tally
		grown bool
	)
	for sh := range e.each(t.visited) {
		if !sh.quiet() || sh.evicting {
			busy |= 1 << sh.index
			net, grown, sh.pending = net.plus(sh.pending), grown || sh.grown, tally{}
		}
	}
	if !e.budget.bounded {
		return busy, false
	}
	if overdrawn = grown && net.grows(); overdrawn && !e.budget.fits(net) {
		busy = t.shards
		t.visit(t.shards)
		for sh := range e.each(t.shards) {
			sh.pending = net
			e.repayLocally(sh, t.keep)
			net, sh.pending = sh.pending, tally{}
		}
	}
	e.budget.post(net)
	return busy, overdrawn || t.reconfigured && !e.isHeld()
}

// measure sums the entries of the distinct keys that exist, under their locks.
func (c *commands) measure(keys []string) (sum tally) {
	keys = append(make([]string, 0, fewKeys), keys...)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if k := c.seekWhole(c.engine.hash(key), key); k.entry != nil {
			sum = sum.plus(tallyOf(k.entry))
		}
	}
	return sum
}
