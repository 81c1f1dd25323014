package stream

import (
	"iter"
	"math"

	"github.com/marrow/marrow/listpack"
)

type direction bool

const (
	forward  direction = false
	backward direction = true
)

// nodeAt returns the only node that could hold an ID, or nil if the ID is below them all.
func (s *Stream) nodeAt(id ID) *node {
	if s.tail == nil || !id.Less(s.tail.base) {
		return s.tail
	}
	return s.nodes.floor(id)
}

// nodeFrom returns the first node that has an entry, live or not, at or above an ID.
func (s *Stream) nodeFrom(id ID) *node {
	if n := s.nodeAt(id); n != nil && !n.last.Less(id) {
		return n
	}
	return s.nodes.higher(id)
}

// step returns a node's neighbour, or nil.
func (s *Stream) step(n *node, dir direction) *node {
	if dir == backward {
		return s.nodes.lower(n.base)
	}
	return s.nodes.higher(n.base)
}

// find decodes a live entry and returns its node, or nil. If r holds the entry before, that needs
// no search; so r must be new, or from since the entries last changed.
func (s *Stream) find(r *row, id ID) *node {
	n := r.node
	if n != nil && r.id.Less(id) && r.next < n.end() {
		n.read(r, r.next)
	}
	if n == nil || r.id != id {
		if n = s.nodeAt(id); n == nil {
			return nil
		}
		if p := n.seek(r, id); p < n.end() && (r.node != n || r.at != p) {
			n.read(r, p)
		}
	}
	if r.node == nil || r.id != id || !r.isLive() {
		return nil
	}
	return n
}

// visit is find for a change, which may move the node's finger.
func (s *Stream) visit(r *row, id ID) *node {
	n := s.find(r, id)
	if n != nil {
		n.finger = int32(r.at)
	}
	return n
}

// edge returns the ID of the first live entry in a direction.
func (s *Stream) edge(dir direction) (ID, bool) {
	if s.length == 0 {
		return ID{}, false
	}
	n := s.tail
	if dir == forward {
		n = s.nodes.ceiling(ID{})
	}
	for n.live == 0 {
		n = s.step(n, dir)
	}
	var r row
	if dir == forward {
		n.read(&r, listpack.Pos(n.front))
		return r.id, true
	}
	for n.read(&r, n.before(n.end())); !r.isLive(); {
		n.read(&r, n.before(r.at))
	}
	return r.id, true
}

// Contains reports whether there is an entry with the ID.
func (s *Stream) Contains(id ID) bool { return s.find(new(row), id) != nil }

// Get returns the entry with the ID.
func (s *Stream) Get(id ID) (Entry, bool) { return only(s.Range(id, id, 1)) }

// First returns the entry with the lowest ID.
func (s *Stream) First() (Entry, bool) { return only(s.Range(ID{}, MaxID(), 1)) }

// Last returns the entry with the highest ID.
func (s *Stream) Last() (Entry, bool) { return only(s.RevRange(MaxID(), ID{}, 1)) }

func only(entries []Entry) (Entry, bool) {
	if len(entries) == 0 {
		return Entry{}, false
	}
	return entries[0], true
}

// Range returns up to count entries from start to end, both included. Count 0 is no limit, as everywhere in this package.
func (s *Stream) Range(start, end ID, count int) []Entry {
	var c collector
	s.collect(&c, start, end, orAll(count), forward)
	return c.entries
}

// RevRange is [Stream.Range] from the highest ID down.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	var c collector
	s.collect(&c, start, end, orAll(count), backward)
	return c.entries
}

func orAll(count int) int {
	if count <= 0 {
		return math.MaxInt
	}
	return count
}

// collect adds entries until c has count in all.
func (s *Stream) collect(c *collector, start, end ID, count int, dir direction) {
	if end.Less(start) {
		return
	}
	var n *node
	if dir == forward {
		n = s.nodeFrom(start)
	} else {
		n = s.nodeAt(end)
	}
	for ; n != nil && !end.Less(n.base) && !n.last.Less(start); n = s.step(n, dir) {
		from, to := n.seek(new(row), start), n.end()
		if end.Less(n.last) {
			after, _ := end.Next()
			to = n.seek(new(row), after)
		}
		if c.addSpan(n, from, to, count, dir); len(c.entries) >= count {
			return
		}
	}
}

// pageSize is how many entries an iterator copies out at a time.
const pageSize = 100

// All yields the entries in order. The loop body may change the stream, but may still be given entries that it has deleted.
func (s *Stream) All() iter.Seq[Entry] {
	return pages(ID{}, ID.Next, func(from ID) []Entry { return s.Range(from, MaxID(), pageSize) })
}

// Backward is [Stream.All] from the highest ID down.
func (s *Stream) Backward() iter.Seq[Entry] {
	return pages(MaxID(), ID.Prev, func(from ID) []Entry { return s.RevRange(from, ID{}, pageSize) })
}

func pages(first ID, beyond func(ID) (ID, bool), fetch func(from ID) []Entry) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for from, more := first, true; more; {
			page := fetch(from)
			for _, e := range page {
				if !yield(e) {
					return
				}
			}
			if len(page) == 0 {
				return
			}
			from, more = beyond(page[len(page)-1].ID)
		}
	}
}
