package store

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/internal/tidy"
)

// shard is one lock, and what it guards besides its spaces.
type shard struct {
	_     cacheLine // keeps the neighbour's writes off the line that readers of the lock share
	lock  biased.Lock
	index int

	held    tally // by its spaces, its stock and its history
	pending tally // changes to held that the budget of a bounded store has not heard of
	grown   bool  // whether they include a write that adds data; a shrinking table also takes more for a while
	wanted  tally // what the last write refused with errNoRoom asked for

	stock      mem.Stock // of records
	stockBytes int       // as last counted

	history      evict.Shard
	historyBytes int
	evicting     bool // a hint that the next write will evict, as the last did

	unit    *unit // nil without a journal; otherwise ownUnit, or that of the transaction that holds the shard
	ownUnit *unit
	logged  bridge.Position // of the last unit that held the shard

	errands   []errand
	audiences tidy.Map[place, audience] // of the keys here that are watched or waited on

	counts
	changes int64
	peak    int64 // of held.bytes, since the shard was last compacted

	spare   record.Spare // from a key evicted under this hold of the lock
	scratch *scratch
}

func (sh *shard) workspace() *scratch {
	if sh.scratch == nil {
		sh.scratch = new(scratch)
	}
	return sh.scratch
}

// quiet reports whether a write has left nothing to do but unlock. One with a spare record has grown.
func (sh *shard) quiet() bool {
	return !sh.grown && sh.pending.isZero() && sh.errands == nil
}

// settle forgets what was pending, of which the budget has heard all that it needs.
func (sh *shard) settle() { sh.pending, sh.spare, sh.grown = tally{}, record.Spare{}, false }

// space is the part of one database that lies in one shard. Only the functions
// in this file add entries to it or take them away, so that its tally stays true.
type space struct {
	table     dict.Table[record.Entry]
	deadlines expiry.Index
	held      tally
	structure int   // the bytes of table and deadlines, as last counted
	floor     int64 // the part of structure that would remain with only the lasting keys
	db        int
	sampler   evict.Sampler
	unsaved   *backlog // nil unless a snapshot is being written

	fieldDeadlines expiry.Index // the soonest of each hash
	timedHashes    int64        // those with a field that expires
}

func (sp *space) locate(hash uint64, key string) (*record.Entry, dict.Slot) {
	entry, slot := sp.table.Guess(hash)
	if entry == nil {
		return nil, 0
	}
	found, short := entry.ShortKey()
	if !short {
		found = entry.LongKey()
	}
	if found == key {
		return entry, slot
	}
	return sp.table.Locate(hash, func(entry *record.Entry) bool { return entry.Key() == key })
}

func tallyOf(entry *record.Entry) tally { return tallyFor(entry, int64(entry.Size()), 1) }

// tallyFor counts bytes and keys as lasting or not, as the entry is.
func tallyFor(entry *record.Entry, bytes, keys int64) tally {
	if entry.HasDeadline() {
		return tally{bytes, keys, 0, 0}
	}
	return tally{bytes, keys, bytes, keys}
}

// count records a change to a space's entries, and whatever that did to the structures around them.
func (e *engine) count(sh *shard, sp *space, change tally) {
	sp.deadlines.Fit(sp.table.Len())
	sp.fieldDeadlines.Fit(sp.table.Len())
	structure := sp.table.MemoryUsage() + sp.deadlines.MemoryUsage() + sp.fieldDeadlines.MemoryUsage()
	change.bytes += int64(structure - sp.structure)
	sp.structure, sp.held = structure, sp.held.plus(change)

	if e.budget.countsLasting {
		const sparsest = 56 // bytes of table for each key, below which it does not shrink
		floor := min(int64(structure), sp.held.lastingKeys*sparsest)
		sh.pending.lastingBytes, sp.floor = sh.pending.lastingBytes+floor-sp.floor, floor
	}

	sh.history.Trim(int(sh.held.keys + change.keys))
	sh.stock.Fit(sh.held.bytes + change.bytes - int64(sh.stockBytes))
	if e.budget.countBytes && e.opts.Policy.evictable(sh.held) == 0 {
		e.limitStock(sh)
	}
	history, stock := sh.history.MemoryUsage(), sh.stock.MemoryUsage()
	change.bytes += int64(history - sh.historyBytes + stock - sh.stockBytes)
	sh.historyBytes, sh.stockBytes = history, stock
	e.countShard(sh, change)

	if sp.table.Rehashing() {
		e.sweeper.Wake(e.clock.Second()*1000 + 1000) // in case writes stop before it is done
	}
}

// limitStock keeps the last sixteenth of MaxMemory for data, where no eviction can pay for a stock.
func (e *engine) limitStock(sh *shard) {
	if e.budget.fits(tally{bytes: e.budget.maxBytes.Load() / 16}) {
		return
	}
	if sh.stock.Pause(); sh.stock.MemoryUsage() > sh.stockBytes {
		sh.stock.Empty()
	}
}

// countGrowth is count for an entry that has changed in nothing but its size.
func (e *engine) countGrowth(sh *shard, sp *space, entry *record.Entry, bytes int) {
	change := tallyFor(entry, int64(bytes), 0)
	sp.held = sp.held.plus(change)
	e.countShard(sh, change)
}

func (e *engine) countShard(sh *shard, change tally) {
	if sh.held = sh.held.plus(change); e.budget.bounded {
		sh.pending = sh.pending.plus(change)
	}
	e.noteSize(sh)
}

// insert adds an entry whose key is absent.
func (e *engine) insert(sh *shard, sp *space, hash uint64, entry record.Entry) {
	e.place(sh, sp, hash, entry)
	e.count(sh, sp, tallyOf(&entry))
}

// place is insert for a caller that counts several entries at once.
func (e *engine) place(sh *shard, sp *space, hash uint64, entry record.Entry) {
	entry.SetUsage(e.tracker.Admit(&sh.history, hash, int(e.budget.keys.Load())))
	if entry.IsLong() {
		e.watchFields(sh, sp, hash, &entry)
	}
	sp.sampler.Newest = sp.table.Insert(hash, entry)
	if entry.HasDeadline() {
		e.watchDeadline(sp, hash, &entry)
	}
}

// remove deletes an entry that has expired or is evicted.
func (e *engine) remove(sh *shard, sp *space, entry *record.Entry, slot dict.Slot, why Reason) {
	if sp.unsaved != nil {
		sp.unsaved.preserve(sh, e.hash(entry.Key()))
	}
	e.lose(sh, sp, entry, why)
	e.unlink(sh, sp, entry, slot, why)
}

// unlink deletes an entry, and queues the news for OnRemove.
func (e *engine) unlink(sh *shard, sp *space, entry *record.Entry, slot dict.Slot, why Reason) {
	e.announce(sh, sp, entry, why)
	change := tally{}.minus(tallyOf(entry))
	sp.forgetFields(entry)
	sp.table.DeleteAt(slot)
	if e.budget.cramped && sp.table.Len() == 0 {
		sp.table, sp.deadlines = e.newTable(), expiry.Index{} // an emptied table keeps one bucket
	}
	e.count(sh, sp, change)
}

// reset drops every entry at once.
func (e *engine) reset(sh *shard, sp *space) {
	if sp.unsaved != nil {
		sp.unsaved.table, sp.unsaved = new(sp.table), nil // the snapshot goes on with the old table
	}
	change := tally{bytes: int64(sp.structure)}.minus(sp.held)
	sp.table, sp.deadlines = e.newTable(), expiry.Index{}
	sp.fieldDeadlines, sp.timedHashes = expiry.Index{}, 0
	e.count(sh, sp, change)
}

func (e *engine) watchDeadline(sp *space, hash uint64, entry *record.Entry) {
	deadline := entry.Deadline()
	sp.deadlines.Note(hash, deadline)
	e.sweeper.Wake(deadline)
}
