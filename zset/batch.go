package zset

import (
	"runtime"

	"github.com/marrow/marrow/skiplist"
)

const (
	batchLen      = 32
	cachedMembers = 4 << 10 // a set up to this size is likely to be in the processor's cache
)

// Prefetch starts loading some members into the processor's cache. Before a few dozen
// lookups in a set that outgrows the cache, it makes their misses overlap.
func (s *Set) Prefetch(members []string) {
	if s.Len() <= cachedMembers {
		return
	}
	for first := 0; first < len(members); first += batchLen { // slices.Chunk would make members escape
		hashes, guesses, sum := make([]uint64, 0, batchLen), make([]skiplist.Entry, 0, batchLen), 0
		for _, member := range members[first:min(first+batchLen, len(members))] {
			hashes = append(hashes, s.hash(member))
		}
		s.table.Prefetch(hashes)
		for _, hash := range hashes {
			if e, _ := s.table.Guess(hash); e != nil {
				guesses = append(guesses, *e)
			}
		}
		for _, e := range guesses {
			sum += len(e.Member())
		}
		runtime.KeepAlive(sum) // or the compiler drops the loads
	}
}
