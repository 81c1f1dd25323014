package stream

import (
	"iter"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Compact frees the entries that are marked as deleted, and moves each node to memory of its own size.
// It works as it is iterated, and yields about how many bytes each short step handled. The loop body may change the stream.
func (s *Stream) Compact() iter.Seq[int] {
	return func(yield func(int) bool) {
		for n, end := s.nodes.ceiling(ID{}), s.lastID; n != nil && !end.Less(n.base); n = s.step(n, forward) {
			if n.pack.Size() <= mem.MaxCopy {
				s.replace(n, n.compacted())
			}
			if !yield(min(n.memoryUsage(), mem.MaxCopy)) {
				return
			}
		}
	}
}

func (s *Stream) replace(old, n *node) {
	s.nodes.set(n.base, n)
	s.bytes += n.memoryUsage() - old.memoryUsage()
	if s.tail == old {
		s.tail = n
	}
}

// compacted returns a copy without deleted entries. The last stays, as it says where the node ends.
func (n *node) compacted() *node {
	c := *n
	if n.deleted > 0 {
		c.pack = n.pack.Slice(n.pack.First(), n.pack.Skip(n.names(), int(n.fields)+1))
		c.front, c.finger, c.deleted = int32(c.end()), 0, 0
		c.pack.Grow(n.pack.Size() - c.pack.Size())
		for r := (row{next: listpack.Pos(c.front)}); r.next < n.end(); {
			if n.read(&r, r.next); r.isLive() || r.next == n.end() {
				entry := n.pack.Slice(r.at, r.next)
				c.pack.Concat(&entry)
				c.deleted += int32(r.flags & flagDeleted)
			}
		}
		c.recount()
	}
	c.pack = c.pack.Clone()
	return &c
}
