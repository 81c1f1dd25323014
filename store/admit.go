package store

import (
	"errors"
	"runtime"
	"slices"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/record"
)

// errNoRoom makes a command release its locks, evict elsewhere, and start again. Callers never see it.
var errNoRoom = errors.New("store: no room under the locks held")

// spared holds the sorted identities of the keys that a command uses, which it must not evict.
type spared []uint64

// identity is a key's hash, made particular to its database in bits that do not pick the shard.
func identity(hash uint64, db int) uint64 { return hash ^ uint64(db)<<12 }

func (s spared) has(id uint64) bool {
	if len(s) == 1 {
		return s[0] == id
	}
	_, found := slices.BinarySearch(s, id)
	return found
}

func (s spared) sorted() spared {
	if len(s) < 2 {
		return s
	}
	slices.Sort(s)
	return slices.Compact(s)
}

// canHold reports whether some entries, with tables to hold them, would fit in an otherwise empty store.
func (e *engine) canHold(t tally) bool {
	const smallestTable = 256
	tables := t.keys*record.Overhead + min(t.keys, int64(len(e.shards)))*smallestTable
	return t.keys <= e.budget.maxKeys.Load() && t.bytes+tables <= e.budget.maxBytes.Load()-e.fixed.Load()
}

// OverLimit reports whether the store is past MaxMemory or MaxKeys with nothing that it may evict, or has a
// limit too low for any key. Redis then refuses every command that could add data. It takes no lock.
func (c *commands) OverLimit() bool {
	e, b := c.engine, &c.engine.budget
	switch opts := e.current(); {
	case opts.MaxMemory == 0 && opts.MaxKeys == 0:
		return false
	case !e.canHold(tally{keys: 1}):
		return true
	case opts.Policy.evictsFreely() || b.fits(tally{}):
		return false
	default:
		return opts.Policy == NoEviction || b.keys.Load() <= b.lastingKeys.Load()
	}
}

// canEvictFor checks that eviction could find room for a command to grow by need, beside its own entries.
func (e *engine) canEvictFor(need, own tally) error {
	kept := need.plus(own)
	if !e.canHold(kept) {
		return errCannotFit
	}
	if b := &e.budget; b.countsLasting {
		kept.bytes += b.lastingBytes.Load() - own.lastingBytes
		if !e.canHold(kept) || kept.keys+b.lastingKeys.Load()-own.lastingKeys > b.maxKeys.Load() {
			return ErrOOM
		}
	}
	return nil
}

// admit finds room for a write that could not reserve it, by evicting from its locked shard if that is as good as any other.
func (e *engine) admit(sh *shard, need, own tally, keep spared) error {
	if err := e.canEvictFor(need, own); err != nil {
		return err
	}
	if balance := len(e.shards) > 1 && sh.history.Balances(); !balance && !e.sweepIsLate() {
		for n := 0; e.evictLocally(sh, n, keep); n++ {
			if e.budget.reserve(sh, need) {
				return nil
			}
		}
	}
	sh.wanted = need
	return errNoRoom
}

// repayLocally evicts, still under the lock, for growth that admission did not foresee.
func (e *engine) repayLocally(sh *shard, keep spared) {
	for n := 0; !e.budget.fits(sh.pending) && e.evictLocally(sh, n, keep); {
		n++
	}
}

// evictLocally evicts a key from a locked shard that has already given up so many.
func (e *engine) evictLocally(sh *shard, already int, keep spared) bool {
	choice := e.opts.Policy.evictable(sh.held)
	if choice == 0 || len(e.shards) > 1 && (choice < evict.LocalChoice || already >= evict.LocalLimit) {
		return false
	}
	return e.evictFrom(sh, keep)
}

// A grant is room that the budget holds for a command that is about to start again.
type grant struct {
	room tally
	// Evictions are reported only after the room is used: a callback may write, and would wait for it.
	errands  []errand
	failures int

	keepsErrands bool // its holder runs them
}

// makeRoom frees keys across the store, with no shard locked on entry, until need fits.
// If it succeeds, [engine.redeem] must follow.
func (e *engine) makeRoom(need tally, keep spared, g *grant) bool {
	full, evicts := func() bool { return !e.budget.fits(need) }, e.current().Policy != NoEviction
	if e.sweepIsLate() || !evicts && e.sweeper.Due() < e.clock.Millis() {
		e.sweepWhile(full)
	}
	if !evicts {
		return !full()
	}
	// Claim first, or other writers would take the room as fast as it is freed.
	// One claim at a time is unmet, or they could add up to more than the store.
	e.claiming.Lock()
	defer e.claiming.Unlock()
	e.budget.add(need)
	for exhausted := shardSet(0); !e.budget.fits(tally{}); {
		settled := e.grants.Load() == 0 && exhausted == 0
		switch {
		case e.evictAnywhere(keep, &exhausted, g):
		case settled:
			e.budget.add(tally{}.minus(need))
			return false
		default: // keys that other writers have room for are still on their way
			exhausted = 0
			runtime.Gosched()
		}
	}
	if g.room = need; !need.isZero() {
		e.grants.Add(1)
	}
	return true
}

// retry makes room for a command that got errNoRoom, and reports whether it should start again.
// It may even if no room was found: other writers can have moved keys, or filled its own.
func (e *engine) retry(need tally, keep spared, g *grant) bool {
	const patience = 32
	if e.makeRoom(need, keep, g) {
		return true
	}
	if g.failures++; g.failures < patience && e.current().Policy != NoEviction {
		runtime.Gosched()
		return true
	}
	e.report(g.errands)
	return false
}

// redeem turns a grant that holds room into credit for a locked shard.
func (e *engine) redeem(sh *shard, g *grant) {
	e.budget.add(e.budget.counted(g.room).minus(g.room)) // the part that the shard will not post
	sh.pending, g.room = sh.pending.minus(g.room), tally{}
	e.grants.Add(-1)
}

// repay evicts until the store is within its limits, and returns false if the policy cannot get it there.
func (e *engine) repay(keep spared, g *grant) bool {
	return e.budget.fits(tally{}) || e.makeRoom(tally{}, keep, g)
}

// unlock releases a shard's write lock, after telling the journal and the budget what changed.
func (e *engine) unlock(sh *shard) (errands []errand) {
	e.commit(sh)
	e.budget.post(sh.pending)
	sh.settle()
	if sh.errands != nil {
		errands, sh.errands = sh.errands, nil
	}
	sh.lock.Unlock()
	return errands
}

// finish is the last that a write does, once its locks are released and its debts repaid.
func (e *engine) finish(g *grant) {
	if e.tracker.RefitDue() {
		e.tracker.Refit(e.survey)
	}
	if errands := g.errands; errands != nil && !g.keepsErrands {
		g.errands = nil
		e.report(errands)
	}
}
