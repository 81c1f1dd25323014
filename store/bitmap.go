package store

import (
	"strings"

	"github.com/marrow/marrow/internal/bitmap"
	"github.com/marrow/marrow/internal/vector"
	"github.com/marrow/marrow/object"
)

// MaxBitOffset is the last bit of the longest string.
const MaxBitOffset int64 = 8*object.MaxStringLen - 1

var (
	errBitOffset = invalid("a bit offset must be from 0 to 4294967295")
	errNotBit    = invalid("a bit must be 0 or 1")
)

func checkBitOffset(offset int64) error {
	if offset < 0 || offset > MaxBitOffset {
		return errBitOffset
	}
	return nil
}

// GetBit returns a bit of a string. Bit 0 is the highest of the first byte, and those past the end are 0.
func (c *commands) GetBit(key string, offset int64) (bit int64, err error) {
	if err = checkBitOffset(offset); err != nil {
		return 0, err
	}
	err = c.viewText(key, func(t text) {
		if b := t.bytes(); offset/8 < int64(len(b)) {
			bit = int64(b[offset/8] >> (7 - offset%8) & 1)
		}
	})
	return bit, ignoreMissing(err)
}

// SetBit sets a bit to 0 or 1, padding the string with zeros to reach it, and returns what the bit was.
func (c *commands) SetBit(key string, offset int64, value int) (old int64, err error) {
	if err = checkBitOffset(offset); err != nil {
		return 0, err
	}
	if value != 0 && value != 1 {
		return 0, errNotBit
	}
	k := c.cursor()
	err = k.write(key, func() error {
		return k.editText(key, "setbit", offset/8+1, func(b []byte, grown bool) bool {
			at, shift := &b[offset/8], 7-offset%8
			old = int64(*at >> shift & 1)
			*at = *at&^(1<<shift) | byte(value)<<shift
			return grown || old != int64(value)
		}, func([]byte) { k.log("SETBIT", key).integer(offset).integer(int64(value)) })
	})
	if err != nil {
		return 0, err
	}
	return old, nil
}

// BitUnit says, in any letter case, what the ends of a range count. If empty, it is [BitUnitByte].
type BitUnit string

// The units.
const (
	BitUnitByte BitUnit = "BYTE"
	BitUnitBit  BitUnit = "BIT"
)

// BitCount is a part of a string, with both ends included. Negative ends count from the end of the string.
type BitCount struct {
	Start, End int64
	Unit       BitUnit
}

// bits returns how many there are in one unit.
func (u BitUnit) bits() (int64, error) {
	switch {
	case u == "" || strings.EqualFold(string(u), string(BitUnitByte)):
		return 8, nil
	case strings.EqualFold(string(u), string(BitUnitBit)):
		return 1, nil
	}
	return 0, invalid("the unit is not BYTE or BIT")
}

// viewBits lets fn read a part of a string, unless that is empty.
func (c *commands) viewBits(key string, r BitCount, fn func([]byte, bitmap.Span)) error {
	unit, err := r.Unit.bits()
	if err != nil {
		return err
	}
	return c.viewText(key, func(t text) {
		b := t.bytes()
		length := int64(len(b))
		if unit == 1 {
			length *= 8
		}
		if first, last := fromEnd(r.Start, length), min(fromEnd(r.End, length), length-1); first <= last {
			fn(b, bitmap.Span{First: first * unit, Last: (last+1)*unit - 1})
		}
	})
}

// fromEnd resolves an offset that may be negative. One before the start stands for the start.
func fromEnd(offset, length int64) int64 {
	if offset < 0 {
		return max(offset+length, 0)
	}
	return offset
}

// BitCount returns the number of set bits in a part of a string, or with nil, in all of it.
func (c *commands) BitCount(key string, part *BitCount) (n int64, err error) {
	if part == nil {
		err = c.viewText(key, func(t text) { n = vector.Count(t.bytes()) })
		return n, ignoreMissing(err)
	}
	err = c.viewBits(key, *part, func(b []byte, span bitmap.Span) {
		if backward := part.Start < 0 && part.End < part.Start; !backward {
			n = bitmap.Count(b, span)
		}
	})
	return n, ignoreMissing(err)
}

// BitPos returns the position of the first bit that is 0 or 1, or -1 if there is none. A first
// and a last byte may follow, as in [BitCount]. Without a last, a string of ones is followed by a 0.
// The first 0 of a missing key is at 0.
func (c *commands) BitPos(key string, bit int64, pos ...int64) (int64, error) {
	if len(pos) > 2 {
		return 0, invalid("want at most a start and an end")
	}
	ends := [2]int64{0, -1}
	copy(ends[:], pos)
	return c.bitPos(key, bit, BitCount{Start: ends[0], End: ends[1]}, len(pos) < 2)
}

// BitPosSpan is [DB.BitPos] between two bytes or two bits.
func (c *commands) BitPosSpan(key string, bit, start, end int64, unit BitUnit) (int64, error) {
	return c.bitPos(key, bit, BitCount{start, end, unit}, false)
}

func (c *commands) bitPos(key string, bit int64, part BitCount, endless bool) (int64, error) {
	if bit != 0 && bit != 1 {
		return 0, errNotBit
	}
	position := int64(-1)
	err := c.viewBits(key, part, func(b []byte, span bitmap.Span) {
		if at, found := bitmap.Find(b, span, bit == 1); found {
			position = at
		} else if bit == 0 && endless {
			position = span.Last + 1
		}
	})
	if err != nil {
		if err = ignoreMissing(err); err != nil {
			return 0, err
		}
		return -bit, nil
	}
	return position, nil
}
