package skiplist

import (
	"runtime"
	"slices"
)

// WalkBack is a faster [List.Backward], during which the list must not change.
func (l *List) WalkBack(visit func(member string, score float64)) {
	for n := l.tail; n != &l.head; n = n.prev {
		var touched uint32
		for _, e := range n.entries { // in a loop of its own, so that the cache misses overlap
			touched |= e.nodeID()
		}
		runtime.KeepAlive(touched)
		for _, e := range slices.Backward(n.entries) {
			visit(e.Member(), e.Score())
		}
	}
}
