package object

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Members is the result of combining sets, to be read with [Members.Strings] or given to [Set.Fill].
// What comes from intsets stays as numbers, in ascending order.
type Members struct {
	ints  []int64
	texts []string

	// The rest is what Redis's choice of an encoding depends on.
	intsLast bool     // an intset is only considered once all members are in
	from     *Members // the members that were added, before others were taken out
}

// Len returns the number of members.
func (m Members) Len() int { return len(m.ints) + len(m.texts) }

// Strings returns the members, in no promised order.
func (m Members) Strings() []string {
	if len(m.ints) == 0 {
		return m.texts
	}
	return appendDecimals(make([]string, 0, len(m.ints)), m.ints)
}

// appendDecimals appends the text of ascending numbers, which share one allocation.
func appendDecimals(dst []string, ints []int64) []string {
	if len(ints) == 0 {
		return dst
	}
	longest := max(listpack.OfInt(ints[0]).Len(), listpack.OfInt(ints[len(ints)-1]).Len())
	digits := make([]byte, 0, longest*len(ints))
	for _, v := range ints {
		text := strconv.AppendInt(digits, v, 10)
		dst, digits = append(dst, mem.String(text)), text[len(text):]
	}
	return dst
}

// Union returns the members that are in any of the sets.
func Union(sets []Set) (m Members) {
	total, largest, words := 0, 0, false
	for i := range sets {
		n := sets[i].Len()
		total, largest, words = total+n, max(largest, n), words || n > 0 && !sets[i].isIntset()
	}
	if !words {
		m.ints = unionOfInts(sets)
		return m
	}
	if len(sets) == 2 { // the first set is its own index
		first := sets[0].AppendTo(make([]string, 0, total))
		added := sets[0].filter(sets[1].AppendTo(first[len(first):]), false)
		m.texts = first[:len(first)+len(added)]
		return m
	}
	last := len(sets) - 1 // nothing looks up its members
	index := newUnionIndex(total-sets[last].Len(), largest)
	at := func(place uint32) string { return m.texts[place] }
	m.texts = make([]string, 0, min(total, 2*largest))
	for i := range sets {
		if i < last {
			index.reserve(len(m.texts), sets[i].Len(), at)
		}
		all := sets[i].AppendTo(m.texts)
		m.texts = all[:len(m.texts)] // the new members close up in place
		for _, member := range all[len(m.texts):] {
			if slot := index.slot(member, at); *slot == 0 {
				if m.texts = append(m.texts, member); i < last {
					*slot = uint32(len(m.texts))
				}
			}
		}
	}
	return m
}

// unionOfInts is a merge sort whose runs are the intsets.
func unionOfInts(sets []Set) []int64 {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0].ints.AppendTo(nil)
	}
	a, b := unionOfInts(sets[:len(sets)/2]), unionOfInts(sets[len(sets)/2:])
	merged, i, j, n := make([]int64, len(a)+len(b)), 0, 0, 0
	for ; i < len(a) && j < len(b); n++ { // which set is next cannot be predicted, so nothing branches on it
		x, y := a[i], b[j]
		merged[n] = min(x, y)
		i, j = i+oneIf(x <= y), j+oneIf(y <= x)
	}
	return append(append(merged[:n], a[i:]...), b[j:]...)
}

// Intersection returns the members that are in all of the sets, which it reorders.
func Intersection(sets []Set) Members {
	if len(sets) == 0 {
		return Members{}
	}
	smallestFirst(sets)
	m := sets[0].sifted(sets[1:], true)
	m.intsLast = !sets[0].isIntset()
	return m
}

// IntersectionLen is the length of [Intersection]. It stops counting at limit, unless that is 0.
func IntersectionLen(sets []Set, limit int) (n int) {
	if len(sets) == 0 {
		return 0
	}
	smallestFirst(sets)
	if limit == 0 || sets[0].items.table == nil {
		n = sets[0].sifted(sets[1:], true).Len()
		return min(n, cmp.Or(limit, n))
	}
	const longestPage = 1024
	page := make([]string, 0, 2*batchLen)
	for cursor, count := uint64(0), min(limit, batchLen); ; count = min(2*count, longestPage) {
		page, cursor = sets[0].Scan(page[:0], cursor, count)
		for i := range sets[1:] {
			page = sets[i+1].filter(page, true)
		}
		if n += len(page); n >= limit || cursor == 0 {
			return min(n, limit)
		}
	}
}

// smallestFirst makes the walk short, and asks first the sets most likely to say no.
func smallestFirst(sets []Set) {
	if len(sets) != 2 {
		slices.SortStableFunc(sets, func(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) })
	} else if sets[1].Len() < sets[0].Len() {
		sets[0], sets[1] = sets[1], sets[0]
	}
}

// Difference returns the members of the first set that are in none of the others.
func Difference(sets []Set) Members {
	if len(sets) == 0 {
		return Members{}
	}
	first, others := &sets[0], sets[1:]
	var asking, removing int64 // the work of Redis's two ways
	for i := range sets {
		if n := sets[i].Len(); n > 0 {
			asking, removing = asking+int64(first.Len()), removing+int64(n)
		}
	}
	if asking/2 <= removing {
		return first.sifted(others, false)
	}
	merged := Set{cfg: &Config{}}
	merged.Fill(Union(others))
	m, all := first.sifted([]Set{merged}, false), first.sifted(nil, false)
	m.from = &all
	return m
}

// sifted returns the members for which every other set's Contains gives the wanted answer.
func (s *Set) sifted(others []Set, want bool) (m Members) {
	if s.isIntset() {
		m.ints = s.ints.AppendTo(nil)
	} else {
		m.texts = s.AppendTo(nil)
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
