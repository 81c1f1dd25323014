package quicklist

import "github.com/marrow/marrow/internal/excerpt"

// Layout describes a list's nodes, for drawing.
type Layout struct {
	Fill          Fill
	CompressDepth int
	Nodes         []NodeLayout
	Skipped       int // nodes that an excerpt leaves out of the middle
}

// NodeLayout describes one node.
type NodeLayout struct {
	Len               int
	Size              int // bytes before compression
	StoredSize        int // bytes after it
	Plain, Compressed bool
	First, Last       string // up to 64 bytes of those items, unless it is compressed
}

// Layout returns the nodes from head to tail.
func (l *List) Layout() Layout { return l.Excerpt(excerpt.Whole) }

// Excerpt is [List.Layout] for only the first and last n nodes.
func (l *List) Excerpt(n int) Layout {
	layout := Layout{Fill: l.fill, CompressDepth: l.depth, Skipped: excerpt.Skipped(l.nodes, n)}
	for at := range excerpt.Walk(l.nodes, n, l.head, l.tail, func(n *node) *node { return n.next }, func(n *node) *node { return n.prev }) {
		layout.Nodes = append(layout.Nodes, at.layout())
	}
	return layout
}

func (n *node) layout() NodeLayout {
	layout := NodeLayout{Len: n.count, Size: n.size, StoredSize: n.size, Plain: n.plain, Compressed: n.compressed}
	switch {
	case n.compressed:
		layout.StoredSize = len(n.blob)
	case n.plain:
		layout.First = excerpt.Text(n.blob, 1)
		layout.Last = layout.First
	default:
		items := n.view()
		ends := items.Excerpt(1).Entries
		layout.First, layout.Last = ends[0].Value, ends[len(ends)-1].Value
	}
	return layout
}
