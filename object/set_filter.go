package object

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// sifted returns the members for which every other set's Contains gives the wanted answer.
func (s *Set) sifted(others []Set, want bool) (m Members) {
	switch {
	case s.isIntset():
		m.ints = s.ints.AppendTo(make([]int64, 0, s.Len()))
	case len(others) == 0:
		m.texts = s.AppendTo(nil)
	default:
		m.texts, others = s.appendFiltered(make([]string, 0, s.Len()), &others[0], want), others[1:]
	}
	for i := range others {
		switch other := &others[i]; {
		case m.texts != nil:
			m.texts = other.filter(m.texts, want)
		case other.isIntset():
			m.ints = other.ints.Filter(m.ints, want)
		default:
			var text digits
			o := other.oracle(m.Len(), new([finderRoom]uint32))
			m.ints = slices.DeleteFunc(m.ints, func(n int64) bool { return o.contains(mem.String(text.format(n))) != want })
		}
	}
	return m
}

// appendFiltered appends the members that [Set.filter] of another set keeps. Dst has room for all of s.
func (s *Set) appendFiltered(dst []string, other *Set, keep bool) []string {
	filterFrom := func(first int) { dst = dst[:first+len(other.filter(dst[first:], keep))] }
	t, first := s.items.table, len(dst)
	if t == nil || other.items.table == nil || s.Len() <= cachedItems {
		dst = s.AppendTo(dst)
		filterFrom(first)
		return dst
	}
	for batch := range t.batches() { // each is filtered while it is still in the cache
		first, dst = len(dst), t.appendItems(dst, batch, Fields, longAgo)
		filterFrom(first)
	}
	return dst
}

// filter deletes from members those that s lacks, or with keep false, those that it has.
func (s *Set) filter(members []string, keep bool) []string {
	if s.items.table != nil {
		return s.items.table.filter(members, keep)
	}
	o, kept := s.oracle(len(members), new([finderRoom]uint32)), members[:0]
	for _, member := range members {
		if o.contains(member) == keep {
			kept = append(kept, member)
		}
	}
	clear(members[len(kept):])
	return kept
}

// An oracle answers many questions about one set.
type oracle struct {
	set    *Set // nil for a listpack
	packed finder
}

func (s *Set) oracle(questions int, room *[finderRoom]uint32) oracle {
	if s.Encoding() != Listpack {
		return oracle{set: s}
	}
	return oracle{packed: newFinder(s.items.pack, int(setArity), questions, room)}
}

func (o *oracle) contains(member string) bool {
	if o.set != nil {
		return o.set.Contains(member)
	}
	return o.packed.find(member) != listpack.End
}
