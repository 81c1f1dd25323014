package rax

import (
	"fmt"
	"slices"

	"github.com/marrow/marrow/internal/invariants"
)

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
	if keys != t.length || nodes != t.NodeCount() || bytes != t.bytes {
		return fmt.Errorf("rax: found %d keys, %d nodes and %d bytes, expected %d, %d and %d", keys, nodes, bytes, t.length, t.NodeCount(), t.bytes)
	}
	return nil
}
