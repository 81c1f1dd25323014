// Package topk finds the largest or the commonest of many things, in memory that does not grow with their number.
package topk

import (
	"cmp"
	"slices"
	"strings"
)

// Largest keeps the n items with the highest scores. Of those that tie, it keeps the first.
type Largest[T any] struct {
	n      int
	items  []scored[T]
	bar    int64 // the lowest score among the best n, at the last pruning
	pruned bool
}

type scored[T any] struct {
	score int64
	item  T
}

// NewLargest returns an empty collection. N must be positive.
func NewLargest[T any](n int) *Largest[T] { return &Largest[T]{n: n} }

// Wants reports whether an item with this score might be kept, and so is worth making.
func (l *Largest[T]) Wants(score int64) bool { return !l.pruned || score > l.bar }

// Add offers an item in O(1) time. Call [Largest.Prune] now and then.
func (l *Largest[T]) Add(score int64, item T) { l.items = append(l.items, scored[T]{score, item}) }

// Prune drops the losers, if they have come to outnumber the winners.
func (l *Largest[T]) Prune() {
	if len(l.items)/2 >= l.n {
		l.sort()
		l.bar, l.pruned = l.items[l.n-1].score, true
	}
}

func (l *Largest[T]) sort() {
	slices.SortStableFunc(l.items, func(a, b scored[T]) int { return cmp.Compare(b.score, a.score) })
	l.items = slices.Delete(l.items, min(l.n, len(l.items)), len(l.items))
}

// Sorted returns the winners, highest first.
func (l *Largest[T]) Sorted() []T {
	l.sort()
	items := make([]T, len(l.items))
	for i := range items {
		items[i] = l.items[i].item
	}
	return items
}

// Key is a key of some database.
type Key struct {
	DB   int
	Name string
}

// Count is the weight that a key has been given. It is never too high, and too low by at most the bound in [Counter].
type Count struct {
	Key
	Weight int64
}

// Counter adds up weights by key, with Misra and Gries's summary. A weight is short by no more than about
// 1/1000 of the total, and exact if its key was never dropped, as the heavy ones seldom are. The zero Counter is empty.
type Counter struct {
	tallies map[Key]*tally
	charged int64 // what each key has lost to prunings, if it was there for all
}

type tally struct {
	weight int64 // since the key last came in
	since  int64 // Counter.charged then
}

// maxKeys is the most keys that a [Counter] holds.
const maxKeys = 2048

// Add adds a positive weight to a key, whose name it copies if need be.
func (c *Counter) Add(key Key, weight int64) {
	if t := c.tallies[key]; t != nil {
		t.weight += weight
		return
	}
	if c.tallies == nil {
		c.tallies = map[Key]*tally{}
	} else if len(c.tallies) == maxKeys {
		c.prune()
	}
	c.tallies[Key{key.DB, strings.Clone(key.Name)}] = &tally{weight, c.charged}
}

// prune charges every key as much as empties the lighter half.
func (c *Counter) prune() {
	levels := make([]int64, 0, len(c.tallies))
	for _, t := range c.tallies {
		levels = append(levels, t.since+t.weight)
	}
	slices.Sort(levels)
	c.charged = levels[len(levels)/2]
	for key, t := range c.tallies {
		if t.since+t.weight <= c.charged {
			delete(c.tallies, key)
		}
	}
}

// Top returns the n heaviest keys, heaviest first.
func (c *Counter) Top(n int) []Count {
	counts := make([]Count, 0, len(c.tallies))
	for key, t := range c.tallies {
		counts = append(counts, Count{key, t.weight})
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.DB, b.DB), strings.Compare(a.Name, b.Name))
	})
	return counts[:min(n, len(counts))]
}
