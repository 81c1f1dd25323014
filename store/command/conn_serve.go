package command

import (
	"context"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// replyMode is what CLIENT REPLY has asked for.
type replyMode uint8

const (
	replyOn replyMode = iota
	replyOff
	replySkipNext
	replySkipThis
)

var (
	errConnClosed   = Fail(store.ErrClosed).saying(store.ErrClosed, "ERR the connection is closed")
	errNoAuth       = Errorf("NOAUTH Authentication required.")
	errNotInMulti   = Errorf("ERR Command not allowed inside a transaction")
	errMonitorsKeys = Errorf("ERR Replica can't interact with the keyspace")
)

// Pipeline is [Conn.Do] for a transport, which sends the reply unless that is of [KindNone]. It does not wait for the
// store's log, so that many writes can wait once: nothing may be sent from here on until [Conn.Settle] has succeeded.
func (c *Conn) Pipeline(ctx context.Context, args []string) Reply {
	if c.closed.Load() {
		return errConnClosed
	}
	call := &c.call
	spec, reply := c.engine.table.find(args)
	if c.lastCommand.Load() != spec {
		c.lastCommand.Store(spec)
	}
	call.Context, call.Spec, call.Args = ctx, spec, args
	if !reply.IsError() {
		reply = c.admit(call)
	}
	switch {
	case reply.IsError():
		reply = c.refuse(call, reply)
	case spec.Flags&Blocking != 0 || c.queues(spec) || c.engine.clients.pause.Load() != nil:
		reply = c.runWithCare(call)
	default:
		reply = c.engine.run(call)
	}
	call.Context, call.Args = nil, nil
	if c.replies != replyOn || c.tracking.caching || len(c.broadcasts) > 0 {
		return c.conclude(spec, reply)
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

// admit returns an error if a command may not run, or be queued, now. The checks are in Redis's order.
func (c *Conn) admit(call *Call) Reply {
	spec := call.Spec
	switch {
	case !c.authenticated && spec.Flags&NoAuth == 0 && !c.Authenticated():
		return errNoAuth
	case c.transaction.open && spec.Flags&NoMulti != 0:
		return errNotInMulti
	case (spec.Flags&DenyOOM != 0 || c.executes(spec) && c.transaction.flags&DenyOOM != 0) && call.DB.OverLimit():
		return Fail(store.ErrOOM)
	case c.listening() && !allowedWhileListening(spec):
		return Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", spec.Name)
	}
	c.busy = false
	for _, gate := range c.engine.gates {
		reply := gate(call)
		if c.busy = c.busy || reply.Kind() != KindNone; reply.IsError() {
			return reply
		}
	}
	if c.monitor && spec.Flags&(Write|ReadOnly|MayReplicate) != 0 {
		return errMonitorsKeys
	}
	return Reply{}
}

// refuse dooms an open transaction, and ends it if the command was EXEC.
func (c *Conn) refuse(call *Call, why Reply) Reply {
	if call.Spec != nil && call.Spec.Name == "exec" {
		c.discard()
		why = Errorf("EXECABORT Transaction discarded because of: %s", strings.TrimPrefix(why.text, "ERR "))
	}
	c.transaction.doom()
	return call.Reject(call.Spec, why)
}

// runWithCare is for a command that may have to wait, or to be queued.
func (c *Conn) runWithCare(call *Call) Reply {
	defer c.waiter.settle()
	if reply := c.sitOutPause(call); reply.IsError() {
		return c.refuse(call, reply)
	}
	switch {
	case c.queues(call.Spec):
		return c.enqueue(call)
	case call.Spec.Flags&Blocking != 0:
		c.waiter.Context, call.Context = call.Context, &c.waiter
	}
	return c.engine.run(call)
}

// conclude does what a few clients need at the end of a command.
func (c *Conn) conclude(spec *Spec, reply Reply) Reply {
	c.flushBroadcasts()
	if c.tracking.caching && !c.transaction.open && (spec == nil || !strings.HasPrefix(spec.Name, "client|")) {
		c.edit(func(p *profile) { p.tracking.caching = false })
	}
	switch c.replies {
	case replyOn:
		return reply
	case replySkipNext:
		c.replies = replySkipThis
	case replySkipThis:
		c.replies = replyOn
	}
	return Reply{}
}
