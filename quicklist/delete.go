package quicklist

import (
	"strings"

	"github.com/marrow/marrow/listpack"
)

// Delete removes up to count items from an index on, and returns how many.
// Nodes that go whole are not decompressed.
func (l *List) Delete(index, count int) (removed int) {
	n, i := l.locate(index)
	for ; n != nil && removed < count; n, i = n.next, 0 {
		some := min(count-removed, n.count-i)
		l.deleteFrom(n, i, some)
		removed += some
	}
	l.finish()
	return removed
}

// deleteFrom removes count of n's items, from the i-th on.
func (l *List) deleteFrom(n *node, i, count int) {
	if count == n.count {
		l.unlink(n)
		return
	}
	if i > 0 && i+count < n.count {
		l.edit(n, func(items listpack.List) listpack.List {
			items.Delete(items.Seek(i), count)
			return items
		})
		return
	}
	l.thaw(n)
	held := n.items.MemoryUsage()
	if i == 0 {
		n.items.DropFront(count)
	} else {
		n.items.DropBack(count)
	}
	l.account(n, -count, held)
}

// Remove deletes the first count items equal to value, and returns how many there were.
func (l *List) Remove(value string, count int) int { return l.remove(value, count, false) }

// RemoveLast is [List.Remove] for the last count.
func (l *List) RemoveLast(value string, count int) int { return l.remove(value, count, true) }

func (l *List) remove(value string, count int, back bool) int {
	value = strings.Clone(value) // it may be a view of a node that changes
	before, n := l.count, l.head
	if back {
		n = l.tail
	}
	for n != nil && before-l.count < count {
		if n.contains(value) {
			l.removeFrom(n, value, count-(before-l.count), back)
			l.settle() // now, or the whole list could be decompressed at once
		}
		if back {
			n = n.prev
		} else {
			n = n.next
		}
	}
	l.finish()
	return before - l.count
}

func (l *List) removeFrom(n *node, value string, count int, back bool) {
	if n.plain {
		l.unlink(n)
		return
	}
	l.edit(n, func(items listpack.List) listpack.List {
		if back {
			items.RemoveLast(value, count)
		} else {
			items.Remove(value, count)
		}
		return items
	})
}
