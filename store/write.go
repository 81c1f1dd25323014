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

	// silent keeps a change from watches, observers and blocked callers, as the value reads the same.
	silent bool
	// whole promises not to edit the value, so that the write need not wait for a snapshot to save it.
	whole bool
	// untimed promises that the value has, and had, no field that expires.
	untimed bool
}

// write calls fn with the key locked. If fn passes on the error of [cursor.admit] it may
// be called again, so it must change nothing before it has been admitted.
func (c *commands) write(key string, fn func(cursor) error) error {
	return c.writeWith(new(cursor), key, fn)
}

func (c *commands) writeWith(k *cursor, key string, fn func(cursor) error) error {
	var g grant
	defer k.abandon()
	for {
		if err := k.lock(c, key, &g); err != nil {
			return err
		}
		if again, err := k.unlock(fn(*k), &g); !again {
			return err
		}
	}
}

// lock points the cursor at a key. Unless it fails, [cursor.unlock] must follow.
func (k *cursor) lock(c *commands, key string, g *grant) error {
	e := c.engine
	k.aim(c, e.hash(key))
	if c.tx == nil {
		e.guard.check()
		k.sh.lock.Lock()
		e.redeem(k.sh, g)
		if e.closed.Load() || e.guarded() {
			if err := k.barred(g); err != nil {
				return err
			}
		}
		if k.sh.evicting {
			k.sh.evicting = false
			k.sh.history.Prefetch(k.hash) // here, so that its cache miss overlaps the key's
		}
	} else if err := c.tx.covers(k.hash); err != nil {
		return err
	} else if err := c.tx.permit(); err != nil {
		return err
	} else if err := c.tx.mayWrite(); err != nil {
		return err
	}
	k.find(key)
	return nil
}

// barred ends a write before it starts, if the store has closed or refuses writes.
func (k *cursor) barred(g *grant) error {
	e, err := k.c.engine, k.c.refusal()
	if e.closed.Load() {
		err = e.whyClosed()
	} else if err == nil {
		return nil
	}
	e.unlock(k.sh)
	k.c = nil
	e.finish(g)
	return err
}

// unlock ends a write that had this outcome, and says whether it has made room to try it again.
func (k *cursor) unlock(outcome error, g *grant) (again bool, err error) {
	c, e, sh := k.c, k.c.engine, k.sh
	if c.tx != nil {
		return false, outcome
	}
	k.c = nil
	if outcome == nil && sh.quiet() && sh.unit == nil && g.errands == nil && !e.tracker.RefitDue() {
		sh.lock.Unlock()
		return false, nil
	}
	keep, wanted, overdrawn := spared{identity(k.hash, k.sp.db)}, sh.wanted, sh.grown && sh.pending.grows()
	if overdrawn {
		e.repayLocally(sh, keep)
	}
	position := e.commit(sh)
	g.errands = append(g.errands, e.unlock(sh)...)
	if overdrawn {
		e.repay(keep, g)
	}
	e.finish(g)
	if outcome != errNoRoom { //nolint:errorlint // never wrapped
		return false, c.acknowledge(position, outcome)
	}
	return e.retry(wanted, keep, g), ErrOOM
}

// abandon releases the lock during a panic.
func (k *cursor) abandon() {
	if k.c != nil && k.c.tx == nil {
		k.c.engine.unlock(k.sh)
	}
}

func (k *cursor) aim(c *commands, hash uint64) {
	i := c.engine.shardOf(hash)
	k.c, k.sh, k.sp, k.hash = c, &c.engine.shards[i], &c.spaces[i], hash
}

// find looks the key up, and removes it if it has expired.
func (k *cursor) find(key string) {
	k.c.used(key)
	unsaved := k.sp.unsaved
	if unsaved != nil {
		unsaved.preserve(k.sh, k.hash)
	}
	k.entry, k.slot = k.sp.locate(k.hash, key)
	if k.entry != nil && k.c.expired(k.entry) {
		if !k.c.engine.following { // or its primary may yet make it last
			k.c.engine.remove(k.sh, k.sp, k.entry, k.slot, Expired)
		}
		k.entry = nil
	}
	if unsaved != nil {
		unsaved.guard(k)
	}
}

// seek returns a cursor inside a transaction that holds the key's lock.
func (c *commands) seek(hash uint64, key string) (k cursor) {
	k.aim(c, hash)
	k.find(key)
	return k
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
	k.sh.grown = true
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
	*k.entry = entry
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
	if change := tallyOf(k.entry).minus(before); change != (tally{}) {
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
	if k.entry.IsLong() && !k.untimed {
		e.watchFields(k.sh, k.sp, k.hash, k.entry)
	}
	k.changed(k.entry)
}

// touch counts an access by a write command that changed nothing.
func (k *cursor) touch() {
	if k.entry != nil {
		k.c.touch(lookup{entry: k.entry, hash: k.hash}, false)
	}
}

// reweigh accounts for a boxed value that has grown, or shrunk, by so many bytes.
func (k *cursor) reweigh(growth int) {
	if growth != 0 {
		k.entry.Reweigh()
		k.c.engine.count(k.sh, k.sp, tallyFor(k.entry, int64(growth), 0))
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

// setDeadline changes an existing key's deadline, where 0 is none. One that is not in the future deletes the key.
// It is never refused, as in Redis: a full store must be able to schedule its way out.
func (k *cursor) setDeadline(deadline int64) {
	if k.c.isPast(deadline) {
		k.remove(Expired)
		return
	}
	before := tallyOf(k.entry)
	reschedule(k.entry, deadline)
	k.sh.grown = true
	k.resized(before)
	k.logDeadline(k.entry.Key(), deadline)
	k.notifyDeadline(k.entry.Key(), deadline)
}

func (k *cursor) notifyDeadline(key string, deadline int64) {
	if deadline == 0 {
		k.notify(key, GenericEvents, "persist")
	} else {
		k.notify(key, GenericEvents, "expire")
	}
}

func (c *commands) isPast(deadline int64) bool {
	return deadline != 0 && (deadline == longAgo || c.passed(deadline-1))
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
