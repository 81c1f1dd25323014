package mem

import (
	"math/bits"
	"slices"
)

const (
	maxSmall = 32 << 10 // larger objects take whole pages
	pageSize = 8 << 10

	// Objects under 16 bytes share a block that lives as long as any of them,
	// so each can come to cost the whole block.
	minBlock = 16

	// An object with pointers that is larger than headerFrom carries a type header.
	headerFrom = bits.UintSize * bits.UintSize / 8
	headerSize = 8
)

// classes maps a size in 8-byte words to its size class. It is read off the
// running allocator, so it stays right across Go releases.
var classes = func() (table [maxSmall/8 + 1]uint16) {
	class := minBlock
	for words := 1; words < len(table); words++ {
		if words*8 > class {
			class = cap(slices.Grow([]byte(nil), words*8))
		}
		table[words] = uint16(class)
	}
	return table
}()

// Size returns the heap bytes that n pointer-free bytes occupy.
func Size(n int) int {
	if n <= maxSmall {
		return int(classes[(n+7)>>3])
	}
	return (n + pageSize - 1) &^ (pageSize - 1)
}

// ScanSize is [Size] for an object that holds pointers.
func ScanSize(n int) int {
	if n > headerFrom && n <= maxSmall-headerSize {
		n += headerSize
	}
	return Size(n)
}

// Alloc returns n zero bytes whose capacity is all that the allocator sets aside for them.
func Alloc(n int) []byte { return make([]byte, n, Size(n)) }

// Regrow is [Alloc] for n bytes that replace a buffer of old. Size classes keep the growth of a small buffer
// amortized, and this adds the room that does the same for one far beyond any compact encoding's usual bound.
func Regrow(n, old int) []byte {
	const huge = 128 << 10
	if old < huge || n <= old {
		return Alloc(n)
	}
	return Alloc(max(n, old+old/4))[:n]
}
