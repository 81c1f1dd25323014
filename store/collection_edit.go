package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
)

// An edit describes a write to one collection.
type edit struct {
	key, event  string
	create      bool     // a missing key starts with an empty value; otherwise it is left alone
	items, grow int      // items added at most, and about their bytes; an edit with none is never refused for room
	fields      []string // of a hash, which go first if they have expired
}

// change edits a value and reports whether it did. If it fails it must have changed nothing.
type change[T any] func(*T) (changed bool, err error)

// write locks a key, admits the edit, and lets fn make it. See [family.review] for exact.
// It is [cursor.write] without the cost of another function value.
func (f *family[T, P]) write(k *cursor, ed *edit, exact func(T) int, fn change[T]) error {
	var g grant
	defer k.abandon()
	for {
		err := k.lock(ed.key, &g)
		if err != nil {
			return err
		}
		if ed.fields != nil {
			k.expireNamed(ed.key, ed.fields, 1)
		}
		if k.entry != nil || ed.create {
			err = f.edit(k, ed, exact, fn)
		}
		if again, err := k.unlock(err, &g); !again {
			return err
		}
	}
}

// update is write for an edit that adds nothing. If the key is missing, it does not call fn.
func (f *family[T, P]) update(c *commands, key, event string, fn change[T]) error {
	return f.write(c.cursor(), &edit{key: key, event: event}, nil, fn)
}

// replace stores a value made by [family.empty] under a key of any type, with no TTL. An empty one deletes the key.
func (f *family[T, P]) replace(c *commands, key, event string, value P) error {
	k := c.cursor()
	return k.writeWhole(key, func() error { return k.putObject(key, value, 0, f.class, event) })
}

// edit is write for a cursor that is at its key. The value is empty if the key is missing.
func (f *family[T, P]) edit(k *cursor, ed *edit, exact func(T) int, fn change[T]) (err error) {
	grow := ed.grow
	if grow > 0 && k.c.engine.budget.bounded {
		grow = f.review(k, ed.items, grow, exact)
	}
	if k.entry != nil && k.entry.IsBoxed() {
		err = f.editBoxed(k, ed, grow, fn)
	} else {
		err = f.editCompact(k, ed, grow, fn)
	}
	if s := k.sh.scratch; s != nil && s.fields != nil {
		s.fields = nil
	}
	return err
}

func (f *family[T, P]) editCompact(k *cursor, ed *edit, grow int, fn change[T]) (err error) {
	kind, packed := f.kind, []byte(nil)
	if k.entry != nil {
		kind, packed = k.entry.Value()
	}
	e := k.c.engine
	size, outgrows := len(packed)+grow, len(packed)+grow > cap(packed)
	s := k.sh.workspace()
	var loan *record.Workshop
	if outgrows && k.entry != nil && !s.rewriting {
		packed, loan = withRoom(packed, grow)
	}
	value := f.scratch(s)
	if !e.unpack(value, kind, packed) {
		err = ErrWrongType
	} else if k.entry == nil || outgrows && e.budget.bounded {
		err = k.admit(ed.key, record.Size(kind, len(ed.key), size, k.deadline()))
	}
	if err == nil {
		var changed bool
		changed, err = fn(value)
		if after := f.storeCompact(k, ed, kind, value, loan, changed); outgrows && k.entry != nil {
			s.rewriting = after <= len(packed)
		}
	}
	*value = *new(T) // or it would keep the old record alive
	loan.Return()
	return err
}

// storeCompact keeps what has become of a compact value, and returns its length.
func (f *family[T, P]) storeCompact(k *cursor, ed *edit, was record.Kind, value P, loan *record.Workshop, changed bool) int {
	kind, packed := pack(value)
	k.silent = !changed
	// The encoding may change ahead of a write that then adds nothing.
	switch reshaped := k.entry != nil && (packed == nil || kind != was); {
	case !changed && !reshaped:
		k.touch()
	case value.Len() == 0:
		f.drop(k, ed.key, ed.event)
		return 0
	case packed == nil:
		k.put(record.NewBoxed(ed.key, P(new(*value)), k.deadline()), unreported)
	case k.entry == nil:
		k.put(record.New(&k.sh.stock, kind, ed.key, mem.String(packed), 0), unreported)
	default:
		if growth := k.entry.Repack(&k.sh.stock, loan, kind, packed); growth != 0 {
			k.sh.grown = k.c.engine.budget.bounded
			k.c.engine.countGrowth(k.sh, k.sp, k.entry, growth)
		}
		k.modified()
	}
	if changed && k.c.engine.wants(f.class) {
		f.notify(k, ed.key, ed.event)
	}
	return len(packed)
}

func (f *family[T, P]) editBoxed(k *cursor, ed *edit, grow int, fn change[T]) error {
	value, ok := k.entry.Object().(P)
	if !ok {
		return ErrWrongType
	}
	if grow > 0 && k.c.engine.budget.bounded {
		if err := k.admit(ed.key, k.entry.Size()+grow); err != nil {
			return err
		}
	}
	changed, err := fn(value)
	k.reweigh()
	switch {
	case !changed:
		k.touch()
		return err
	case ed.items == 0 && value.Len() == 0:
		f.drop(k, ed.key, ed.event)
		return err
	case fitsRecord(value): // a list or a set has shrunk back
		k.put(entryOf(&k.sh.stock, ed.key, value, k.deadline()), unreported)
	default:
		k.modified()
	}
	if k.c.engine.wants(f.class) {
		f.notify(k, ed.key, ed.event)
	}
	return err
}

func fitsRecord(value collection) bool {
	packed := value.Packed()
	return packed != nil && len(packed) <= record.MaxBytes
}

func (f *family[T, P]) notify(k *cursor, key, event string) {
	if e := k.c.engine; e.wants(f.class) {
		if e.publishEvent(k.sp.db, key, event); f.class == HashEvents {
			k.notifyFields(key, event)
		}
	}
}

// drop deletes a key whose collection has lost its last item.
func (f *family[T, P]) drop(k *cursor, key, event string) {
	if k.entry != nil && k.c.engine.opts.OnRemove != nil { // not announce, as the record's bytes may be out of date
		k.sh.errands = append(k.sh.errands, errand{removal: Removal{DB: k.sp.db, Key: k.entry.Key(), Reason: Deleted, Object: P(new(f.empty(k.c)))}})
	}
	if k.remove(unreported) {
		f.notify(k, key, event)
		k.notify(key, GenericEvents, "del")
	}
}
