package store

import (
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
// For writes, see collection_edit.go, and for several keys, multikey.go.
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
	if l.lock != nil {
		defer l.lock.Unlock()
	}
	return f.show(c.engine, l.entry, fn)
}

// get is view inside reading or writing. The value is good until that key is written.
func (f *family[T, P]) get(c *commands, key string) (value T, err error) {
	err = f.view(c, key, func(v T) { value = v })
	return value, err
}
