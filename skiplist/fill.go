package skiplist

import (
	"math"
	"slices"
	"strings"
)

// NewEntry returns an entry that is in no list yet, for [List.Fill]. It fails with [ErrNaN] or [ErrTooLong].
func NewEntry(member string, score float64) (Entry, error) {
	switch {
	case math.IsNaN(score):
		return Entry{}, ErrNaN
	case len(member) > MaxMemberLen:
		return Entry{}, ErrTooLong
	}
	return newEntry(member, score), nil
}

// Fill adds entries from [NewEntry], and reorders the slice. It takes O(n) time
// if the list is empty and the slice is in order either way.
func (l *List) Fill(entries []Entry) {
	for _, e := range entries {
		l.bytes += e.memoryUsage()
	}
	if l.length == 0 {
		l.fillEmpty(entries)
	} else {
		for _, e := range entries {
			l.place(e, e.Member(), e.Score())
		}
	}
	l.verify()
}

func (l *List) fillEmpty(entries []Entry) {
	if len(entries) > 1 && compare(entries[0], entries[len(entries)-1]) > 0 {
		slices.Reverse(entries)
	}
	slices.SortFunc(entries, compare)
	// A little room spares each block a split at its first insertion. Evenly spaced
	// towers need fewer steps than random ones.
	for block := range slices.Chunk(entries, l.blockSize-l.blockSize/32) {
		n := l.addNode(l.tail, heightFor(uint64(l.nodes.Len()+1)))
		n.entries = append(n.entries, block...)
		n.claim(block)
		n.changed()
	}
	l.length = len(entries)
}

func compare(a, b Entry) int {
	if x, y := a.Score(), b.Score(); x < y {
		return -1
	} else if x > y {
		return 1
	}
	return strings.Compare(a.Member(), b.Member())
}
