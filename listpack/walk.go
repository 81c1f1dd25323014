package listpack

import "iter"

// All yields the entries from first to last. The list must not change meanwhile.
func (l *List) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) { l.Walk(l.First(), yield) }
}

// Backward yields the entries from last to first. The list must not change meanwhile.
func (l *List) Backward() iter.Seq[Entry] {
	return func(yield func(Entry) bool) { l.WalkBack(l.Last(), yield) }
}

// Walk visits the entries from p to the last. It stops and reports false when visit does.
func (l *List) Walk(p Pos, visit func(Entry) bool) bool {
	for b, at := l.b, l.offset(p); at < len(b)-1; {
		var e Entry
		if e, at = decode(b, at); !visit(e) {
			return false
		}
	}
	return true
}

// WalkBack is [List.Walk] from p to the first entry.
func (l *List) WalkBack(p Pos, visit func(Entry) bool) bool {
	if p == End {
		return true
	}
	for b, at := l.b, int(p); ; at = before(b, at) {
		if e, _ := decode(b, at); !visit(e) {
			return false
		}
		if at == headerSize {
			return true
		}
	}
}
