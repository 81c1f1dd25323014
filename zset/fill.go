package zset

import (
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// FromEntries returns a set that takes over entries from [skiplist.NewEntry], which is faster than adding
// them one by one, and O(n) if they are in order. It reorders the slice, and reports false if a member repeats.
func FromEntries(entries []skiplist.Entry) (*Set, bool) {
	if s := New(); s.fill(entries, true) {
		return s, true
	}
	return nil, false
}

// fill gives entries to an empty set. With check, it stops and reports false at a member that repeats.
func (s *Set) fill(entries []skiplist.Entry, check bool) bool {
	s.table.Reserve(len(entries))
	var hashes [batchLen]uint64
	for batch := range slices.Chunk(entries, len(hashes)) {
		for i, e := range batch {
			hashes[i] = s.hash(e.Member())
		}
		if len(entries) > cachedMembers {
			s.table.Prefetch(hashes[:len(batch)])
		}
		for i, e := range batch {
			if check {
				if twin, _ := s.locate(hashes[i], e.Member()); twin != nil {
					return false
				}
			}
			s.table.Insert(hashes[i], e)
		}
	}
	s.list.Fill(entries)
	return true
}
