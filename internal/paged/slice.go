// Package paged has a slice that never copies much of itself, for what grows and shrinks under a lock.
package paged

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

const pageLen = 2048

// Slice is a plain slice up to the length of a page, and then adds whole pages. The zero Slice is empty.
type Slice[T any] struct {
	first []T
	rest  []*[pageLen]T
	len   int
}

// Len returns the number of elements.
func (s *Slice[T]) Len() int { return s.len }

// At lends element i, which must exist, until the next change.
func (s *Slice[T]) At(i int) *T {
	if i < len(s.first) {
		return &s.first[i]
	}
	return &s.rest[uint(i)/pageLen-1][uint(i)%pageLen]
}

// MemoryUsage returns the heap bytes held, for a T that has pointers.
func (s *Slice[T]) MemoryUsage() int {
	bytes := mem.ScanSize(cap(s.first) * mem.SizeOf[T]())
	if s.rest != nil {
		bytes += mem.ScanSize(cap(s.rest)*mem.SizeOf[*T]()) + len(s.rest)*mem.ScanSize(pageLen*mem.SizeOf[T]())
	}
	return bytes
}

// Push adds an element at the end.
func (s *Slice[T]) Push(v T) {
	if s.len < pageLen {
		s.first = append(s.first, v)
	} else if s.len == (1+len(s.rest))*pageLen {
		s.rest = append(s.rest, new([pageLen]T))
	}
	*s.At(s.len) = v
	s.len++
}

// Pop removes the last element. Its page stays for a while, in case the next call is Push.
func (s *Slice[T]) Pop() (last T) {
	s.len--
	p := s.At(s.len)
	last, *p = *p, last
	if pages := len(s.rest); s.len < pages*pageLen-pageLen/2 {
		s.rest = snug(slices.Delete(s.rest, pages-1, pages))
	}
	if s.len < pageLen {
		s.first = snug(s.first[:s.len])
	}
	return last
}

// Compact gives back the spare room of a short slice.
func (s *Slice[T]) Compact() { s.first = slices.Clone(s.first) }

// snug copies a slice that uses a quarter of its array at most.
func snug[T any](s []T) []T {
	if len(s) <= cap(s)/4 {
		return append([]T(nil), s...)
	}
	return s
}
