package skiplist

import (
	"fmt"

	"github.com/marrow/marrow/internal/invariants"
)

// verifyUpTo keeps the invariants build from taking quadratic time over long lists.
const verifyUpTo = 256

func (l *List) verify() {
	if invariants.Enabled && l.length <= verifyUpTo {
		invariants.Must(l.check())
	}
}

// check returns the first flaw in the list's structure.
func (l *List) check() error {
	rank, bytes, prev := 0, (l.levels-1)*linkSize, &l.head
	var last Entry
	for n := l.head.next(); n != nil; prev, n = n, n.next() {
		if len(n.entries) == 0 || cap(n.entries) != l.blockSize || n.base.span != len(n.entries) {
			return fmt.Errorf("skiplist: the block at rank %d has the wrong size", rank)
		}
		if n.prev != prev || *l.nodes.At(int(n.id)) != n || n.rank() != rank {
			return fmt.Errorf("skiplist: the node at rank %d is linked wrongly", rank)
		}
		for _, e := range n.entries {
			if e.nodeID() != n.id || rank > 0 && e.before(last.Member(), last.Score()) {
				return fmt.Errorf("skiplist: the entry at rank %d is out of place", rank)
			}
			last, rank, bytes = e, rank+1, bytes+e.memoryUsage()
		}
		bytes += l.nodeSize() + (len(n.spans())-1)*linkSize
	}
	if prev != l.tail || rank != l.length || bytes != l.bytes {
		return fmt.Errorf("skiplist: found %d entries in %d bytes, expected %d in %d, or another tail", rank, bytes, l.length, l.bytes)
	}
	return l.checkLinks()
}

func (l *List) checkLinks() error {
	for head, level := l.top, l.levels; head != nil; head, level = head.down, level-1 {
		rank := 0
		for k := head; k != nil; k = k.next {
			if k != head && (k.node.rank() != rank || k.first != k.node.entries[0] || k.score != k.first.Score()) {
				return fmt.Errorf("skiplist: the link at level %d, rank %d is stale", level, rank)
			}
			rank += k.span
		}
		if rank != l.length {
			return fmt.Errorf("skiplist: level %d spans %d of %d entries", level, rank, l.length)
		}
	}
	return nil
}
