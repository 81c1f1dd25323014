package store

import (
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// Append adds to the end of a string, creating it if need be, and returns its new length.
func (c *commands) Append(key, value string) (n int64, err error) {
	err = c.write(key, func(k cursor) error {
		t, err := textOf(k.entry)
		if err != nil {
			return err
		}
		if n = int64(t.len() + len(value)); k.entry == nil {
			err = k.putString(record.String, key, value, 0, unreported)
		} else {
			err = k.editText(key, t, int64(t.len()), value)
		}
		if err == nil {
			k.notify(key, StringEvents, "append")
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

// SetRange overwrites part of a string, padding it with zero bytes up to the offset, and returns its new length.
func (c *commands) SetRange(key string, offset int64, value string) (n int64, err error) {
	if offset < 0 {
		return 0, invalid("offset is negative")
	}
	err = c.write(key, func(k cursor) error {
		t, err := textOf(k.entry)
		if n = int64(t.len()); err != nil || value == "" {
			return err
		}
		n = max(n, offset+int64(len(value)))
		if err = k.editText(key, t, offset, value); err == nil {
			k.notify(key, StringEvents, "setrange")
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

// editText writes into a string, which from then on lives in a buffer with room to grow.
func (k *cursor) editText(key string, t text, offset int64, value string) error {
	if offset > int64(object.MaxStringLen-len(value)) {
		return ErrTooLong
	}
	length := max(t.len(), int(offset)+len(value))
	size := len(key) + length + min(length, 1<<20) // sds doubles, up to a megabyte at a time
	if t.raw != nil && length <= t.raw.Cap() {
		size = k.entry.Size()
	}
	if err := k.admit(key, size); err != nil {
		return err
	}
	if t.raw != nil {
		before := t.raw.MemoryUsage()
		err := t.raw.SetRange(int(offset), value)
		k.reweigh(t.raw.MemoryUsage() - before)
		k.modified()
		return err
	}
	raw := object.NewString("")
	if err := raw.Append(t.flat); err != nil {
		return err
	}
	if err := raw.SetRange(int(offset), value); err != nil {
		return err
	}
	k.put(record.NewBoxed(key, raw, k.deadline()), unreported)
	return nil
}
