package zset

import "github.com/marrow/marrow/skiplist"

// Remove deletes a member, and reports whether it was there.
func (s *Set) Remove(member string) bool {
	e, slot := s.locate(s.hash(member), member)
	if e == nil {
		return false
	}
	s.list.Delete(*e)
	s.table.DeleteAt(slot)
	return true
}

// RemoveRange deletes the members in r, and returns how many there were.
func (s *Set) RemoveRange(r skiplist.Range) int { return s.list.DeleteRange(r, s.forget) }

// RemoveRanks deletes the ranks from lo up to but not including hi, as far as they exist.
// With [Set.Ranks] it is [Set.RemoveRange] for a caller who has to know which those are.
func (s *Set) RemoveRanks(lo, hi int) { s.list.DeleteRanks(lo, hi, s.forget) }

// forget deletes from the table an entry that is leaving the list.
func (s *Set) forget(gone skiplist.Entry) {
	_, slot := s.locate(s.hash(gone.Member()), gone.Member())
	s.table.DeleteAt(slot)
}

// PopMin removes and returns the member with the lowest score.
func (s *Set) PopMin() (member string, score float64, ok bool) { return s.popped(s.list.PopMin()) }

// PopMax removes and returns the member with the highest score.
func (s *Set) PopMax() (member string, score float64, ok bool) { return s.popped(s.list.PopMax()) }

func (s *Set) popped(e skiplist.Entry, ok bool) (string, float64, bool) {
	if ok {
		s.forget(e)
	}
	return unpack(e, ok)
}
