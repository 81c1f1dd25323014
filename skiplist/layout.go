package skiplist

import "github.com/marrow/marrow/internal/excerpt"

// Layout describes a list's nodes and links, for drawing.
type Layout struct {
	Len, BlockSize int
	Head           []int // the spans of the head's links, lowest level first
	Nodes          []NodeLayout
	Skipped        int // nodes that an excerpt leaves out of the middle
}

// NodeLayout describes one node.
type NodeLayout struct {
	Members []string
	Scores  []float64
	// Spans has one element for each of the node's levels, lowest first: the number of entries
	// from the node's first up to the next node on that level, or to the end of the list.
	Spans []int
}

// Layout returns the list's present shape. It takes O(n) time.
func (l *List) Layout() Layout { return l.Excerpt(excerpt.Whole) }

// Excerpt is [List.Layout] for only the first and last n nodes.
func (l *List) Excerpt(n int) Layout {
	layout := Layout{Len: l.length, BlockSize: l.blockSize, Head: l.head.spans(), Skipped: excerpt.Skipped(l.nodes.Len(), n)}
	for at := range excerpt.Walk(l.nodes.Len(), n, l.head.next(), l.tail, (*node).next, func(n *node) *node { return n.prev }) {
		shape := NodeLayout{Spans: at.spans()}
		for _, e := range at.entries {
			shape.Members = append(shape.Members, e.Member())
			shape.Scores = append(shape.Scores, e.Score())
		}
		layout.Nodes = append(layout.Nodes, shape)
	}
	return layout
}

func (n *node) spans() []int {
	var spans []int
	for k := &n.base; k != nil && k.node == n; k = k.up {
		spans = append(spans, k.span)
	}
	return spans
}
