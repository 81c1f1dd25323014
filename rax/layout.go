package rax

import (
	"iter"

	"github.com/marrow/marrow/internal/excerpt"
)

// Layout describes a tree's nodes, for drawing. Each comes before its children, and they in order.
type Layout struct {
	Nodes []NodeLayout
}

// NodeLayout describes one node.
type NodeLayout struct {
	Depth    int    // 0 for the root
	Label    string // the byte that picks it, which the root lacks, and then its run
	IsKey    bool
	Children int
	Skipped  int // if not 0, this stands for so many siblings that an excerpt leaves out
}

// Layout returns the tree's present shape. It takes O(n) time.
func (t *Tree[V]) Layout() Layout { return t.Excerpt(excerpt.Whole) }

// Excerpt is [Tree.Layout] with labels cut to 64 bytes. Of a tree with over 2n keys it keeps
// about 2n nodes, from among the first two and the last two children of each.
func (t *Tree[V]) Excerpt(n int) (layout Layout) {
	if excerpt.Skipped(t.length, n) > 0 {
		t.root.sketch(&layout, 0, 2*max(n, 0))
		return layout
	}
	for at, depth := range t.preorder() {
		layout.Nodes = append(layout.Nodes, at.layout(depth, n))
	}
	return layout
}

func (n *node[V]) layout(depth, ends int) NodeLayout {
	label := excerpt.Text(n.run, ends)
	if depth > 0 {
		label = excerpt.Text(string([]byte{n.edge})+label, ends)
	}
	return NodeLayout{Depth: depth, Label: label, IsKey: n.isKey, Children: n.children.len()}
}

// sketch adds n, and shares out a budget of further nodes among its children.
func (n *node[V]) sketch(layout *Layout, depth, budget int) {
	layout.Nodes = append(layout.Nodes, n.layout(depth, 0))
	total, ends := n.children.len(), min((budget+1)/2, 2)
	skipped := excerpt.Skipped(total, ends)
	for i, due := 0, total-skipped; i < total; i++ {
		if i == ends && skipped > 0 {
			layout.Nodes = append(layout.Nodes, NodeLayout{Depth: depth + 1, Skipped: skipped})
			i += skipped - 1
			continue
		}
		before := len(layout.Nodes)
		n.children.nodes[i].sketch(layout, depth+1, max(budget/due-1, 0))
		budget, due = budget-(len(layout.Nodes)-before), due-1
	}
}

// preorder yields every node with its depth.
func (t *Tree[V]) preorder() iter.Seq2[*node[V], int] {
	type visit struct {
		*node[V]
		depth int
	}
	return func(yield func(*node[V], int) bool) {
		for due := []visit{{&t.root, 0}}; len(due) > 0; {
			v := due[len(due)-1]
			if due = due[:len(due)-1]; !yield(v.node, v.depth) {
				return
			}
			for i := v.children.len() - 1; i >= 0; i-- {
				due = append(due, visit{&v.children.nodes[i], v.depth + 1})
			}
		}
	}
}
