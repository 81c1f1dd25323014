package hll

import (
	"encoding/binary"
	"iter"
)

// An Op is one opcode of the sparse format: so many registers of one value, in one or two bytes.
type Op struct {
	Value     uint8
	Registers int
	Size      int
}

func runOp(value uint8, length int) byte { return opRun | (value-1)<<2 | byte(length-1) }

func runAt(start int, code byte) run { return run{uint16(start), code&3 + 1, (code-opRun)>>2 + 1} }

func isLongGap(code byte) bool { return code>>6 == opLongGap>>6 }

func longGap(high, low byte) int { return int(high-opLongGap)<<8 + int(low) + 1 }

// shortLength returns how many registers a one-byte opcode covers.
func shortLength(code byte) int { return int(shortLengths[code]) }

var shortLengths = func() (table [256]uint8) {
	for code := range opLongGap {
		table[code] = uint8(code + 1)
	}
	for code := opRun; code < len(table); code++ {
		table[code] = runAt(0, byte(code)).length
	}
	return table
}()

// opShares holds what each one-byte opcode adds to a tally.
var opShares = func() (table [256]tally) {
	for code := opRun; code < len(table); code++ {
		table[code] = runAt(0, byte(code)).share()
	}
	return table
}()

func appendOp(data []byte, value uint8, length int) []byte {
	if value == 0 || length == 0 {
		return appendGap(data, length)
	}
	return append(data, runOp(value, length))
}

// opAt decodes an opcode. Its size is 0 if the bytes end before it does.
func (p Packed) opAt(at int) Op {
	if at >= len(p) {
		return Op{}
	}
	switch code := p[at]; {
	case code >= opRun:
		r := runAt(0, code)
		return Op{r.value, int(r.length), 1}
	case code < opLongGap:
		return Op{0, int(code) + 1, 1}
	case at+1 < len(p):
		return Op{0, longGap(code, p[at+1]), 2}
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

func appendGap(data []byte, zeros int) []byte {
	switch gapSize(zeros) {
	case 1:
		return append(data, byte(zeros-1))
	case 2:
		return binary.BigEndian.AppendUint16(data, opLongGap<<8|uint16(zeros-1))
	}
	return data
}
