package skiplist

import "slices"

// place puts e where its score and member belong.
func (l *List) place(e Entry, member string, score float64) {
	n, i := l.seek(member, score)
	if n == &l.head || len(n.entries) == l.blockSize {
		n, i = l.makeRoom(n, i)
	}
	n.entries = n.entries[:len(n.entries)+1]
	copy(n.entries[i+1:], n.entries[i:])
	n.entries[i] = e
	e.setNodeID(n.id)
	n.changed()
	l.length++
}

// slide gives entry i a score that keeps it in n.
func (n *node) slide(i int, score float64) {
	entries, e := n.entries, n.entries[i]
	member, wasFirst := e.Member(), i == 0
	for ; i+1 < len(entries) && entries[i+1].before(member, score); i++ {
		entries[i] = entries[i+1]
	}
	for ; i > 0 && !entries[i-1].before(member, score); i-- {
		entries[i] = entries[i-1]
	}
	entries[i] = e
	if e.setScore(score); wasFirst {
		n.publishFirst()
	}
}

// makeRoom turns position i of the head or of a full node into the same position in a node with room.
func (l *List) makeRoom(n *node, i int) (*node, int) {
	if i == len(n.entries) {
		// Not splitting here lets rising and falling scores fill their blocks.
		if next := n.next(); next != nil && len(next.entries) < l.blockSize {
			return next, 0
		}
		return l.addNode(n, l.randomHeight()), 0
	}
	half := l.blockSize / 2
	right := l.addNode(n, l.randomHeight())
	right.take(n, half, l.blockSize)
	if i > half {
		return right, i - half
	}
	return n, i
}

// take moves the entries of a neighbour, from index i up to j, to the end of n.
func (n *node) take(from *node, i, j int) {
	n.claim(from.entries[i:j])
	n.entries = append(n.entries, from.entries[i:j]...)
	from.entries = slices.Delete(from.entries, i, j)
	from.changed()
	n.changed()
}

// cut takes the entries from index i up to j out of n.
func (l *List) cut(n *node, i, j int) {
	n.entries = slices.Delete(n.entries, i, j)
	n.changed()
	l.length -= j - i
	if len(n.entries) == 0 {
		l.removeNode(n)
	} else {
		l.mergeAround(n)
	}
}

// mergeAround saves a node if n and its neighbours can do without one. It leaves
// some room in those that remain, so that the next insertion does not split them.
func (l *List) mergeAround(n *node) {
	limit, prev, next := l.blockSize*7/8, n.prev, n.next()
	if len(n.entries) >= limit { // the neighbours, which may be cache misses, can wait for a deletion of their own
		return
	}
	room := 0
	if prev != &l.head {
		room = max(limit-len(prev.entries), 0)
	}
	if len(n.entries) <= room {
		l.merge(prev, n)
		return
	}
	if next == nil {
		return
	}
	if excess := len(n.entries) + len(next.entries) - limit; excess <= room {
		if excess > 0 {
			prev.take(n, 0, excess)
		}
		l.merge(n, next)
	}
}

func (l *List) merge(left, right *node) {
	left.take(right, 0, len(right.entries))
	l.removeNode(right)
}
