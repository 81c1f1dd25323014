package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// Rename moves a value and its TTL to another key, in place of whatever is there.
func (c *commands) Rename(key, newKey string) error {
	_, err := c.rename(key, newKey, true)
	return err
}

// RenameNX is [DB.Rename] to a key that is missing. It reports whether it renamed.
func (c *commands) RenameNX(key, newKey string) (bool, error) { return c.rename(key, newKey, false) }

func (c *commands) rename(key, newKey string, replace bool) (bool, error) {
	return c.transfer(&transfer{from: key, to: newKey, db: c.db, replace: replace})
}

// Move moves a key to another database, unless it is missing here or exists there. It reports whether it did.
func (c *commands) Move(key string, db int) (bool, error) {
	moved, err := c.transferTo(db, &transfer{from: key, to: key})
	return moved, ignoreMissing(err)
}

// Copy copies a value and its TTL to a key of the given database, and returns
// how many keys it copied: 0 if the source is missing, or the destination exists and may not be replaced.
func (c *commands) Copy(source, destination string, db int, replace bool) (int64, error) {
	copied, err := c.transferTo(db, &transfer{from: source, to: destination, replace: replace, clone: true})
	if copied {
		return 1, nil
	}
	return 0, ignoreMissing(err)
}

// transfer describes a RENAME, MOVE or COPY.
type transfer struct {
	from, to       string
	db             int // that of to
	replace, clone bool

	fromHash, toHash uint64
}

func (c *commands) transferTo(db int, t *transfer) (bool, error) {
	if t.db = db; t.inPlace(c) {
		return false, invalid("source and destination are the same")
	}
	return c.transfer(t)
}

func (t *transfer) notify(c *commands) {
	from, to := "rename_from", "rename_to"
	switch {
	case t.clone:
		c.engine.notify(t.db, t.to, GenericEvents, "copy_to")
		return
	case t.db != c.db:
		from, to = "move_from", "move_to"
	}
	c.engine.notify(c.db, t.from, GenericEvents, from)
	c.engine.notify(t.db, t.to, GenericEvents, to)
}

func (t *transfer) log(source *cursor) {
	switch {
	case t.clone:
		source.log("COPY", t.from).text(t.to, "DB").integer(int64(t.db)).text("REPLACE")
	case t.db != source.sp.db:
		source.log("MOVE", t.from).integer(int64(t.db))
	default:
		source.log("RENAME", t.from).text(t.to)
	}
}

func (t *transfer) inPlace(c *commands) bool { return t.from == t.to && t.db == c.db }

func (c *commands) transfer(t *transfer) (done bool, err error) {
	if len(t.to) > record.MaxBytes {
		return false, ErrTooLong
	}
	t.fromHash, t.toHash = c.engine.hash(t.from), c.engine.hash(t.to)
	err = c.transactHashed([]string{t.from, t.to}, []uint64{t.fromHash, t.toHash}, exclusive, func(c *commands) (err error) {
		target := c
		if t.db != c.db {
			other, err := c.in(t.db)
			if target = &other; err != nil {
				return err
			}
		}
		done, err = t.run(c, target)
		return err
	})
	return done && err == nil, err
}

func (t *transfer) run(c, target *commands) (done bool, err error) {
	e := c.engine
	source, k := cursor{}, cursor{whole: true}
	k.seek(target, t.toHash, t.to)
	occupied := k.entry != nil
	source.seek(c, t.fromHash, t.from)
	if source.entry == nil {
		return false, ErrNotFound
	}
	if done = t.replace || !occupied; !done || t.inPlace(c) {
		return done, nil
	}
	if e.budget.bounded {
		if err := t.admit(c, target, tallyOf(source.entry), rekeyedSize(source.entry, t.to)); err != nil {
			return false, err
		}
		source.find(t.from)
	}
	t.log(&source)
	held, usage := source.entry, source.entry.Usage()
	if !t.clone {
		held = new(*held)
		source.remove(unreported)
	}
	entry := rekey(&k.sh.stock, held, t.to, t.clone)
	if occupied { // any removal since may have moved it
		k.find(t.to)
	}
	var old object.Type
	if k.entry != nil && e.wants(NewKeyEvents|OverwrittenEvents|TypeChangedEvents) {
		old = k.vacate()
	}
	if k.put(entry, Replaced); !t.clone {
		k.stored(t.to).SetUsage(e.tracker.AfterWrite(usage))
	}
	if t.notify(c); old != "" {
		k.notifyReplaced(t.to, old, typeOf(&entry))
	}
	return true, nil
}

// admit makes room for an entry of this size at the destination, given what the source holds.
func (t *transfer) admit(c, target *commands, source tally, size int) error {
	displaced := target.measure([]string{t.to})
	need := tally{bytes: int64(size) - displaced.bytes, keys: 1 - displaced.keys}
	if !t.clone {
		need = need.minus(tally{bytes: source.bytes, keys: 1})
	}
	if c.tx.mode == exclusive {
		c.tx.keep = append(c.tx.keep[:0], identity(t.fromHash, c.db), identity(t.toHash, t.db)).sorted()
		c.tx.entries = Some(displaced.plus(source))
	}
	return c.admitTx(tally{bytes: max(need.bytes, 0), keys: max(need.keys, 0)}, size)
}

// vacate removes a key that is about to be replaced, since Redis's events call what takes its place a new key.
// It returns the type that the key had.
func (k *cursor) vacate() object.Type {
	old := typeOf(k.entry)
	k.c.engine.announce(k.sh, k.sp, k.entry, Replaced)
	k.silent = true // the put that follows is the change
	k.remove(unreported)
	k.silent = false
	return old
}

// rekeyedSize is about the size of what rekey returns, so that a copy is admitted before it is made.
func rekeyedSize(entry *record.Entry, key string) int {
	kind, value := entry.View()
	if kind != record.Boxed {
		return record.Size(kind, len(key), len(value), entry.Deadline())
	}
	return entry.Size() + mem.Size(len(key)) - mem.Size(len(entry.Key()))
}

// rekey returns an entry with the same value and deadline under another key. Without clone, the old one is spent.
func rekey(stock *mem.Stock, entry *record.Entry, key string, clone bool) record.Entry {
	kind, value := entry.View()
	if clone || kind != record.Boxed {
		if f := freeze(entry); f != nil {
			return record.NewBoxed(key, f, entry.Deadline())
		}
	}
	switch {
	case !clone:
		return entry.Rekey(stock, key)
	case kind == record.Boxed:
		return record.NewBoxed(key, object.Clone(entry.Object()), entry.Deadline())
	}
	return record.New(stock, kind, key, mem.String(value), entry.Deadline())
}
