package store

import (
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// boxed is to streams and filters what family is to the collections. They have
// no compact form, and a key stays when its value is empty.
type boxed[P object.Value] struct{}

// open returns an entry's value. A nil entry gives ErrNotFound.
func (boxed[P]) open(entry *record.Entry) (value P, err error) {
	if entry == nil {
		return value, ErrNotFound
	}
	if entry.Kind() == record.Boxed {
		if value, ok := entry.Object().(P); ok {
			return value, nil
		}
	}
	return value, ErrWrongType
}

// view lets fn read a key's value. A missing key gives ErrNotFound.
func (b boxed[P]) view(c *commands, key string, fn func(P) error) error {
	l, err := c.read(key)
	if err != nil {
		return err
	}
	defer l.done()
	value, err := b.open(l.entry)
	if err != nil {
		return err
	}
	return fn(value)
}

// edit lets fn change a key's value by about grow bytes, inside [cursor.write]; with 0 it is
// never refused for room. A missing key starts from create, which runs after admission and so must
// fit in grow, or with a nil create gives ErrNotFound. Afterwards the cursor is good only for events.
func (b boxed[P]) edit(k *cursor, key string, grow int, create func() P, fn func(P) (changed bool, err error)) error {
	if k.entry == nil && create != nil {
		if err := k.admit(key, len(key)+grow); err != nil {
			return err
		}
		value := create()
		changed, err := fn(value)
		if changed {
			k.put(record.NewBoxed(key, value, 0), unreported)
		}
		return err
	}
	value, err := b.open(k.entry)
	if err == nil && grow > 0 && k.c.engine.budget.bounded {
		err = k.admit(key, k.entry.Size()+grow)
	}
	if err != nil {
		return err
	}
	changed, err := fn(value)
	if k.reweigh(); changed {
		k.modified()
	} else {
		k.touch()
	}
	return err
}
