package dict

import (
	"iter"
	"math/bits"
)

// Scans and walks go through the table in chunks, counted in reversed bits so that each
// lies far from the last. In plain order, deleting what they gave would leave the rest
// crowded into one end of a shrinking table, and every search there would be O(n).
const (
	chunkBuckets = 4 // at most, when the scan starts

	// finest is the number of chunks for each bucket past which a table has shrunk so far that its scan ends in one call.
	finest = 64
)

// Scan visits the entries of a few buckets, and returns the cursor for the next
// call. A scan starts with cursor 0 and is over when 0 comes back. The table may
// change between calls, though not during one: an entry present from the first
// call to the last is visited exactly once. Cursors are below 2^38.
func (t *Table[E]) Scan(cursor uint64, visit func(*E)) uint64 {
	return t.scan(cursor, chunkBuckets, visit)
}

// scan visits at most about width buckets.
func (t *Table[E]) scan(cursor, width uint64, visit func(*E)) uint64 {
	// A cursor is the logarithm of the number of chunks, above a position.
	homes := uint64(t.main.homes)
	level, from := cursor>>32, cursor%positions
	if cursor == 0 {
		level = uint64(bits.Len64(homes / width))
	}
	if t.len == 0 || level > 32 {
		return 0
	}
	chunks := uint64(1) << level
	chunkOf := func(pos uint64) uint64 { return uint64(bits.Reverse32(uint32(pos))) % chunks }
	if chunks > finest*homes {
		for e := range t.All() {
			if pos := position(t.hash(e)); chunkOf(pos) > chunkOf(from) || chunkOf(pos) == chunkOf(from) && pos >= from {
				visit(e)
			}
		}
		return 0
	}
	end := (from | (positions/chunks - 1)) + 1
	to := min(end, from+width*positions/homes+1) // less than a chunk if the table has grown
	t.Range(from, to, visit)
	if to < end {
		return level<<32 | to
	}
	if next := chunkOf(from) + 1; next < chunks {
		return level<<32 | uint64(bits.Reverse32(uint32(next)))
	}
	return 0
}

// Range visits the entries whose hash has its top 32 bits in [from, to), in no order. A caller can thus divide
// a table into regions that stay the same at every size. The table must not change meanwhile.
func (t *Table[E]) Range(from, to uint64, visit func(*E)) {
	if t.len > 0 {
		t.next.between(from, min(to, t.frontier), t.hash, visit)
		t.main.between(max(from, t.frontier), min(to, positions), t.hash, visit)
	}
}

// between visits the entries with a position in [from, to). For most the tag settles that, which saves hashing the key.
func (a *array[E]) between(from, to uint64, hash func(*E) uint64, visit func(*E)) {
	if from >= to {
		return
	}
	first, last := a.home(from), a.home(to-1)
	low, high := 0, a.home(to) // the homes in [low, high) lie wholly inside
	if from > 0 {
		low = a.home(from-1) + 1
	}
	for i, spills := first, false; i <= last || spills; i++ {
		b := a.at(i)
		if spills = b != nil && b.tags.full(); b == nil {
			continue
		}
		for k := range b.tags.len() {
			e, distance := &b.entries[k&7], b.tags.get(k).distance()
			switch home, exact := i-distance, distance < maxDistance; {
			case exact && low <= home && home < high:
				visit(e)
			case home < first || exact && home > last:
			case position(hash(e))-from < to-from:
				visit(e)
			}
		}
	}
}

// All yields every entry. The table must not change meanwhile; [Table.Scan] allows that.
func (t *Table[E]) All() iter.Seq[*E] {
	return func(yield func(*E) bool) {
		for entries := range t.Runs() {
			for k := range entries {
				if !yield(&entries[k]) {
					return
				}
			}
		}
	}
}

// Runs is [Table.All] a bucket at a time.
func (t *Table[E]) Runs() iter.Seq[[]E] {
	return func(yield func([]E) bool) {
		buckets := t.Buckets()
		level := bits.Len(uint(buckets / chunkBuckets))
		for chunk := range uint32(1) << level {
			first := int(bits.Reverse32(chunk)>>(32-level)) * chunkBuckets
			for i := first; i < min(first+chunkBuckets, buckets); i++ {
				if !yield(t.Bucket(i)) {
					return
				}
			}
		}
	}
}
