package listpack

import (
	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/mem"
)

const (
	stageSize  = 160 // holds a field and a value of 64 bytes each
	shrinkFrom = 64  // a smaller allocation is not worth replacing
)

// Append adds values at the end.
func (l *List) Append(values ...string) bool { return l.Insert(End, values...) }

// Insert adds values before p, moving the rest of the list once. Before End is at the end.
func (l *List) Insert(p Pos, values ...string) bool {
	if len(values) == 1 {
		return l.Splice(p, 0, Of(values[0]))
	}
	var few [16]Entry
	entries := few[:0]
	if len(values) > len(few) {
		entries = make([]Entry, 0, len(values))
	}
	for _, v := range values {
		entries = append(entries, Of(v))
	}
	return l.Splice(p, 0, entries...)
}

// Replace overwrites the entry at p. It reports false at End.
func (l *List) Replace(p Pos, value string) bool {
	if p == End {
		return false
	}
	e := Of(value)
	if n := len(e.text); n > 0 && n < tagInt13-tagStr6 && l.b[p] == tagStr6|byte(n) { // only the text differs
		copy(l.b[p+1:], e.text)
		return true
	}
	return l.Splice(p, 1, e)
}

// Delete removes up to n entries from p on, and returns the position of the one that followed.
func (l *List) Delete(p Pos, n int) Pos {
	if p == End {
		return End
	}
	l.Splice(p, n)
	return l.pos(int(p))
}

// Splice replaces up to n entries from p on with others. It is the general form of
// Append, Insert, Replace and Delete, and takes integers without formatting them.
func (l *List) Splice(p Pos, n int, entries ...Entry) bool {
	size := 0
	for _, e := range entries {
		if len(e.text) > MaxSize-size {
			return false
		}
		size += e.Size()
	}
	if len(l.b) == 0 {
		if size == 0 || size > MaxSize-EmptySize {
			return size == 0
		}
		l.Grow(size)
	}
	old := l.b
	from := l.offset(p)
	to, removed := from, 0
	for ; removed < n && to < len(old)-1; removed++ {
		to = after(old, to)
	}
	kept := len(old) - (to - from)
	if size > MaxSize-kept {
		return false
	}
	switch total := kept + size; {
	case total > cap(old) || wasteful(total, cap(old)) && total < len(old):
		l.b = mem.Regrow(total, len(old))
		copy(l.b, old[:from])
		putAll(l.b[from:], entries)
		copy(l.b[from+size:], old[to:])
	case size == 0:
		l.b = old[:from+copy(old[from:], old[to:])]
	case from == len(old)-1, total == len(old) && len(entries) == 1 && removed == 1: // no other entry moves
		l.b = l.b[:total]
		putAll(l.b[from:], entries)
	default:
		l.overwrite(from, to, size, entries)
	}
	l.seal(len(entries) - removed)
	return true
}

// overwrite puts size bytes of entries in place of b[from:to], within the capacity.
// It encodes them first, since they may be views of the bytes that move.
func (l *List) overwrite(from, to, size int, entries []Entry) {
	var stage [stageSize]byte
	staged := stage[:]
	if size > stageSize {
		staged = make([]byte, size)
	}
	putAll(staged, entries)
	if from+size != to {
		tail := l.b[to:]
		l.b = l.b[:from+size+len(tail)]
		copy(l.b[from+size:], tail)
	}
	copy(l.b[from:], staged[:size])
}

func putAll(dst []byte, entries []Entry) {
	for _, e := range entries {
		dst = dst[e.put(dst):]
	}
}

// Move takes up to n entries from p on, and puts them before the one at to. If that is among them, nothing moves.
func (l *List) Move(p Pos, n int, to Pos) {
	from, end, at := l.offset(p), l.offset(l.Skip(p, n)), l.offset(to)
	if at >= from && at <= end {
		return
	}
	var stage [stageSize]byte
	moved := append(stage[:0], l.b[from:end]...)
	if at < from {
		copy(l.b[at+len(moved):], l.b[at:from])
	} else {
		at = from + copy(l.b[from:], l.b[end:at])
	}
	copy(l.b[at:], moved)
	l.seal(0)
}

// Slice returns a copy of the entries from one position up to, but not including, another.
func (l *List) Slice(from, to Pos) List {
	var part List
	if start, end := l.offset(from), l.offset(to); start < end {
		part.appendEncoded(l.b[start:end], count(l.b, start, end))
	}
	return part
}

// Concat appends the entries of other.
func (l *List) Concat(other *List) bool {
	if other.Size()-EmptySize > MaxSize-l.Size() {
		return false
	}
	if other.Size() > EmptySize {
		l.appendEncoded(other.b[headerSize:len(other.b)-1], other.Len())
	}
	return true
}

func (l *List) appendEncoded(entries []byte, n int) {
	l.Grow(len(entries))
	at := len(l.b) - 1
	l.b = l.b[:len(l.b)+len(entries)]
	copy(l.b[at:], entries)
	l.seal(n)
}

// Grow makes room for n more bytes of entries, as far as [MaxSize] allows. See [Entry.Size].
func (l *List) Grow(n int) {
	n = max(0, min(n, MaxSize-l.Size()))
	if len(l.b) == 0 {
		l.b = mem.Alloc(EmptySize + n)[:EmptySize]
		l.seal(0)
	} else if n > cap(l.b)-len(l.b) {
		l.b = append(mem.Regrow(len(l.b)+n, len(l.b))[:0], l.b...)
	}
}

// Shrink gives back spare capacity.
func (l *List) Shrink() {
	if mem.Size(len(l.b)) < cap(l.b) {
		*l = l.Clone()
	}
}

func cloneBytes(b []byte) []byte {
	size := mem.Size(len(b))
	clone := make([]byte, size) // in this form, the compiler zeroes only what is not copied to
	copy(clone, b)
	return clone[:len(b)]
}

func wasteful(size, capacity int) bool {
	return size <= capacity/2 && capacity >= shrinkFrom && mem.Size(size) <= capacity/2
}

// seal ends a change. A Deque only stamps, so that its O(1) changes stay so when self-checks are on.
func (l *List) seal(delta int) {
	l.stamp(delta)
	if invariants.Enabled {
		invariants.Must(validate(l.b, func(Entry) {}))
	}
}

// stamp brings the header and the end marker up to date, after the count changed by delta.
func (l *List) stamp(delta int) {
	b := l.b
	b[len(b)-1] = tagEnd
	n := int(le.Uint16(b[countOffset:]))
	if n == countUnknown && delta < 0 {
		n = count(b, headerSize, len(b)-1)
	} else {
		n += delta
	}
	le.PutUint32(b, uint32(len(b)))
	le.PutUint16(b[countOffset:], uint16(min(n, countUnknown)))
}
