package aof

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	windowSize = 256 << 10
	lookahead  = 128 // enough for any pattern that find is asked for
)

// A window holds the part of a file that is being looked at.
type window struct {
	src   io.ReaderAt
	size  int64 // of the file
	start int64 // where buf lies in it
	buf   []byte
	err   error // the first failure to read, after which the file seems empty
}

// from returns the bytes from an offset on: at least n, unless the file ends first.
// They last until the next call.
func (w *window) from(offset, n int64) []byte {
	n = min(n, w.size-offset)
	if n <= 0 || w.err != nil {
		return nil
	}
	if offset < w.start || offset+n > w.start+int64(len(w.buf)) {
		if w.err = w.move(offset, min(max(n, windowSize), w.size-offset)); w.err != nil {
			return nil
		}
	}
	return w.buf[offset-w.start : min(int64(len(w.buf)), w.size-w.start)]
}

// exactly is from without the bytes beyond n.
func (w *window) exactly(offset, n int64) []byte {
	b := w.from(offset, n)
	return b[:min(int64(len(b)), n)]
}

func (w *window) move(offset, n int64) error {
	if n > math.MaxInt {
		return fmt.Errorf("the unit of %d bytes at offset %d is too large for this machine", n, offset)
	}
	var kept []byte
	if offset >= w.start && offset < w.start+int64(len(w.buf)) {
		kept = w.buf[offset-w.start:]
	}
	if room := int64(cap(w.buf)); room < n || room/64 > max(n, windowSize) {
		w.buf = make([]byte, n)
	}
	w.start, w.buf = offset, w.buf[:n]
	missing := w.buf[copy(w.buf, kept):]
	got, err := w.src.ReadAt(missing, offset+n-int64(len(missing)))
	switch {
	case got == len(missing):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// find returns the first offset from a start on where the byte is first and match holds, or -1.
func (w *window) find(start int64, first byte, match func(b []byte, offset int64) bool) int64 {
	for at := start; ; {
		b := w.from(at, lookahead)
		switch i := bytes.IndexByte(b, first); {
		case len(b) == 0:
			return -1
		case i < 0:
			at += int64(len(b))
		case match(w.exactly(at+int64(i), lookahead), at+int64(i)):
			return at + int64(i)
		default:
			at += int64(i) + 1
		}
	}
}

// trimZeros makes the file end before its trailing zeros, but not before an offset.
func (w *window) trimZeros(floor int64) {
	for w.size > floor && w.err == nil {
		start := max(floor, w.size-windowSize)
		kept := len(bytes.TrimRight(w.from(start, w.size-start), "\x00"))
		if w.size = start + int64(kept); kept > 0 {
			return
		}
	}
}
