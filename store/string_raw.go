package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/sds"
)

// A string that has been edited, or made from bits, has Redis's raw encoding. It stays in a record
// while it is short or can be edited there, and otherwise moves to a buffer that can grow.

// bytes views the string without copying it. Only [cursor.writable] allows a write to them.
func (t text) bytes() []byte {
	if t.raw != nil {
		return t.raw.Bytes()
	}
	return mem.Bytes(t.flat)
}

// heldBytes views a string in a transaction that covers it, until that key is written. A missing key is empty.
func (c *commands) heldBytes(hash uint64, key string) ([]byte, error) {
	l, err := c.resolve(lookup{hash: hash}, key)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	c.touch(l, false)
	t, err := textOf(l.entry)
	return t.bytes(), err
}

// writable reports whether the key's string is raw, and nobody else can see its bytes.
func (k *cursor) writable(t text) bool {
	if t.raw != nil {
		return true
	}
	kind := k.entry.Kind()
	return kind != record.Boxed && !k.entry.Lent() && (kind == record.Raw || len(t.flat) > maxEmbstr)
}

// edited follows a write command that worked in place.
func (k *cursor) edited(changed bool) {
	if changed {
		k.modified()
	} else {
		k.touch()
	}
}

// editText pads a string with zeros to at least a length, and lets edit write to it. If edit reports a change, that is an event.
// If the string then differs, and there is a journal, log is given the result.
func (k *cursor) editText(key, event string, length int64, edit func(b []byte, grown bool) (changed bool), log func([]byte)) error {
	t, err := textOf(k.entry)
	if err != nil {
		return err
	}
	if length > object.MaxStringLen {
		return ErrTooLong
	}
	n, grown, changed := max(int(length), t.len()), length > int64(t.len()), false
	sketch := k.sh.unit != nil && t.isSketch()
	switch {
	case !grown && k.entry != nil && k.writable(t):
		changed = edit(t.bytes(), false)
		k.edited(changed)
	case k.entry != nil && t.raw == nil && k.writable(t) && k.entry.Extend(n):
		_, b := k.entry.View()
		changed = edit(b, true)
		k.modified()
	case t.raw != nil:
		if err := k.growRaw(key, t.raw, n); err != nil {
			return err
		}
		changed = edit(t.raw.Bytes(), true)
		k.modified()
	default:
		err = k.putRaw(key, t.flat, n, k.deadline(), unreported, func(b []byte) {
			changed = edit(b, grown)
			k.silent = !changed && !grown
		})
	}
	switch {
	case err != nil:
		return err
	case k.sh.unit == nil || !changed && !grown:
	case sketch: // other thresholds may give it other bytes on replay
		k.logStored(key)
	default:
		t, _ = textOf(k.stored(key))
		log(t.bytes())
	}
	if changed {
		k.notify(key, StringEvents, event)
	}
	return nil
}

// rawSize is about the size of an entry whose string has room for so many bytes.
func rawSize(key string, capacity int) int {
	const box, header = 144, 10
	return box + len(key) + mem.Size(header+capacity)
}

func (k *cursor) growRaw(key string, raw *object.String, length int) error {
	if length <= raw.Cap() {
		return raw.Resize(length)
	}
	if err := k.admit(key, rawSize(key, sds.Room(length))); err != nil {
		return err
	}
	err := raw.Resize(length)
	k.reweigh()
	return err
}

// putRaw stores a copy of text, once it has been padded with zeros to a length and edited.
// If there is then no room, what edit saw is thrown away.
func (k *cursor) putRaw(key, text string, length int, deadline int64, why Reason, edit func([]byte)) error {
	const longestInRecord = 512
	if length <= longestInRecord {
		loan := record.Borrow()
		defer loan.Return()
		small := loan.Bench[:length]
		clear(small[copy(small, text):])
		edit(small)
		return k.putString(record.Raw, key, mem.String(small), deadline, why)
	}
	if err := k.admit(key, rawSize(key, length)); err != nil {
		return err
	}
	raw := object.NewRawString(text, length)
	edit(raw.Bytes())
	k.put(record.NewBoxed(key, raw, deadline), why)
	return nil
}
