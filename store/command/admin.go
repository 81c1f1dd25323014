package command

import (
	"context"
	"slices"
	"strings"
	"time"
)

// anyState marks the commands that Redis runs even while it is loading, or cut off from its primary.
const anyState = Loading | Stale

var adminCommands = slices.Concat(configCommands, introspectionCommands, slowLogCommands, latencyCommands, memoryCommands, moduleCommands, []Spec{
	{Name: "info", Arity: -1, Flags: anyState | Dangerous | WholeStore, Run: info},
	{Name: "debug", Arity: -2, Flags: Admin | NoScript | anyState | WholeStore, Run: debugCommand},
	{Name: "time", Arity: 1, Flags: anyState | Fast, Run: serverTime},
	{Name: "role", Arity: 1, Flags: NoScript | anyState | Fast | Dangerous, Run: role},
	{Name: "lastsave", Arity: 1, Flags: anyState | Fast | Dangerous | Stateful, Run: lastSave},
	{Name: "shutdown", Arity: -1, Flags: Admin | NoScript | anyState | NoMulti | AllowBusy | Stateful, Run: shutdown},
})

// absentGroups holds the commands about replicas and clusters, which answer as a Redis without any does.
func absentGroups() []Group {
	return []Group{
		{"generic", []Spec{
			{Name: "wait", Arity: 3, Flags: Blocking, Run: waitForReplicas},
			{Name: "waitaof", Arity: 4, Flags: Blocking, Run: waitForLogs},
		}},
		{"cluster", clusterCommands()},
	}
}

func refuseWith(text string) func(*Call) Reply {
	return func(*Call) Reply { return Errorf("%s", text) }
}

// helpSpec returns the HELP of a command, from each subcommand's usage and meaning in turn.
func helpSpec(parent string, entries ...string) Spec {
	reply := helpReply(parent, entries)
	return Spec{Name: parent + "|help", Arity: 2, Flags: anyState, Run: func(*Call) Reply { return reply }}
}

func helpReply(parent string, entries []string) Reply {
	lines := []Reply{Status(strings.ToUpper(parent) + " <subcommand> [<argument> ...], where the subcommand is one of:")}
	for entry := range slices.Chunk(append(entries, "HELP", "This list."), 2) {
		lines = append(lines, Status(entry[0]), Status("    "+entry[1]))
	}
	return Array(lines...)
}

// frozenTime is the key of a transaction's time in its Call's context.
type frozenTime struct{}

// wallTime is the store's time, with the microseconds that its own clock drops. In a script or EXEC it stands still.
func (c *Call) wallTime() time.Time {
	switch {
	case c.DB.Options().Now != nil:
		return c.DB.Now()
	case !c.InTx:
		return time.Now()
	}
	now, frozen := c.Context.Value(frozenTime{}).(time.Time)
	if !frozen {
		now = time.Now()
		c.Context = context.WithValue(c.Context, frozenTime{}, now)
	}
	return now
}

func serverTime(c *Call) Reply {
	now := c.wallTime()
	return Strings(infoInt(now.Unix()), infoInt(int64(now.Nanosecond()/1000)))
}

func role(*Call) Reply { return Array(Bulk("master"), Int(0), Array()) }

func lastSave(c *Call) Reply { return Int(c.engine.started.Unix()) }

func shutdown(c *Call) Reply {
	flags := c.Args[1:]
	has := func(flag string) bool { return containsWord(flags, flag) }
	unknown := func(flag string) bool {
		return !containsWord([]string{"nosave", "save", "now", "force", "abort"}, flag)
	}
	switch {
	case slices.ContainsFunc(flags, unknown), has("save") && has("nosave"),
		has("abort") && (has("save") || has("nosave") || has("now") || has("force")):
		return errSyntax
	case has("abort"):
		return Errorf("ERR No shutdown in progress.")
	case c.engine.shutdown == nil:
		return Errorf("ERR SHUTDOWN is turned off: the program that embeds marrow decides when it ends")
	}
	for _, hook := range c.engine.shutdown {
		hook()
	}
	c.conn.hangUp(true)
	return Reply{}
}

func waitForReplicas(c *Call) Reply {
	p := c.parse(1)
	replicas, timeout := p.int(), p.millisTimeout(c)
	if p.failed() {
		return p.err
	}
	return c.awaitReplicas(replicas, timeout, Int(0))
}

func waitForLogs(c *Call) Reply {
	p := c.parse(1)
	local, replicas, timeout := p.ranged(0, 1), p.count(), p.millisTimeout(c)
	if local != 0 {
		p.fail(Errorf("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."))
	}
	if p.failed() {
		return p.err
	}
	return c.awaitReplicas(replicas, timeout, Array(Int(0), Int(0)))
}

// awaitReplicas waits for replicas that never come: until the timeout, or if that is 0, for ever.
func (c *Call) awaitReplicas(replicas int64, timeout time.Duration, none Reply) Reply {
	if replicas <= 0 || c.InTx {
		return none
	}
	ctx := waitingContext(c.Context)
	c.engine.awaiting.Add(1)
	defer c.engine.awaiting.Add(-1)
	var timedOut <-chan time.Time
	if timeout > 0 {
		timedOut = time.After(timeout)
	}
	select {
	case <-timedOut:
		return none
	case <-ctx.Done():
		return Fail(ctx.Err())
	}
}
