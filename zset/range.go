package zset

import (
	"iter"

	"github.com/marrow/marrow/skiplist"
)

// Count returns the number of members in r.
func (s *Set) Count(r skiplist.Range) int { return s.list.Count(r) }

// Ranks returns the ranks, from lo up to but not including hi, that r selects.
func (s *Set) Ranks(r skiplist.Range) (lo, hi int) { return s.list.Ranks(r) }

// Range yields the members in r with their scores. If the loop changes the set,
// members may be missed or repeated, but the loop still ends.
func (s *Set) Range(r skiplist.Range) iter.Seq2[string, float64] { return s.list.Range(r) }

// All yields every member and score, lowest first, under the rule of [Set.Range].
func (s *Set) All() iter.Seq2[string, float64] { return s.list.All() }

// Backward yields every member and score, highest first, under the rule of [Set.Range].
func (s *Set) Backward() iter.Seq2[string, float64] { return s.list.Backward() }

// WalkBack is a faster [Set.Backward], during which the set must not change.
func (s *Set) WalkBack(visit func(member string, score float64)) { s.list.WalkBack(visit) }

// WalkBlocks lends the members of some ranks, as [skiplist.List.WalkBlocks] does.
func (s *Set) WalkBlocks(lo, hi int, visit func([]skiplist.Entry) bool) {
	s.list.WalkBlocks(lo, hi, visit)
}

// Scan visits a few members, in no order, and returns the cursor for the next call. A scan
// starts and ends with cursor 0. The set may change between calls, though not during one:
// a member that is present throughout is visited exactly once.
func (s *Set) Scan(cursor uint64, visit func(member string, score float64)) uint64 {
	return s.table.Scan(cursor, func(e *skiplist.Entry) { visit(e.Member(), e.Score()) })
}
