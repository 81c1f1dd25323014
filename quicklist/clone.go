package quicklist

import "github.com/marrow/marrow/listpack"

// A list and its clone share the bytes of their nodes. Cloning starts a new epoch in both,
// and a node from an earlier one is copied before it changes.

// Clone returns an independent list with the same nodes, in a time that depends only on their number.
// Each of the two counts all of its nodes in [List.MemoryUsage]. Like a read, it needs no exclusive access.
func (l *List) Clone() *List {
	l.epoch.Add(1)
	clone := New(l.fill, 0) // with no depth, link leaves nodes compressed
	for n := l.head; n != nil; n = n.next {
		twin := *n
		twin.warm = false
		clone.link(clone.tail, &twin)
	}
	clone.depth = l.depth
	clone.epoch.Add(1)
	clone.finish()
	return clone
}

// own gives n bytes that no other list has.
func (l *List) own(n *node) {
	if n.epoch != l.epoch.Load() {
		l.unshare(n)
	}
}

func (l *List) unshare(n *node) {
	n.epoch = l.epoch.Load()
	if items, held := n.items.View(), n.items.MemoryUsage(); held > 0 {
		n.items = listpack.DequeOf(items.Clone())
		l.account(n, 0, held)
	}
}
