package skiplist

import (
	"math/bits"

	"github.com/marrow/marrow/internal/mem"
)

// maxLevel is the height of the tallest possible node.
const maxLevel = 32

// A link is one level of one node's tower. It fills a cache line, and holds all that a search needs.
type link struct {
	score float64 // of first, to save loading it
	next  *link
	down  *link
	first Entry // of the node's block
	span  int   // entries from first up to next.first, or to the end of the list
	back  *link // the link that leads to the top of this tower; nil in the head
	up    *link // the link on the level above whose span includes this one's
	node  *node
}

// A node is a block of entries, never empty except in the head, below a tower of links.
type node struct {
	base    link
	entries []Entry
	prev    *node
	id      uint32 // index in List.nodes
}

// next returns the following node, or nil.
func (n *node) next() *node {
	if n.base.next == nil {
		return nil
	}
	return n.base.next.node
}

// rank returns the number of entries before n, by retracing the path that a search for n takes.
func (n *node) rank() int {
	rank := 0
	for k := n.base.back; k != nil; k = k.back {
		rank += k.span
	}
	return rank
}

// changed brings the links up to date with n's block.
func (n *node) changed() {
	delta := len(n.entries) - n.base.span
	for k := &n.base; k != nil; k = k.up {
		k.span += delta
	}
	if len(n.entries) > 0 && n.entries[0] != n.base.first {
		n.publishFirst()
	}
}

func (n *node) publishFirst() {
	first := n.entries[0]
	for k := &n.base; k != nil && k.node == n; k = k.up {
		k.first, k.score = first, first.Score()
	}
}

// gather makes k the parent of the links that it passes over, and adds up their spans.
func (k *link) gather() {
	if k.down == nil {
		return
	}
	var end *link
	if k.next != nil {
		end = k.next.down
	}
	k.span = 0
	for child := k.down; child != end; child = child.next {
		child.up = k
		k.span += child.span
	}
}

// setBack sets back from k to the foot of its tower.
func (k *link) setBack(back *link) {
	for ; k != nil; k = k.down {
		k.back = back
	}
}

// succeed gives k the successor of old.
func (k *link) succeed(old *link) {
	k.next = old.next
	if k.next != nil && k.next.back == old {
		k.next.setBack(k)
	}
}

// heightFor returns 1, and one more for each pair of zero bits that ends n.
func heightFor(n uint64) int { return min(1+bits.TrailingZeros64(n)/2, maxLevel) }

// randomHeight reaches each further level with a chance of 1/4.
func (l *List) randomHeight() int { return heightFor(l.random.Uint64()) }

// addNode links an empty node in after prev.
func (l *List) addNode(prev *node, height int) *node {
	n := &node{entries: make([]Entry, 0, l.blockSize), prev: prev, id: uint32(l.nodes.Len())}
	n.base.node = n
	l.nodes.Push(n)
	l.bytes += l.nodeSize()

	for ; l.levels < height; l.levels++ {
		l.top = l.newLink(l.top)
		l.top.gather()
	}
	k, left := &n.base, &prev.base
	for level := 1; ; level++ {
		k.succeed(left)
		left.next, k.up = k, left.up
		left.gather()
		k.gather()
		if level == height {
			break
		}
		k, left = l.newLink(k), left.up
	}
	k.setBack(left)
	l.setPrev(n.next(), n)
	return n
}

// removeNode unlinks an empty node.
func (l *List) removeNode(n *node) {
	for k, left := &n.base, &n.prev.base; k != nil && k.node == n; k, left = k.up, left.up {
		left.succeed(k)
		left.gather()
		if k.down != nil {
			l.bytes -= linkSize
		}
	}
	for ; l.levels > 1 && l.top.next == nil; l.levels-- {
		l.top = l.top.down
		l.bytes -= linkSize
		for k := l.top; k != nil; k = k.next {
			k.up = nil
		}
	}
	l.setPrev(n.next(), n.prev)
	l.releaseID(n.id)
	l.bytes -= l.nodeSize()
}

// releaseID hands a free ID to the last node, so that the table of nodes can shrink.
func (l *List) releaseID(id uint32) {
	if last := l.nodes.Pop(); last.id != id {
		last.id, *l.nodes.At(int(id)) = id, last
		last.claim(last.entries)
	}
}

// claim marks entries as n's.
func (n *node) claim(entries []Entry) {
	for _, e := range entries {
		e.setNodeID(n.id)
	}
}

// setPrev records that prev comes before n, where nil is the end of the list.
func (l *List) setPrev(n, prev *node) {
	if n == nil {
		l.tail = prev
	} else {
		n.prev = prev
	}
}

func (l *List) newLink(down *link) *link {
	l.bytes += linkSize
	return &link{down: down, node: down.node}
}

var (
	listSize = mem.ScanSize(mem.SizeOf[List]())
	linkSize = mem.ScanSize(mem.SizeOf[link]())
)

func (l *List) nodeSize() int {
	return mem.ScanSize(mem.SizeOf[node]()) + mem.ScanSize(l.blockSize*mem.SizeOf[Entry]())
}
