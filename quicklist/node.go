package quicklist

import (
	"strings"

	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// A node holds at least one item. Outside a change its bytes are in exactly one of items and blob.
type node struct {
	prev, next *node
	items      listpack.Deque
	blob       string // a plain node's item, or any node's compressed bytes
	count      int
	size       int    // uncompressed bytes
	epoch      uint64 // the list's, when the node was last known not to share its items

	plain, compressed bool
	warm              bool // listed in List.warm
	nearEnd           bool // set only within List.settle
}

var nodeSize = mem.ScanSize(mem.SizeOf[node]())

func packedNode(items listpack.List) *node {
	return &node{items: listpack.DequeOf(items), count: items.Len(), size: items.Size()}
}

// nodeFor returns a node that holds only item.
func (f Fill) nodeFor(item string) *node {
	if f.isLarge(item) {
		return &node{blob: strings.Clone(item), count: 1, size: len(item), plain: true}
	}
	var items listpack.List
	items.Append(item)
	return packedNode(items)
}

func (n *node) memoryUsage() int { return nodeSize + n.items.MemoryUsage() + mem.Size(len(n.blob)) }

// view lends a packed node's items for reading.
func (n *node) view() listpack.List {
	if n.compressed {
		return listpack.Wrap(n.decompress())
	}
	return n.items.View()
}

// item returns a plain node's item.
func (n *node) item() string {
	if n.compressed {
		return mem.String(n.decompress())
	}
	return n.blob
}

// link puts n after prev, or at the head if prev is nil.
func (l *List) link(prev, n *node) {
	next := l.head
	if prev != nil {
		next = prev.next
	}
	l.join(prev, n)
	l.join(n, next)
	l.nodes++
	l.count += n.count
	l.heap += n.memoryUsage()
	n.epoch = l.epoch.Load()
	l.thaw(n)
}

// unlink removes n with its items.
func (l *List) unlink(n *node) {
	l.join(n.prev, n.next)
	l.nodes--
	l.count -= n.count
	l.heap -= n.memoryUsage()
	n.count = 0 // tells settle that the node is gone
}

// join makes a and b neighbours. Nil stands for the outside of the list.
func (l *List) join(a, b *node) {
	if a == nil {
		l.head = b
	} else {
		a.next = b
	}
	if b == nil {
		l.tail = a
	} else {
		b.prev = a
	}
}

// edit lets change work on a packed node's items, and drops the node if none are left.
func (l *List) edit(n *node, change func(items listpack.List) listpack.List) {
	l.thaw(n)
	held := n.items.MemoryUsage()
	items := change(n.items.Take())
	n.items = listpack.DequeOf(items)
	l.account(n, items.Len()-n.count, held)
	if n.count == 0 {
		l.unlink(n)
	}
}

// account records that n.items, which held so many heap bytes, has gained delta items.
func (l *List) account(n *node, delta, held int) {
	n.count += delta
	l.count += delta
	n.size = n.items.Size()
	l.heap += n.items.MemoryUsage() - held
}

// locate returns the node that holds an index, and the index within it. Negative indexes
// count from the end. The node is nil if the index is out of range.
func (l *List) locate(index int) (*node, int) {
	if index < 0 {
		index += l.count
	}
	if index < 0 || index >= l.count {
		return nil, 0
	}
	if index < l.count/2 {
		n := l.head
		for ; index >= n.count; n = n.next {
			index -= n.count
		}
		return n, index
	}
	n := l.tail
	for index -= l.count - n.count; index < 0; index += n.count {
		n = n.prev
	}
	return n, index
}

// finish ends every change that may have touched more than an end node's items.
func (l *List) finish() {
	l.settle()
	if invariants.Enabled {
		invariants.Must(l.check())
	}
}
