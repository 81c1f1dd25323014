package record

import (
	"sync"

	"github.com/marrow/marrow/internal/mem"
)

// A record is exactly one size class, so a small collection changes records every item or two.

// A Workshop is where a compact collection outgrows its record, and where it finds the next.
// It is borrowed, since what each shard kept would count toward the store's limit.
type Workshop struct {
	// One record that has been left for each size up to recycledSize. Beyond that, classes are wide and seldom crossed.
	spares [recycledSize/spareStep + 1]Spare
	Bench  [benchSize]byte
}

const (
	benchSize    = 16 << 10
	recycledSize = 4 << 10
	spareStep    = 16
)

var workshops = sync.Pool{New: func() any { return new(Workshop) }}

// Borrow returns a Workshop, for use until [Workshop.Return].
func Borrow() *Workshop { return workshops.Get().(*Workshop) }

// Return ends the use of w, which may be nil.
func (w *Workshop) Return() {
	if w != nil {
		workshops.Put(w)
	}
}

// Repack replaces the bytes of a compact collection, which may have been edited where they lie, and returns the
// growth of [Entry.Size]. Unless that is 0, the old record is recycled, and so strings from [Entry.Key] go bad at once.
// The Workshop may be nil.
func (e *Entry) Repack(stock *mem.Stock, w *Workshop, kind Kind, packed []byte) (growth int) {
	_, key, was := e.sizes(e.word)
	start := headerSize(e.word) + key
	size, oldSize := allocSize(start+len(packed)), allocSize(start+was)
	switch {
	case size == oldSize && e.word&lentBit == 0:
		if mem.Base(packed) != e.data.Add(start) {
			copy(e.data.Bytes(size)[start:], packed)
		}
	case stock.Stocks(size): // a record from another shard would lie apart
		if old := e.moveTo(stock.Take(size), start, packed); !old.IsNil() {
			stock.Give(old, oldSize)
		}
	case w != nil:
		w.keep(e.moveTo(w.take(size), start, packed), oldSize)
	default:
		w = Borrow()
		w.keep(e.moveTo(w.take(size), start, packed), oldSize)
		w.Return()
	}
	*e.header(e.word) = headerOf(kind, key, len(packed))
	return size - oldSize
}

// moveTo fills a new record with the old one's first bytes and then packed. It returns the old one, unless that was lent.
func (e *Entry) moveTo(b []byte, start int, packed []byte) (old mem.Ptr) {
	copy(b, e.data.Bytes(start))
	copy(b[start:], packed)
	if e.word&lentBit == 0 {
		old = e.data
	}
	e.word, e.data = e.word&^(weightMask|lentBit)|weight(start+len(packed)), mem.Base(b)
	return old
}

func (w *Workshop) take(size int) []byte {
	if slot := uint(size) / spareStep; slot < uint(len(w.spares)) && w.spares[slot].size == size {
		w.spares[slot].size = 0
		return w.spares[slot].data.Bytes(size)
	}
	return mem.Dirty(size)
}

func (w *Workshop) keep(record mem.Ptr, size int) {
	if slot := uint(size) / spareStep; slot < uint(len(w.spares)) && !record.IsNil() {
		w.spares[slot] = Spare{record, size}
	}
}
