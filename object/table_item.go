package object

import (
	"encoding/binary"
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

// An arity is the number of strings in an item: a set's member, or a hash's field and value.
type arity int

const (
	setArity  arity = 1
	hashArity arity = 2
	// timedArity is for a listpack only: field, value and deadline.
	timedArity arity = 3
)

// A tableItem is one allocation without pointers. It never changes, so its strings can be lent.
//
//	+--------+-----+--------+-------+          +-----+-------+
//	| length | key | length | value |    or    | key | value |
//	+--------+-----+--------+-------+          +-----+-------+
//
// A set's item ends after the key. A length is one byte with its top bit set, or
// longLength and then a uint32.
//
// The second form is bare. IDs and digests tend to fill a size class exactly, so
// that a byte of length would cost 8 or 16. A table therefore keeps one pair of
// lengths for all the items that have them, and whose key starts with a clear top bit.
//
// A field with a deadline has the first form, after timedMark and a uint32: its place
// in the table's [deadlineQueue], and the only part of an item that ever changes.
type tableItem struct{ p mem.Ptr }

const (
	lengthMark     = 0x80
	longLength     = 0xff
	longLengthSize = 5
	timedMark      = 0xfe
	timedHeadSize  = 5
	maxShortLength = timedMark - lengthMark - 1
)

func (it tableItem) bare() bool { return it.p.Bytes(1)[0] < lengthMark }

func (it tableItem) timed() bool { return it.p.Bytes(1)[0] == timedMark }

// strings returns where the key's length is, in an item that is not bare.
func (it tableItem) strings() mem.Ptr {
	if it.timed() {
		return it.p.Add(timedHeadSize)
	}
	return it.p
}

func prefixedSize(s string) int {
	if len(s) <= maxShortLength {
		return 1 + len(s)
	}
	return longLengthSize + len(s)
}

func appendPrefixed(b []byte, s string) []byte {
	if len(s) <= maxShortLength {
		b = append(b, lengthMark|byte(len(s)))
	} else {
		b = binary.LittleEndian.AppendUint32(append(b, longLength), uint32(len(s)))
	}
	return append(b, s...)
}

func readPrefixed(p mem.Ptr) string {
	head, n := 1, int(p.Bytes(1)[0]-lengthMark)
	if n > maxShortLength {
		head, n = longLengthSize, int(binary.LittleEndian.Uint32(p.Bytes(longLengthSize)[1:]))
	}
	return p.String(head + n)[head:]
}

type itemLengths struct{ key, value int }

// itemHeap makes, reads and weighs the items of one table.
type itemHeap struct {
	arity arity
	usual itemLengths // of every bare item; set by the first that saves memory that way
	bytes int
	depot *mem.Depot // nil while the table is small
}

// take returns room for an item with this hash.
func (h *itemHeap) take(hash uint64, size int) []byte {
	if h.bytes += size; h.bytes < mem.DepotFrom {
		return make([]byte, 0, size)
	}
	if h.depot == nil {
		h.depot = new(mem.Depot)
	}
	return h.depot.Take(hash, size, h.bytes)[:0]
}

func (h *itemHeap) key(it tableItem) string {
	if it.bare() {
		return it.p.String(h.usual.key)
	}
	return readPrefixed(it.strings())
}

// read lends an item's strings. A set's value is empty.
func (h *itemHeap) read(it tableItem) (key, value string) {
	if it.bare() {
		both := it.p.String(h.usual.key + h.usual.value)
		return both[:h.usual.key], both[h.usual.key:]
	}
	p := it.strings()
	key = readPrefixed(p)
	if h.arity == hashArity {
		value = readPrefixed(p.Add(prefixedSize(key)))
	}
	return key, value
}

// handOut is read for a caller, who may keep only the key.
func (h *itemHeap) handOut(it tableItem) (key, value string) {
	key, value = h.read(it)
	return detach(key, value), value
}

// detach copies an item's key if it would keep a large value alive.
func detach(key, value string) string {
	const largeValue = 256
	if len(value) > largeValue && len(value) > len(key) {
		return strings.Clone(key)
	}
	return key
}

func (h *itemHeap) size(key, value string, bare bool) int {
	switch {
	case bare:
		return mem.Size(len(key) + len(value))
	case h.arity == hashArity:
		return mem.Size(prefixedSize(key) + prefixedSize(value))
	}
	return mem.Size(prefixedSize(key))
}

// admitBare reports whether an item is to be bare.
func (h *itemHeap) admitBare(key, value string) bool {
	if key == "" || key[0] >= lengthMark {
		return false
	}
	lengths := itemLengths{len(key), len(value)}
	if h.usual.key == 0 && h.size(key, value, true) < h.size(key, value, false) {
		h.usual = lengths
	}
	return h.usual == lengths
}

func (h *itemHeap) allocate(hash uint64, key, value string) tableItem {
	bare := h.admitBare(key, value)
	b := h.take(hash, h.size(key, value, bare))
	switch {
	case bare:
		b = append(append(b, key...), value...)
	case h.arity == hashArity:
		b = appendPrefixed(appendPrefixed(b, key), value)
	default:
		b = appendPrefixed(b, key)
	}
	return tableItem{mem.Base(b)}
}

func timedSize(key, value string) int {
	return mem.Size(timedHeadSize + prefixedSize(key) + prefixedSize(value))
}

// allocateTimed is allocate for a field that is to have a deadline.
func (h *itemHeap) allocateTimed(hash uint64, key, value string) tableItem {
	b := h.take(hash, timedSize(key, value))[:timedHeadSize]
	b[0] = timedMark
	return tableItem{mem.Base(appendPrefixed(appendPrefixed(b, key), value))}
}

// release stops counting an item. The collector frees it once its strings are unused.
func (h *itemHeap) release(it tableItem) {
	if h.bytes -= h.sizeOf(it); h.depot != nil && h.depot.Outweighs(h.bytes) {
		h.depot = nil
	}
}

func (h *itemHeap) sizeOf(it tableItem) int {
	key, value := h.read(it)
	if it.timed() {
		return timedSize(key, value)
	}
	return h.size(key, value, it.bare())
}
