package rdb

import (
	"math"
	"slices"

	"github.com/marrow/marrow/internal/lzf"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
)

const (
	maxNumberSize = 9
	maxInt32Len   = len("-2147483648")

	// LZF is slower than a disk, except on bytes that shrink a lot. So a string is
	// compressed only if it is long, and a sample of it shrinks to a quarter.
	minCompressed = 1024
	sampleSize    = 256
)

func appendNumber[N int | int64 | uint64](dst []byte, number N) []byte {
	switch n := uint64(number); {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, tag14Bits|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		return be.AppendUint32(append(dst, tag32Bits), uint32(n))
	default:
		return be.AppendUint64(append(dst, tag64Bits), n)
	}
}

func appendTime(dst []byte, ms int64) []byte { return le.AppendUint64(dst, uint64(ms)) }

// appendText appends a string in its shortest form that is worth the time.
func appendText(dst []byte, s string) []byte {
	if len(s) > 0 && len(s) <= maxInt32Len && s[0] <= '9' {
		switch n, ok := num.ParseInt(s); {
		case !ok:
		case n == int64(int8(n)):
			return append(dst, tagInt8, byte(n))
		case n == int64(int16(n)):
			return le.AppendUint16(append(dst, tagInt16), uint16(n))
		case n == int64(int32(n)):
			return le.AppendUint32(append(dst, tagInt32), uint32(n))
		}
	}
	if len(s) < 1<<6 {
		return append(append(dst, byte(len(s))), s...)
	}
	return appendBlob(dst, mem.Bytes(s))
}

// appendBlob is appendText for bytes that are not a number.
func appendBlob(dst, b []byte) []byte {
	if len(b) >= minCompressed && shrinks(b[len(b)/2:][:sampleSize]) {
		const head = 1 + 2*maxNumberSize
		dst = slices.Grow(dst, head+len(b))
		room := dst[:cap(dst)][len(dst)+head:][:len(b)-len(b)/8]
		if n, ok := lzf.Compress(room, b); ok {
			return appendCompressed(dst, room[:n], len(b))
		}
	}
	return append(appendNumber(dst, len(b)), b...)
}

func shrinks(sample []byte) bool {
	var room [sampleSize / 4]byte
	_, ok := lzf.Compress(room[:], sample)
	return ok
}

func appendCompressed(dst, compressed []byte, size int) []byte {
	return append(appendNumber(appendNumber(append(dst, tagLZF), len(compressed)), size), compressed...)
}
