package listpack

import "github.com/marrow/marrow/internal/mem"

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
// spare capacity. Nil gives an empty list. For bytes from outside, use [Load] or [FromBytes].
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
func (l *List) Len() int { return lenOr(l.b, countAll) }

// lenOr takes the rare case as a function, since a direct call would keep [List.Len] from being inlined.
func lenOr(b []byte, rare func([]byte) int) int {
	if len(b) >= headerSize {
		if n := int(b[countOffset]) | int(b[countOffset+1])<<8; n != countUnknown {
			return n
		}
	}
	return rare(b)
}

func countAll(b []byte) int { return count(b, headerSize, len(b)-1) }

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
