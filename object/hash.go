package object

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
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

// Listpackex is the encoding of a small [Hash] whose fields may have deadlines.
const Listpackex Encoding = "listpackex"

func (h *Hash) arity() arity {
	if h.timed {
		return timedArity
	}
	return hashArity
}

// NewHash returns an empty hash.
func NewHash(cfg Config) *Hash { return &Hash{cfg: &cfg} }

// Adopt makes h a view of the result of [Hash.Packed], or with nil an empty hash, without copying
// or checking it. Timed says that it is a [Listpackex]. Changes use its spare capacity.
func (h *Hash) Adopt(cfg *Config, packed []byte, timed bool) {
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

// Int returns the integer that a field spells, or 0 if the field is missing. It reports false for any other text.
func (h *Hash) Int(field string) (int64, bool) {
	if h.items.table == nil {
		if entry, _, ok := h.lookupPacked(field); ok {
			return entry.Int()
		}
	} else if value, _, ok := h.items.table.lookup(field); ok {
		return num.ParseInt(value)
	}
	return 0, true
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

// All yields the fields and their values. The loop body may change h: a field that exists
// throughout is yielded exactly once, with a value that it had at some time during the loop.
func (h *Hash) All() iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.each(h.arity(), yield) }
}

// AppendTo appends parts of the fields to dst, and passes over those whose deadline is before now.
func (h *Hash) AppendTo(dst []string, parts Parts, now int64) []string {
	if dst = slices.Grow(dst, h.Len()*parts.len()); h.items.table != nil {
		return h.items.table.appendAll(dst, parts, now)
	}
	p, _ := h.firstLive(now)
	return h.items.appendPacked(dst, h.arity(), p, parts)
}

// Scan is [Hash.AppendTo] for about count fields, and returns the cursor for the next call. A scan
// starts with cursor 0 and is over when 0 comes back; it gives the guarantee of [Hash.All].
// A [Listpack] comes whole, whatever the cursor and the count.
func (h *Hash) Scan(dst []string, cursor uint64, count int, parts Parts, now int64) (page []string, next uint64) {
	if h.items.table != nil {
		return h.items.table.appendPage(dst, cursor, count, parts, now)
	}
	return h.AppendTo(dst, parts, now), 0
}

// Sample yields n different fields in random order, or all if there are fewer. Each is equally
// likely. A nil rng means the global source. The loop body must not change h.
func (h *Hash) Sample(n int, rng *rand.Rand) iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.sample(h.arity(), lottery{rng, n, false}, yield) }
}

// SampleWithRepeats is [Hash.Sample] with n independent draws. It yields nothing if h is empty.
func (h *Hash) SampleWithRepeats(n int, rng *rand.Rand) iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.sample(h.arity(), lottery{rng, n, true}, yield) }
}
