package stream

import (
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/rax"
)

// Layout describes a stream's tree and nodes, for drawing.
type Layout struct {
	Tree  rax.Layout
	Nodes []NodeLayout // one for each key of Tree, in order
}

// NodeLayout describes one node.
type NodeLayout struct {
	Base, Last    ID
	Live, Deleted int
	Pack          listpack.Layout
}

// Layout returns the stream's present shape. It takes O(n) time.
func (s *Stream) Layout() Layout {
	layout := Layout{Tree: s.nodes.Layout()}
	for n := range s.nodes.Values() {
		layout.Nodes = append(layout.Nodes, NodeLayout{n.base, n.last, int(n.live), int(n.deleted), n.pack.Layout()})
	}
	return layout
}
