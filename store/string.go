package store

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// text is a string value as it lies in the store: in its record, or after
// Append or SetRange, in a growable buffer. It is good while the lock is held.
type text struct {
	flat string
	raw  *object.String
}

func textOf(entry *record.Entry) (text, error) {
	if entry == nil {
		return text{}, nil
	}
	kind, value := entry.View()
	if kind.IsString() {
		return text{flat: mem.String(value)}, nil
	}
	if kind == record.Boxed {
		switch value := entry.Object().(type) {
		case *object.String:
			return text{raw: value}, nil
		case *frozen:
			return text{flat: value.text}, nil
		}
	}
	return text{}, ErrWrongType
}

func (t text) len() int {
	if t.raw != nil {
		return t.raw.Len()
	}
	return len(t.flat)
}

// borrow returns the whole string, for use under the lock only.
func (t text) borrow() string {
	if t.raw != nil {
		return mem.String(t.raw.Bytes())
	}
	return t.flat
}

// lend returns a string value that is good for ever, without copying it if it lies in its record.
func (c *commands) lend(l lookup) (string, error) {
	t, err := textOf(l.entry)
	if c.touch(l, err == nil && t.raw == nil); t.raw != nil {
		return t.raw.String(), nil
	}
	return t.flat, err
}

// viewText lets fn read a string. A missing key gives ErrNotFound.
func (c *commands) viewText(key string, fn func(text)) error {
	l, err := c.read(key)
	if err != nil {
		return err
	}
	defer l.done()
	t, err := textOf(l.entry)
	if err == nil {
		fn(t)
	}
	return err
}

// Get returns a key's string, or [ErrNotFound]. It allocates nothing,
// unless the string is long and was built by edits such as Append or SetBit.
func (c *commands) Get(key string) (string, error) {
	if c.tx != nil || c.caller().NoTouch {
		return c.lendAndRelease(c.peek(key))
	}
	// This is peek and lend, flattened for a string that the table's first guess finds.
	e := c.engine
	e.guard.check()
	hash := e.hash(key)
	i := e.shardOf(hash)
	lock := e.shards[i].lock.RLock()
	if entry, _ := c.spaces[i].table.Guess(hash); entry != nil {
		// Do all that the entry alone allows before reading its record. With few instructions
		// after that cache miss, the processor overlaps it with the first miss of the next call.
		usage, volatile, ceiling := entry.Usage(), entry.HasDeadline(), int64(0)
		next := usage
		if !e.tracker.Fresh(usage) {
			if e.hot != nil {
				return c.lendAndRelease(c.resolve(lookup{hash: hash, lock: lock}, key))
			}
			next = e.tracker.AfterRead(usage)
		}
		if volatile {
			ceiling = e.clock.Ceiling()
		}
		found, value, ok := entry.Short()
		if !ok {
			found, value, ok = entry.Long()
		}
		if ok && found == key && (!volatile || entry.Deadline() >= ceiling || entry.Deadline() >= e.clock.Millis()) {
			if next != usage || !entry.Lent() {
				e.tracker.Witness(usage, hash)
				entry.Mark(next, true)
			}
			e.countRead(lock, hit)
			lock.Unlock()
			return value, nil
		}
	}
	return c.lendAndRelease(c.resolve(lookup{hash: hash, lock: lock}, key))
}

func (c *commands) lendAndRelease(l lookup, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer l.done()
	return c.lend(l)
}

// AppendGet appends a key's string to dst. On an error it returns dst as it was.
func (c *commands) AppendGet(dst []byte, key string) ([]byte, error) {
	err := c.viewText(key, func(t text) {
		if t.raw != nil {
			dst = t.raw.AppendTo(dst)
		} else {
			dst = append(dst, t.flat...)
		}
	})
	return dst, err
}

// MGet returns the strings of several keys at one moment. A key of another type counts as missing.
func (c *commands) MGet(keys ...string) ([]Maybe[string], error) {
	values := make([]Maybe[string], len(keys))
	var copies map[*object.String]string // so that a key that is named often is copied once
	err := c.readEach(keys, func(c *commands, i int, l lookup) {
		t, err := textOf(l.entry)
		if c.touch(l, err == nil && t.raw == nil); t.raw != nil {
			if copies == nil {
				copies = map[*object.String]string{}
			}
			if copies[t.raw] == "" {
				copies[t.raw] = t.raw.String()
			}
			t.flat = copies[t.raw]
		}
		values[i] = Maybe[string]{t.flat, err == nil}
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// StrLen returns the length of a string in bytes, or 0 for a missing key.
func (c *commands) StrLen(key string) (n int64, err error) {
	err = c.viewText(key, func(t text) { n = int64(t.len()) })
	return n, ignoreMissing(err)
}

// GetRange returns the bytes from start to end, both included. Negative offsets count from the end.
func (c *commands) GetRange(key string, start, end int64) (string, error) {
	l, err := c.read(key)
	if err != nil {
		return "", ignoreMissing(err)
	}
	defer l.done()
	t, err := textOf(l.entry)
	if err != nil || start < 0 && end < start {
		return "", err
	}
	// Unlike a list's range, one that ends before the first byte still includes it.
	n := int64(t.len())
	if start, end = fromEnd(start, n), min(fromEnd(end, n), n-1); start > end {
		return "", nil
	}
	part := t.borrow()[start : end+1]
	if !l.entry.IsLong() || t.raw == nil && len(part) >= shortestFrozen && len(part) >= t.len()/2 { // lent as by Get, since it keeps little else alive
		l.entry.Mark(l.entry.Usage(), true)
		return part, nil
	}
	return strings.Clone(part), nil
}

// Digest returns the XXH3 hash of a string, for [IfDigest].
func (c *commands) Digest(key string) (digest uint64, err error) {
	err = c.viewText(key, func(t text) { digest = xxh3.HashString(t.borrow()) })
	return digest, err
}
