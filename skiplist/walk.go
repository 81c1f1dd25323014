package skiplist

import (
	"iter"
	"slices"
)

// All yields every member and score, lowest first, under the rule of [List.Range].
func (l *List) All() iter.Seq2[string, float64] { return l.Range(Range{}) }

// Backward yields every member and score, highest first, under the rule of [List.Range].
func (l *List) Backward() iter.Seq2[string, float64] { return l.Range(Range{}.Reverse()) }

// Range yields the members and scores in r. If the loop changes the list, entries may be
// missed or repeated, but the loop still ends.
func (l *List) Range(r Range) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) { l.walk(r, yield) }
}

func (l *List) walk(r Range, yield func(string, float64) bool) {
	lo, hi := l.Ranks(r)
	if lo == hi {
		return
	}
	first, step := lo, 1
	if r.reversed {
		first, step = hi-1, -1
	}
	n, i := l.position(first)
	for range hi - lo {
		for i < 0 || i >= len(n.entries) {
			if !r.reversed {
				n, i = n.next(), 0
			} else if n = n.prev; n != nil {
				i = len(n.entries) - 1
			}
			if n == nil {
				return
			}
		}
		if e := n.entries[i]; !yield(e.Member(), e.Score()) {
			return
		}
		i += step
	}
}

// WalkBlocks lends the entries from rank lo up to but not including hi, a block at a time, until visit returns
// false. With [List.Ranks] it is the fastest way to read a range. Visit must change neither the list nor the block.
func (l *List) WalkBlocks(lo, hi int, visit func([]Entry) bool) {
	if lo, hi = max(lo, 0), min(hi, l.length); lo >= hi {
		return
	}
	n, i := l.position(lo)
	for left := hi - lo; ; n, i = n.next(), 0 {
		block := n.entries[i:min(i+left, len(n.entries))]
		if left -= len(block); !visit(block) || left == 0 {
			return
		}
	}
}

// WalkBack is a faster [List.Backward], during which the list must not change.
func (l *List) WalkBack(visit func(member string, score float64)) {
	for n := l.tail; n != &l.head; n = n.prev {
		l.warm(n.entries, 1)
		for _, e := range slices.Backward(n.entries) {
			visit(e.Member(), e.Score())
		}
	}
}
