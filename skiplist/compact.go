package skiplist

import (
	"iter"

	"github.com/marrow/marrow/internal/mem"
)

// Compact fills up the blocks that deletions have thinned, and frees those that it empties. Entries stay valid.
// It works as it is iterated, and yields about how many bytes each short step handled. The loop body may change the list.
func (l *List) Compact() iter.Seq[int] {
	const entryWork = 32 // an entry that changes blocks has to be told
	return func(yield func(int) bool) {
		for rank, end := 0, l.length; rank < min(end, l.length); {
			n, i := l.position(rank)
			l.topUp(n)
			n.entries = append(make([]Entry, 0, l.blockSize), n.entries...) // out of a span that may be nearly empty
			rank += len(n.entries) - i
			if l.verify(); !yield(len(n.entries) * entryWork) {
				return
			}
		}
	}
}

// topUp takes entries from the nodes after n. Like [List.mergeAround], it leaves room for insertions.
func (l *List) topUp(n *node) {
	for limit, next := l.blockSize*7/8, n.next(); next != nil && len(n.entries) < limit; next = n.next() {
		if n.take(next, 0, min(limit-len(n.entries), len(next.entries))); len(next.entries) == 0 {
			l.removeNode(next)
		}
	}
}

// Move puts a copy of e in its place, so that e's span of memory can be freed, and returns the copy
// with its size. It returns e and 0 if e is not in the list, or is too large to share a span.
func (l *List) Move(e Entry) (moved Entry, bytes int) {
	n, i, ok := l.locate(e)
	if !ok || !mem.SharesSpan(e.memoryUsage()) {
		return e, 0
	}
	moved.p, bytes = e.p.Move(e.memoryUsage())
	if n.entries[i] = moved; i == 0 {
		n.publishFirst()
	}
	return moved, bytes
}
