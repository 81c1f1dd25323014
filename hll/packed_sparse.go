package hll

import (
	"encoding/binary"
	"iter"
	"slices"
)

// An Op is one opcode of the sparse format: so many registers of one value, in one or two bytes.
type Op struct {
	Value     uint8
	Registers int
	Size      int
}

func runOp(value uint8, length int) byte { return opRun | (value-1)<<2 | byte(length-1) }

// opAt decodes an opcode. Its size is 0 if the bytes end before it does.
func (p Packed) opAt(at int) Op {
	if at >= len(p) {
		return Op{}
	}
	switch code := p[at]; {
	case code >= opRun:
		return Op{(code-opRun)>>2 + 1, int(code&3) + 1, 1}
	case code < opLongGap:
		return Op{0, int(code) + 1, 1}
	case at+1 < len(p):
		return Op{0, int(code-opLongGap)<<8 + int(p[at+1]) + 1, 2}
	}
	return Op{}
}

// Ops yields the opcodes of a sparse sketch, whatever they add up to.
func (p Packed) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for at := headerSize; !p.Dense(); {
			op := p.opAt(at)
			if at += op.Size; op.Size == 0 || !yield(op) {
				return
			}
		}
	}
}

// eachRun visits the non-zero runs of a sparse sketch, and checks that it has all its registers.
func (p Packed) eachRun(visit func(run)) error {
	next := 0
	for at := headerSize; at < len(p); {
		op := p.opAt(at)
		if op.Size == 0 || next+op.Registers > registers {
			return errBadRuns
		}
		if op.Value > 0 {
			visit(run{uint16(next), uint8(op.Registers), op.Value})
		}
		at, next = at+op.Size, next+op.Registers
	}
	if next != registers {
		return errBadRuns
	}
	return nil
}

// A place is the offset of an opcode, and the first register that it covers.
type place struct{ at, register int }

// seek returns the opcode that covers a register, its place, and the place of the one before, if any after from.
func (p Packed) seek(from place, index int) (op Op, here, before place) {
	for here, before = from, from; ; {
		here = p.skip(here, index)
		for range 8 {
			op = p.opAt(here.at)
			if op.Size == 0 || index < here.register+op.Registers {
				return op, here, before
			}
			before, here = here, place{here.at + op.Size, here.register + op.Registers}
		}
	}
}

// skip passes one-byte opcodes eight at a time, and stops short of the one before that which covers a register.
func (p Packed) skip(from place, index int) place {
	const lows, pairs = 0x0101010101010101, 0x00ff00ff00ff00ff
	for next := from; next.at+8 <= len(p); {
		word := binary.LittleEndian.Uint64(p[next.at:])
		runs := word >> 7 & lows
		lengths := word & (lows*(maxShortGap-1) - runs*(maxShortGap-maxRunLength))
		covered := 8 + int((lengths&pairs+lengths>>8&pairs)*0x0001000100010001>>48)
		if longGaps := word >> 6 & lows &^ runs; longGaps != 0 || index < next.register+covered {
			break
		}
		from, next = next, place{next.at + 8, next.register + covered}
	}
	return from
}

type outcome uint8

const (
	unchanged outcome = iota
	raised
	overgrown // the sketch must turn dense first
	corrupt
)

// raiseSparse lifts a register to value. It searches from a place, which it moves on for a higher register.
func (p Packed) raiseSparse(from *place, index int, value uint8, maxSparse int) (Packed, outcome) {
	op, here, before := p.seek(*from, index)
	if here == before && here.at > headerSize { // the opcode before lies behind from
		op, here, before = p.seek(place{at: headerSize}, index)
	}
	*from = before
	switch {
	case op.Size == 0:
		return p, corrupt
	case op.Value >= value:
		return p, unchanged
	case value > maxRunValue:
		return p, overgrown
	}
	var buffer [5]byte
	left := index - here.register
	parts := appendOp(buffer[:0], op.Value, left)
	parts = appendOp(append(parts, runOp(value, 1)), op.Value, op.Registers-left-1)
	if growth := len(parts) - op.Size; growth > 0 && len(p)+growth > maxSparse {
		return p, overgrown
	}
	return slices.Replace(p, here.at, here.at+op.Size, parts...).join(before.at), raised
}

func appendOp(data []byte, value uint8, length int) []byte {
	if value == 0 || length == 0 {
		return appendGap(data, length)
	}
	return append(data, runOp(value, length))
}

// join is [sparse.join] on bytes.
func (p Packed) join(at int) Packed {
	for range joinSteps {
		op := p.opAt(at)
		next := p.opAt(at + op.Size)
		if length := op.Registers + next.Registers; op.Value > 0 && op.Value == next.Value && length <= maxRunLength {
			p[at] = runOp(op.Value, length)
			p = slices.Delete(p, at+1, at+2)
		} else {
			at += op.Size
		}
	}
	return p
}
