package stream

import (
	"github.com/marrow/marrow/internal/excerpt"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/rax"
)

// Layout describes a stream's tree and nodes, for drawing.
type Layout struct {
	Tree    rax.Layout
	Nodes   []NodeLayout // one for each key of Tree, in order
	Skipped int          // nodes that an excerpt leaves out of the middle
	Groups  int
}

// NodeLayout describes one node.
type NodeLayout struct {
	Base, Last    ID
	Live, Deleted int
	Pack          listpack.Layout
}

// Layout returns the stream's present shape. It takes O(n) time.
func (s *Stream) Layout() Layout { return s.Excerpt(excerpt.Whole) }

// Excerpt is [Stream.Layout] for only the first and last n nodes, and about n entries at each end of those.
func (s *Stream) Excerpt(n int) Layout {
	const usualElements = 8
	layout := Layout{Tree: s.nodes.Excerpt(n), Skipped: excerpt.Skipped(s.nodes.Len(), n)}
	if s.groups != nil {
		layout.Groups = s.groups.Len()
	}
	elements := excerpt.Whole
	if n < excerpt.Whole/usualElements {
		elements = max(n, 0) * usualElements
	}
	next := func(n *node) *node { return s.nodes.higher(n.base) }
	prev := func(n *node) *node { return s.nodes.lower(n.base) }
	for at := range excerpt.Walk(s.nodes.Len(), n, s.nodes.ceiling(ID{}), s.tail, next, prev) {
		layout.Nodes = append(layout.Nodes, NodeLayout{at.base, at.last, int(at.live), int(at.deleted), at.pack.Excerpt(elements)})
	}
	return layout
}
