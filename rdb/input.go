package rdb

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/lzf"
	"github.com/marrow/marrow/internal/mem"
)

// maxSize bounds every length and count, and so keeps sums of them within an int.
const maxSize = min(math.MaxInt32, math.MaxInt/4)

var errCutShort = fmt.Errorf("%w: %w", ErrCorrupt, io.ErrUnexpectedEOF)

// input reads the format's numbers and strings. It keeps its first error, and from then on reads zeros.
type input struct {
	buf  []byte
	at   int
	base int64 // the offset of buf in the whole input
	err  *Error

	// More comes from src, if there is one. The last bytes of buf have only been peeked at,
	// so that those which prove to lie past the end can stay where they are.
	src    *bufio.Reader
	peeked int

	keyAt   int    // where the present key's name is, or 0 outside a key
	skim    bool   // strings are passed over, and may come back empty
	scratch []byte // holds the strings that are not in buf as they are
}

// fail records an error at the present offset.
func (in *input) fail(err error) {
	if in.err == nil {
		in.err = &Error{in.base + int64(in.at), in.key(), err}
	}
	in.at = len(in.buf)
}

func (in *input) corrupt(format string, args ...any) {
	if in.err == nil {
		in.fail(fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...)))
	}
}

// check takes another package's error as a sign of damage.
func (in *input) check(err error) {
	if err != nil {
		in.corrupt("%w", err)
	}
}

// key returns a copy of the present key's name, if it can be read.
func (in *input) key() string {
	if in.keyAt == 0 {
		return ""
	}
	name := input{buf: in.buf, at: in.keyAt}
	return strings.Clone(name.text())
}

// fill makes n bytes available. It grows buf only as they arrive, so a false length costs nothing.
func (in *input) fill(n int) bool {
	const readAhead = 16 << 10
	for in.err == nil && n > len(in.buf)-in.at {
		if in.src == nil {
			in.fail(errCutShort)
			break
		}
		_, _ = in.src.Discard(in.peeked) // they are buffered
		in.peeked = 0
		if _, err := in.src.Peek(1); errors.Is(err, io.EOF) {
			in.fail(errCutShort)
		} else if err != nil {
			in.fail(err)
		}
		more, _ := in.src.Peek(min(in.src.Buffered(), max(n, readAhead)))
		if len(more) > cap(in.buf)-len(in.buf) {
			in.buf = slices.Grow(in.buf, len(in.buf))
		}
		in.buf, in.peeked = append(in.buf, more...), len(more)
	}
	return in.err == nil
}

// take lends the next n bytes, or returns nil.
func (in *input) take(n int) []byte {
	if n > len(in.buf)-in.at && !in.fill(n) {
		return nil
	}
	in.at += n
	return in.buf[in.at-n : in.at]
}

var zeros [rawIDSize]byte

// fixed is take for a few bytes, which are zeros after an error.
func (in *input) fixed(n int) []byte {
	if b := in.take(n); b != nil {
		return b
	}
	return zeros[:n]
}

func (in *input) byte() byte {
	if in.at < len(in.buf) {
		in.at++
		return in.buf[in.at-1]
	}
	return in.fixed(1)[0]
}

func (in *input) time() int64 { return int64(le.Uint64(in.fixed(8))) }

func (in *input) number() uint64 { return in.numberFrom(in.byte()) }

func (in *input) numberFrom(tag byte) uint64 {
	switch {
	case tag < tag14Bits:
		return uint64(tag)
	case tag < tag32Bits:
		return uint64(tag-tag14Bits)<<8 | uint64(in.byte())
	case tag == tag32Bits:
		return uint64(be.Uint32(in.fixed(4)))
	case tag == tag64Bits:
		return be.Uint64(in.fixed(8))
	}
	in.corrupt("no number or string starts with byte %#x", tag)
	return 0
}

// size reads a length or a count.
func (in *input) size() int { return in.bounded(in.number()) }

func (in *input) bounded(n uint64) int {
	if n > maxSize {
		in.corrupt("a length or count of %d", n)
		return 0
	}
	return int(n)
}

// more counts down the things that are to be read, and stops at an error.
func (in *input) more(left *int) bool {
	*left--
	return *left >= 0 && in.err == nil
}

// text lends a string, until buf or scratch is reused.
func (in *input) text() string {
	if at := in.at; at < len(in.buf) {
		if end := at + 1 + int(in.buf[at]); in.buf[at] < tag14Bits && end <= len(in.buf) {
			in.at = end
			return mem.String(in.buf[at+1 : end])
		}
	}
	return mem.String(in.blob())
}

// blob is text as bytes, which are only for reading.
func (in *input) blob() []byte {
	switch tag := in.byte(); tag {
	case tagInt8:
		return in.digits(int64(int8(in.byte())))
	case tagInt16:
		return in.digits(int64(int16(le.Uint16(in.fixed(2)))))
	case tagInt32:
		return in.digits(int64(int32(le.Uint32(in.fixed(4)))))
	case tagLZF:
		stored, size := in.size(), in.size()
		return in.decompress(in.take(stored), size)
	default:
		return in.take(in.bounded(in.numberFrom(tag)))
	}
}

func (in *input) digits(n int64) []byte {
	if in.skim {
		return nil
	}
	start := len(in.scratch)
	in.scratch = strconv.AppendInt(in.scratch, n, 10)
	return in.scratch[start:]
}

func (in *input) decompress(compressed []byte, size int) []byte {
	if in.skim || in.err != nil {
		return nil
	}
	room := in.scratch[len(in.scratch):]
	b, err := lzf.DecompressInto(room, compressed, size)
	switch in.check(err); {
	case err != nil:
	case size <= cap(room):
		in.scratch = in.scratch[:len(in.scratch)+size]
	default:
		in.scratch = b
	}
	return b
}

// note reads a string even while skimming, and returns a copy.
func (in *input) note() string {
	skim := in.skim
	in.skim, in.scratch = false, in.scratch[:0]
	text := strings.Clone(in.text())
	in.skim = skim
	return text
}
