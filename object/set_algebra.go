package object

import (
	"cmp"
	"math"
	"slices"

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

// appendDecimals appends the text of ascending numbers to dst, which has room for them. They share one
// allocation. Written from the last digit back, they need no measuring and no copy.
func appendDecimals(dst []string, ints []int64) []string {
	if len(ints) == 0 {
		return dst
	}
	longest := max(listpack.OfInt(ints[0]).Len(), listpack.OfInt(ints[len(ints)-1]).Len())
	free, texts := make([]byte, longest*len(ints)), lengthen(&dst, len(ints))
	for i, v := range ints {
		at := len(free) - 1
		rest := uint64(max(v, -v))
		for ; rest >= 10; rest, at = rest/10, at-1 {
			free[at] = '0' + byte(rest%10)
		}
		if free[at] = '0' + byte(rest); v < 0 {
			at--
			free[at] = '-'
		}
		free, texts[i] = free[:at], mem.String(free[at:])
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
		m.texts = sets[1].appendFiltered(first, &sets[0], false)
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
	if len(sets) == 0 {
		return nil
	}
	left, right := sets[:len(sets)/2], sets[len(sets)/2:]
	a, b := runOf(left, make([]int64, 0, batchLen)), runOf(right, make([]int64, 0, batchLen))
	merged, i, j, n := make([]int64, len(a)+len(b)), 0, 0, 0
	for ; i < len(a) && j < len(b); n++ { // which set is next cannot be predicted, so nothing branches on it
		x, y := a[i], b[j]
		merged[n] = min(x, y)
		i, j = i+oneIf(x <= y), j+oneIf(y <= x)
	}
	return append(append(merged[:n], a[i:]...), b[j:]...)
}

// runOf is unionOfInts that may use the room that it is offered.
func runOf(sets []Set, room []int64) []int64 {
	if len(sets) == 1 {
		return sets[0].ints.AppendTo(room)
	}
	return unionOfInts(sets)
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
	limit = cmp.Or(limit, math.MaxInt)
	first, page := &sets[0], make([]string, 0, 2*batchLen)
	count := func(page []string) {
		for i := range sets[1:] {
			page = sets[i+1].filter(page, true)
		}
		n += len(page)
	}
	switch t := first.items.table; {
	case first.isIntset():
		n = first.sifted(sets[1:], true).Len()
	case t == nil:
		count(first.AppendTo(page))
	default:
		for batch := range t.batches() {
			if count(t.appendItems(page, batch, Fields, longAgo)); n >= limit {
				break
			}
		}
	}
	return min(n, limit)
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
