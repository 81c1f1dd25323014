package quicklist

import (
	"iter"
	"sync/atomic"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// List is a quicklist. Make one with [New]. Wherever a method takes an index,
// a negative one counts from the end: -1 is the last item.
type List struct {
	head, tail   *node
	count, nodes int
	heap         int // bytes that the nodes hold
	fill         Fill
	depth        int
	warm         []*node       // see compress.go
	epoch        atomic.Uint64 // see clone.go
}

// New returns an empty list. The compressDepth nodes at each end stay uncompressed;
// zero or less turns compression off.
func New(fill Fill, compressDepth int) *List {
	return &List{fill: fill, depth: max(compressDepth, 0)}
}

// FromListpack returns a list whose one node is a copy of items, whatever its size.
func FromListpack(items *listpack.List, fill Fill, compressDepth int) *List {
	l := New(fill, compressDepth)
	if items.Len() > 0 {
		l.link(nil, packedNode(items.Clone()))
		l.finish()
	}
	return l
}

// Listpack lends the items for reading, if one listpack or none holds them all.
func (l *List) Listpack() (listpack.List, bool) {
	if l.nodes != 1 || l.head.plain {
		return listpack.List{}, l.nodes == 0
	}
	return l.head.items.View(), true
}

// Len returns the number of items.
func (l *List) Len() int { return l.count }

// MemoryUsage returns the heap bytes that the list holds.
func (l *List) MemoryUsage() int {
	return mem.ScanSize(mem.SizeOf[List]()) + l.heap + cap(l.warm)*mem.SizeOf[*node]()
}

// AppendRange appends to dst up to count items from an index on. Those of one node share their memory.
func (l *List) AppendRange(dst []string, index, count int) []string {
	for n, i := l.locate(index); n != nil && count > 0; n, i = n.next, 0 {
		if n.plain {
			dst = append(dst, n.item())
		} else {
			items := n.view()
			from, to := items.SeekRange(i, count)
			dst = items.AppendStrings(dst, from, to, 1, 1)
		}
		count -= n.count - i
	}
	return dst
}

// Get returns the item at an index.
func (l *List) Get(index int) (string, bool) {
	n, i := l.locate(index)
	if n == nil {
		return "", false
	}
	if n.plain {
		return n.item(), true
	}
	items := n.view()
	return items.At(items.Seek(i)).String(), true
}

// All yields the items from first to last. The list must not change meanwhile.
func (l *List) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		l.Walk(0, func(e listpack.Entry) bool { return yield(e.String()) })
	}
}

// Backward yields the items from last to first. The list must not change meanwhile.
func (l *List) Backward() iter.Seq[string] {
	return func(yield func(string) bool) {
		l.WalkBack(-1, func(e listpack.Entry) bool { return yield(e.String()) })
	}
}

// Walk lends visit the items from an index to the last, until it returns false.
// The entries are valid until the list changes, which it must not do meanwhile.
func (l *List) Walk(index int, visit func(listpack.Entry) bool) {
	n, i := l.locate(index)
	for ; n != nil && n.walk(i, false, visit); i = 0 {
		n = n.next
	}
}

// WalkBack is [List.Walk] from an index to the first item.
func (l *List) WalkBack(index int, visit func(listpack.Entry) bool) {
	n, i := l.locate(index)
	for ; n != nil && n.walk(i, true, visit); i = -1 {
		n = n.prev
	}
}

func (n *node) walk(i int, back bool, visit func(listpack.Entry) bool) bool {
	if n.plain {
		return visit(listpack.Of(n.item()))
	}
	items := n.view()
	if back {
		return items.WalkBack(items.Seek(i), visit)
	}
	return items.Walk(items.Seek(i), visit)
}
