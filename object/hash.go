package object

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Hash maps fields to values. It is a [Listpack], in order of insertion, until it
// has too many fields or too long a field or value, and a [Hashtable] from then on.
// A listpack that is to hold deadlines becomes a [Listpackex], with the soonest first.
//
// A deadline is a positive number, such as a Unix millisecond, and 0 means none. A Hash has no
// clock: a field stays until [Hash.Expire] removes it, and only the methods that are told the time hide it.
//
// The zero Hash is empty, and follows [DefaultConfig].
type Hash struct {
	cfg   *Config
	items keyed
	timed bool // the listpack has a deadline after each value
}

var hashSize = mem.ScanSize(mem.SizeOf[Hash]())

func (h *Hash) arity() arity {
	if h.timed {
		return timedArity
	}
	return hashArity
}

// NewHash returns an empty hash.
func NewHash(cfg Config) *Hash { return &Hash{cfg: &cfg} }

// Wrap makes h a view of the result of [Hash.Packed], or with nil an empty hash, without copying
// or checking it. Timed says that it is a [Listpackex]. Changes use its spare capacity.
func (h *Hash) Wrap(cfg *Config, packed []byte, timed bool) {
	h.cfg, h.items.pack, h.items.table, h.timed = cfg, listpack.Wrap(packed), nil, timed
}

// Packed lends the listpack until the next change. It is nil for a [Hashtable].
func (h *Hash) Packed() []byte { return h.items.packed() }

// Type returns [TypeHash].
func (h *Hash) Type() Type { return TypeHash }

// Encoding returns [Listpack], [Listpackex] or [Hashtable].
func (h *Hash) Encoding() Encoding {
	if h.timed {
		return Listpackex
	}
	return h.items.encoding()
}

// Len returns the number of fields.
func (h *Hash) Len() int { return h.items.len(h.arity()) }

// MemoryUsage returns the heap bytes that h holds, apart from its [Config].
func (h *Hash) MemoryUsage() int { return hashSize + h.items.memoryUsage() }

// Clone returns an independent copy in the same encoding. The two may share strings, which both count as their own.
func (h *Hash) Clone() *Hash { return &Hash{h.cfg, h.items.clone(), h.timed} }

// Contains reports whether a field exists.
func (h *Hash) Contains(field string) bool { return h.items.contains(h.arity(), field) }

// Get returns the value of a field.
func (h *Hash) Get(field string) (string, bool) {
	value, _, ok := h.Lookup(field)
	return value, ok
}

// Lookup is [Hash.Get] that also returns the field's deadline.
func (h *Hash) Lookup(field string) (value string, deadline int64, ok bool) {
	if h.items.table != nil {
		return h.items.table.lookup(field)
	}
	entry, deadline, ok := h.lookupPacked(field)
	return entry.String(), deadline, ok
}

// ValueLen is [Hash.Lookup] for only the length of the value.
func (h *Hash) ValueLen(field string) (n int, deadline int64, ok bool) {
	if h.items.table != nil {
		value, deadline, ok := h.items.table.lookup(field)
		return len(value), deadline, ok
	}
	entry, deadline, ok := h.lookupPacked(field)
	return entry.Len(), deadline, ok
}

func (h *Hash) lookupPacked(field string) (value listpack.Entry, deadline int64, ok bool) {
	pack := &h.items.pack
	p := pack.Lookup(field, int(h.arity()))
	if p == listpack.End {
		return value, 0, false
	}
	if value, p = pack.Read(pack.Next(p)); h.timed {
		deadline, _ = pack.At(p).Int()
	}
	return value, deadline, true
}

// LookupEach is [Hash.Lookup] for several fields, with fewer allocations. It calls
// found, which may change h, with the index of each field that exists.
func (h *Hash) LookupEach(fields []string, found func(i int, value string, deadline int64)) {
	const usualValue = 16
	texts := textBatch{chunk: usualValue * len(fields)}
	for i, field := range fields {
		if h.items.table != nil {
			if value, deadline, ok := h.items.table.lookup(field); ok {
				found(i, value, deadline)
			}
		} else if value, deadline, ok := h.lookupPacked(field); ok {
			found(i, texts.copy(value), deadline)
		}
	}
}
