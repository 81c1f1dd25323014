package store

import "github.com/marrow/marrow/internal/record"

// An effect is a Redis command that repeats a change, whenever and wherever it is replayed. Storing, deleting
// or scheduling a whole key logs itself. A command that edits a value says how, once it knows that it has:
//
//	k.log("LSET", key).integer(index).text(item)

// log starts an effect on the cursor's key. Without a journal it returns nil, which ignores further arguments.
func (k *cursor) log(name, key string) *unit {
	if k.sh.unit == nil {
		return nil
	}
	return k.sh.log(k.sp.db, name, key)
}

// log is [cursor.log] for code that holds the key's write lock, but not its cursor.
func (c *commands) log(name, key string) *unit {
	if c.engine.journal == nil {
		return nil
	}
	return c.logLocked(name, key)
}

// logMore is for an effect whose arguments turn up one by one. It starts one only if given nil.
func (c *commands) logMore(effect *unit, name, key string) *unit {
	if effect != nil || c.engine.journal == nil {
		return effect
	}
	return c.logLocked(name, key)
}

func (c *commands) logLocked(name, key string) *unit {
	return c.engine.shardFor(key).log(c.db, name, key)
}

func (sh *shard) log(db int, name, key string) *unit {
	sh.unit.begin(db, name)
	sh.unit.add(key)
	return sh.unit
}

// logWhole starts an effect that has no key, with every shard locked.
func (c *commands) logWhole(name string) *unit {
	u := c.engine.shards[0].unit
	if u != nil {
		u.begin(c.db, name)
	}
	return u
}

func (k *cursor) logString(key, value string, deadline int64) {
	if u := k.log("SET", key).text(value); deadline != 0 {
		u.text("PXAT").integer(deadline)
	}
}

func (k *cursor) logDeadline(key string, deadline int64) {
	if deadline == 0 {
		k.log("PERSIST", key)
	} else {
		k.log("PEXPIREAT", key).integer(deadline)
	}
}

// stored returns the key's entry, even after [cursor.put].
func (k *cursor) stored(key string) *record.Entry {
	entry, _ := k.sp.locate(k.hash, key)
	return entry
}

// logStored logs the whole of a value that has just been written.
func (k *cursor) logStored(key string) {
	if k.sh.unit != nil {
		k.logEntry(k.stored(key))
	}
}

// logEntry logs a whole value of any type.
func (k *cursor) logEntry(entry *record.Entry) {
	if k.sh.unit == nil {
		return
	}
	if t, err := textOf(entry); err == nil {
		k.logString(entry.Key(), t.borrow(), entry.Deadline())
		return
	}
	k.log("RESTORE", entry.Key()).integer(entry.Deadline()).dump(k.c.engine.objectOf(entry)).text("REPLACE", "ABSTTL")
}
