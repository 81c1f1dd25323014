package persist

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/rdb"
)

func (db *DB) writeDump(ctx context.Context, taken func()) error {
	note, err := db.dumpNote()
	if err != nil {
		return err
	}
	changes, rereads := int64(0), bridge.Rereads(db.DB)
	writeAside := func(version rdb.Version) error {
		_, err := db.folder.writeAside(recovery.DumpName, func(w io.Writer) error {
			return snapshot(ctx, w, db.DB, rdb.WriteOptions{Version: version}, note, func(n int64) { changes = n; taken() })
		})
		return err
	}
	err = writeAside(db.opts.RDBVersion)
	if _, refused := errors.AsType[*rdb.RefusedError](err); refused && db.log == nil { // the data has no other copy
		db.report(fmt.Errorf("persist: saving in version %d instead: %w", rdb.Latest, err))
		err = writeAside(rdb.Latest)
	}
	if err != nil {
		return err
	}
	if err := db.installDump(ctx); err != nil {
		return err
	}
	db.mu.Lock()
	db.lastSave, db.savedChanges, db.savedRereads = time.Now(), changes, rereads
	db.mu.Unlock()
	if err := db.afterSave(); err != nil {
		db.report(fmt.Errorf("persist: tidy up after a save: %w", err))
	}
	return nil
}

// isSaved reports whether this DB has written a dump.rdb that a save would only repeat.
func (db *DB) isSaved() bool {
	s, f := db.Status(), db.folder
	if s.Save.Done == 0 || s.Save.Err != nil || s.SavedChanges != db.Stats().Changes || db.savedRereads != bridge.Rereads(db.DB) {
		return false
	}
	dump, _ := recovery.Describe(f.FS, f.Dir, recovery.DumpName) // nil after an error
	return dump != nil && dump.Print == f.Dump.Print && dump.Note != nil && dump.Note.Limits == recovery.LimitsOf(db.DB)
}

// dumpNote tells a later Open which wins: a log that goes on, or a dump that replaces it.
func (db *DB) dumpNote() (recovery.Note, error) {
	f := db.folder
	if db.log == nil {
		return recovery.Note{Covers: prints(f.Single, f.Log)}, nil
	}
	return recovery.Note{Covers: prints(f.Single), Token: f.note.Token}, f.updateNote()
}

func (db *DB) installDump(ctx context.Context) error {
	f := db.folder
	dump, err := recovery.Describe(f.FS, f.Dir, recovery.DumpName+recovery.TempSuffix)
	if err == nil && db.log != nil {
		err = db.syncLog(ctx) // the log wins, so it must hold all that the dump does
	}
	if err == nil {
		err = db.keepStranger()
	}
	if err != nil {
		f.discard(recovery.DumpName)
		return err
	}
	if err = f.install(recovery.DumpName); err == nil || inDoubt(err) {
		f.Dump, f.dumpInMemory = dump, true
	}
	return err
}

// keepStranger copies aside a dump.rdb that holds what the store has never seen, as one that was put there since Open does.
func (db *DB) keepStranger() error {
	f := db.folder
	found, err := recovery.Describe(f.FS, f.Dir, recovery.DumpName)
	if found == nil || f.dumpInMemory && f.Dump != nil && found.Print == f.Dump.Print {
		return err
	}
	name, err := f.keep(recovery.DumpName, 0, recovery.DumpName+".kept")
	if err == nil {
		f.Dump, f.dumpInMemory = found, true
		db.report(fmt.Errorf("%s held data that the store does not, and is kept as %q", recovery.DumpName, name))
	}
	return err
}

// afterSave may fail, or never run: the dump's own note says the same.
func (db *DB) afterSave() error {
	if db.log == nil {
		return db.folder.retire()
	}
	db.folder.cover()
	return db.folder.updateNote()
}

// guardWrites refuses writes while nothing can keep them, as Redis does. It needs db.mu.
func (db *DB) guardWrites() {
	if db.log != nil || db.lifetime.Err() != nil {
		return
	}
	var reason error
	if db.save.Err != nil && len(db.saveRules) > 0 {
		reason, db.save.owed = fmt.Errorf("%w: %w", ErrSaveFailed, db.save.Err), true
	}
	bridge.EngineOf(db.DB).Refuse(reason)
}
