package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// A command on a collection is a function handed to one of its family's methods:
//
//	func (c *commands) HLen(key string) (n int64, err error) {
//		err = hashes.view(c, key, func(h object.Hash) { n = int64(h.Len()) })
//		return n, err
//	}
//
// The family locks the key, checks its type, keeps the accounts, sends the named keyspace
// event if the value changed, and deletes a collection that ends up empty.
// For several keys, see multikey.go.
var (
	lists  = family[object.List, *object.List]{record.List, ListEvents, 0, func(s *scratch) *object.List { return &s.list }}
	hashes = family[object.Hash, *object.Hash]{record.Hash, HashEvents, 18, func(s *scratch) *object.Hash { return &s.hash }}
	sets   = family[object.Set, *object.Set]{record.Set, SetEvents, 22, func(s *scratch) *object.Set { return &s.set }}
	zsets  = family[object.ZSet, *object.ZSet]{record.ZSet, ZSetEvents, 36, func(s *scratch) *object.ZSet { return &s.zset }}
)

// collection is what the store needs of a list, hash, set or sorted set.
type collection interface {
	object.Value
	Packed() []byte
}

// family is one collection type. While it has a compact encoding, a value is kept
// as bare bytes in its key's record; after that, as a boxed *T.
type family[T any, P interface {
	*T
	collection
}] struct {
	kind    record.Kind
	class   Events
	perItem int // the bytes that an item costs in the big encoding, over the compact
	scratch func(*scratch) P
}

// empty returns a new value, which follows the store's thresholds.
func (f *family[T, P]) empty(c *commands) (value T) {
	c.engine.unpack(P(&value), f.kind, nil)
	return value
}

// open returns an entry's value, which shares the entry's memory.
func (f *family[T, P]) open(e *engine, entry *record.Entry) (value T, err error) {
	err = f.show(e, entry, func(v T) { value = v })
	return value, err
}

// show is open that hands the value on. Each copy of one stalls the processor, and returning it takes several.
func (f *family[T, P]) show(e *engine, entry *record.Entry, fn func(T)) error {
	var value T
	if kind, packed := entry.View(); kind == record.Boxed {
		boxed, ok := entry.Object().(P)
		if !ok {
			return ErrWrongType
		}
		value = *boxed
	} else if !e.unpack(P(&value), kind, packed) {
		return ErrWrongType
	}
	fn(value)
	return nil
}

// view lets fn read the key's value, which is empty if the key is missing.
func (f *family[T, P]) view(c *commands, key string, fn func(T)) error {
	l, err := c.read(key)
	if err != nil {
		if err = ignoreMissing(err); err == nil {
			fn(f.empty(c))
		}
		return err
	}
	defer l.done()
	return f.show(c.engine, l.entry, fn)
}

// get is view inside reading or writing. The value is good until that key is written.
func (f *family[T, P]) get(c *commands, key string) (value T, err error) {
	err = f.view(c, key, func(v T) { value = v })
	return value, err
}

// change edits a value and reports whether it did. If it fails it must have changed nothing.
type change[T any] func(*T) (changed bool, err error)

// update lets fn change the value of a key that exists, and otherwise does not call it.
// It is never refused for room; a write that adds to a value uses [family.grow].
func (f *family[T, P]) update(c *commands, key, event string, fn change[T]) error {
	k := c.cursor()
	return k.write(key, func() error {
		if k.entry == nil {
			return nil
		}
		return f.edit(k, key, event, 0, fn)
	})
}

// replace stores a value made by [family.empty] under a key of any type, with no TTL. An empty one deletes the key.
func (f *family[T, P]) replace(c *commands, key, event string, value P) error {
	k := c.cursor()
	return k.writeWhole(key, func() error { return k.putObject(key, value, 0, f.class, event) })
}

// edit lets fn change the cursor's value, which is empty if the key is missing, by adding about grow bytes.
func (f *family[T, P]) edit(k *cursor, key, event string, grow int, fn change[T]) error {
	kind, packed := f.kind, []byte(nil)
	if k.entry != nil {
		if kind, packed = k.entry.Value(); kind == record.Boxed {
			return f.editBoxed(k, key, event, grow, fn)
		}
	}
	e := k.c.engine
	size, outgrows := len(packed)+grow, len(packed)+grow > cap(packed)
	s := k.sh.workspace()
	var loan *record.Workshop
	if outgrows && k.entry != nil && !s.rewriting {
		packed, loan = withRoom(packed, grow)
	}
	var err error
	value := f.scratch(s)
	if !e.unpack(value, kind, packed) {
		err = ErrWrongType
	} else if k.entry == nil || outgrows && e.budget.bounded {
		err = k.admit(key, record.Size(kind, len(key), size, k.deadline()))
	}
	if err == nil {
		var after int
		if after, err = f.editPacked(k, key, event, kind, value, loan, fn); outgrows && k.entry != nil {
			s.rewriting = after <= len(packed)
		}
	}
	*value = *new(T) // or it would keep the old record alive
	loan.Return()
	return err
}

// editPacked returns the length of the compact value that it leaves.
func (f *family[T, P]) editPacked(k *cursor, key, event string, was record.Kind, value P, loan *record.Workshop, fn change[T]) (int, error) {
	changed, err := fn(value)
	kind, packed := pack(value)
	k.silent, k.untimed = !changed, kind != record.TimedHash && packed != nil
	// The encoding may change ahead of a write that then adds nothing.
	switch reshaped := k.entry != nil && (packed == nil || kind != was); {
	case !changed && !reshaped:
		k.touch()
	case value.Len() == 0:
		f.drop(k, key, event)
		return 0, err
	case packed == nil:
		k.put(record.NewBoxed(key, P(new(*value)), k.deadline()), unreported)
	case k.entry == nil:
		k.put(record.New(&k.sh.stock, kind, key, mem.String(packed), 0), unreported)
	default:
		if growth := k.entry.Repack(&k.sh.stock, loan, kind, packed); growth != 0 {
			k.sh.grown = k.c.engine.budget.bounded
			k.c.engine.countGrowth(k.sh, k.sp, k.entry, growth)
		}
		k.modified()
	}
	if changed {
		f.notify(k, key, event)
	}
	return len(packed), err
}

func (f *family[T, P]) editBoxed(k *cursor, key, event string, grow int, fn change[T]) error {
	value, ok := k.entry.Object().(P)
	if !ok {
		return ErrWrongType
	}
	if grow > 0 && k.c.engine.budget.bounded {
		if err := k.admit(key, k.entry.Size()+grow); err != nil {
			return err
		}
	}
	changed, err := fn(value)
	k.reweigh()
	k.untimed = f.kind != record.Hash
	switch packed := value.Packed(); {
	case !changed:
		k.touch()
	case value.Len() == 0:
		f.drop(k, key, event)
		return err
	case packed == nil || len(packed) > record.MaxBytes:
		k.modified()
	default: // a list or a set has shrunk back
		k.put(entryOf(&k.sh.stock, key, value, k.deadline()), unreported)
	}
	if changed {
		f.notify(k, key, event)
	}
	return err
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
