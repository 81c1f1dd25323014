package listpack

import (
	"iter"

	"github.com/marrow/marrow/internal/mem"
)

// List is a listpack. Copies of a List share its bytes; [List.Clone] makes one that does not.
type List struct {
	b []byte // the whole encoding, or nothing
}

// Pos is the byte offset of an entry. It must come from the list that it is used on.
type Pos int

// End is the position beyond either end of a list. It also stands for "not found".
const End Pos = 0

// New returns a list of the values, which is empty if they exceed [MaxSize].
func New(values ...string) *List {
	l := new(List)
	l.Append(values...)
	return l
}

// Wrap adopts the result of [List.Bytes] without copying or checking it. Changes use its
// spare capacity. Nil gives an empty list. For bytes from outside, use [FromBytes].
func Wrap(trusted []byte) List { return List{trusted} }

// Bytes lends the encoding, with its spare capacity, until the next change.
func (l *List) Bytes() []byte {
	if len(l.b) == 0 {
		return []byte{EmptySize, 0, 0, 0, 0, 0, tagEnd}
	}
	return l.b
}

// Size returns the length of the encoding.
func (l *List) Size() int { return max(len(l.b), EmptySize) }

// MemoryUsage returns the heap bytes that the encoding holds.
func (l *List) MemoryUsage() int { return mem.Size(cap(l.b)) }

// Clone returns a copy with no more capacity than it needs.
func (l *List) Clone() List {
	if len(l.b) == 0 {
		return List{}
	}
	return List{cloneBytes(l.b)}
}

// Len returns the number of entries. From 65535 up it has to count them.
func (l *List) Len() int {
	if len(l.b) == 0 {
		return 0
	}
	if n := le.Uint16(l.b[countOffset:]); n != countUnknown {
		return int(n)
	}
	return count(l.b, headerSize, len(l.b)-1)
}

// count returns the number of entries in b[from:to].
func count(b []byte, from, to int) (n int) {
	for ; from < to; from = after(b, from) {
		n++
	}
	return n
}

// pos turns the offset of the end marker into End, and offset undoes that.
func (l *List) pos(offset int) Pos {
	if offset >= len(l.b)-1 {
		return End
	}
	return Pos(offset)
}

func (l *List) offset(p Pos) int {
	if p == End {
		return l.Size() - 1
	}
	return int(p)
}

// First returns the position of the first entry, or End.
func (l *List) First() Pos { return l.pos(headerSize) }

// Last returns the position of the last entry, or End.
func (l *List) Last() Pos { return l.Prev(End) }

// Next returns the position after p. End follows the last entry, and the first follows End.
func (l *List) Next(p Pos) Pos {
	if p == End {
		return l.First()
	}
	return l.pos(after(l.b, int(p)))
}

// Prev undoes [List.Next].
func (l *List) Prev(p Pos) Pos {
	at := l.offset(p)
	if at == headerSize {
		return End
	}
	return Pos(before(l.b, at))
}

// Skip returns the position n entries after p, or End if there is none.
func (l *List) Skip(p Pos, n int) Pos {
	b, at := l.b, l.offset(p)
	for ; n > 0 && at < len(b)-1; n-- {
		at = after(b, at)
	}
	return l.pos(at)
}

// Seek returns the position of an index, or End if it is out of range. Negative indexes
// count from the end: -1 is the last entry. It walks from the nearer end.
func (l *List) Seek(index int) Pos {
	n := l.Len()
	if index < 0 {
		index += n
	}
	if index < 0 || index >= n {
		return End
	}
	if index < (n+1)/2 {
		return Pos(skipForward(l.b, index))
	}
	return Pos(skipBack(l.b, n-index))
}

// skipForward returns the offset that follows the first n entries. Each step has to wait for a load, but
// for those through a first run of entries of one size, as IDs and times are, which the processor predicts.
func skipForward(b []byte, n int) int {
	at, tag := headerSize, b[headerSize]
	for size := int(fixedSize[tag]); n > 0 && size != 0 && b[at] == tag; n-- {
		at += size
	}
	for ; n > 0; n-- {
		at = after(b, at)
	}
	return at
}

// skipBack is skipForward for the offset of the last n entries.
func skipBack(b []byte, n int) int {
	at := len(b) - 1
	for backlen := b[at-1]; n > 0 && backlen < 0x80 && b[at-1] == backlen; n-- {
		at -= int(backlen) + 1
	}
	for ; n > 0; n-- {
		at = before(b, at)
	}
	return at
}

// Index returns the number of entries before p.
func (l *List) Index(p Pos) int { return count(l.b, headerSize, l.offset(p)) }

// At returns the entry at p, which at End is the empty string.
func (l *List) At(p Pos) Entry {
	if p == End {
		return Entry{}
	}
	e, _ := decode(l.b, int(p))
	return e
}

// Read returns the entry at p and the position after it, for the price of [List.At].
func (l *List) Read(p Pos) (Entry, Pos) {
	if p == End {
		return Entry{}, End
	}
	e, next := decode(l.b, int(p))
	return e, l.pos(next)
}

// Get returns the entry at an index, counted as in [List.Seek].
func (l *List) Get(index int) (Entry, bool) {
	p := l.Seek(index)
	return l.At(p), p != End
}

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

// Span returns the position of an index, which is not negative, and the one n entries later. Either may be End.
func (l *List) Span(index, n int) (from, to Pos) {
	if from = l.Seek(index); n < l.Len()-index {
		to = l.Skip(from, n)
	}
	return from, to
}
