package dict

import "math"

const (
	growAt         = 7 // entries a bucket
	shrinkAtHalves = 5 // 2.5 entries a bucket

	// rehashStep is the number of buckets that one write moves. It ends a resize
	// long before the next is due, in either direction.
	rehashStep = 16
)

// Reserve sizes the table for n entries, so that adding them starts no further resize.
func (t *Table[E]) Reserve(n int) {
	if n > t.main.homes*growAt {
		t.resize(min(n, math.MaxInt32))
	}
}

// Shrink gives back, in one go, the room that [Table.Reserve] set aside for entries that never came.
func (t *Table[E]) Shrink() {
	if t.sparse() && !t.Rehashing() {
		t.resize(t.len)
		t.finishResize()
	}
}

func (t *Table[E]) sparse() bool { return t.len*2 < t.main.homes*shrinkAtHalves && t.main.homes > 1 }

// resize starts moving to an array that suits n entries, unless a move is under way.
func (t *Table[E]) resize(n int) {
	if t.Rehashing() {
		return
	}
	switch homes := homesFor[E](n); {
	case homes == t.main.homes:
	case t.len == 0:
		t.main = newArray[E](homes)
	default:
		t.next = newArray[E](homes)
	}
}

// Rehashing reports whether a resize is under way.
func (t *Table[E]) Rehashing() bool { return t.next.homes != 0 }

// Rehash does one step of a resize, if one is under way. Every insertion and
// deletion does the same, so this is only for finishing the job in idle time.
func (t *Table[E]) Rehash() {
	if t.next.homes != 0 {
		t.step()
	}
}

func (t *Table[E]) step() {
	// Stop only after a bucket that is not full: then nothing has spilled across the frontier.
	for n, full := 0, false; full || n < rehashStep && t.moved < t.main.homes; n++ {
		full = t.moveBucket()
	}
	if t.moved >= t.main.homes {
		t.main, t.next, t.moved, t.frontier = t.next, array[E]{}, 0, 0
		return
	}
	t.frontier = t.main.start(t.moved)
}

// moveBucket empties the next bucket of main, and reports whether it was full.
func (t *Table[E]) moveBucket() bool {
	b := t.main.at(t.moved)
	t.moved++
	if b == nil {
		return false
	}
	// Hash them all first, so that the cache misses on their keys overlap.
	var hashes [bucketSize]uint64
	entries := b.entries[:b.tags.len()]
	for k := range entries {
		hashes[k] = t.hash(&entries[k])
	}
	for k := range entries {
		t.next.place(hashes[k], entries[k])
	}
	*b = bucket[E]{}
	if t.moved%pageLen == 0 {
		p := t.moved/pageLen - 1
		t.next.adopt(t.main.pages[p])
		t.main.setPage(p, nil)
	}
	return len(entries) == bucketSize
}

// Squeeze moves, in one go, to the fewest buckets that hold the entries. Unlike [Table.Shrink] it leaves
// no slack, so the table may grow at the next insertion.
func (t *Table[E]) Squeeze() {
	t.finishResize()
	n := t.len / 5 * 4
	for homesFor[E](n)*growAt < t.len {
		n += t.len/256 + 1
	}
	if homesFor[E](n) < t.main.homes {
		t.resize(n)
		t.finishResize()
	}
}

func (t *Table[E]) finishResize() {
	for t.Rehashing() {
		t.step()
	}
}
