package dict

import "math/rand/v2"

// Slot is a place in a [Table]. After a change it may be empty or hold another
// entry, but it is always safe to use.
type Slot int

// SlotOf returns the slot of entry k of [Table.Bucket] i.
func SlotOf(i, k int) Slot { return Slot(i*bucketSize + k) }

// Bucket returns the first argument of [SlotOf].
func (s Slot) Bucket() int { return int(s) >> 3 }

// Index returns the second argument of [SlotOf].
func (s Slot) Index() int { return int(s) & 7 }

// Buckets returns the number of buckets that may hold entries.
func (t *Table[E]) Buckets() int { return t.next.extent + max(t.main.extent-t.moved, 0) }

// bucketOf resolves a bucket's number. During a resize, the used part of the new
// array comes first, and then what is left of the old.
func (t *Table[E]) bucketOf(i int) (*array[E], int) {
	if i < t.next.extent {
		return &t.next, i
	}
	return &t.main, i - t.next.extent + t.moved
}

// slotIn is the inverse of bucketOf.
func (t *Table[E]) slotIn(a *array[E], s Slot) Slot {
	if a == &t.main {
		s += SlotOf(t.next.extent-t.moved, 0)
	}
	return s
}

// Bucket lends the entries of bucket i. Neighbours in a table are unrelated, so
// a bucket or two is a sample that costs few cache misses.
func (t *Table[E]) Bucket(i int) []E {
	a, i := t.bucketOf(i)
	if b := a.at(i); b != nil {
		return b.entries[:b.tags.len()]
	}
	return nil
}

// At returns the entry in a slot, or nil.
func (t *Table[E]) At(s Slot) *E {
	a, i := t.bucketOf(s.Bucket())
	if b := a.at(i); b != nil && b.tags.get(s.Index()) != 0 {
		return &b.entries[s.Index()]
	}
	return nil
}

// Random returns an entry and its slot, or nil if there is none. All entries
// are equally likely. A nil rng means the global source.
func (t *Table[E]) Random(rng *rand.Rand) (*E, Slot) {
	intN := rand.IntN
	if rng != nil {
		intN = rng.IntN
	}
	for t.len > 0 {
		slots := t.Buckets() * bucketSize
		if slots == bucketSize { // the only bucket holds every entry, in its first slots
			slots = t.len
		}
		s := Slot(intN(slots))
		if e := t.At(s); e != nil {
			return e, s
		}
	}
	return nil, 0
}
