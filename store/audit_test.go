package store

import (
	"context"
	"fmt"

	"github.com/marrow/marrow/internal/record"

	"github.com/marrow/marrow/rdb"
)

func (b *budget) total() tally {
	return tally{b.bytes.Load(), b.keys.Load(), b.lastingBytes.Load(), b.lastingKeys.Load()}
}

// Audit recounts an idle store from its entries, and reports any account that disagrees.
func Audit(db *DB) error {
	e := db.engine
	e.lock(e.allShards(), shared)
	defer func() {
		for sh := range e.each(e.allShards()) {
			sh.lock.Unlock()
		}
	}()
	var total tally
	for sh := range e.each(e.allShards()) {
		held := tally{bytes: int64(sh.history.MemoryUsage() + sh.stock.MemoryUsage())}
		for sp := range e.spacesOf(sh) {
			sum := tally{bytes: int64(sp.table.MemoryUsage() + sp.deadlines.MemoryUsage() + sp.fieldDeadlines.MemoryUsage())}
			if err := auditFields(sp); err != nil {
				return err
			}
			for entry := range sp.table.All() {
				if entry.Kind() == record.Boxed && entry.Reweigh() != 0 {
					return fmt.Errorf("%q has changed since it was weighed", entry.Key())
				}
				sum = sum.plus(tallyOf(entry))
				if entry.HasDeadline() && entry.Deadline() < sp.deadlines.Soonest() {
					return fmt.Errorf("the deadline of %q is not indexed", entry.Key())
				}
			}
			if sum != sp.held {
				return fmt.Errorf("database %d of shard %d holds %+v but counts %+v", sp.db, sh.index, sum, sp.held)
			}
			held = held.plus(sum)
			total.lastingBytes += sp.floor
		}
		if held != sh.held || sh.pending != (tally{}) {
			return fmt.Errorf("shard %d holds %+v but counts %+v, with %+v pending", sh.index, held, sh.held, sh.pending)
		}
		total = total.plus(held)
	}
	if n := e.grants.Load(); n != 0 {
		return fmt.Errorf("%d grants were never redeemed", n)
	}
	if want := e.budget.counted(total).plus(tally{bytes: e.fixed.Load()}); want != e.budget.total() {
		return fmt.Errorf("the store holds %+v but its budget counts %+v", want, e.budget.total())
	}
	return nil
}

func auditFields(sp *space) error {
	var timed int64
	for entry := range sp.table.All() {
		soonest := soonestField(entry)
		if (soonest != 0) != entry.HasFieldDeadlines() || soonest != 0 && soonest < sp.fieldDeadlines.Soonest() {
			return fmt.Errorf("the field deadlines of %q are not indexed", entry.Key())
		}
		if soonest != 0 {
			timed++
		}
	}
	if timed != sp.timedHashes {
		return fmt.Errorf("database %d has %d hashes with field deadlines but counts %d", sp.db, timed, sp.timedHashes)
	}
	return nil
}

// Sweep frees what has expired.
func Sweep(db *DB) { db.engine.sweep() }

// SnapshotAround calls fn when a snapshot has saved some of the store.
func SnapshotAround(db *DB, w *rdb.Writer, fn func()) error {
	s, err := db.engine.beginSnapshot(context.Background(), w, func(int64) {})
	if err != nil {
		return err
	}
	for i := 0; i < len(s.backlogs); i += 4 {
		s.step(&db.engine.shards[i])
	}
	fn()
	return s.run()
}

// CompactHold is the work of one hold in [DB.Compact].
const CompactHold = compactHold

// CompactAround calls fn between the holds of a compaction. With no work for a hold, that is after every step.
func CompactAround(db *DB, hold int, fn func()) (freed int64, err error) {
	return db.engine.compact(hold, func() error {
		fn()
		return nil
	})
}
