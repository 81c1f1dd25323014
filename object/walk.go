package object

import (
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
)

// Walk is a faster [Hash.All] that also gives deadlines. It lends the strings only for the visit, which must not change h.
func (h *Hash) Walk(visit func(field, value string, deadline int64)) {
	if h.items.table != nil {
		h.items.table.walk(visit)
		return
	}
	var (
		pack   = &h.items.pack
		number [2]digits
	)
	for p := pack.First(); p != listpack.End; {
		var field, value, last listpack.Entry
		field, p = pack.Read(p)
		if value, p = pack.Read(p); h.timed {
			last, p = pack.Read(p)
		}
		deadline, _ := last.Int()
		visit(number[0].lend(field), number[1].lend(value), deadline)
	}
}

// Walk is a faster [Set.All]. It lends each member only for the visit, which must not change s.
func (s *Set) Walk(visit func(member string)) {
	if s.items.table != nil {
		s.items.table.walk(func(member, _ string, _ int64) { visit(member) })
		return
	}
	var number digits
	for v := range s.ints.All() {
		visit(number.lend(listpack.OfInt(v)))
	}
	for e := range s.items.pack.All() {
		visit(number.lend(e))
	}
}

func (t *itemTable) walk(visit func(key, value string, deadline int64)) {
	for batch := range t.batches() {
		t.warm(batch)
		for _, it := range batch {
			key, value := t.read(it)
			visit(key, value, t.deadline(it))
		}
	}
}

// WalkBack is a faster [ZSet.Backward], during which z must not change.
func (z *ZSet) WalkBack(visit func(member string, score float64)) {
	if z.big != nil {
		z.big.WalkBack(visit)
		return
	}
	texts, p := z.small.texts(z.Len()), listpack.End
	for range z.Len() {
		p = z.small.Prev(z.small.Prev(p))
		m := z.small.read(p, &texts)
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
	visit(quicklist.Node{Bytes: l.packed.Bytes(), Size: l.packed.Size(), Len: l.packed.Len()})
}
