package intset

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/vector"
)

// Set is an intset. Copies of a Set share its bytes; [Set.Clone] makes one that does not.
type Set struct {
	b []byte // the whole encoding, or nothing
}

// New returns a set of the values.
func New(values ...int64) *Set {
	s := new(Set)
	if len(values) == 0 {
		return s
	}
	values = slices.Clone(values)
	slices.Sort(values)
	values = slices.Compact(values)
	n := min(len(values), MaxLen)
	width := max(widthOf(values[0]), widthOf(values[n-1]))
	s.resize(offset(n, width))
	for i, v := range values[:n] {
		put(s.b, i, width, v)
	}
	s.seal(n, width)
	return s
}

// Wrap adopts the result of [Set.Bytes] without copying or checking it. Changes use its
// spare capacity. Nil gives an empty set. For bytes from outside, use [Load] or [FromBytes].
func Wrap(trusted []byte) Set { return Set{trusted} }

// Bytes lends the encoding, with its spare capacity, until the next change.
func (s *Set) Bytes() []byte {
	if len(s.b) == 0 {
		return []byte{minWidth, headerSize - 1: 0}
	}
	return s.b
}

// Len returns the number of members.
func (s *Set) Len() int {
	if len(s.b) == 0 {
		return 0
	}
	return int(le.Uint32(s.b[countOffset:]))
}

// Width returns the bytes that each member takes: 2, 4 or 8.
func (s *Set) Width() int {
	if len(s.b) == 0 {
		return minWidth
	}
	return int(s.b[0])
}

// MemoryUsage returns the heap bytes that the encoding holds.
func (s *Set) MemoryUsage() int { return mem.Size(cap(s.b)) }

// Clone returns a copy with no more capacity than it needs.
func (s *Set) Clone() Set { return Set{append(mem.Alloc(len(s.b))[:0], s.b...)} }

// Contains reports whether v is a member.
func (s *Set) Contains(v int64) bool {
	return len(s.b) > headerSize && widthOf(v) <= s.Width() && s.sorted().Contains(v)
}

func (s *Set) sorted() vector.Sorted { return vector.Sorted{Bytes: s.b, Width: s.Width()} }

// Rank returns the number of members below v, and whether v is a member.
func (s *Set) Rank(v int64) (int, bool) {
	switch n, width := s.Len(), s.Width(); {
	case n == 0 || v < 0 && widthOf(v) > width:
		return 0, false
	case widthOf(v) > width:
		return n, false
	}
	at, found := s.sorted().Search(v)
	return (at - headerSize) >> bits.TrailingZeros8(s.b[0]), found
}

// Get returns the member at an index, or false if there is none. Index 0 is the
// lowest member, and negative indexes count from the end: -1 is the highest.
func (s *Set) Get(index int) (int64, bool) {
	if index < 0 {
		index += s.Len()
	}
	if index < 0 || index >= s.Len() {
		return 0, false
	}
	return load(s.b, index, s.Width()), true
}

// Random returns one member, all being equally likely. A nil rng means the global source.
func (s *Set) Random(rng *rand.Rand) (int64, bool) {
	n := max(s.Len(), 1)
	if rng == nil {
		return s.Get(rand.IntN(n))
	}
	return s.Get(rng.IntN(n))
}

// AppendTo appends the members to dst, from lowest to highest.
func (s *Set) AppendTo(dst []int64) []int64 {
	if s.Len() == 0 {
		return dst
	}
	return s.sorted().AppendTo(dst)
}

// Filter intersects ascending values with the set, or with keep false, subtracts the set from them.
// It works in place, and returns those that are left. Values out of order may be misjudged.
func (s *Set) Filter(ascending []int64, keep bool) []int64 {
	const bytesPerSearch, fewest = 1024, 4
	if s.Len() == 0 || len(ascending) < max(len(s.b)/bytesPerSearch, fewest) {
		return slices.DeleteFunc(ascending, func(v int64) bool { return s.Contains(v) != keep })
	}
	return s.sorted().Sift(ascending, keep)
}

// All yields the members from lowest to highest. If the loop body changes the
// set, some may be skipped or repeated.
func (s *Set) All() iter.Seq[int64] { return s.walk(0, 1) }

// Backward is [Set.All] from highest to lowest.
func (s *Set) Backward() iter.Seq[int64] { return s.walk(-1, -1) }

func (s *Set) walk(from, step int) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i := from; ; i += step {
			if v, ok := s.Get(i); !ok || !yield(v) {
				return
			}
		}
	}
}
