package object

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

// slotsPerPage fill whole allocator pages.
const slotsPerPage = 2048

// slots is a slice of [queued] that is paged once it is long, so that growing or shrinking never copies much of it.
type slots struct {
	first []queued
	rest  []*[slotsPerPage]queued
	len   int
}

func (s *slots) at(i int) *queued {
	if i < len(s.first) {
		return &s.first[i]
	}
	return &s.rest[i/slotsPerPage-1][uint(i)%slotsPerPage]
}

func (s *slots) memoryUsage() int {
	return mem.ScanSize(cap(s.first)*mem.SizeOf[queued]()) +
		mem.ScanSize(cap(s.rest)*mem.SizeOf[*queued]()) + len(s.rest)*mem.ScanSize(slotsPerPage*mem.SizeOf[queued]())
}

// grow adds an empty slot at the end.
func (s *slots) grow() {
	if s.len < slotsPerPage {
		s.first = append(s.first, queued{})
	} else if s.len == (1+len(s.rest))*slotsPerPage {
		s.rest = append(s.rest, new([slotsPerPage]queued))
	}
	s.len++
}

// pop removes the last slot. Its page stays for a while, in case the next call is grow.
func (s *slots) pop() (last queued) {
	s.len--
	last, *s.at(s.len) = *s.at(s.len), queued{}
	if pages := len(s.rest); s.len < pages*slotsPerPage-slotsPerPage/2 {
		s.rest = snug(slices.Delete(s.rest, pages-1, pages))
	}
	if s.len < slotsPerPage {
		s.first = snug(s.first[:s.len])
	}
	return last
}

// snug copies a slice that uses under a quarter of its array.
func snug[T any](s []T) []T {
	if len(s)*4 < cap(s) {
		return append([]T(nil), s...)
	}
	return s
}
