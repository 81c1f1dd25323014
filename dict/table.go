package dict

import (
	"cmp"
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

// Table is a set of entries that hold their own keys. It never compares keys
// itself: a caller passes a key's hash, and a function that recognizes the entry.
//
// A pointer to an entry, or a [Slot], is good until the next insertion, deletion
// or [Table.Rehash]. Through the pointer, anything but the key may be changed.
// Make a Table with [NewTable]; the zero Table is empty and can only be read.
type Table[E any] struct {
	main     array[E]
	frontier uint64 // positions below it are in next
	len      int
	hash     func(*E) uint64

	next  array[E] // has homes only during a resize
	moved int      // buckets of main already emptied into next
}

// NewTable returns an empty table, which holds no memory. The function gives the
// hash of an entry's key. The table uses a hash's top 32 bits and its low 6.
func NewTable[E any](hash func(*E) uint64) Table[E] { return Table[E]{hash: hash} }

// Len returns the number of entries.
func (t *Table[E]) Len() int { return t.len }

// Cap returns the number of entries at which the table, or the one that it is becoming, must grow.
func (t *Table[E]) Cap() int { return cmp.Or(t.next.homes, t.main.homes) * growAt }

// MemoryUsage returns the heap bytes of the buckets: not of the Table itself, nor of what entries point to.
func (t *Table[E]) MemoryUsage() int { return t.main.bytes + t.next.bytes }

func (t *Table[E]) arrayOf(pos uint64) *array[E] {
	if pos < t.frontier {
		return &t.next
	}
	return &t.main
}

// Find returns the entry with this hash that match accepts, or nil.
func (t *Table[E]) Find(hash uint64, match func(*E) bool) *E {
	e, _ := t.Locate(hash, match)
	return e
}

// Locate is [Table.Find] that also says where the entry is, for [Table.DeleteAt].
func (t *Table[E]) Locate(hash uint64, match func(*E) bool) (*E, Slot) {
	a := t.arrayOf(position(hash))
	want := tagOf(hash)
	for i := a.home(position(hash)); ; i++ {
		b := a.at(i)
		if b == nil {
			return nil, 0
		}
		mem.Prefetch(b)
		for m := b.tags.match(want); m != 0; m = m.rest() {
			if e := &b.entries[m.first()]; match(e) {
				return e, t.slotIn(a, SlotOf(i, m.first()))
			}
		}
		if !b.tags.full() {
			return nil, 0
		}
		want = want.at(want.distance() + 1)
	}
}

// Guess returns the first entry that [Table.Locate] would offer to its match function. Nil
// means that the key is absent. Nineteen guesses in twenty are right, and a caller that
// checks them in its own code saves a call on the hottest path that it has.
func (t *Table[E]) Guess(hash uint64) (*E, Slot) {
	a := t.arrayOf(position(hash))
	want := tagOf(hash)
	for i := a.home(position(hash)); ; i++ {
		b := a.at(i)
		if b == nil {
			return nil, 0
		}
		mem.Prefetch(b)
		if m := b.tags.match(want); m != 0 {
			return &b.entries[m.first()], t.slotIn(a, SlotOf(i, m.first()))
		}
		if !b.tags.full() {
			return nil, 0
		}
		want = want.at(want.distance() + 1)
	}
}

// Insert adds an entry whose key the caller knows to be absent.
func (t *Table[E]) Insert(hash uint64, e E) Slot {
	if t.len >= t.main.homes*growAt {
		t.resize(t.len)
	}
	t.Rehash()
	t.len++
	a := t.arrayOf(position(hash))
	return t.slotIn(a, a.place(hash, e))
}

// Delete removes and returns the entry that [Table.Find] would give.
func (t *Table[E]) Delete(hash uint64, match func(*E) bool) (E, bool) {
	e, slot := t.Locate(hash, match)
	if e == nil {
		var zero E
		return zero, false
	}
	removed := *e
	t.DeleteAt(slot)
	return removed, true
}

// DeleteAt removes the entry in a slot, if there is one.
func (t *Table[E]) DeleteAt(s Slot) {
	a, i := t.bucketOf(s.Bucket())
	if b := a.at(i); b == nil || b.tags.get(s.Index()) == 0 {
		return
	}
	a.remove(i, s.Index(), t.hash)
	t.len--
	if t.sparse() {
		t.resize(t.len)
	}
	t.Rehash()
}

// Clone returns a table with copies of the entries, made by assignment. The function must hash as t's does.
func (t *Table[E]) Clone(hash func(*E) uint64) Table[E] {
	c := *t
	c.hash = hash
	for _, a := range []*array[E]{&c.main, &c.next} {
		a.pages = slices.Clone(a.pages)
		for p, page := range a.pages {
			a.pages[p] = slices.Clone(page)
		}
	}
	return c
}
