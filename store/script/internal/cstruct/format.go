package cstruct

import (
	"math"

	"github.com/marrow/marrow/store/script/internal/vm"
)

const (
	maxIntSize   = 32
	maxAlignment = 8 // what a bare '!' sets
)

var sizes = [256]int{'x': 1, 'b': 1, 'B': 1, 'h': 2, 'H': 2, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8}

// A format steps through the fields of a format string.
type format struct {
	vm.Call
	rest      string
	bigEndian bool
	alignment int

	code byte // of the current field
	size int
}

func newFormat(c vm.Call) format { return format{Call: c, rest: vm.CString(c.Text(1)), alignment: 1} }

// next moves to the next field, and applies the options before it.
func (f *format) next() bool {
	for f.rest != "" {
		f.Work(1)
		f.code, f.rest = f.rest[0], f.rest[1:]
		switch f.code {
		case ' ':
		case '<', '>':
			f.bigEndian = f.code == '>'
		case '!':
			if f.alignment = f.number(maxAlignment); f.alignment == 0 || f.alignment&(f.alignment-1) != 0 {
				f.Fail("alignment %d is not a power of 2", f.alignment)
			}
		default:
			f.size = f.fieldSize()
			return true
		}
	}
	return false
}

func (f *format) fieldSize() int {
	switch f.code {
	case 'c':
		return f.number(1)
	case 'i', 'I':
		size := f.number(4)
		if size > maxIntSize {
			f.Fail("integral size %d is larger than limit of %d", size, maxIntSize)
		}
		return size
	}
	if sizes[f.code] == 0 && f.code != 's' {
		f.Blame(1, "invalid format option '"+string([]byte{f.code})+"'")
	}
	return sizes[f.code]
}

func (f *format) number(absent int) int {
	n, before := int64(0), len(f.rest)
	for ; f.rest != "" && f.rest[0]-'0' <= 9; f.rest = f.rest[1:] {
		if n = n*10 + int64(f.rest[0]-'0'); n > math.MaxInt32 {
			f.Fail("integral size overflow")
		}
	}
	if len(f.rest) == before {
		return absent
	}
	return int(n)
}

// padding returns the bytes that align the current field after so many.
func (f *format) padding(offset int64) int {
	if f.size == 0 || f.code == 'c' {
		return 0
	}
	mask := int64(min(f.size, f.alignment) - 1)
	return int((mask + 1 - offset&mask) & mask)
}

// wanted returns the Lua type that the current field takes.
func (f *format) wanted() string {
	if f.code == 'c' || f.code == 's' {
		return "string"
	}
	return "number"
}

// shift returns the place in a number of the field's byte i.
func (f *format) shift(i int) int {
	if f.bigEndian {
		i = f.size - 1 - i
	}
	return 8 * i
}

func (f *format) put(out *vm.Buffer, n uint64) {
	for i := range f.size {
		out.AddBytes(byte(n >> f.shift(i)))
	}
}

func (f *format) get(data string) (n uint64) {
	for i := range f.size {
		n |= uint64(data[i]) << f.shift(i)
	}
	return n
}
