package zset

import (
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// FromEntries returns a set that takes over new entries, as [skiplist.List.Fill] does. It reports false if a member repeats.
func FromEntries(entries []skiplist.Entry) (*Set, bool) {
	s := New()
	s.table.Reserve(len(entries))
	var hashes [32]uint64
	for batch := range slices.Chunk(entries, len(hashes)) {
		for i, e := range batch {
			hashes[i] = s.hash(e.Member())
		}
		for i := range batch { // in a loop of its own, so that the cache misses overlap
			s.table.Guess(hashes[i])
		}
		for i, e := range batch {
			if twin, _ := s.locate(hashes[i], e.Member()); twin != nil {
				return nil, false
			}
			s.table.Insert(hashes[i], e)
		}
	}
	s.list.Fill(entries)
	return s, true
}
