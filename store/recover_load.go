package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
)

// maxLoaders is about as many as one reader can keep busy.
const maxLoaders = 8

// Load is for the bridge.
func (r *recovery) Load(file *rdb.Reader, size int64) error {
	return r.engine.load(file, size, r.engine, nil)
}

// load adds a file's keys, whose values will follow the thresholds of owner.
// One goroutine splits the file into batches, and the others decode and insert them.
// Unless before is nil, it sees each batch first, on that one goroutine.
func (e *engine) load(file *rdb.Reader, size int64, owner *engine, before func(*rdb.Batch) error) error {
	n := min(runtime.GOMAXPROCS(0), maxLoaders)
	full, empty := make(chan *rdb.Batch, 2*n), make(chan *rdb.Batch, 2*n)
	for range cap(empty) {
		empty <- new(rdb.Batch)
	}
	group, ctx := errgroup.WithContext(context.Background())
	for range n {
		group.Go(func() error {
			l := loader{engine: e, owner: owner, runs: make([]keyRun, len(e.shards)), least: longRun}
			if before != nil { // it goes by what the store holds
				l.least = 1
			}
			for batch := range full {
				if err := l.load(batch); err != nil {
					return err
				}
				empty <- batch
			}
			return l.flush(1)
		})
	}
	readErr := e.split(ctx, file, size, before, empty, full)
	close(full)
	if err := group.Wait(); err != nil { // it lies earlier in the file
		return err
	}
	e.alone(func() { e.eachSpace(func(sp *space) { sp.table.Shrink() }) })
	return readErr
}

func (e *engine) split(ctx context.Context, file *rdb.Reader, size int64, before func(*rdb.Batch) error, empty <-chan *rdb.Batch, full chan<- *rdb.Batch) error {
	const smallestKey = 4 // bytes in the file, which bounds what a false count can cost
	var arriving forecast
	for room := size / smallestKey; ; {
		var batch *rdb.Batch
		select {
		case batch = <-empty:
		case <-ctx.Done():
			return nil
		}
		if more, err := readBatch(file, batch); !more {
			return err
		}
		if batch.DB >= Databases {
			return refuseDatabase(file, batch)
		}
		if before != nil {
			if err := before(batch); err != nil {
				return err
			}
		}
		if size == bridge.UnknownSize {
			if keys := arriving.next(batch); keys > 0 {
				e.reserve(batch.DB, keys)
			}
		} else if keys := min(int64(batch.SizeHint), room); keys > 0 {
			room -= keys
			e.reserve(batch.DB, int(keys))
		}
		full <- batch
	}
}

func readBatch(file *rdb.Reader, batch *rdb.Batch) (more bool, err error) {
	if err = file.ReadBatch(batch); errors.Is(err, io.EOF) && !errors.Is(err, rdb.ErrCorrupt) {
		return false, nil
	}
	return err == nil, err
}

// refuseDatabase reads on to the checksum, since the number may be damage.
func refuseDatabase(file *rdb.Reader, batch *rdb.Batch) error {
	refusal := fmt.Errorf("store: the file has database %d, and a store has only 0 to %d", batch.DB, Databases-1)
	for {
		if more, err := readBatch(file, batch); errors.Is(err, rdb.ErrCorrupt) {
			return err
		} else if !more {
			return refusal
		}
	}
}

// forecast believes a file's count of a database's keys only as they arrive, so that a false one costs little.
type forecast struct{ db, claimed, seen, room int }

// next returns for how many more keys to make room before a batch, or 0.
func (f *forecast) next(batch *rdb.Batch) (keys int) {
	const growth, trusted = 16, 4 << 10
	if batch.SizeHint > 0 || batch.DB != f.db {
		*f = forecast{db: batch.DB, claimed: batch.SizeHint}
	}
	before := f.seen
	if f.seen += batch.Len(); f.seen <= f.room || f.room == f.claimed {
		return 0
	}
	for f.room = f.claimed; f.room/growth > max(f.seen, trusted); {
		f.room /= growth
	}
	return f.room - before
}

// reserve sizes a database's tables for so many more keys.
func (e *engine) reserve(db, keys int) {
	spaces := e.database(db)
	for sh := range e.each(e.allShards()) {
		sh.lock.Lock()
		sp := &spaces[sh.index]
		sp.table.Reserve(sp.table.Len() + keys/len(e.shards))
		e.count(sh, sp, tally{})
		e.unlock(sh)
	}
}
