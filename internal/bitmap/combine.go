package bitmap

import "github.com/marrow/marrow/internal/vector"

// Op says which bits [Combine] sets.
type Op uint8

// The operations of BITOP.
const (
	And   Op = iota // those set in every source
	Or              // in any source
	Xor             // in an odd number of sources
	Not             // not in the only source
	Diff            // in the first source and no other
	Diff1           // not in the first source, but in another
	AndOr           // in the first source and another
	One             // in exactly one source
)

// blockSize keeps a block of the result in the fastest cache while every source passes over it.
const blockSize = 4096

// Accumulates reports whether op is done with a block of the first source before it writes that of the result.
func (op Op) Accumulates() bool { return op != Diff1 && op != AndOr }

// Combine fills dst from one or more sources, which are no longer than it and do not overlap it.
// If op [Op.Accumulates], the first may be dst itself.
func Combine(op Op, dst []byte, sources [][]byte) {
	if op == One && len(sources) <= 2 {
		op = Xor
	}
	for at := 0; at < len(dst); at += blockSize {
		b := block{dst[at:min(at+blockSize, len(dst))], at}
		switch first, rest := sources[0], sources[1:]; op {
		case And:
			b.fold(and, first, rest)
		case Or:
			b.fold(or, first, rest)
		case Xor:
			b.fold(xor, first, rest)
		case Not:
			not(b.dst, b.of(first))
		case Diff:
			b.fold(andNot, first, rest)
		case Diff1:
			b.fold(or, rest[0], rest[1:])
			andNot(b.dst, b.dst, b.of(first))
		case AndOr:
			b.fold(or, rest[0], rest[1:])
			and(b.dst, b.dst, b.of(first))
		case One:
			b.exactlyOne(sources)
		}
	}
}

// A block is a part of the result, and its offset.
type block struct {
	dst []byte
	at  int
}

// of returns as much of a source as lies beside the block.
func (b block) of(source []byte) []byte {
	return source[min(b.at, len(source)):min(b.at+len(b.dst), len(source))]
}

func (b block) fold(step func(dst, x, y []byte), first []byte, rest [][]byte) {
	x := b.of(first)
	if len(x) < len(b.dst) || len(rest) == 0 {
		clear(b.dst[copy(b.dst, x):])
		x = b.dst
	}
	for _, source := range rest {
		step(b.dst, x, b.of(source))
		x = b.dst
	}
}

func (b block) exactlyOne(sources [][]byte) {
	var buffers [2][blockSize]byte
	twice, both := buffers[0][:len(b.dst)], buffers[1][:len(b.dst)]
	b.fold(or, sources[0], nil)
	for _, source := range sources[1:] {
		and(both, b.dst, b.of(source))
		or(twice, twice, both)
		xor(b.dst, b.dst, b.of(source))
	}
	andNot(b.dst, b.dst, twice)
}

// In each of these x is as long as dst, and may be dst. A shorter y is padded with zeros.

func and(dst, x, y []byte) {
	vector.And(dst, x, y)
	clear(dst[len(y):])
}

func andNot(dst, x, y []byte) {
	vector.AndNot(dst, x, y)
	copy(dst[len(y):], x[len(y):])
}

func or(dst, x, y []byte) {
	vector.Or(dst, x, y)
	copy(dst[len(y):], x[len(y):])
}

func xor(dst, x, y []byte) {
	vector.Xor(dst, x, y)
	copy(dst[len(y):], x[len(y):])
}

func not(dst, y []byte) { xor(dst, allOnes[:len(dst)], y) }
