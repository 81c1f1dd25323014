package command

import (
	"time"

	"github.com/marrow/marrow/store"
)

// subcommandKey is for a subcommand that looks at one key.
var subcommandKey = []KeySpec{{Access: peeks, First: 2}}

var objectCommands = []Spec{
	{Name: "object", Arity: -2},
	{Name: "object|encoding", Arity: 3, Flags: ReadOnly, Keys: subcommandKey, Run: objectEncoding},
	{Name: "object|freq", Arity: 3, Flags: ReadOnly, Keys: subcommandKey, Run: objectFreq},
	{Name: "object|idletime", Arity: 3, Flags: ReadOnly, Keys: subcommandKey, Run: objectIdleTime},
	{Name: "object|refcount", Arity: 3, Flags: ReadOnly, Keys: subcommandKey, Run: objectRefCount},
	helpSpec("object",
		"ENCODING <key>", "The form in which the value is kept.",
		"FREQ <key>", "The key's logarithmic access counter, under an LFU policy.",
		"IDLETIME <key>", "The seconds since the key was used, under any other policy.",
		"REFCOUNT <key>", "1, as no value is shared."),
}

const policySwitchNote = "Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

func objectEncoding(c *Call) Reply { return bulk(c.DB.ObjectEncoding(c.Args[2])) }

func objectFreq(c *Call) Reply {
	return integer(c.DB.ObjectFreq(c.Args[2])).
		saying(store.ErrInvalidArgument, "ERR An LFU maxmemory policy is not selected, access frequency not tracked. "+policySwitchNote)
}

func objectIdleTime(c *Call) Reply {
	idle, err := c.DB.ObjectIdleTime(c.Args[2])
	if policy := c.DB.Options().Policy; err == nil && (policy == store.AllKeysLFU || policy == store.VolatileLFU) {
		return Errorf("ERR An LFU maxmemory policy is selected, idle time not tracked. " + policySwitchNote)
	}
	return integer(int64(idle/time.Second), err)
}

func objectRefCount(c *Call) Reply {
	_, err := c.DB.ObjectIdleTime(c.Args[2]) // which finds the key, and counts no access
	return integer(1, err)
}
