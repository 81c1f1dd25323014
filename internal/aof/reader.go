package aof

import (
	"errors"
	"fmt"
	"io"
)

// A Unit is commands that take effect together.
type Unit struct {
	// Offset is where the unit starts in its file.
	Offset int64
	// Checked means that it has a checksum.
	Checked bool
	// Commands lack MULTI and EXEC, and include SELECT.
	Commands [][]string
}

// End describes where the whole units of a file end. The zero End is that of an empty file.
type End struct {
	// Offset is the length of the file without its torn tail.
	Offset int64
	// Torn is the length of that tail.
	Torn int64
	// Clean means that the tail is the start of one unit, with nothing lost or garbled that can be seen.
	Clean bool
	// Plain means that the last unit has no checksum.
	Plain bool

	salt uint32
}

// Salted returns the End of an empty file with a chosen salt, so that a lesson's bytes repeat.
func Salted(salt uint32) End { return End{salt: salt & (1<<(4*saltDigits) - 1)} }

// A DamageError is a fault in a file that no crash explains.
type DamageError struct {
	File string
	// Offset is where the first unit that cannot be trusted starts.
	Offset int64
	Reason string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%q is damaged at offset %d: %s", e.File, e.Offset, e.Reason)
}

// HasPreamble reports whether a file starts as an RDB does.
func HasPreamble(src io.ReaderAt) (bool, error) {
	var magic [6]byte
	if _, err := src.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return hasPrefix(magic[:], "REDIS") || hasPrefix(magic[:], "VALKEY"), nil
}

// A Reader yields the whole units of one file. It holds one unit in memory at a time.
type Reader struct {
	name   string
	first  int64 // where the commands start
	size   int64
	window window
	parser parser
	unit   Unit
	end    End
	err    error
}

// NewReader reads the commands that src holds from an offset up to its size. Errors give the name.
func NewReader(name string, src io.ReaderAt, from, size int64) *Reader {
	return &Reader{name: name, first: from, size: size, window: window{src: src, size: size}, end: End{Offset: from}}
}

// End describes what has been read. Its Torn is known once [Reader.Next] has returned [io.EOF].
func (r *Reader) End() End { return r.end }

// Next returns the next unit, which is borrowed, strings and all, until the next call. It returns
// [io.EOF] at the end of the file or before a torn tail, or else a [*DamageError] or an error in
// reading. Every error is final.
func (r *Reader) Next() (*Unit, error) {
	if r.err == nil {
		if r.err = r.next(); r.window.err != nil {
			r.err, r.end.Torn = fmt.Errorf("read %q: %w", r.name, r.window.err), 0
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.unit, nil
}

func (r *Reader) next() error {
	for at, annotated := r.end.Offset, false; ; {
		b := r.window.from(at, maxAnnotation)
		if len(b) == 0 {
			r.end.Offset = at
			return io.EOF
		}
		if b[0] != '#' {
			return r.plain(at, annotated)
		}
		if h, size := parseHeader(b); size > 0 && hasPrefix(b[size:], crlf) {
			body := at + int64(size+len(crlf))
			if r.intact(h, body) {
				return r.checked(h, at, body)
			}
			if !r.abandoned(body) {
				return r.judgeUnit(h, at, body)
			}
			at = body
			continue
		}
		size, v := abandonedHeader(b), whole
		if size == 0 {
			size, v = annotation(b)
		}
		if v != whole {
			return r.judge(at)
		}
		at, annotated = at+int64(size), true
	}
}

func (r *Reader) intact(h header, body int64) bool {
	return h.length <= r.size-body && checksum(r.window.exactly(body, h.length)) == h.sum
}

// checked takes a unit whose checksums hold.
func (r *Reader) checked(h header, at, body int64) error {
	b := r.window.exactly(body, h.length)
	r.parser.reset(b)
	switch {
	case h.offset != at:
		return r.damage(fmt.Sprintf("the unit there was written at offset %d, so bytes before it were added or removed", h.offset))
	case r.end.salt != 0 && h.salt != r.end.salt:
		return r.damage("the unit there belongs to another file")
	case r.end.Plain && !hasPrefix(b, ourSelect):
		return r.damage("the unit before that one has lost its checksum")
	case r.parser.all() != whole:
		return r.damage("the unit there holds something other than commands")
	}
	r.end.salt = h.salt
	r.accept(body+h.length, true)
	return nil
}

// plain takes a unit without a checksum.
func (r *Reader) plain(at int64, annotated bool) error {
	if r.parse(at) != whole {
		return r.judge(at)
	}
	if annotated && !r.end.Plain && r.end.Offset > r.first && !isRedisOpening(r.parser.b) {
		return r.damage("the line that held a unit's checksum has been overwritten")
	}
	r.accept(at+int64(r.parser.at), false)
	return nil
}

// parse reads a unit of unknown length. It starts again with twice the bytes, so time is linear.
func (r *Reader) parse(at int64) verdict {
	for want := int64(1); ; {
		b := r.window.from(at, want)
		r.parser.reset(b)
		v := r.parser.unit()
		if v != short || r.parser.need > r.window.size-at || r.window.err != nil {
			return v
		}
		want = max(r.parser.need, 2*int64(len(b)))
	}
}

func (r *Reader) accept(end int64, checked bool) {
	r.unit = Unit{Offset: r.end.Offset, Checked: checked, Commands: r.parser.commands}
	r.end.Offset, r.end.Plain = end, !checked
}

func (r *Reader) damage(reason string) error {
	return &DamageError{File: r.name, Offset: r.end.Offset, Reason: reason}
}
