package command

import (
	"context"
	"slices"
	"strings"
	"time"
)

// anyState marks the commands that Redis runs even while it is loading, or cut off from its primary.
const anyState = Loading | Stale

var adminCommands = slices.Concat(configCommands, introspectionCommands, slowLogCommands, latencyCommands, memoryCommands, hotKeysCommands, moduleCommands, []Spec{
	{Name: "info", Arity: -1, Flags: anyState | Dangerous | WholeStore, Run: info},
	{Name: "debug", Arity: -2, Flags: Admin | NoScript | anyState | WholeStore, Run: debugCommand},
	{Name: "time", Arity: 1, Flags: anyState | Fast, Run: serverTime},
	{Name: "role", Arity: 1, Flags: NoScript | anyState | Fast | Dangerous, Run: role},
})

// absentGroups holds the commands about replicas and clusters, which answer as a Redis without any does.
func absentGroups() []Group {
	return []Group{{"generic", waitCommands}, {"cluster", clusterCommands()}}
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
	return Strings(decimal(now.Unix()), decimal(int64(now.Nanosecond()/1000)))
}

func role(*Call) Reply { return Array(Bulk("master"), Int(0), Array()) }
