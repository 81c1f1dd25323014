package listpack

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/marrow/marrow/internal/mem"
)

const (
	// MaxSize is the most bytes that a list can take.
	MaxSize = 1 << 30
	// EmptySize is the bytes that an empty list takes: the header and the end marker.
	EmptySize = headerSize + 1

	headerSize   = 6
	countOffset  = 4
	countUnknown = math.MaxUint16 // the header's count stops here
)

// An entry's first byte. The tags below tagStr32 keep data in their low bits.
const (
	tagStr6  = 0x80 // everything lower is a 7-bit integer
	tagInt13 = 0xc0
	tagStr12 = 0xe0
	tagStr32 = 0xf0
	tagInt16 = 0xf1
	tagInt24 = 0xf2
	tagInt32 = 0xf3
	tagInt64 = 0xf4
	tagEnd   = 0xff
)

var le = binary.LittleEndian

// head returns the entry's first byte, and the size of all that precedes its text and backlen.
func (e Entry) head() (tag byte, size int) {
	if e.isInt {
		return intHead(e.n)
	}
	switch n := len(e.text); {
	case n < 1<<6:
		return tagStr6 | byte(n), 1
	case n < 1<<12:
		return tagStr12 | byte(n>>8), 2
	}
	return tagStr32, 5
}

func intHead(n int64) (tag byte, size int) {
	switch magnitude := n ^ n>>63; {
	case uint64(n) < 1<<7:
		return byte(n), 1
	case magnitude < 1<<12:
		return tagInt13 | byte(n>>8)&0x1f, 2
	case magnitude < 1<<15:
		return tagInt16, 3
	case magnitude < 1<<23:
		return tagInt24, 4
	case magnitude < 1<<31:
		return tagInt32, 5
	}
	return tagInt64, 9
}

// put encodes e at the start of dst, and returns its size.
func (e Entry) put(dst []byte) int {
	if n := len(e.text); n > 0 && n < tagInt13-tagStr6 { // the usual case
		dst[0], dst[n+1] = tagStr6|byte(n), byte(n+1)
		return copy(dst[1:], e.text) + 2
	}
	tag, n := e.head()
	dst[0] = tag
	rest := e.n | int64(len(e.text)) // one of the two is zero
	for i := 1; i < n; i++ {
		dst[i] = byte(rest)
		rest >>= 8
	}
	n += copy(dst[n:], e.text)
	if n < 1<<7 {
		dst[n] = byte(n)
		return n + 1
	}
	size := withBacklen(n)
	putBacklen(dst[n:size], n)
	return size
}

// withBacklen adds to the size of a tag and its data that of their backlen.
func withBacklen(n int) int { return n + (bits.Len32(uint32(n))+6)*37>>8 } // a seventh, rounded up

// putBacklen fills dst with n, seven bits a byte. A set top bit says that more lies to the left.
func putBacklen(dst []byte, n int) {
	for i := len(dst) - 1; i > 0; i-- {
		dst[i] = byte(n) | 0x80
		n >>= 7
	}
	dst[0] = byte(n)
}

// decode returns the entry at b[p], and the offset after it.
func decode(b []byte, p int) (Entry, int) {
	switch tag := b[p]; {
	case tag < tagStr6:
		return OfInt(int64(tag)), p + 2
	case tag < tagInt13:
		end := p + 1 + int(tag-tagStr6)
		return Entry{text: mem.String(b[p+1 : end])}, end + 1
	case tag < tagStr12:
		return OfInt(int64(int16(binary.BigEndian.Uint16(b[p:])<<3) >> 3)), p + 3
	case tag <= tagStr32:
		head, n := longString(b, p)
		return Entry{text: mem.String(b[p+head : p+head+n])}, p + withBacklen(head+n)
	case tag == tagInt16:
		return OfInt(int64(int16(le.Uint16(b[p+1:])))), p + 4
	case tag == tagInt24:
		return OfInt(int64(int32(le.Uint32(b[p:])) >> 8)), p + 5
	case tag == tagInt32:
		return OfInt(int64(int32(le.Uint32(b[p+1:])))), p + 6
	}
	return OfInt(int64(le.Uint64(b[p+1:]))), p + 10
}

// longString returns the head size and the length of the 12- or 32-bit string at b[p].
func longString(b []byte, p int) (head, n int) {
	if b[p] == tagStr32 {
		return 5, int(le.Uint32(b[p+1:]))
	}
	return 2, int(binary.BigEndian.Uint16(b[p:]) & 0xfff)
}

// fixedSize gives an entry's size where its first byte decides that, and zero elsewhere.
var fixedSize = func() (sizes [256]uint8) {
	for tag := range tagStr12 {
		switch {
		case tag < tagStr6:
			sizes[tag] = 2
		case tag < tagInt13:
			sizes[tag] = uint8(tag-tagStr6) + 2
		default:
			sizes[tag] = 3
		}
	}
	sizes[tagInt16], sizes[tagInt24], sizes[tagInt32], sizes[tagInt64] = 4, 5, 6, 10
	return sizes
}()

// after returns the offset that follows the entry at b[p]. It must stay small enough to inline.
func after(b []byte, p int) int {
	if size := fixedSize[b[p]]; size != 0 {
		return p + int(size)
	}
	head, n := longString(b, p)
	return p + withBacklen(head+n)
}

// before returns the offset of the entry that ends just before b[p].
func before(b []byte, p int) int {
	p--
	n := int(b[p])
	if n >= 0x80 {
		n &= 0x7f
		for shift := 7; b[p] >= 0x80; shift += 7 {
			p--
			n |= int(b[p]&0x7f) << (shift & 31)
		}
	}
	return p - n
}
