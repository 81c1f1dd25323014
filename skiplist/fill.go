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

// Fill puts new entries in a list that is empty. It reorders the slice, and takes O(n) time if that is in order either way.
func (l *List) Fill(entries []Entry) {
	if len(entries) > 1 && compare(entries[0], entries[len(entries)-1]) > 0 {
		slices.Reverse(entries)
	}
	slices.SortFunc(entries, compare)
	for block := range slices.Chunk(entries, l.blockSize) {
		n := l.addNode(l.tail)
		n.entries = append(n.entries, block...)
		n.claim(block)
		n.changed()
		for _, e := range block {
			l.bytes += e.memoryUsage()
		}
	}
	l.length = len(entries)
	l.verify()
}

func compare(a, b Entry) int {
	if x, y := a.Score(), b.Score(); x < y {
		return -1
	} else if x > y {
		return 1
	}
	return strings.Compare(a.Member(), b.Member())
}
