package command

import (
	"time"

	"github.com/marrow/marrow/store"
)

var objectCommands = []Spec{
	{Name: "object", Arity: -2},
	{Name: "object|encoding", Arity: 3, Flags: ReadOnly, Keys: secondKey(peeks), binary: objectEncoding},
	{Name: "object|freq", Arity: 3, Flags: ReadOnly, Keys: secondKey(peeks), binary: objectFreq},
	{Name: "object|idletime", Arity: 3, Flags: ReadOnly, Keys: secondKey(peeks), binary: objectIdleTime},
	{Name: "object|refcount", Arity: 3, Flags: ReadOnly, Keys: secondKey(peeks), binary: objectRefCount},
	helpSpec("object",
		"ENCODING <key>", "The form in which the value is kept.",
		"FREQ <key>", "The key's logarithmic access counter, under an LFU policy.",
		"IDLETIME <key>", "The seconds since the key was used, under any other policy.",
		"REFCOUNT <key>", "1, as no value is shared."),
}

const policySwitchNote = "Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

func objectEncoding(db *store.DB, _, key string) Reply { return bulk(db.ObjectEncoding(key)) }

func objectFreq(db *store.DB, _, key string) Reply {
	return integer(db.ObjectFreq(key)).
		saying(store.ErrInvalidArgument, "ERR An LFU maxmemory policy is not selected, access frequency not tracked. "+policySwitchNote)
}

func objectIdleTime(db *store.DB, _, key string) Reply {
	idle, err := db.ObjectIdleTime(key)
	if policy := db.Options().Policy; err == nil && (policy == store.AllKeysLFU || policy == store.VolatileLFU) {
		return Errorf("ERR An LFU maxmemory policy is selected, idle time not tracked. " + policySwitchNote)
	}
	return integer(int64(idle/time.Second), err)
}

func objectRefCount(db *store.DB, _, key string) Reply {
	_, err := db.ObjectIdleTime(key) // which finds the key, and counts no access
	return integer(1, err)
}
