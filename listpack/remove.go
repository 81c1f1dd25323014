package listpack

import "github.com/marrow/marrow/internal/mem"

// DeleteFunc removes in one pass the entries from p on for which drop is true, and returns
// how many. It calls drop once for each, in order; drop must not keep the entry or use the list.
func (l *List) DeleteFunc(p Pos, drop func(Entry) bool) (removed int) {
	b, at := l.b, l.offset(p)
	written, run := at, at // b[run:at] is kept, but has yet to move down to b[written:]
	for at < len(b)-1 {
		e, next := decode(b, at)
		if drop(e) {
			written += copy(b[written:], b[run:at])
			run = next
			removed++
		}
		at = next
	}
	if removed > 0 {
		l.b = l.b[:written+copy(b[written:], b[run:])]
		l.seal(-removed)
		if wasteful(len(l.b), cap(l.b)) {
			l.Shrink()
		}
	}
	return removed
}

// Remove deletes the first n entries that hold value, and returns how many there were.
func (l *List) Remove(value string, n int) int {
	return l.removeFrom(l.Find(l.First(), value, 1), Of(value), n)
}

// RemoveLast is [List.Remove] for the last n.
func (l *List) RemoveLast(value string, n int) int {
	want, from, found := Of(value), End, 0
	for p := l.Last(); p != End && found < n; p = l.Prev(p) {
		if holds(l.b, int(p), want) {
			from = p
			found++
		}
	}
	return l.removeFrom(from, want, found)
}

// removeFrom deletes n entries equal to want, of which the first is at p.
func (l *List) removeFrom(p Pos, want Entry, n int) int {
	switch {
	case p == End || n <= 0:
		return 0
	case n == 1:
		l.Delete(p, 1)
		return 1
	}
	var stage [stageSize]byte // want may be a view of the bytes that move
	want.text = mem.String(append(stage[:0], want.text...))
	return l.DeleteFunc(p, func(e Entry) bool {
		if e != want {
			return false
		}
		n--
		return n >= 0
	})
}
