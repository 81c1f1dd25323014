package hll

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	magic      = "HYLL"
	headerSize = 16
	countAt    = 8
	staleBit   = 1 << 63

	tagDense  = 0
	tagSparse = 1

	opLongGap = 0x40
	opRun     = 0x80
)

var (
	// ErrCorrupt is wrapped by every error from this package.
	ErrCorrupt = errors.New("hll: invalid encoding")
	// ErrNotSketch is the [ErrCorrupt] of bytes that do not even have a sketch's header and size.
	ErrNotSketch = fmt.Errorf("%w: not a HyperLogLog", ErrCorrupt)

	errBadRuns = fmt.Errorf("%w: runs do not add up to %d registers", ErrCorrupt, registers)
)

// Bytes returns, in a new slice, the string that Redis would hold after the same calls.
func (s *Sketch) Bytes() []byte {
	if s.dense != nil {
		return append(s.header(tagDense, headerSize+denseSize), s.dense[:]...)
	}
	data, next := s.header(tagSparse, s.sparse.size()), 0
	for _, r := range s.sparse.runs {
		data = append(appendGap(data, int(r.start)-next), runOp(r.value, int(r.length)))
		next = r.end()
	}
	return appendGap(data, registers-next)
}

func (s *Sketch) header(tag byte, capacity int) []byte {
	count := uint64(s.cached)
	if !s.fresh {
		count |= staleBit
	}
	return appendHeader(make([]byte, 0, capacity), tag, count)
}

func appendHeader(data []byte, tag byte, count uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(append(data, magic...), tag, 0, 0, 0), count)
}

// FromBytes checks and copies a sketch in Redis's format. Like Redis, it trusts a cached count
// that is not marked stale.
func FromBytes(data []byte) (*Sketch, error) {
	p, err := Load(data)
	if err != nil {
		return nil, err
	}
	s := new(Sketch)
	if s.cached, s.fresh = p.Cached(); p.Dense() {
		err = s.readDense(p.dense())
	} else {
		err = s.readSparse(p)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sketch) readDense(d *dense) error {
	for index, value := range d.raised() {
		if value > maxValue {
			return fmt.Errorf("%w: register %d holds %d, which no hash gives", ErrCorrupt, index, value)
		}
		s.note(0, value)
	}
	s.dense = new(*d)
	return nil
}

func (s *Sketch) readSparse(p Packed) error {
	if !p.Intact() {
		return errBadRuns
	}
	next := 0
	for op := range p.Ops() {
		if op.Value > 0 {
			r := run{uint16(next), uint8(op.Registers), op.Value}
			s.sparse.runs = append(s.sparse.runs, r)
			s.tally += r.share()
		}
		next += op.Registers
	}
	// The size is that of Bytes, which writes each gap in its shortest form, as Redis does.
	s.sparse.extra = len(s.sparse.runs) - gapSize(registers)
	for i := range len(s.sparse.runs) + 1 {
		from, to := s.sparse.gap(i)
		s.sparse.extra += gapSize(to - from)
	}
	return nil
}

// MarshalBinary implements [encoding.BinaryMarshaler] with [Sketch.Bytes].
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.Bytes(), nil }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler] with [FromBytes].
// After an error s is unchanged.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	read, err := FromBytes(data)
	if err == nil {
		*s = *read
	}
	return err
}
