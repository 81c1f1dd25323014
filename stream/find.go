package stream

import "github.com/marrow/marrow/listpack"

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
