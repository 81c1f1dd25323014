// Package lzf reads and writes LZF, the compression of Redis's RDB files and list nodes.
//
// A stream is a series of commands, with no header and no checksum:
//
//	000LLLLL, data               L+1 literal bytes
//	LLLDDDDD DDDDDDDD            copy L+2 bytes from D+1 back, where L is 1 to 6
//	111DDDDD LLLLLLLL DDDDDDDD   copy L+9 bytes from D+1 back
package lzf

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/marrow/marrow/internal/mem"
)

const (
	maxLiteral  = 32
	maxDistance = 1 << 13
	longCopy    = 7 // the length field that says that another byte follows
	maxCopy     = longCopy + 255 + 2
	maxRatio    = maxCopy / 3
	shortRun    = 16
	hashBits    = 12
)

// ErrCorrupt reports a stream that is malformed, or not of the stated size.
var ErrCorrupt = errors.New("lzf: corrupt data")

var le = binary.LittleEndian

// Compress writes src's compressed form to dst and returns its length. It gives up and reports
// false if dst is too short, so len(dst) sets the least saving worth having.
func Compress(dst, src []byte) (n int, ok bool) {
	// The last place where each hash of three bytes was seen, modulo 64 KiB.
	// A stale place does no harm, because the bytes are compared.
	var seen [1 << hashBits]uint16
	pending := 0 // src[pending:at] awaits output as literals
	for at := 0; at+4 <= len(src); {
		word := le.Uint32(src[at:]) << 8
		slot := &seen[word*0x9e3779b1>>(32-hashBits)]
		distance := int(uint16(at) - *slot)
		*slot = uint16(at)
		if distance == 0 || distance > maxDistance || le.Uint32(src[at-distance:])<<8 != word {
			if at++; at-pending > len(dst) { // those literals cannot fit
				return 0, false
			}
			continue
		}
		length := commonPrefix(src[at:min(at+maxCopy, len(src))], src[at-distance:])
		if n, ok = putLiterals(dst, n, src[pending:at]); !ok {
			return 0, false
		}
		if n, ok = putCopy(dst, n, distance, length); !ok {
			return 0, false
		}
		at += length
		pending = at
	}
	return putLiterals(dst, n, src[pending:])
}

// commonPrefix counts the leading bytes that a shares with b, which is no shorter.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(a); n += 8 {
		if diff := le.Uint64(a[n:]) ^ le.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func putLiterals(dst []byte, n int, literals []byte) (int, bool) {
	for len(literals) > 0 {
		run := min(len(literals), maxLiteral)
		if run >= len(dst)-n {
			return 0, false
		}
		dst[n] = byte(run - 1)
		n += 1 + copy(dst[n+1:], literals[:run])
		literals = literals[run:]
	}
	return n, true
}

func putCopy(dst []byte, n, distance, length int) (int, bool) {
	distance, length = distance-1, length-2
	last := n + 1
	if length >= longCopy {
		last++
	}
	if last >= len(dst) {
		return 0, false
	}
	dst[n] = byte(min(length, longCopy)<<5 | distance>>8)
	dst[n+1] = byte(length - longCopy) // a short copy overwrites this
	dst[last] = byte(distance)
	return last + 1, true
}

// Decompress returns the size bytes that src encodes. It refuses a size that src is
// too short to produce before allocating anything.
func Decompress(src []byte, size int) ([]byte, error) { return DecompressInto(nil, src, size) }

// DecompressInto is [Decompress] that uses the capacity of room, if that is enough.
func DecompressInto(room, src []byte, size int) ([]byte, error) {
	if size < 0 || size/maxRatio > len(src) {
		return nil, ErrCorrupt
	}
	if room == nil || cap(room) < size {
		room = mem.Alloc(size)
	}
	dst, n := room[:size], 0
	for at := 0; at < len(src); {
		command := int(src[at])
		at++
		if command < maxLiteral {
			run := command + 1
			if run > len(src)-at || run > size-n {
				return nil, ErrCorrupt
			}
			if run <= shortRun && len(src)-at >= shortRun && size-n >= shortRun {
				moveShort(dst[n:], src[at:])
			} else {
				copy(dst[n:], src[at:at+run])
			}
			n, at = n+run, at+run
			continue
		}
		length := command>>5 + 2
		if command>>5 == longCopy && at < len(src) {
			length += int(src[at])
			at++
		}
		if at == len(src) {
			return nil, ErrCorrupt
		}
		from := n - (command&0x1f<<8 | int(src[at])) - 1
		at++
		if from < 0 || length > size-n {
			return nil, ErrCorrupt
		}
		if length <= min(shortRun, n-from) && size-n >= shortRun {
			moveShort(dst[n:], dst[from:])
			n += length
			continue
		}
		// A copy may overlap its own output, which repeats it: each round doubles the source.
		for end := n + length; n < end; {
			n += copy(dst[n:end], dst[from:n])
		}
	}
	if n != size {
		return nil, ErrCorrupt
	}
	return dst, nil
}

// moveShort moves a short run and whatever follows it, which later commands overwrite. That is faster than a call of copy.
func moveShort(dst, src []byte) {
	low, high := le.Uint64(src), le.Uint64(src[8:])
	le.PutUint64(dst, low)
	le.PutUint64(dst[8:], high)
}
