package intset

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	countOffset = 4
	headerSize  = 8
	minWidth    = 2
)

// MaxLen is the most members that a set holds. It keeps the encoding within 1 GiB.
const MaxLen = (1<<30 - headerSize) / 8

// ErrCorrupt is wrapped by every error of [FromBytes] and [Load].
var ErrCorrupt = errors.New("intset: corrupt encoding")

var le = binary.LittleEndian

// widthOf returns the bytes that v needs.
func widthOf(v int64) int {
	switch v {
	case int64(int16(v)):
		return 2
	case int64(int32(v)):
		return 4
	}
	return 8
}

func offset(index, width int) int { return headerSize + index*width }

func load(b []byte, index, width int) int64 {
	b = b[offset(index, width):]
	switch width {
	case 2:
		return int64(int16(le.Uint16(b)))
	case 4:
		return int64(int32(le.Uint32(b)))
	}
	return int64(le.Uint64(b))
}

func put(b []byte, index, width int, v int64) {
	b = b[offset(index, width):]
	switch width {
	case 2:
		le.PutUint16(b, uint16(v))
	case 4:
		le.PutUint32(b, uint32(v))
	default:
		le.PutUint64(b, uint64(v))
	}
}

// FromBytes checks an encoding from outside, and returns a set with its own copy.
func FromBytes(b []byte) (*Set, error) {
	s, err := Load(b)
	if err != nil {
		return nil, err
	}
	return new(s.Clone()), nil
}

// Load is [FromBytes] that adopts b instead of copying it.
func Load(b []byte) (Set, error) {
	if err := validate(b); err != nil {
		return Set{}, err
	}
	return Wrap(b), nil
}

func validate(b []byte) error {
	if len(b) < headerSize {
		return fmt.Errorf("%w: %d bytes are too few for the header", ErrCorrupt, len(b))
	}
	width, n := le.Uint32(b), le.Uint32(b[countOffset:])
	switch {
	case width != 2 && width != 4 && width != 8:
		return fmt.Errorf("%w: width is %d, not 2, 4 or 8", ErrCorrupt, width)
	case n > MaxLen || offset(int(n), int(width)) != len(b):
		return fmt.Errorf("%w: %d members of width %d in %d bytes", ErrCorrupt, n, width, len(b))
	}
	for i := 1; i < int(n); i++ {
		if load(b, i-1, int(width)) >= load(b, i, int(width)) {
			return fmt.Errorf("%w: member %d is not above the one before", ErrCorrupt, i)
		}
	}
	return nil
}
