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
func (e *Entry) Repack(w *Workshop, kind Kind, packed []byte) (growth int) {
	_, key, was := e.sizes(e.word)
	start := headerSize(e.word) + key
	size, oldSize := allocSize(start+len(packed)), allocSize(start+was)
	if size != oldSize || e.word&lentBit != 0 {
		e.replace(w, start, packed, size, oldSize)
	} else if mem.Base(packed) != e.data.Add(start) {
		copy(e.data.Bytes(size)[start:], packed)
	}
	*e.header(e.word) = headerOf(kind, key, len(packed))
	return size - oldSize
}

// replace gives the entry a new record, with the old one's first bytes and then packed.
func (e *Entry) replace(w *Workshop, start int, packed []byte, size, oldSize int) {
	if w == nil {
		w = Borrow()
		e.replace(w, start, packed, size, oldSize)
		w.Return()
		return
	}
	var spare Spare
	if slot := uint(size) / spareStep; slot < uint(len(w.spares)) {
		spare, w.spares[slot] = w.spares[slot], Spare{}
	}
	b := spare.take(size)
	copy(b, e.data.Bytes(start))
	copy(b[start:], packed)
	if slot := uint(oldSize) / spareStep; slot < uint(len(w.spares)) && e.word&lentBit == 0 {
		w.spares[slot] = Spare{e.data, oldSize}
	}
	e.word, e.data = e.word&^(weightMask|lentBit)|weight(start+len(packed)), mem.Base(b)
}
