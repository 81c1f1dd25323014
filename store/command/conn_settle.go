package command

import (
	"context"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Serve is [Conn.Do] for a transport, which sends the reply unless that is of [KindNone].
func (c *Conn) Serve(ctx context.Context, args []string) Reply {
	reply := c.Pipeline(ctx, args)
	if c.Unsettled() {
		return unless(c.Settle(), reply)
	}
	return reply
}

// Unsettled reports whether [Conn.Pipeline] has run a write that [Conn.Settle] has not waited for.
func (c *Conn) Unsettled() bool { return c.debt.Position() != c.settled }

// Settle waits until the store's log has made the connection's writes safe. If it fails, those
// since the last call may be lost, and their replies must be dropped. [Fail] gives the reply to send.
func (c *Conn) Settle() error {
	if !c.Unsettled() {
		return nil
	}
	c.settled = c.debt.Position()
	return bridge.LogFailed(bridge.EngineOf(c.engine.db).Journal().Wait(c.settled))
}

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
