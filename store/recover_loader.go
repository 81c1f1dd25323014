package store

import (
	"fmt"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// longRun is enough keys for several to fall on each memory page of a table, and so share the cost of finding it.
const longRun = 512

// longRuns lets a loader, which is soon gone, keep more records in hand than a shard would.
const longRuns = 8

// loader sorts keys by shard, and inserts them a run at a time.
type loader struct {
	engine, owner *engine
	db            int
	runs          []keyRun
	least         int // keys in a run that is worth inserting
}

// keyRun is the keys that wait for one shard.
type keyRun struct {
	keys  []staged
	size  tally
	stock mem.Stock
}

type staged struct {
	hash  uint64
	entry record.Entry
}

func (l *loader) load(batch *rdb.Batch) error {
	if batch.DB != l.db {
		if err := l.flush(1); err != nil {
			return err
		}
		l.db = batch.DB
	}
	if err := batch.Decode(l.stage); err != nil {
		return err
	}
	return l.flush(l.least)
}

func (l *loader) stage(key, text string, value object.Value, deadline int64) error {
	if max(len(key), len(text)) > record.MaxBytes {
		return ErrTooLong
	}
	e := l.engine
	s := staged{hash: e.hash(key)}
	r := &l.runs[e.shardOf(s.hash)]
	if value == nil {
		s.entry = record.New(&r.stock, record.String, key, text, deadline)
	} else {
		s.entry = entryOf(&r.stock, key, l.owner.takeIn(value), deadline)
	}
	r.keys, r.size = append(r.keys, s), r.size.plus(tallyOf(&s.entry))
	return nil
}

// flush inserts the runs that have at least so many keys.
func (l *loader) flush(least int) error {
	for i := range l.runs {
		if r := &l.runs[i]; len(r.keys) >= least {
			if err := l.insert(&l.engine.shards[i], &l.engine.database(l.db)[i], r); err != nil {
				return err
			}
			r.keys, r.size = r.keys[:0], tally{}
		}
	}
	return nil
}

func (l *loader) insert(sh *shard, sp *space, r *keyRun) error {
	e := l.engine
	sh.lock.Lock()
	defer e.unlock(sh)
	defer func() { e.count(sh, sp, r.size) }()
	r.stock.Fit(longRuns * (sh.held.bytes + r.size.bytes))
	for i := range r.keys { // in a loop of its own, so that the cache misses overlap
		sp.table.Guess(r.keys[i].hash)
	}
	for i := range r.keys {
		k := &r.keys[i]
		if k.isIn(sp) {
			for _, left := range r.keys[i:] {
				r.size = r.size.minus(tallyOf(&left.entry))
			}
			return fmt.Errorf("store: %w: key %.100q appears twice in database %d", rdb.ErrCorrupt, k.entry.Key(), sp.db)
		}
		e.place(sh, sp, k.hash, k.entry)
	}
	return nil
}

// isIn reads the key, which has left the processor's cache by now, only if some entry has its tag.
func (k *staged) isIn(sp *space) bool {
	return sp.table.Find(k.hash, func(other *record.Entry) bool { return other.Key() == k.entry.Key() }) != nil
}
