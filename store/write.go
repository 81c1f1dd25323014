package store

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// cursor is one key under its shard's write lock. Every change that a command makes goes through it.
type cursor struct {
	c     *commands
	sh    *shard
	sp    *space
	hash  uint64
	entry *record.Entry // nil if the key is missing
	slot  dict.Slot

	// locked says that the cursor holds its shard's lock, which in a transaction it does not.
	locked bool
	// silent keeps a change from watches, observers and blocked callers, as the value reads the same.
	silent bool
	// whole promises not to edit the value, so that the write need not wait for a snapshot to save it.
	whole bool
	// timed says that the value may have gained a field that expires. An entry that had one already is marked as such.
	timed bool
}

// admit makes room for the key's entry to take size bytes.
func (k *cursor) admit(key string, size int) error {
	e := k.c.engine
	if len(key) > record.MaxBytes {
		return ErrTooLong
	}
	if !e.budget.bounded {
		return nil
	}
	need, own := tally{bytes: int64(size), keys: 1}, tally{}
	if k.entry != nil {
		own = tallyOf(k.entry)
		if need = (tally{bytes: int64(size) - own.bytes}); need.bytes <= 0 {
			return nil
		}
	}
	k.sh.grown = true
	var err error
	keys := k.sp.table.Len()
	if k.c.tx != nil {
		err = k.c.admitTx(need, size)
	} else if !e.budget.reserve(k.sh, need) && !k.c.letsPass(k.sh, need) {
		err = e.admit(k.sh, need, own, spared{identity(k.hash, k.sp.db)})
	}
	if k.entry != nil && k.sp.table.Len() != keys { // an eviction may have moved it
		k.entry, k.slot = k.sp.locate(k.hash, key)
	}
	return err
}

// put stores an admitted entry, and is the cursor's last use. The reason is for the value that it displaces.
func (k *cursor) put(entry record.Entry, why Reason) {
	e := k.c.engine
	k.sh.grown = e.budget.bounded
	if k.entry == nil {
		k.changed(&entry)
		if e.wants(NewKeyEvents) {
			e.publishEvent(k.sp.db, entry.Key(), "new")
		}
		e.insert(k.sh, k.sp, k.hash, entry)
		return
	}
	if why == Replaced && e.wants(OverwrittenEvents|TypeChangedEvents) {
		k.notifyReplaced(entry.Key(), typeOf(k.entry), typeOf(&entry))
	}
	e.announce(k.sh, k.sp, k.entry, why)
	before := tallyOf(k.entry)
	entry.SetUsage(k.entry.Usage())
	k.sp.forgetFields(k.entry)
	*k.entry, k.timed = entry, entry.IsLong()
	k.resized(before)
}

func (k *cursor) notifyReplaced(key string, before, after object.Type) {
	if k.notify(key, OverwrittenEvents, "overwritten"); before != after {
		k.notify(key, TypeChangedEvents, "type_changed")
	}
}

// resized is modified for a change that may have altered the entry's tally.
func (k *cursor) resized(before tally) {
	k.modified()
	if change := tallyOf(k.entry).minus(before); !change.isZero() {
		k.c.engine.count(k.sh, k.sp, change)
	}
}

// modified follows any change to an existing entry.
func (k *cursor) modified() {
	e := k.c.engine
	if usage := k.entry.Usage(); !e.tracker.Fresh(usage) {
		e.tracker.Witness(usage, k.hash)
		k.entry.SetUsage(e.tracker.AfterWrite(usage))
	}
	if k.entry.HasDeadline() {
		e.watchDeadline(k.sp, k.hash, k.entry)
	}
	if k.timed || k.entry.HasFieldDeadlines() {
		e.watchFields(k.sh, k.sp, k.hash, k.entry)
	}
	if k.sh.stock.MemoryUsage() != k.sh.stockBytes { // its new record was the first of a run
		k.sh.grown = e.budget.bounded
		e.count(k.sh, k.sp, tally{})
	}
	k.changed(k.entry)
}

// touch counts an access by a write command that changed nothing.
func (k *cursor) touch() {
	if k.entry != nil {
		k.c.touch(lookup{entry: k.entry, hash: k.hash}, false)
	}
}

// reweigh accounts for a boxed value that may have grown or shrunk.
func (k *cursor) reweigh() {
	if growth := k.entry.Reweigh(); growth != 0 {
		k.c.engine.countGrowth(k.sh, k.sp, k.entry, growth)
	}
}

// remove deletes the key, if it exists. Unless it is unreported, that is a del event, and is logged.
func (k *cursor) remove(why Reason) bool {
	if k.entry == nil {
		return false
	}
	e := k.c.engine
	k.changed(k.entry)
	if why != unreported {
		key := k.entry.Key()
		k.log("DEL", key)
		k.notify(key, GenericEvents, "del")
	}
	e.unlink(k.sh, k.sp, k.entry, k.slot, why)
	k.entry = nil
	return true
}

// setLifetime changes an existing key's deadline, where 0 is none. One that is not in the future deletes the key.
// It is never refused, as in Redis: a full store must be able to schedule its way out.
func (k *cursor) setLifetime(life lifetime) {
	if life.over(k.c) {
		k.remove(Expired)
		return
	}
	deadline := life.deadline
	before := tallyOf(k.entry)
	reschedule(&k.sh.stock, k.entry, deadline)
	k.sh.grown = k.c.engine.budget.bounded
	k.resized(before)
	key := k.entry.Key()
	k.logDeadline(key, deadline)
	k.notifyDeadline(key, deadline)
}

func (k *cursor) notifyDeadline(key string, deadline int64) {
	if deadline == 0 {
		k.notify(key, GenericEvents, "persist")
	} else {
		k.notify(key, GenericEvents, "expire")
	}
}

// deadline returns the key's deadline, or 0 if it has none or is missing.
func (k *cursor) deadline() int64 {
	if k.entry == nil {
		return 0
	}
	return k.entry.Deadline()
}

// changed is the one place that hears of every write to a key.
func (k *cursor) changed(entry *record.Entry) {
	k.sh.changes++
	if e := k.c.engine; e.heard(k.sh) && !k.silent {
		e.signal(k.c, k.sh, k.sp.db, entry.Key())
	}
	if k.c.tx != nil {
		k.c.tx.wrote(identity(k.hash, k.sp.db))
	}
}
