package sds

import "errors"

// MaxLen is the longest string that [String.Grow] and [String.SetRange] will
// make room for, so that a stray number cannot exhaust memory. It is Redis's limit.
const MaxLen = 512 << 20

// ErrRange reports a negative size or offset, or one that leads past [MaxLen].
var ErrRange = errors.New("sds: size or offset is outside 0 to 512 MiB")

// String is a growable byte string. A copy shares its bytes: use [String.Clone].
type String struct{ h header }

// New returns a copy of text, with no room set aside for growth.
func New(text string) String { return Padded(text, 0) }

// Padded is [New] with zeros added to make at least n bytes.
func Padded(text string, n int) String {
	n = max(n, len(text))
	h := allocate(tightKind(n), n)
	copy(h.body(n), text)
	h.setLength(n)
	return String{h}
}

// Len returns the number of bytes.
func (s String) Len() int { return s.h.length() }

// Cap returns the length that s can reach without moving.
func (s String) Cap() int { return s.h.capacity() }

// Bytes lends the contents until the next change. Writing to them changes s.
func (s String) Bytes() []byte { return s.h.body(s.Len()) }

// String returns a copy of the contents.
func (s String) String() string { return string(s.Bytes()) }

// MemoryUsage returns the heap bytes of the header, the contents and the spare room.
func (s String) MemoryUsage() int { return cap(s.h) }

// Clone returns a copy with no room set aside for growth.
func (s String) Clone() String { return s.moved(tightKind(s.Len()), s.Len()) }

// Append adds text at the end.
func (s *String) Append(text string) { s.write(s.Len(), text) }

// SetRange overwrites the bytes from offset on with text. If offset lies past
// the end, zeros fill the gap.
func (s *String) SetRange(offset int, text string) error {
	if offset < 0 || offset > MaxLen-len(text) {
		return ErrRange
	}
	s.write(offset, text)
	return nil
}

// Grow makes room for n more bytes.
func (s *String) Grow(n int) error {
	if n < 0 || n > MaxLen-s.Len() {
		return ErrRange
	}
	s.reserve(s.Len() + n)
	return nil
}

// Keep cuts s down to its bytes from start up to end, which are clamped to its
// bounds. It frees no memory.
func (s *String) Keep(start, end int) {
	b := s.Bytes()
	end = max(0, min(end, len(b)))
	start = max(0, min(start, end))
	if end-start < len(b) {
		s.h.setLength(copy(b, b[start:end]))
	}
}

// Clear empties s. It frees no memory.
func (s *String) Clear() { s.Keep(0, 0) }

// Shrink moves s to the smallest allocation that holds it, unless it is there already.
func (s *String) Shrink() {
	if n := s.Len(); tightKind(n).allocSize(n) < s.MemoryUsage() {
		*s = s.Clone()
	}
}

func (s *String) write(offset int, text string) {
	n, end := s.Len(), offset+len(text)
	if end > n {
		s.reserve(end)
	}
	b := s.h.body(end)
	copy(b[offset:], text)
	if offset > n {
		clear(b[n:offset]) // Keep leaves old bytes behind
	}
	if end > n {
		s.h.setLength(end)
	}
}

func (s *String) reserve(n int) {
	if n > s.Cap() {
		n = Room(n)
		*s = s.moved(roomyKind(n), n)
	}
}

// moved returns a copy of s with the given header and at least the given capacity.
func (s String) moved(k Kind, capacity int) String {
	h := allocate(k, capacity)
	h.setLength(copy(h.body(capacity), s.Bytes()))
	return String{h}
}

// Room returns the capacity that a string asks for when it must grow to n bytes,
// for a caller who has to allow for that memory beforehand.
func Room(n int) int {
	spare := max(min(n, 1<<20), n/8)
	return max(n, min(n+spare, MaxLen))
}
