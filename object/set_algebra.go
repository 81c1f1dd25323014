package object

import (
	"cmp"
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
	longest := max(listpack.OfInt(m.ints[0]).Len(), listpack.OfInt(m.ints[len(m.ints)-1]).Len())
	texts, batch := make([]string, len(m.ints)), textBatch{chunk: longest * len(m.ints)}
	for i, v := range m.ints {
		texts[i] = batch.copy(listpack.OfInt(v))
	}
	return texts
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
	room := min(total, 2*largest)
	seen := make(map[string]struct{}, room)
	m.texts = make([]string, 0, room)
	for i := range sets {
		for member := range sets[i].All() {
			if seen[member] = struct{}{}; len(seen) > len(m.texts) {
				m.texts = append(m.texts, member)
			}
		}
	}
	return m
}

// unionOfInts is a merge sort whose runs are the intsets.
func unionOfInts(sets []Set) []int64 {
	if len(sets) == 1 {
		return slices.AppendSeq(make([]int64, 0, sets[0].Len()), sets[0].ints.All())
	}
	a, b := unionOfInts(sets[:len(sets)/2]), unionOfInts(sets[len(sets)/2:])
	merged := make([]int64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		next := min(a[0], b[0])
		if merged = append(merged, next); a[0] == next {
			a = a[1:]
		}
		if b[0] == next {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// Intersection returns the members that are in all of one or more sets, which it reorders.
func Intersection(sets []Set) Members {
	smallestFirst(sets)
	m := sets[0].sifted(sets[1:], true)
	m.intsLast = !sets[0].isIntset()
	return m
}

// IntersectionLen is the length of [Intersection]. It stops counting at limit, unless that is 0.
func IntersectionLen(sets []Set, limit int) (n int) {
	smallestFirst(sets)
	sets[0].sift(sets[1:], true, func(int64, string) bool {
		n++
		return n != limit
	})
	return n
}

// smallestFirst makes the walk short, and asks first the sets most likely to say no.
func smallestFirst(sets []Set) {
	slices.SortStableFunc(sets, func(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) })
}

// Difference returns the members of the first of one or more sets that are in none of the others.
func Difference(sets []Set) Members {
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

func (s *Set) sifted(others []Set, want bool) (m Members) {
	const guess = 512
	if s.isIntset() {
		m.ints = make([]int64, 0, min(s.Len(), guess))
	} else {
		m.texts = make([]string, 0, min(s.Len(), guess))
	}
	s.sift(others, want, func(n int64, text string) bool {
		if m.texts == nil {
			m.ints = append(m.ints, n)
		} else {
			m.texts = append(m.texts, text)
		}
		return true
	})
	return m
}

// sift yields the members for which every other set's Contains gives the wanted answer:
// as numbers if s is an intset, and otherwise as text.
func (s *Set) sift(others []Set, want bool, yield func(n int64, text string) bool) {
	oracles := make([]oracle, 0, 4)
	for i := range others {
		oracles = append(oracles, oracle{set: &others[i], due: s.Len()})
	}
	if s.isIntset() {
		for n := range s.ints.All() {
			i := 0
			for i < len(oracles) && oracles[i].containsInt(n) == want {
				i++
			}
			if i == len(oracles) && !yield(n, "") {
				return
			}
		}
		return
	}
	for member := range s.All() {
		i := 0
		for i < len(oracles) && oracles[i].contains(member) == want {
			i++
		}
		if i == len(oracles) && !yield(0, member) {
			return
		}
	}
}

// worthIndexing reports whether so many searches of a listpack of this length cost more than making a map of it.
func worthIndexing(searches, length int) bool { return searches >= 32 && length >= 32 }

// An oracle answers many questions about one set.
type oracle struct {
	set   *Set
	due   int // about how many
	index map[string]struct{}
}

func (o *oracle) contains(member string) bool {
	if o.due > 0 {
		if o.set.Encoding() == Listpack && worthIndexing(o.due, o.set.Len()) {
			o.index = make(map[string]struct{}, o.set.Len())
			for member := range o.set.All() {
				o.index[member] = struct{}{}
			}
		}
		o.due = 0
	}
	if o.index == nil {
		return o.set.Contains(member)
	}
	_, ok := o.index[member]
	return ok
}

func (o *oracle) containsInt(n int64) bool {
	if o.set.isIntset() {
		return o.set.ints.Contains(n)
	}
	return o.contains(mem.String(new(digits).format(n)))
}
