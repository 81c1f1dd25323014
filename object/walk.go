package object

import (
	"runtime"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
)

// The walks are the fastest way through a whole value. Unlike All, they lend
// their strings only for the visit, which must not change the value.

// Walk visits each field with its value and its deadline.
func (h *Hash) Walk(visit func(field, value string, deadline int64)) {
	if h.items.table != nil {
		h.items.table.walk(visit)
		return
	}
	p := h.items.pack.First()
	h.items.walk(h.arity(), p, func(field, value string) bool {
		visit(field, value, h.deadlineAt(p))
		p = h.items.pack.Skip(p, int(h.arity()))
		return true
	})
}

// Walk visits each member.
func (s *Set) Walk(visit func(member string)) {
	if s.items.table != nil {
		s.items.table.walk(func(member, _ string, _ int64) { visit(member) })
		return
	}
	s.Scan(0, s.Len(), visit)
}

func (t *itemTable) walk(visit func(key, value string, deadline int64)) {
	ahead := make([]tableItem, 0, 64)
	flush := func() {
		var touched byte
		for _, it := range ahead { // in a loop of its own, so that the cache misses overlap
			touched |= it.p.Bytes(1)[0]
		}
		runtime.KeepAlive(touched)
		for _, it := range ahead {
			key, value := t.read(it)
			visit(key, value, t.deadline(it))
		}
		ahead = ahead[:0]
	}
	for it := range t.items.All() {
		if ahead = append(ahead, *it); len(ahead) == cap(ahead) {
			flush()
		}
	}
	flush()
}

// WalkBack visits each member with its score, highest first.
func (z *ZSet) WalkBack(visit func(member string, score float64)) {
	if z.big != nil {
		z.big.WalkBack(visit)
		return
	}
	texts, p := z.small.texts(z.Len()), listpack.End
	for range z.Len() {
		p = z.small.Prev(z.small.Prev(p))
		m, _ := z.small.read(p, &texts, true)
		visit(m.Member, m.Score)
	}
}

// NodeCount returns how many nodes [List.WalkNodes] visits.
func (l *List) NodeCount() int {
	if l.quick != nil {
		return l.quick.NodeCount()
	}
	return 1
}

// WalkNodes visits the nodes as they are stored. A [Listpack] is one node.
func (l *List) WalkNodes(visit func(quicklist.Node)) {
	if l.quick != nil {
		l.quick.WalkNodes(visit)
		return
	}
	visit(quicklist.Node{Bytes: l.packed.Bytes(), Size: l.packed.Size(), Count: l.packed.Len()})
}
