package persist

import (
	"context"
	"io"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/rdb"
)

// A rewrite takes three steps, and the manifest describes all the data after each:
//
//  1. List a new, empty increment.
//  2. Write a snapshot, and switch the log to that increment at its instant.
//  3. List only the snapshot and that increment, and delete the older files.
//
// One that fails in step 2 leaves one more increment. From so many on, a trial must succeed first.
const trialAfter = 3

func (db *DB) rewriteLog(ctx context.Context, taken func()) error {
	f := db.folder
	if err := db.syncLog(ctx); err != nil {
		return err
	}
	if len(f.Manifest.Increments) >= trialAfter && !f.spare {
		if err := f.trial(ctx); err != nil {
			return err
		}
	}
	next, err := f.spareIncrement()
	if err != nil {
		return err
	}
	var appended int64
	base := f.nextBase()
	size, err := f.writeBase(ctx, base, func(int64) {
		db.log.Switch(next)
		f.spare, appended = false, db.log.Stats().Appended
		taken()
	})
	if f.spare {
		_ = next.Close() // it is empty
	}
	if err != nil {
		return err
	}
	if err := db.syncLog(ctx); err != nil { // which closes the old increment
		f.abandon(base, err)
		return err
	}
	if err := f.rebase(base); err != nil {
		return err
	}
	db.mu.Lock()
	db.sizes = logSizes{base: size, offset: size - appended}
	db.mu.Unlock()
	return f.purge()
}

// trial writes a base and throws it away.
func (f *folder) trial(ctx context.Context) error {
	base := f.nextBase()
	if _, err := f.writeBase(ctx, base, nil); err != nil {
		return err
	}
	return f.remove(recovery.InLog(base.Name))
}

// spareIncrement returns an empty file that the manifest durably lists as its last.
func (f *folder) spareIncrement() (vfs.Writer, error) {
	if f.spare {
		if err := f.updateNote(); err != nil {
			return nil, err
		}
		return f.appendToLast()
	}
	m := f.draft()
	file, err := f.addIncrement(m, m.NextIncrement())
	f.spare = err == nil || inDoubt(err)
	return file, err
}

// writeBase writes a snapshot under a name that the manifest does not list. It leaves nothing after an error.
func (f *folder) writeBase(ctx context.Context, base aof.Part, atCut func(int64)) (size int64, err error) {
	name := recovery.InLog(base.Name)
	size, err = f.writeAside(name, func(w io.Writer) error {
		return snapshot(ctx, w, f.db, rdb.WriteOptions{Aux: map[string]string{"aof-base": "1"}}, recovery.Note{}, atCut)
	})
	if err != nil {
		return 0, err
	}
	if err = f.install(name); inDoubt(err) {
		_ = f.remove(name) // or the next Open will
	}
	return size, err
}

// rebase makes the log a new base and its last increment. The other files become history.
func (f *folder) rebase(base aof.Part) error {
	m := f.draft()
	parts, last := m.Parts(), len(m.Increments)-1
	m.Base, m.Increments, m.History = &base, m.Increments[last:], append(m.History, parts[:len(parts)-1]...)
	f.note.Sizes = nil
	err := f.commit(m)
	f.abandon(base, err)
	return err
}

// abandon removes a new base after an error, unless the manifest may list it.
func (f *folder) abandon(base aof.Part, err error) {
	if err != nil && !inDoubt(err) {
		_ = f.remove(recovery.InLog(base.Name)) // or the next Open will
	}
}
