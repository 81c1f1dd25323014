package persist

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// DB is a store that is kept in a folder. Closing the embedded store is the same as [DB.Close].
type DB struct {
	*store.DB

	opts      Options
	log       *aof.Log // nil with SnapshotOnly
	recovered Recovered

	turn   chan struct{} // full while a job runs
	folder *folder       // belongs to whoever has the turn
	lock   io.Closer

	mu             sync.Mutex // never held during I/O, or while the store is locked by its holder
	save, rewrite  job
	saveRules      []SaveRule
	rewriteRule    RewriteRule
	lastSave       time.Time
	savedChanges   int64
	savedRereads   int64
	sizes          logSizes
	wake           bell.Bell
	background     sync.WaitGroup
	lifetime       context.Context // ends when closing begins
	endLifetime    context.CancelCauseFunc
	closeStore     func()
	noSave, closed atomic.Bool
	done           chan struct{} // closed once the folder is released
}

// Dir returns the folder's absolute path.
func (db *DB) Dir() string { return db.folder.Dir }

// Sync returns once every write so far survives a power cut, whatever the mode.
func (db *DB) Sync() error {
	switch {
	case db.lifetime.Err() != nil:
		return store.ErrClosed
	case db.log == nil:
		return ErrNoLog
	}
	return db.syncLog(context.Background())
}

// syncLog fails once the log has, since the store may then hold writes that the log does not.
func (db *DB) syncLog(ctx context.Context) error {
	err := cmp.Or(db.log.Sync(ctx, db.log.Position()), db.log.Err())
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, aof.ErrClosed):
		return store.ErrClosed
	}
	return bridge.LogFailed(err)
}

// Close stops background work, syncs the log, closes the store and releases the folder. Writes that race
// with it are either kept or get [store.ErrClosed]. A second call waits for the first, and returns nil.
//
// With SnapshotOnly or save rules it first saves any changes. It closes even if that fails: to
// be able to try again, call [DB.Save] before it.
func (db *DB) Close() error {
	if db.closed.Swap(true) {
		<-db.done
		return nil
	}
	defer close(db.done)
	db.stop()
	db.background.Wait()
	db.turn <- struct{}{} // for good

	saveErr := db.saveAtClose()
	db.closeStore()
	return errors.Join(saveErr, db.closeLog(), db.lock.Close())
}

// CloseNoSave is [DB.Close] without its save, as SHUTDOWN NOSAVE is. A log is still synced.
func (db *DB) CloseNoSave() error {
	db.noSave.Store(true)
	return db.Close()
}

// stop aborts jobs and refuses writes, for good.
func (db *DB) stop() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.endLifetime(store.ErrClosed)
	db.save.dequeue()()
	db.rewrite.dequeue()()
	bridge.EngineOf(db.DB).Refuse(store.ErrClosed)
}

// seal keeps all that has yet to be logged or saved out of the folder. It takes no lock of the store's.
func (db *DB) seal() {
	db.noSave.Store(true)
	db.stop()
	if db.log != nil {
		_ = db.log.Close() // Close gets the same answer
	}
}

func (db *DB) saveAtClose() error {
	s := db.Status()
	wanted := s.SnapshotOnly || len(s.SaveRules) > 0 && s.LogErr == nil
	if !wanted || db.noSave.Load() || db.isSaved() {
		return nil
	}
	err := db.run(context.Background(), &db.save)
	if err != nil {
		db.report(err) // a deferred Close would drop it
	}
	return err
}

func (db *DB) closeLog() error {
	if db.log == nil {
		return nil
	}
	if err := db.log.Close(); err != nil {
		db.folder.distrust(err)
		return bridge.LogFailed(err)
	}
	return db.folder.updateNote()
}

func (db *DB) report(err error) {
	if db.opts.OnError != nil {
		db.opts.OnError(err)
	} else {
		slog.Error("marrow persistence", "dir", db.Dir(), "err", err)
	}
}
