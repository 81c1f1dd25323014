package zset

import (
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// FromEntries returns a set that takes over entries from [skiplist.NewEntry], which is faster than adding
// them one by one, and O(n) if they are in order. It reorders the slice, and reports false if a member repeats.
func FromEntries(entries []skiplist.Entry) (*Set, bool) {
	s := New()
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
			if twin, _ := s.locate(hashes[i], e.Member()); twin != nil {
				return nil, false
			}
			s.table.Insert(hashes[i], e)
		}
	}
	s.list.Fill(entries)
	return s, true
}
