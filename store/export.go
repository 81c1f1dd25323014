package store

import (
	"math"
	"reflect"
	"time"

	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// Export returns a copy of a key's value, and when the key expires: the zero time if never.
func (c *commands) Export(key string) (value object.Value, expireAt time.Time, err error) {
	l, err := c.read(key)
	if err != nil {
		return nil, expireAt, err
	}
	defer l.done()
	value = c.engine.objectOf(l.entry)
	if f, ok := value.(*frozen); ok {
		return object.NewString(f.text), timeOf(l.entry.Deadline()), nil
	}
	value = c.engine.letOut(object.Clone(value))
	if h, ok := value.(*object.Hash); ok && h.Expire(c.nowFor(h), h.Len(), nil) > 0 && h.Len() == 0 {
		return nil, expireAt, ErrNotFound
	}
	return value, timeOf(l.entry.Deadline()), nil
}

// Import stores a copy of a value in place of any other, to expire at the given
// time, or with the zero time, never. An empty collection deletes the key.
func (c *commands) Import(key string, value object.Value, expireAt time.Time) error {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && !v.IsNil() {
		value = c.engine.takeIn(object.Clone(value))
	} else {
		value = nil
	}
	if value == nil {
		return invalid("the value is nil, or not from package object")
	}
	if h, ok := value.(*object.Hash); ok && h.Overdue(MaxFieldDeadline+1) != h.Overdue(math.MaxInt64) {
		return errFieldDeadline
	}
	life, err := c.lifetime(0, expireAt, false)
	if err != nil {
		return err
	}
	k := c.cursor()
	return k.writeWhole(key, func() error {
		if s, ok := value.(*object.String); ok {
			return k.putStringUntil(record.String, key, s.String(), life, Replaced, "set")
		}
		if k.c.isPast(life.deadline) {
			k.remove(Expired)
			return nil
		}
		if value, ok := value.(collection); ok {
			return k.putObject(key, value, life.deadline, GenericEvents, "restore")
		}
		return k.putEntry(key, record.NewBoxed(key, value, life.deadline), GenericEvents, "restore")
	})
}
