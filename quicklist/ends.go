package quicklist

import "github.com/marrow/marrow/listpack"

// The end nodes are never compressed, so most pushes and pops touch only one listpack.Deque.

// PushFront adds an item before the first.
func (l *List) PushFront(item string) { l.push(l.head, true, item) }

// PushBack adds an item after the last.
func (l *List) PushBack(item string) { l.push(l.tail, false, item) }

func (l *List) push(n *node, front bool, item string) {
	if !l.fill.admits(n, item) {
		l.extend(n, front, item)
		return
	}
	l.own(n)
	held, capacity := n.items.MemoryUsage(), func(need int) int { return l.capacity(n, need) }
	if front {
		n.items.PushFront(listpack.Of(item), capacity)
	} else {
		n.items.PushBack(listpack.Of(item), capacity)
	}
	l.account(n, 1, held)
}

// extend starts a new end node. The old end has no more use for spare room.
func (l *List) extend(oldEnd *node, front bool, item string) {
	prev := oldEnd
	if front {
		prev = nil
	}
	l.link(prev, l.fill.nodeFor(item))
	if oldEnd != nil && !oldEnd.plain {
		held := oldEnd.items.MemoryUsage()
		oldEnd.items.Shrink()
		l.account(oldEnd, 0, held)
	}
	l.finish()
}

// capacity says how far to grow an end node: fast in a long list, where the
// spare room is a small share, but never past what the node is expected to reach.
func (l *List) capacity(n *node, need int) int {
	full := l.fill.MaxSize()
	if items := l.fill.MaxLen(); items < full {
		full = min(full, need*items/(n.count+1))
	}
	return min(full, need+min(3*need, max(need/4, l.heap/64)))
}

// PopFront removes and returns the first item.
func (l *List) PopFront() (string, bool) {
	n := l.head
	if n == nil || n.count == 1 {
		return l.popNode(0)
	}
	l.own(n)
	items, held := n.items.View(), n.items.MemoryUsage()
	item := items.At(items.First()).String()
	n.items.DropFront(1)
	l.account(n, -1, held)
	return item, true
}

// PopBack removes and returns the last item.
func (l *List) PopBack() (string, bool) {
	n := l.tail
	if n == nil || n.count == 1 {
		return l.popNode(-1)
	}
	l.own(n)
	items, held := n.items.View(), n.items.MemoryUsage()
	item := items.At(items.Last()).String()
	n.items.DropBack(1)
	l.account(n, -1, held)
	return item, true
}

func (l *List) popNode(index int) (string, bool) {
	item, ok := l.Get(index)
	l.Delete(index, 1)
	return item, ok
}
