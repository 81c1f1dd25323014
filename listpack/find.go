package listpack

import "iter"

// Every value has exactly one encoding, so a search compares bytes and decodes almost nothing.

// probe recognizes one value. Its two bytes turn away most others: keys tend to share a
// prefix, and to differ in their last character, or as integers in their lowest byte.
type probe struct {
	tag, telling byte
	tellingAt    int // offset within the entry
}

func newProbe(e Entry) probe {
	tag, head := e.head()
	switch n := len(e.text); {
	case n > 0:
		return probe{tag, e.text[n-1], head + n - 1}
	case head > 1:
		return probe{tag, byte(e.n), 1}
	}
	return probe{tag, tag, 0}
}

func (pr probe) admits(b []byte, at int) bool {
	return b[at] == pr.tag && at+pr.tellingAt < len(b) && b[at+pr.tellingAt] == pr.telling
}

func holds(b []byte, at int, want Entry) bool {
	e, _ := decode(b, at)
	return e == want
}

// Find returns the first position from p on that holds value, or End. It looks at every
// stride-th entry: 1 for all, 2 for the fields of field-value pairs.
func (l *List) Find(p Pos, value string, stride int) Pos {
	b, from, want := l.b, l.offset(p), Of(value)
	if scans(b, value) {
		if at := scan(b, from, want); at < 0 {
			return End
		} else if stride <= 1 && leadsRecord(b, from, at, 1) {
			return Pos(at)
		}
	}
	pr, skip := newProbe(want), 0
	for at := from; at < len(b)-1; at = after(b, at) {
		if skip--; skip > 0 {
			continue
		}
		if pr.admits(b, at) && holds(b, at, want) {
			return Pos(at)
		}
		skip = max(stride, 1)
	}
	return End
}

// Indexes yields the index of each entry that holds value among the first limit, or if backward
// is set, among the last limit and from last to first. The list must not change meanwhile.
func (l *List) Indexes(value string, limit int, backward bool) iter.Seq[int] {
	return func(yield func(int) bool) { l.indexes(value, limit, backward, yield) }
}

func (l *List) indexes(value string, limit int, backward bool, yield func(int) bool) {
	b, want := l.b, Of(value)
	if scans(b, value) && scan(b, headerSize, want) < 0 {
		return
	}
	pr, n := newProbe(want), l.Len()
	limit = min(limit, n)
	for at, i := headerSize, 0; !backward && i < limit; at, i = after(b, at), i+1 {
		if pr.admits(b, at) && holds(b, at, want) && !yield(i) {
			return
		}
	}
	for at, i := len(b)-1, 0; backward && i < limit; i++ {
		if at = before(b, at); pr.admits(b, at) && holds(b, at, want) && !yield(n-1-i) {
			return
		}
	}
}

// Lookup is a faster [List.Find] for a list of whole records, each of stride entries and led
// by a key that occurs once: a set with stride 1, a hash with 2. It returns the key's position.
func (l *List) Lookup(key string, stride int) Pos {
	b, want := l.b, Of(key)
	if scans(b, key) {
		if at := scan(b, headerSize, want); at < 0 {
			return End
		} else if leadsRecord(b, headerSize, at, stride) {
			return Pos(at)
		}
	}
	// Each step waits for the load before it, so the processor can run two walks, one from
	// each end, in the time of one.
	pr := newProbe(want)
	for front, back := headerSize, len(b)-1; front < back; {
		if pr.admits(b, front) && holds(b, front, want) {
			return Pos(front)
		}
		front, back = after(b, front), before(b, back)
		for n := stride; n > 1 && back > headerSize; n-- {
			front, back = after(b, front), before(b, back)
		}
		if pr.admits(b, back) && holds(b, back, want) {
			return Pos(back)
		}
	}
	return End
}
