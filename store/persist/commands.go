package persist

import (
	"context"
	"errors"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// Commands returns the extension that ties SAVE, BGSAVE, BGREWRITEAOF, LASTSAVE, WAITAOF, SHUTDOWN,
// INFO and CONFIG to the folder. Writes are just as safe without it. No client can choose a path.
//
// SHUTDOWN saves if Close would, and then calls the server's hook, which should close the
// server and then the DB. After SHUTDOWN NOSAVE, [DB.Close] is [DB.CloseNoSave].
func (db *DB) Commands() command.Extension {
	return command.Extension{
		Disk:     disk{db},
		Settings: db.settings(),
		Info:     []command.InfoSection{{Name: "Persistence", Fields: db.persistenceInfo}},
	}
}

// disk is a DB as commands see it.
type disk struct{ db *DB }

var (
	errSaving    = command.Errorf("ERR Background save already in progress")
	errRewriting = command.Errorf("ERR Background append only file rewriting already in progress")
	errOtherJob  = command.Errorf("ERR Another child process is active (AOF?): can't BGSAVE right now. " +
		"Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
	errLogIsOff = command.Errorf("ERR there is no append-only file to rewrite: appendonly is no")
)

// saving and rewriting count a job that is about to start as running: its client has been told that it has started.
func (s *Status) saving() bool { return s.Save.Running || s.Save.Queued && !s.rewriting() }
func (s *Status) rewriting() bool {
	return s.Rewrite.Running || s.Rewrite.Queued && !s.Save.Running && !s.Save.Queued
}

func (d disk) State() command.DiskState {
	s := d.db.Status()
	return command.DiskState{
		Logs: !s.SnapshotOnly, HasSaveRules: len(s.SaveRules) > 0, Saving: s.saving(),
		LastSave: s.LastSave, SavedChanges: s.SavedChanges,
	}
}

func (d disk) Save(inTx bool) error {
	if inTx {
		d.db.saveNext()
		return nil
	}
	err := d.db.Save()
	if err != nil && !errors.Is(err, store.ErrClosed) {
		d.db.report(err) // FLUSHALL and SHUTDOWN do not pass it on
	}
	return err
}

func (d disk) BgSave(ctx context.Context, schedule, inTx bool) command.Reply {
	switch s := d.db.Status(); {
	case s.Save.Running, s.saving() && !inTx:
		return errSaving
	case inTx, schedule && s.rewriting():
		d.db.saveNext()
		return command.Status("Background saving scheduled")
	case s.rewriting():
		return errOtherJob
	}
	cut, err := d.db.bgSave()
	if errors.Is(err, ErrBusy) {
		return errSaving
	} else if err != nil {
		return command.Fail(err)
	}
	select {
	case <-cut: // so that the client's next write is not in the snapshot
	case <-ctx.Done():
	}
	return command.Status("Background saving started")
}

func (d disk) BgRewrite(inTx bool) command.Reply {
	s := d.db.Status()
	later := inTx || s.saving()
	switch err := d.db.BgRewriteAOF(); {
	case errors.Is(err, ErrNoLog):
		return errLogIsOff
	case errors.Is(err, ErrBusy) && (s.Rewrite.Running || !later):
		return errRewriting
	case err != nil && !errors.Is(err, ErrBusy):
		return command.Fail(err)
	case later:
		return command.Status("Background append only file rewriting scheduled")
	}
	return command.Status("Background append only file rewriting started")
}

func (d disk) Synced(position uint64) bool { return d.db.log.Synced() >= bridge.Position(position) }

func (d disk) AwaitSync(ctx context.Context, position uint64) error {
	err := d.db.log.Sync(ctx, bridge.Position(position))
	if err != nil && !errors.Is(err, ctx.Err()) {
		return bridge.LogFailed(err)
	}
	return err
}

func (d disk) Stop(args command.ShutdownArgs) error {
	switch s := d.db.Status(); {
	case args.Busy:
		d.db.seal() // or the stopped script's writes would be logged
	case args.NoSave:
		d.db.noSave.Store(true)
	case args.Save || s.SnapshotOnly || len(s.SaveRules) > 0:
		if err := d.Save(false); !args.Force {
			return err
		}
	}
	return nil
}
