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

// Range visits the entries whose hash has its top 32 bits in [from, to). The table must not change meanwhile.
func (t *Table[E]) Range(from, to uint64, visit func(*E)) {
	for to = min(to, positions); from < to && t.len > 0; {
		a := t.arrayOf(from)
		home := a.home(from)
		next := a.start(home + 1)
		end := min(next, to)
		if from < t.frontier {
			end = min(end, t.frontier)
		}
		whole := end == next && (from == 0 || a.home(from-1) < home)
		a.homedAt(home, func(e *E, certain bool) {
			// Mostly the tag proves that the entry belongs, which saves hashing its key.
			if whole && certain || within(position(t.hash(e)), from, end) {
				visit(e)
			}
		})
		from = end
	}
}

func within(pos, from, to uint64) bool { return from <= pos && pos < to }

// homedAt visits the entries whose tags say that this is, or from far enough away may be, their home.
func (a *array[E]) homedAt(home int, visit func(e *E, certain bool)) {
	for distance, more := 0, true; more; distance++ {
		b := a.at(home + distance)
		if b == nil {
			return
		}
		for k := range b.tags.len() {
			if b.tags.get(k).distance() == min(distance, maxDistance) {
				visit(&b.entries[k], distance < maxDistance)
			}
		}
		more = b.tags.full()
	}
}

// All yields every entry. The table must not change meanwhile; [Table.Scan] allows that.
func (t *Table[E]) All() iter.Seq[*E] {
	return func(yield func(*E) bool) {
		buckets := t.Buckets()
		level := bits.Len(uint(buckets / chunkBuckets))
		for chunk := range uint32(1) << level {
			first := int(bits.Reverse32(chunk)>>(32-level)) * chunkBuckets
			for i := first; i < min(first+chunkBuckets, buckets); i++ {
				entries := t.Bucket(i)
				for k := range entries {
					if !yield(&entries[k]) {
						return
					}
				}
			}
		}
	}
}
