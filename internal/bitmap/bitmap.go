// Package bitmap reads and writes the bits of a byte string, a word at a time.
// As in Redis, bit 0 is the highest bit of byte 0, and bits past the end read as 0.
package bitmap

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/marrow/marrow/internal/vector"
)

// Span is the bits from First to Last, both included. It is not empty, and lies within its string.
type Span struct{ First, Last int64 }

// cut returns the bytes that s touches, and its masks in the first and last of them.
func (s Span) cut(b []byte) (part []byte, head, tail byte) {
	return b[s.First>>3 : s.Last>>3+1], 0xff >> (s.First & 7), 0xff << (7 - s.Last&7)
}

// Count returns the number of set bits in a span.
func Count(b []byte, s Span) int64 {
	part, head, tail := s.cut(b)
	return vector.Count(part) - int64(bits.OnesCount8(part[0]&^head)+bits.OnesCount8(part[len(part)-1]&^tail))
}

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
	return s.First&^7 + int64(i)*8 + int64(bits.LeadingZeros8(hits)), hits != 0
}

var allZeros, allOnes = make([]byte, blockSize), bytes.Repeat([]byte{0xff}, blockSize)

// runOf returns how many of b's first bytes equal c, which is 0 or 0xff.
func runOf(c byte, b []byte) (n int) {
	pattern := allZeros
	if c != 0 {
		pattern = allOnes
	}
	for size := blockSize; size >= 64; size /= 8 { // the runtime compares with vector instructions
		for {
			part := b[n:min(n+size, len(b))]
			if !bytes.Equal(pattern[:len(part)], part) {
				break
			}
			if n += len(part); n == len(b) {
				return n
			}
		}
	}
	for word := uint64(c) * 0x0101010101010101; n+8 <= len(b) && binary.LittleEndian.Uint64(b[n:]) == word; {
		n += 8
	}
	for n < len(b) && b[n] == c {
		n++
	}
	return n
}
