package object

import (
	"encoding/binary"
	"errors"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/sds"
)

// MaxStringLen is 512 MiB: the longest that an edit will make a [String], and the longest
// field or value of a [Hash], or member of a [Set].
const MaxStringLen = sds.MaxLen

const maxEmbstrLen = 44

// Errors of [String.Append], [String.SetRange] and [String.Resize], which then change nothing.
var (
	ErrStringTooLong  = errors.New("object: string would exceed 512 MiB")
	ErrNegativeOffset = errors.New("object: offset is negative")
)

type stringForm uint8

const (
	formEmbstr stringForm = iota
	formInt
	formRaw
)

// String is a Redis string. It is an [Int] if it is the canonical text of an
// int64, an [Embstr] inside the object's own allocation up to 44 bytes, and
// [Raw], on an [sds.String], if it is longer or has been edited.
// The zero String is empty.
type String struct {
	raw      sds.String
	embedded [maxEmbstrLen]byte // an embstr's bytes, or an int
	length   uint8              // of an embstr
	form     stringForm
}

// NewString returns a copy of text in the smallest encoding that holds it.
func NewString(text string) *String {
	s := new(String)
	switch n, isInt := num.ParseInt(text); {
	case isInt:
		s.form = formInt
		binary.LittleEndian.PutUint64(s.embedded[:], uint64(n))
	case len(text) <= maxEmbstrLen:
		s.length = uint8(copy(s.embedded[:], text))
	default:
		s.form, s.raw = formRaw, sds.New(text)
	}
	return s
}

// NewRawString returns a [Raw] copy of text, with zeros added to make at least
// n bytes, and no room set aside for growth.
func NewRawString(text string, n int) *String {
	return &String{form: formRaw, raw: sds.Padded(text, n)}
}

// Type returns [TypeString].
func (s *String) Type() Type { return TypeString }

// Encoding returns [Int], [Embstr] or [Raw].
func (s *String) Encoding() Encoding {
	return [...]Encoding{formEmbstr: Embstr, formInt: Int, formRaw: Raw}[s.form]
}

// Len returns the number of bytes.
func (s *String) Len() int { return len(s.bytes(new(digits))) }

// Cap returns the length to which a [Raw] string can grow without moving, and otherwise 0.
func (s *String) Cap() int { return s.raw.Cap() }

// MemoryUsage returns the heap bytes that s holds, spare room included.
func (s *String) MemoryUsage() int { return mem.ScanSize(mem.SizeOf[String]()) + s.raw.MemoryUsage() }

// String returns a copy of the contents.
func (s *String) String() string { return string(s.bytes(new(digits))) }

// Bytes lends the contents of a [Raw] string, and is otherwise nil. They are good
// until the string next grows, and writing to them changes it.
func (s *String) Bytes() []byte {
	if s.form != formRaw {
		return nil
	}
	return s.raw.Bytes()
}

// Resize cuts s to n bytes, or pads it with zeros, and makes it [Raw]. It frees no memory.
func (s *String) Resize(n int) error {
	switch {
	case n < 0:
		return ErrNegativeOffset
	case n > MaxStringLen:
		return ErrStringTooLong
	}
	s.makeRaw()
	s.raw.Keep(0, n)
	return s.raw.SetRange(n, "")
}

// AppendTo appends the contents to dst.
func (s *String) AppendTo(dst []byte) []byte { return append(dst, s.bytes(new(digits))...) }

// Slice returns a copy of the bytes from start up to end, which are clamped to the bounds of s.
func (s *String) Slice(start, end int) string {
	b := s.bytes(new(digits))
	end = max(0, min(end, len(b)))
	return string(b[max(0, min(start, end)):end])
}

// Int returns the number that s spells, if s is the canonical text of an int64.
func (s *String) Int() (int64, bool) {
	if s.form == formInt {
		return s.number(), true
	}
	return num.ParseInt(mem.String(s.bytes(new(digits))))
}

// Append adds text at the end, and makes s [Raw].
func (s *String) Append(text string) error { return s.SetRange(s.Len(), text) }

// SetRange overwrites the bytes from offset on with text, and makes s [Raw].
// If offset lies past the end, zeros fill the gap, unless text is empty.
func (s *String) SetRange(offset int, text string) error {
	switch {
	case offset < 0:
		return ErrNegativeOffset
	case text == "":
		offset = 0
	case offset > MaxStringLen-len(text):
		return ErrStringTooLong
	}
	s.makeRaw()
	return s.raw.SetRange(offset, text)
}

func (s *String) makeRaw() {
	if s.form != formRaw {
		s.form, s.raw = formRaw, sds.New(mem.String(s.bytes(new(digits))))
	}
}

// Clone returns a deep copy in the same encoding.
func (s *String) Clone() *String {
	clone := *s
	if s.form == formRaw {
		clone.raw = s.raw.Clone()
	}
	return &clone
}

// bytes lends the contents.
func (s *String) bytes(scratch *digits) []byte {
	switch s.form {
	case formInt:
		return scratch.format(s.number())
	case formEmbstr:
		return s.embedded[:s.length]
	}
	return s.raw.Bytes()
}

func (s *String) number() int64 { return int64(binary.LittleEndian.Uint64(s.embedded[:])) }
