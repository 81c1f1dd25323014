package quicklist

import (
	"iter"
	"math"
)

// Index returns the index of the first item equal to value.
func (l *List) Index(value string) (int, bool) {
	for index := range l.Indexes(value, math.MaxInt, false) {
		return index, true
	}
	return 0, false
}

// Indexes yields the index of each item equal to value among the first limit items, or if
// backward is set, among the last limit and from last to first. The list must not change meanwhile.
func (l *List) Indexes(value string, limit int, backward bool) iter.Seq[int] {
	return func(yield func(int) bool) { l.indexes(value, limit, backward, yield) }
}

func (l *List) indexes(value string, limit int, backward bool, yield func(int) bool) {
	n := l.head
	if backward {
		n = l.tail
	}
	for passed, more := 0, true; n != nil && passed < limit && more; {
		first, next := passed, n.next
		if backward {
			first, next = l.count-passed-n.count, n.prev
		}
		n.indexes(value, limit-passed, backward, func(i int) bool {
			more = yield(first + i)
			return more
		})
		passed, n = passed+n.count, next
	}
}

func (n *node) indexes(value string, limit int, backward bool, yield func(int) bool) {
	if !n.plain {
		items := n.view()
		items.Indexes(value, limit, backward)(yield)
	} else if n.size == len(value) && n.item() == value {
		yield(0)
	}
}

func (n *node) contains(value string) (found bool) {
	n.indexes(value, n.count, false, func(int) bool {
		found = true
		return false
	})
	return found
}
