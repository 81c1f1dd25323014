package rax

import (
	"fmt"
	"iter"
	"slices"

	"github.com/marrow/marrow/internal/invariants"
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
}

// Layout returns the tree's present shape. It takes O(n) time.
func (t *Tree[V]) Layout() Layout {
	var layout Layout
	for n, depth := range t.preorder() {
		label := n.run
		if depth > 0 {
			label = string([]byte{n.edge}) + label
		}
		layout.Nodes = append(layout.Nodes, NodeLayout{depth, label, n.isKey, n.children.len()})
	}
	return layout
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

// verifyUpTo keeps the invariants build from taking quadratic time over large trees.
const verifyUpTo = 64

func (t *Tree[V]) verify() {
	if invariants.Enabled && t.length <= verifyUpTo {
		invariants.Must(t.check())
	}
}

// check returns the first flaw in the tree's structure.
func (t *Tree[V]) check() error {
	var keys, nodes, bytes int
	for n, depth := range t.preorder() {
		if n.isKey {
			keys++
		} else if n.children.len() < 2 && t.length > 0 {
			return fmt.Errorf("rax: a node at depth %d is neither a key nor a fork", depth)
		}
		nodes += 1 + min(len(n.run), 1)
		bytes += runSize(n.run)
		if b := n.children; b != nil {
			bytes += b.memoryUsage()
			if !slices.IsSortedFunc(b.nodes, func(x, y node[V]) int { return int(x.edge) - int(y.edge) - 1 }) {
				return fmt.Errorf("rax: children at depth %d are out of order", depth+1)
			}
		}
	}
	if keys != t.length || nodes != t.Nodes() || bytes != t.bytes {
		return fmt.Errorf("rax: found %d keys, %d nodes and %d bytes, expected %d, %d and %d", keys, nodes, bytes, t.length, t.Nodes(), t.bytes)
	}
	return nil
}
