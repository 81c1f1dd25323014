package rax

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

type node[V any] struct {
	value    V // first, because a zero-size last field is padded
	run      string
	children *branch[V] // nil, or not empty
	edge     byte       // picks this node among its siblings; the root has none
	isKey    bool
}

// branch holds siblings in order of edge.
type branch[V any] struct {
	nodes []node[V]
	room  int // the length of their array, whose front may have been cut off
}

const maxChildren = 256

// search returns the index of the first node whose edge is at least the given one.
func (b *branch[V]) search(edge byte) (i int, found bool) {
	if b == nil {
		return 0, false
	}
	// Edges differ, so node i's is at least i past the first. Counters leave no gaps, and are found at once.
	nodes := b.nodes
	high := min(int(edge)-int(nodes[0].edge), len(nodes)-1)
	if high < 0 {
		return 0, false
	}
	if last := nodes[high].edge; last == edge {
		return high, true
	} else if last < edge {
		return high + 1, false
	}
	for i < high {
		if middle := (i + high) / 2; nodes[middle].edge < edge {
			i = middle + 1
		} else {
			high = middle
		}
	}
	return i, nodes[i].edge == edge
}

func (b *branch[V]) len() int {
	if b == nil {
		return 0
	}
	return len(b.nodes)
}

func (b *branch[V]) memoryUsage() int {
	if b.room == 0 {
		return 0
	}
	return mem.Size(mem.SizeOf[branch[V]]()) + mem.ScanSize(b.room*mem.SizeOf[node[V]]())
}

// resize moves a branch to an array of another size. With none, the branch is done with.
func (t *Tree[V]) resize(b *branch[V], room int) {
	t.bytes -= b.memoryUsage()
	b.nodes, b.room = append(make([]node[V], 0, room), b.nodes...), room
	t.bytes += b.memoryUsage()
}

// addChild returns a new child of n, at index i.
func (t *Tree[V]) addChild(n *node[V], i int, edge byte) *node[V] {
	if n.children == nil {
		n.children = new(branch[V])
	}
	b := n.children
	if len(b.nodes) == cap(b.nodes) {
		t.resize(b, min(max(2, 2*len(b.nodes)), maxChildren))
	}
	b.nodes = slices.Insert(b.nodes, i, node[V]{edge: edge})
	t.nodes++
	return &b.nodes[i]
}

// removeChild drops n's child at index i. It moves the shorter side, so that a queue costs O(1).
func (t *Tree[V]) removeChild(n *node[V], i int) {
	b := n.children
	t.setRun(&b.nodes[i], "")
	if i < len(b.nodes)/2 {
		copy(b.nodes[1:], b.nodes[:i])
		b.nodes[0] = node[V]{}
		b.nodes = b.nodes[1:]
	} else {
		b.nodes = slices.Delete(b.nodes, i, i+1)
	}
	t.nodes--
	if len(b.nodes) == 0 {
		t.resize(b, 0)
		n.children = nil
	} else if len(b.nodes) <= b.room/8 {
		t.resize(b, 2*len(b.nodes))
	}
}

// split cuts n's run before index at, and moves the rest, with all that n held, to an only child.
func (t *Tree[V]) split(n *node[V], at int) {
	run, lower := n.run, *n
	*n = node[V]{run: run, edge: n.edge}
	child := t.addChild(n, 0, run[at])
	child.value, child.children, child.isKey = lower.value, lower.children, lower.isKey
	t.setRun(child, keep(run[at+1:]))
	t.setRun(n, keep(run[:at]))
}

// join undoes a split, if n is left with no reason to be a node of its own.
func (t *Tree[V]) join(n *node[V]) {
	if n.isKey || n.children.len() != 1 {
		return
	}
	child := n.children.nodes[0]
	t.removeChild(n, 0)
	run := make([]byte, 0, mem.Size(len(n.run)+1+len(child.run)))
	run = append(append(append(run, n.run...), child.edge), child.run...)
	if isZeros(mem.String(run)) {
		t.setRun(n, zeros[:len(run)])
	} else {
		t.setRun(n, mem.String(run))
	}
	n.value, n.children, n.isKey = child.value, child.children, child.isKey
}

// zeros backs the runs that hold nothing else, as big-endian numbers' often do.
const zeros = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func isZeros(run string) bool { return len(run) <= len(zeros) && run == zeros[:len(run)] }

// keep returns a run that does not depend on the memory of its argument.
func keep(run string) string {
	if isZeros(run) {
		return zeros[:len(run)]
	}
	return mem.String(append(mem.Alloc(len(run))[:0], run...))
}

func (t *Tree[V]) setRun(n *node[V], run string) {
	t.bytes += runSize(run) - runSize(n.run)
	t.nodes += min(len(run), 1) - min(len(n.run), 1)
	n.run = run
}

func runSize(run string) int {
	if isZeros(run) {
		return 0
	}
	return mem.Size(len(run))
}

// shared returns the length of the longest prefix that a and b have in common.
func shared(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
