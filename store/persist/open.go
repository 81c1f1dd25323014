package persist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
)

const lockName = "marrow.lock"

// Recovered is what [Open] found.
type Recovered struct {
	// Source is "appendonlydir", "appendonly.aof" or "dump.rdb", or empty in a new folder.
	Source string
	// Keys were loaded, not counting the Expired, whose time had passed.
	Keys, Expired int64
	// Commands were replayed from a log.
	Commands int64
	Took     time.Duration
	// Tail is nil unless one was dropped.
	Tail *DroppedTail
	// Skipped describes what [Options.SkipUnsupported] left out.
	Skipped []string
}

// Recovered returns what [Open] found.
func (db *DB) Recovered() Recovered {
	r := db.recovered
	r.Skipped = slices.Clone(r.Skipped)
	return r
}

// Open loads the data in a folder, which it makes if need be, and keeps the store there from then on.
//
// It loads everything or nothing. A folder that it refuses is left as it was, but for a lock file: see
// [ErrLocked] and the errors beside it. Data that cannot be brought within MaxMemory or MaxKeys gives
// [store.ErrOOM], unless it was written under limits that were no higher.
func Open(dir string, opts Options) (*DB, error) { return OpenContext(context.Background(), dir, opts) }

// OpenContext is [Open] with a context that can end the loading. It has no effect on the DB.
func OpenContext(ctx context.Context, dir string, opts Options) (*DB, error) {
	if dir == "" {
		return nil, invalid("the folder's name is empty")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return openContext(ctx, vfs.OS{}, dir, opts)
}

func openContext(ctx context.Context, fsys vfs.FS, dir string, opts Options) (*DB, error) {
	opts = opts.withDefaults()
	if err := opts.validate(); err != nil {
		return nil, err
	}
	db := &DB{
		opts: opts, saveRules: opts.SaveRules, rewriteRule: *opts.RewriteRule,
		turn: make(chan struct{}, 1), wake: bell.New(), done: make(chan struct{}),
	}
	if err := db.open(ctx, fsys, dir); err != nil {
		return nil, fmt.Errorf("persist: open %q: %w", dir, err)
	}
	return db, nil
}

func (db *DB) open(ctx context.Context, fsys vfs.FS, dir string) error {
	started := time.Now()
	err := recovery.CheckDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fsys.MkdirAll(dir)
	}
	if err != nil {
		return err
	}
	if db.lock, err = fsys.Lock(filepath.Join(dir, lockName)); err != nil {
		return err
	}
	notices, err := db.recover(ctx, fsys, dir)
	if err != nil {
		return errors.Join(err, db.lock.Close())
	}
	db.recovered.Took, db.lastSave = time.Since(started), time.Now()
	db.start()
	for _, notice := range notices {
		db.report(notice)
	}
	return nil
}

// recover fills the store and readies the folder. It returns what the user should hear of.
func (db *DB) recover(ctx context.Context, fsys vfs.FS, dir string) (notices []error, err error) {
	files, err := recovery.Survey(fsys, dir)
	if err != nil {
		return nil, err
	}
	loaded, err := files.Load(ctx, recovery.Options{Store: db.opts.Store, SkipUnsupported: db.opts.SkipUnsupported})
	if err != nil {
		return nil, err
	}
	db.DB, db.folder = loaded.DB, newFolder(files, loaded)
	db.recovered = Recovered{Keys: loaded.Keys, Expired: loaded.Expired, Commands: loaded.Commands, Skipped: loaded.Skipped}
	if loaded.Source != nil {
		db.recovered.Source = loaded.Source.Name
	}
	if err := db.prepare(ctx, loaded); err != nil {
		return nil, errors.Join(err, loaded.DB.Close())
	}
	db.savedChanges = db.Stats().Changes
	db.closeStore = bridge.EngineOf(db.DB).InterceptClose(db.Close)
	if db.log == nil {
		loaded.Recovery.Finish(nil)
	} else {
		loaded.Recovery.Finish(db.log)
	}
	return append(loaded.Notices, db.recovered.notices()...), nil
}

// prepare makes the changes to the folder, once all of it has been read.
func (db *DB) prepare(ctx context.Context, loaded *recovery.Result) (err error) {
	f := db.folder
	if err := f.settle(loaded); err != nil {
		return err
	}
	if db.recovered.Tail, err = f.keepTail(loaded.Tail); err != nil {
		return err
	}
	if db.opts.SnapshotOnly {
		return nil
	}
	file, end, err := f.startLog(ctx, loaded)
	if err != nil {
		return err
	}
	db.log = aof.NewLog(file, end, aof.Fsync(db.opts.Fsync))
	db.sizes = f.sizes
	return nil
}

func (r *Recovered) notices() (notices []error) {
	if r.Tail != nil {
		notices = append(notices, r.Tail)
	}
	if n := len(r.Skipped); n > 0 {
		notices = append(notices, fmt.Errorf("skipped what marrow cannot hold, %d in all: %s", n, strings.Join(r.Skipped[:min(n, 5)], "; ")))
	}
	return notices
}
