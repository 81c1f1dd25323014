package command

import (
	"context"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// run is the one path of every command that a Conn, an EXEC or a script runs.
// Its statistics cost two reads of the tick counter and two atomic additions.
func (e *Engine) run(c *Call) (reply Reply) {
	spec, args, start := c.Spec, c.Args, e.uptime.Now()
	var end time.Duration
	if spec.Flags&Blocking != 0 && !c.InTx {
		reply, end = e.runBlocking(c, start)
	} else {
		reply, end = c.perform(start), e.uptime.Now()
	}
	took, record := max(end-start, 0), e.stats.recordOf(c.conn.id, spec)
	record.add(took, e.stats.tracking.Load())
	if reply.IsError() {
		record.failed.Add(1)
		if !reply.isRelayed() {
			e.stats.errors.add(reply.text)
		}
	}
	if e.slowLog.wants(took) && spec.Flags&SkipSlowlog == 0 {
		e.slowLog.add(c.conn, spec, args, took)
	}
	if e.spikes.wants(took) {
		e.spikes.add(spec, took)
	}
	if e.hotKeys.running.Load() != nil {
		e.hotKeys.note(c, spec, args, reply, took)
	}
	return reply
}

// perform calls a command's function, for a client, an EXEC or a script.
func (c *Call) perform(uptime time.Duration) (reply Reply) {
	conn := c.conn
	if second := int64(uptime / time.Second); second != conn.lastActive.Load() {
		conn.lastActive.Store(second)
	}
	if conn.tracking.on || c.Spec.Flags&Blocking != 0 || c.engine.clients.monitors.Load() != nil {
		reply = conn.performWatched(c)
	} else {
		reply = c.Spec.Run(c)
	}
	conn.commands.Add(1)
	return reply
}

func (c *Conn) performWatched(call *Call) Reply {
	// A monitor sees a script before the commands that it runs, and a command that blocks before it does.
	early := call.Spec.Flags&(SkipMonitor|Blocking) != 0
	if early {
		c.report(call)
	}
	tracked := c.trackReads(call)
	if c.tracking.noLoop && call.Spec.Flags&(ReadOnly|MayReplicate) == ReadOnly {
		// What a read finds expired is not the client's own change, so NOLOOP must not hide it.
		bridge.SetCaller(call.DB, bridge.Caller{NoTouch: c.noTouch, Debt: &c.debt})
		defer c.sign(call.DB)
	}
	reply := c.waiter.explain(call.Spec.Run(call))
	if tracked {
		c.finishReads(call)
	}
	if !early {
		c.report(call)
	}
	return reply
}

// runBlocking also returns the uptime at which the command began to wait, or if it never did, ended.
func (e *Engine) runBlocking(c *Call, start time.Duration) (Reply, time.Duration) {
	watch := &stopwatch{Context: c.Context, engine: e}
	c.Context = watch
	reply := c.perform(start)
	c.Context = watch.Context
	if !watch.stopped.OK {
		return reply, e.uptime.Now()
	}
	return reply, watch.stopped.Value
}

// stopwatch notes when a blocking command starts to wait, which is no part of its cost.
type stopwatch struct {
	context.Context
	engine  *Engine
	stopped store.Maybe[time.Duration]
}

func (s *stopwatch) Block() context.Context {
	s.stopped = store.Some(s.engine.uptime.Now())
	return waitingContext(s.Context)
}

// waitingContext tells whoever cares that a command is about to wait, and returns the context to wait under.
func waitingContext(ctx context.Context) context.Context {
	if blocker, ok := ctx.(bridge.Blocker); ok {
		return blocker.Block()
	}
	return ctx
}
