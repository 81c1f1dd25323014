package dict

// Compact moves, in one go, to the fewest buckets that hold the entries. The table may then grow at the next insertion.
func (t *Table[E]) Compact() {
	t.finishResize()
	n := t.len / 5 * 4
	for homesFor[E](n)*growAt < t.len {
		n += t.len/256 + 1
	}
	if homesFor[E](n) < t.main.homes {
		t.resize(n)
		t.finishResize()
	}
}

func (t *Table[E]) finishResize() {
	for t.Rehashing() {
		t.step()
	}
}
