package command

import (
	"context"
	"errors"
	"time"
)

var waitCommands = []Spec{
	{Name: "wait", Arity: 3, Flags: Blocking, Run: waitForReplicas},
	{Name: "waitaof", Arity: 4, Flags: Blocking, Run: waitForLogs},
}

func waitForReplicas(c *Call) Reply {
	p := c.parse(1)
	replicas, timeout := p.int(), p.millisTimeout(c)
	switch {
	case p.failed():
		return p.err
	case replicas <= 0:
		return Int(0)
	}
	return unless(c.await(timeout, awaitReplicas), Int(0))
}

func waitForLogs(c *Call) Reply {
	p, logs := c.parse(1), c.engine.diskState().Logs
	local, replicas, timeout := p.ranged(0, 1), p.count(), p.millisTimeout(c)
	if local != 0 && !logs {
		p.fail(Errorf("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."))
	}
	if p.failed() {
		return p.err
	}
	var position uint64
	if logs {
		position = uint64(c.conn.debt.Position())
	}
	synced := func() bool { return logs && c.engine.disk.Synced(position) }
	var err error
	if needsSync := local != 0 && !synced(); needsSync || replicas > 0 {
		err = c.await(timeout, func(ctx context.Context) (err error) {
			if needsSync {
				err = c.engine.disk.AwaitSync(ctx, position)
			}
			if err == nil && replicas > 0 {
				err = awaitReplicas(ctx)
			}
			return err
		})
	}
	return unless(err, Array(Int(oneIf(synced())), Int(0)))
}

// awaitReplicas waits for replicas that never come.
func awaitReplicas(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// await blocks the client in wait until a timeout, which is no error, or if that is 0, for ever. A transaction never waits.
func (c *Call) await(timeout time.Duration, wait func(context.Context) error) error {
	if c.InTx {
		return nil
	}
	ctx := waitingContext(c.Context)
	c.engine.awaiting.Add(1)
	defer c.engine.awaiting.Add(-1)
	if timeout > 0 {
		var stop func()
		ctx, stop = context.WithTimeoutCause(ctx, timeout, errTimedOut)
		defer stop()
	}
	err := wait(ctx)
	if errors.Is(err, ctx.Err()) && errors.Is(context.Cause(ctx), errTimedOut) {
		return nil
	}
	return err
}
