package report

import (
	"cmp"
	"slices"
)

// A podium keeps the biggest keys. It gathers twice as many as it needs and then cuts back, which
// costs what a heap would. Ties go by name, so that the result does not depend on their order.
type podium struct {
	places int
	keys   []Key
	full   bool // whether keys starts with a ranking of all the places
}

func rank(a, b Key) int {
	if a.Memory != b.Memory {
		return cmp.Compare(b.Memory, a.Memory)
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.DB, b.DB))
}

func (p *podium) admits(key *Key) bool { return !p.full || rank(*key, p.keys[p.places-1]) < 0 }

func (p *podium) add(key Key) {
	if p.keys = append(p.keys, key); len(p.keys) >= 2*p.places {
		p.keys, p.full = p.ranking(), true
	}
}

func (p *podium) ranking() []Key {
	slices.SortFunc(p.keys, rank)
	return slices.Delete(p.keys, min(len(p.keys), p.places), len(p.keys))
}
