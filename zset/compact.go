package zset

import (
	"iter"

	"github.com/marrow/marrow/skiplist"
)

// Compact gives back the room that removals have left in the table and the list, and moves the members together.
// It works as it is iterated, and yields about how many bytes each short step handled. The loop body may change the set.
func (s *Set) Compact() iter.Seq[int] {
	move := func(e *skiplist.Entry) (bytes int) {
		*e, bytes = s.list.Move(*e)
		return bytes
	}
	return func(yield func(int) bool) {
		for _, steps := range [...]iter.Seq[int]{s.list.Compact(), s.table.Compact(move)} {
			for work := range steps {
				if !yield(work) {
					return
				}
			}
		}
	}
}
