package command

import (
	"context"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Disk is the files behind a store, as commands see them. Package persist has one.
// Its methods may be called inside a transaction, unless they say otherwise.
type Disk interface {
	State() DiskState
	// Save writes a snapshot, after any that is being written. In a transaction it only schedules one.
	Save(inTx bool) error
	// BgSave and BgRewrite are the commands BGSAVE and BGREWRITEAOF, once parsed.
	BgSave(ctx context.Context, schedule, inTx bool) Reply
	BgRewrite(inTx bool) Reply

	// Synced reports whether the log is on the disk up to a position, and AwaitSync makes it so. They need a log.
	Synced(position uint64) bool
	AwaitSync(ctx context.Context, position uint64) error
	// Replay replaces the store's contents with those of its log. It is never called inside a transaction.
	Replay(ctx context.Context, view *store.DB) error

	// Stop prepares for SHUTDOWN, which an error calls off. It is never called inside a transaction.
	Stop(ShutdownArgs) error
}

// DiskState describes a [Disk].
type DiskState struct {
	Logs, HasSaveRules, Saving bool
	LastSave                   time.Time
	SavedChanges               int64 // what [store.Stats] had in Changes then
}

const saveFlags = Admin | NoScript | NoAsyncLoading | Stateful

var diskCommands = []Spec{
	{Name: "save", Arity: 1, Flags: saveFlags | NoMulti, Run: onDisk(save)},
	{Name: "bgsave", Arity: -1, Flags: saveFlags, Run: onDisk(bgSave)},
	{Name: "bgrewriteaof", Arity: 1, Flags: saveFlags, Run: onDisk(bgRewrite)},
	{Name: "lastsave", Arity: 1, Flags: anyState | Fast | Dangerous | Stateful, Run: lastSave},
	{Name: "shutdown", Arity: -1, Flags: Admin | NoScript | anyState | NoMulti | AllowBusy | Stateful, Run: shutdown},
}

func onDisk(run func(*Call) Reply) func(*Call) Reply {
	return func(c *Call) Reply {
		if c.engine.disk == nil {
			return errNoDisk(c)
		}
		return run(c)
	}
}

func errNoDisk(c *Call) Reply {
	if c.engine.hasFiles() {
		return Errorf("ERR the store has a folder, but this command needs the extension from persist's DB.Commands")
	}
	return Errorf("ERR persistence is off: give marrow serve a --dir, or use persist.Open and its DB.Commands")
}

func save(c *Call) Reply {
	if c.engine.diskState().Saving {
		return Errorf("ERR Background save already in progress")
	}
	return done(c.engine.disk.Save(c.InTx))
}

func bgSave(c *Call) Reply {
	p := c.parse(1)
	schedule := p.word("SCHEDULE")
	if !p.end() {
		return p.err
	}
	return c.engine.disk.BgSave(c.Context, schedule, c.InTx)
}

func bgRewrite(c *Call) Reply { return c.engine.disk.BgRewrite(c.InTx) }

func lastSave(c *Call) Reply { return Int(c.engine.diskState().LastSave.Unix()) }

func (e *Engine) diskState() DiskState {
	if e.disk == nil {
		return DiskState{LastSave: e.uptime.Started()} // as in a Redis that has never saved
	}
	return e.disk.State()
}

func (e *Engine) hasFiles() bool { return e.disk != nil || bridge.EngineOf(e.db).Journal() != nil }

// diskGate is for a store that has files. The store would refuse each write by itself when
// they fail, but Redis refuses a whole transaction, and PING too, so that a health check fails.
func diskGate(engine bridge.Engine) func(*Call) Reply {
	return func(c *Call) Reply {
		flags := c.Spec.Flags
		if c.conn.executes(c.Spec) {
			flags |= c.conn.transaction.flags
		}
		if flags&Write == 0 && c.Spec.Name != "ping" {
			return Reply{}
		}
		return unless(engine.Refusal(), Reply{})
	}
}

// logExtension keeps INFO and CONFIG truthful about a log for which no extension speaks.
func logExtension(db *store.DB) Extension {
	journal := bridge.EngineOf(db).Journal()
	if journal == nil {
		return Extension{}
	}
	return Extension{
		Settings: []Setting{pinnedSetting("appendonly", "yes", readSwitch, "the store's log cannot be turned off")},
		Info: []InfoSection{{Name: "Persistence", Fields: func(add func(name, value string)) {
			add("aof_enabled", "1")
			if journal.Err() != nil {
				add("aof_last_write_status", "err")
			}
		}}},
	}
}
