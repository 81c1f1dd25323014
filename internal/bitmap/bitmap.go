// Package bitmap reads and writes the bits of a byte string, a word at a time.
// As in Redis, bit 0 is the highest bit of byte 0, and bits past the end read as 0.
package bitmap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Span is the bits from First to Last, both included. It is not empty, and lies within its string.
type Span struct{ First, Last int64 }

// cut returns the bytes that s touches, and its masks in the first and last of them.
func (s Span) cut(b []byte) (part []byte, head, tail byte) {
	return b[s.First/8 : s.Last/8+1], 0xff >> (s.First % 8), 0xff << (7 - s.Last%8)
}

// Count returns the number of set bits in a span.
func Count(b []byte, s Span) int64 {
	part, head, tail := s.cut(b)
	return countBytes(part) - int64(bits.OnesCount8(part[0]&^head)+bits.OnesCount8(part[len(part)-1]&^tail))
}

func countBytes(b []byte) (n int64) {
	i := 0
	for ; i+32 <= len(b); i += 32 {
		w := b[i : i+32 : i+32]
		n += ones(w)
		n += ones(w[8:])
		n += ones(w[16:])
		n += ones(w[24:])
	}
	for ; i+8 <= len(b); i += 8 {
		n += ones(b[i:])
	}
	for _, c := range b[i:] {
		n += int64(bits.OnesCount8(c))
	}
	return n
}

func ones(b []byte) int64 { return int64(bits.OnesCount64(load(b))) }

func load(b []byte) uint64     { return binary.LittleEndian.Uint64(b) }
func store(b []byte, w uint64) { binary.LittleEndian.PutUint64(b, w) }

// Find returns the position of the first bit in a span that is set, or that is clear.
func Find(b []byte, s Span, set bool) (position int64, found bool) {
	part, head, tail := s.cut(b)
	other := byte(0xff)
	if set {
		other = 0
	}
	i, hits := 0, (part[0]^other)&head
	if last := len(part) - 1; hits == 0 && last > 0 {
		i = 1 + runOf(other, part[1:last])
		hits = part[i] ^ other
	}
	if i == len(part)-1 {
		hits &= tail
	}
	return (s.First/8+int64(i))*8 + int64(bits.LeadingZeros8(hits)), hits != 0
}

// runOf returns how many of b's first bytes equal c.
func runOf(c byte, b []byte) (n int) {
	const block = 512
	for word := uint64(c) * 0x0101010101010101; n+8 <= len(b) && load(b[n:]) == word; n += 8 {
		// A block of c is as good a pattern as any, and the runtime compares with vector instructions.
		for n >= block && n%block == 0 && n+block+8 <= len(b) && bytes.Equal(b[:block], b[n+8:n+8+block]) {
			n += block
		}
	}
	for n < len(b) && b[n] == c {
		n++
	}
	return n
}
