package ziplist

import (
	"strings"

	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/mem"
)

// stageSize is the stack space in which a change is encoded before the list moves, since
// values may be views of the list. Larger changes spill to the heap.
const stageSize = 128

// Append adds values at the end.
func (l *List) Append(values ...string) bool { return l.Insert(End, values...) }

// Insert adds values before p, moving the rest of the list once. Before End is at the end.
func (l *List) Insert(p Pos, values ...string) bool {
	if !l.hasRoom(values...) {
		return false
	}
	l.widened = 0
	if len(values) > 0 {
		l.splice(p, 0, values...)
	}
	return true
}

// Replace overwrites the entry at p. It reports false at End. As in Redis, a value that
// takes another number of bytes is a deletion and then an insertion, and both can cascade.
func (l *List) Replace(p Pos, value string) bool {
	if p == End || !l.hasRoom(value) {
		return false
	}
	l.widened = 0
	encoded := appendValue(make([]byte, 0, stageSize), value)
	if old := measure(l.b[p:]); old.head+old.data == len(encoded) {
		copy(l.b[int(p)+old.prevlen:], encoded)
		return true
	}

	value = strings.Clone(value) // it may be a view of bytes that the deletion moves
	l.splice(p, 1)
	l.splice(l.at(int(p)), 0, value)
	return true
}

// Delete removes up to n entries from p on, and returns the position of the one that followed.
// A cascade can leave the list larger than it was.
func (l *List) Delete(p Pos, n int) Pos {
	if l.widened = 0; p == End || n <= 0 {
		return p
	}
	l.splice(p, n)
	return l.at(int(p))
}

// Cascade returns how many entries the last change forced to widen their prevlen.
func (l *List) Cascade() int { return l.widened }

func (l *List) hasRoom(values ...string) bool {
	room := MaxSize - l.Size()
	for _, v := range values {
		if len(v) > room-maxOverhead {
			return false
		}
		room -= len(v) + maxOverhead
	}
	return true
}

// A patch is the bytes that will replace the range from:to of a list.
type patch struct {
	bytes    []byte
	from, to int
	prevSize int // of the last whole entry in bytes, or else of the one before from
}

// splice replaces up to n entries from p on with values.
func (l *List) splice(p Pos, n int, values ...string) {
	if l.b == nil {
		*l = l.Clone()
	}
	end := len(l.b) - 1
	c := patch{bytes: make([]byte, 0, stageSize), from: int(p)}
	if p == End {
		c.from = end
	}
	if before := l.Prev(p); before != End {
		c.prevSize = c.from - int(before)
	}
	removed := 0
	for c.to = c.from; removed < n && c.to < end; removed++ {
		c.to += measure(l.b[c.to:]).size()
	}
	for _, v := range values {
		start := len(c.bytes)
		c.bytes = appendValue(appendPrevlen(c.bytes, c.prevSize, prevlenWidth(c.prevSize)), v)
		c.prevSize = len(c.bytes) - start
	}
	// Redis narrows the neighbour's prevlen, unless an insertion would then shorten the list.
	narrow := len(values) == 0 || c.prevSize >= widePrevlen-1
	l.apply(l.cascade(c, narrow), len(values)-removed)
}

// cascade extends c over the entries that follow, for as long as a new prevlen changes their
// size. Gathering them first lets the rest of the list move once, not once for each.
func (l *List) cascade(c patch, narrow bool) patch {
	for ; c.to < len(l.b)-1; narrow = false {
		old, width := measure(l.b[c.to:]), prevlenWidth(c.prevSize)
		if !narrow {
			width = max(width, old.prevlen)
		}
		c.bytes = appendPrevlen(c.bytes, c.prevSize, width)
		c.to += old.prevlen
		if width == old.prevlen {
			break
		}
		if width > old.prevlen {
			l.widened++
		}
		rest := old.head + old.data
		c.bytes = append(c.bytes, l.b[c.to:c.to+rest]...)
		c.to, c.prevSize = c.to+rest, width+rest
	}
	return c
}

// apply writes c into the list, and updates the header for a change of delta entries.
func (l *List) apply(c patch, delta int) {
	old := l.b
	size := len(old) + len(c.bytes) - (c.to - c.from)
	lastSize := len(old) - 1 - int(le.Uint32(old[tailOffset:]))
	if c.to == len(old)-1 {
		lastSize = c.prevSize
	}
	if size > cap(old) || mem.Size(size) <= cap(old)/2 {
		l.b = mem.Regrow(size, len(old))
		copy(l.b, old[:c.from])
	}
	l.b = l.b[:size]
	copy(l.b[c.from+len(c.bytes):], old[c.to:])
	copy(l.b[c.from:], c.bytes)

	le.PutUint32(l.b, uint32(size))
	le.PutUint32(l.b[tailOffset:], uint32(size-1-lastSize))
	count := int(le.Uint16(l.b[countOffset:]))
	if count == countUnknown && delta < 0 {
		count, delta = l.Index(End), 0
	}
	le.PutUint16(l.b[countOffset:], uint16(min(count+delta, countUnknown)))
	if invariants.Enabled {
		invariants.Must(validate(l.b))
	}
}
