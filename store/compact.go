package store

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// compactHold bounds one hold of a lock, in bytes handled: some 300 small keys, or four nodes of a list.
const compactHold = 32 << 10

// Compact gives back the memory that deletions have left idle, in all databases, as Redis's active
// defragmentation does. It returns how far that lowered [Stats].UsedMemory.
//
// It shrinks tables, fills up the nodes of lists and sorted sets, and frees the deleted entries of streams.
// It also moves every small record, since Go frees memory in spans and one survivor holds a whole span.
// That saving is often the larger one, and is not in the result: it shows in the process's heap after the next
// collection, or at once with [runtime/debug.FreeOSMemory].
//
// It holds one lock at a time, briefly, and changes no value, encoding, TTL or usage. Watches and the log
// do not hear of it. It passes over a large value that a running snapshot has set aside to write.
// If ctx ends it stops, and returns what it has freed with the cause.
func (db *DB) Compact(ctx context.Context) (freed int64, err error) {
	if db.tx != nil {
		return 0, errInTransaction
	}
	return db.engine.compact(compactHold, func() error {
		runtime.Gosched() // a lock is not fair: without this, whoever waited for it would lose it again
		return context.Cause(ctx)
	})
}

// errInTransaction is for the command layer, which passes a transaction off as a DB.
var errInTransaction = invalid("it cannot run inside a transaction")

// compactor is what a store keeps about compactions.
type compactor struct {
	timer                expiry.Sweeper // see [Options.AutoCompact]
	running              atomic.Int32
	passes, freed, nanos atomic.Int64
}

// compaction is one pass over a store. It has sh locked, except inside [compaction.spend].
type compaction struct {
	*engine
	hold int          // the work after which it unlocks
	rest func() error // called with no lock held; an error ends the pass
	err  error

	sh    *shard
	held  int64 // the shard's bytes when it was locked
	work  int   // since then
	freed int64
}

func (e *engine) compact(hold int, rest func() error) (freed int64, err error) {
	e.guard.check()
	e.compactor.running.Add(1)
	c, start := compaction{engine: e, hold: hold, rest: rest}, time.Now()
	for i := 0; i < len(e.shards) && c.err == nil; i++ {
		c.shard(&e.shards[i])
	}
	if c.err == nil {
		e.compactor.passes.Add(1)
	}
	freed = max(c.freed, 0) // it may have finished a table's growth
	e.compactor.freed.Add(freed)
	e.compactor.nanos.Add(int64(time.Since(start)))
	e.compactor.running.Add(-1)
	return freed, c.err
}

func (c *compaction) shard(sh *shard) {
	c.sh = sh
	c.take()
	defer c.release()
	sh.peak = sh.held.bytes
	for sp := range c.spacesOf(sh) {
		if c.err == nil {
			c.space(sp)
		}
	}
}

func (c *compaction) take() {
	c.err = c.rest()
	c.sh.lock.Lock()
	if c.held, c.work = c.sh.held.bytes, 0; c.closed.Load() {
		c.err = c.whyClosed()
	}
}

func (c *compaction) release() {
	freed := c.held - c.sh.held.bytes
	c.freed, c.sh.peak = c.freed+freed, c.sh.peak-freed
	c.unlock(c.sh)
}

// spend follows a step, and lets others have the lock if it is their turn. It reports whether to go on.
func (c *compaction) spend(work int) bool {
	if c.work += work; c.work >= c.hold && c.err == nil {
		c.release()
		c.take()
	}
	return c.err == nil
}

func (c *compaction) space(sp *space) {
	c.sh.stock.Empty() // which would keep old spans in use
	c.count(c.sh, sp, tally{})
	if sp.held.volatile() == 0 {
		sp.deadlines = expiry.Index{}
	}
	if sp.timedHashes == 0 {
		sp.fieldDeadlines = expiry.Index{}
	}
	var boxed []string // the keys of the last step whose values have steps of their own
	move := func(entry *record.Entry) int {
		bytes := entry.Move()
		if entry.Kind() == record.Boxed {
			boxed = append(boxed, entry.Key())
		}
		return bytes
	}
	for work := range sp.table.Compact(move) {
		c.count(c.sh, sp, tally{})
		for i := 0; i < len(boxed) && c.err == nil; i++ {
			c.value(sp, boxed[i])
		}
		if boxed = boxed[:0]; !c.spend(work) {
			return
		}
	}
}

// value compacts a boxed value, for as long as its key holds it.
func (c *compaction) value(sp *space, key string) {
	hash := c.hash(key)
	entry, value := sp.editable(hash, key)
	if value == nil {
		return
	}
	for work := range object.Compact(value) {
		c.countGrowth(c.sh, sp, entry, entry.Reweigh())
		if !c.spend(work) {
			return
		}
		var now object.Value
		if entry, now = sp.editable(hash, key); now != value {
			return
		}
	}
}

// editable returns a key's value if it is boxed, and no snapshot is reading it without the lock.
func (sp *space) editable(hash uint64, key string) (*record.Entry, object.Value) {
	entry, _ := sp.locate(hash, key)
	if entry == nil || sp.unsaved != nil && sp.unsaved.pins[hash] != nil {
		return nil, nil
	}
	if entry.Kind() != record.Boxed {
		return nil, nil
	}
	return entry, entry.Object()
}
