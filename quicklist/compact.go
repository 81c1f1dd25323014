package quicklist

import (
	"iter"
	"strings"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Compact fills up the nodes that removals have thinned, and moves each to memory of its own size.
// It works as it is iterated, and yields about how many bytes each short step handled. The loop body may change the list.
func (l *List) Compact() iter.Seq[int] {
	return func(yield func(int) bool) {
		// Each step empties a node or passes one. The count keeps a list that is being pushed to from having no end.
		for n, steps := l.head, 2*l.nodes; n != nil && steps > 0; steps-- {
			work := nodeSize + min(n.size, 2*l.fill.MaxSize())
			if emptied := l.topUp(n); emptied > 0 {
				work = nodeSize + emptied
			} else {
				n = l.move(n).next
			}
			if l.finish(); !yield(work) {
				return
			}
			if n != nil && n.count == 0 { // it has been removed meanwhile
				n = l.head
			}
		}
	}
}

// topUp takes as many items from the next node as fit in n. If that is all of them, it returns the bytes that it handled.
func (l *List) topUp(n *node) (emptied int) {
	next := n.next
	if next == nil || n.plain || next.plain || !l.fill.Allows(n.count+n.count/8+1, n.size+n.size/8) {
		return 0
	}
	from, count, size := next.view(), 0, n.size
	end := from.First()
	for ; end != listpack.End; end, count = from.Next(end), count+1 {
		if size += from.At(end).Size(); !l.fill.Allows(n.count+count+1, size) {
			break
		}
	}
	if count == 0 {
		return 0
	}
	taken := from.Slice(from.First(), end)
	l.edit(n, func(items listpack.List) listpack.List {
		items.Concat(&taken)
		return items
	})
	if l.deleteFrom(next, 0, count); next.count > 0 {
		return 0
	}
	return n.size
}

// move copies a node and its bytes out of spans that may be nearly empty, and returns the copy.
func (l *List) move(n *node) *node {
	l.heap -= n.memoryUsage()
	if items := n.items.View(); n.items.MemoryUsage() > 0 && n.size <= mem.MaxCopy {
		n.items = listpack.DequeOf(items.Clone())
	} else if mem.SharesSpan(len(n.blob)) {
		n.blob = strings.Clone(n.blob)
	}
	l.heap += n.memoryUsage()
	if n.warm {
		return n
	}
	twin := new(*n)
	l.join(n.prev, twin)
	l.join(twin, n.next)
	n.count = 0
	return twin
}
