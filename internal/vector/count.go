package vector

import (
	"encoding/binary"
	"math/bits"
)

const (
	countBlock = 384

	// longestPiece is at most about a microsecond's work. The runtime cannot interrupt assembly.
	longestPiece = 128 * countBlock
)

func load(b []byte) uint64     { return binary.LittleEndian.Uint64(b) }
func store(b []byte, w uint64) { binary.LittleEndian.PutUint64(b, w) }

// Count returns the number of set bits.
func Count(b []byte) (n int64) {
	for len(b) > longestPiece {
		n, b = n+countPiece(b[:longestPiece]), b[longestPiece:]
	}
	return n + countPiece(b)
}

// countPiece stays a call, since its entry is where the goroutine yields.
//
//go:noinline
func countPiece(b []byte) int64 {
	if widest {
		return countWidest(b)
	}
	if blocks := len(b) - len(b)%countBlock; wide && blocks > 0 {
		return countWide(b[:blocks]) + countWords(b[blocks:])
	}
	return countWords(b)
}

func countWords(b []byte) (n int64) {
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
