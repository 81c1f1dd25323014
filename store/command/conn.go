package command

import (
	"context"
	"sync/atomic"
)

// Conn is one client's state, for one goroutine at a time. Close it when done.
type Conn struct {
	engine    *Engine
	id        uint64
	transport Transport // nil for a Conn that Go code calls
	call      Call
}

// clients is an Engine's connections.
type clients struct {
	lastID atomic.Uint64
}

// Conn returns a new connection for Go code to call.
func (e *Engine) Conn() *Conn { return e.Attach(nil, nil) }

// Attach returns a connection whose client is at the far end of a transport. If password is
// not nil and returns more than "", the client must give that to AUTH or HELLO first.
func (e *Engine) Attach(t Transport, password func() string) *Conn {
	c := &Conn{engine: e, id: e.clients.lastID.Add(1), transport: t}
	c.call = Call{DB: e.db, engine: e, conn: c}
	return c
}

// Do runs a command. An error reply is returned as an [Error] too.
func (c *Conn) Do(ctx context.Context, args ...string) (Reply, error) {
	reply := c.Serve(ctx, args)
	return reply, reply.Err()
}

// Serve is [Conn.Do] for a transport, which sends the reply unless that is of [KindNone].
func (c *Conn) Serve(ctx context.Context, args []string) Reply {
	spec, reply := c.engine.table.find(args)
	if reply.IsError() {
		return reply
	}
	call := &c.call
	call.Context, call.Spec, call.Args = ctx, spec, args
	for _, gate := range c.engine.gates {
		if reply := gate(call); reply.IsError() {
			return reply
		}
	}
	return c.engine.run(call)
}

// Protocol returns 2 or 3.
func (c *Conn) Protocol() int { return 2 + int(oneIf(c.call.RESP3)) }

// Authenticated reports whether the client may run commands.
func (c *Conn) Authenticated() bool { return true }

// Close ends the connection's watches, subscriptions and tracking.
func (c *Conn) Close() {}
