package intset

import (
	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/mem"
)

// Add inserts v. It reports false if v was a member already, or the set has [MaxLen] members.
func (s *Set) Add(v int64) bool {
	at, found := s.Rank(v)
	n, width := s.Len(), s.Width()
	if found || n == MaxLen {
		return false
	}
	newWidth := max(width, widthOf(v))
	s.resize(offset(n+1, newWidth))
	if newWidth > width {
		s.upgrade(n, width, newWidth)
	}
	copy(s.b[offset(at+1, newWidth):], s.b[offset(at, newWidth):])
	put(s.b, at, newWidth, v)
	s.seal(n+1, newWidth)
	return true
}

// upgrade widens n members where they lie. Going from the last to the first,
// each is read before a wider one covers it.
func (s *Set) upgrade(n, from, to int) {
	for i := n - 1; i >= 0; i-- {
		put(s.b, i, to, load(s.b, i, from))
	}
}

// Remove deletes v, and reports whether it was a member.
func (s *Set) Remove(v int64) bool {
	at, found := s.Rank(v)
	if !found {
		return false
	}
	n, width := s.Len(), s.Width()
	copy(s.b[offset(at, width):], s.b[offset(at+1, width):])
	s.resize(offset(n-1, width))
	s.seal(n-1, width)
	return true
}

// resize sets the length of the encoding, and moves it if it outgrows its
// allocation or shrinks to half of it.
func (s *Set) resize(size int) {
	if size <= cap(s.b) && (size > len(s.b) || mem.Size(size) > cap(s.b)/2) {
		s.b = s.b[:size]
		return
	}
	moved := mem.Regrow(size, len(s.b))
	copy(moved, s.b)
	s.b = moved
}

func (s *Set) seal(n, width int) {
	le.PutUint32(s.b, uint32(width))
	le.PutUint32(s.b[countOffset:], uint32(n))
	if invariants.Enabled {
		invariants.Must(validate(s.b))
	}
}
