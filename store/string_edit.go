package store

import (
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// Append adds to the end of a string, creating it if need be, and returns its new length.
func (c *commands) Append(key, value string) (n int64, err error) {
	k := c.cursor()
	err = k.write(key, func() error {
		t, err := textOf(k.entry)
		if err != nil {
			return err
		}
		if n = int64(t.len() + len(value)); k.entry != nil {
			return k.writeText(key, "append", int64(t.len()), value)
		}
		if err = k.putString(record.String, key, value, 0, unreported); err == nil {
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
	k := c.cursor()
	err = k.write(key, func() error {
		t, err := textOf(k.entry)
		if n = int64(t.len()); err != nil || value == "" {
			return err
		}
		n = max(n, offset+int64(len(value)))
		return k.writeText(key, "setrange", offset, value)
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

func (k *cursor) writeText(key, event string, offset int64, value string) error {
	if offset > object.MaxStringLen {
		return ErrTooLong
	}
	return k.editText(key, event, offset+int64(len(value)), func(b []byte, _ bool) bool {
		copy(b[offset:], value)
		return true
	}, func([]byte) {
		switch {
		case value == "":
		case event == "append":
			k.log("APPEND", key).text(value)
		default:
			k.log("SETRANGE", key).integer(offset).text(value)
		}
	})
}
