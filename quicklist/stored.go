package quicklist

import (
	"math"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Node is a node as it is stored. It is lent for reading until the list changes.
type Node struct {
	Bytes      []byte // a listpack, or a plain node's item, or the LZF of either
	Size       int    // of the bytes when they are not compressed
	Len        int    // items
	Plain      bool
	Compressed bool
}

// Uncompressed returns the node's listpack, or a plain node's item.
func (n Node) Uncompressed() []byte {
	if n.Compressed {
		return (&node{blob: mem.String(n.Bytes), size: n.Size}).decompress()
	}
	return n.Bytes
}

// NodeCount returns the number of nodes.
func (l *List) NodeCount() int { return l.nodes }

// WalkNodes visits the nodes from first to last, and decompresses none.
func (l *List) WalkNodes(visit func(Node)) {
	for n := l.head; n != nil; n = n.next {
		stored := mem.Bytes(n.blob)
		if !n.plain && !n.compressed {
			items := n.items.View()
			stored = items.Bytes()
		}
		visit(Node{stored, n.size, n.count, n.plain, n.compressed})
	}
}

// PushListpack adopts items as a new last node, whatever its size. Only one
// with too many items for its header to count is spread over several.
func (l *List) PushListpack(items listpack.List) {
	switch n := items.Len(); {
	case n >= math.MaxUint16:
		for item := range items.All() {
			l.PushBack(item.String())
		}
	case n > 0:
		l.link(l.tail, packedNode(items))
		l.finish()
	}
}

// PushAlone adds an item as a new last node, which is plain if the item is large.
func (l *List) PushAlone(item string) {
	l.link(l.tail, l.fill.nodeFor(item))
	l.finish()
}
