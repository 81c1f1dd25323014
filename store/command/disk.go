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

// ShutdownArgs is the options of SHUTDOWN.
type ShutdownArgs struct {
	Save, NoSave, Force bool
	// Busy means that a script holds the store, and is about to be stopped. NoSave is then set.
	Busy bool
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

func shutdown(c *Call) Reply {
	args, abort, p := ShutdownArgs{Busy: c.conn.busy}, false, c.parse(1)
	now := false // there is no replica to wait for
	for p.more() {
		switch {
		case p.word("SAVE"):
			args.Save = true
		case p.word("NOSAVE"):
			args.NoSave = true
		case p.word("FORCE"):
			args.Force = true
		case p.word("NOW"):
			now = true
		case p.word("ABORT"):
			abort = true
		default:
			p.fail(errSyntax)
		}
	}
	switch e := c.engine; {
	case p.failed(), args.Save && args.NoSave, abort && (args.Save || args.NoSave || args.Force || now):
		return errSyntax
	case abort:
		return Errorf("ERR No shutdown in progress.")
	case e.shutdown == nil:
		return Errorf("ERR SHUTDOWN is turned off: the program that embeds marrow decides when it ends")
	case e.disk == nil && args.Save && !args.Force:
		return errNoDisk(c)
	case e.disk != nil && e.disk.Stop(args) != nil:
		return Errorf("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	if args.Busy && c.engine.disk != nil {
		c.engine.abandoned.Store(true)
	}
	c.conn.hangUp(true)
	for _, hook := range c.engine.shutdown {
		hook()
	}
	return Reply{}
}

// Durable reports whether what the call writes will outlive the process. A script
// that is stopped halfway would then be found half done after a restart.
func (c *Call) Durable() bool {
	return c.conn != nil && c.engine.hasFiles() && !c.engine.abandoned.Load()
}
