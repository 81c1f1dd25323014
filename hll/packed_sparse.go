package hll

import (
	"encoding/binary"
	"slices"
)

// tally sums a sparse sketch, and reports whether it has all its registers. Unlike
// [Union.addSparse] it treats runs and short gaps alike, which spares a branch that is often mispredicted.
func (p Packed) tally() (t tally, ok bool) {
	next, at := 0, headerSize
	for ; at < len(p) && next <= registers; at++ {
		if code := p[at]; !isLongGap(code) {
			t, next = t+opShares[code], next+shortLength(code)
		} else if at++; at < len(p) {
			next += longGap(code, p[at])
		}
	}
	return t, next == registers && at == len(p)
}

// A place is the offset of an opcode, and the first register that it covers.
type place struct{ at, register int }

// seek returns the opcode that covers a register, its place, and the place of the one before, if any after from.
func (p Packed) seek(from place, index int) (op Op, here, before place) {
	here, before = from, from
	for shorts := 0; uint(here.at) < uint(len(p)); { // one-byte opcodes since the last long gap
		code := p[here.at]
		next := place{here.at + 1, here.register + shortLength(code)}
		if shorts++; isLongGap(code) {
			if next.at == len(p) {
				break
			}
			next, shorts = place{here.at + 2, here.register + longGap(code, p[next.at])}, 0
		}
		if index < next.register {
			return p.opAt(here.at), here, before
		}
		if here, before = next, here; shorts == 3 { // more tend to follow, and skip stops within a word of where they end
			here = p.skip(here, index)
			before = place{here.at - 1, here.register - shortLength(p[here.at-1])}
		}
	}
	return Op{}, here, before
}

// skip passes words of eight one-byte opcodes, as long as they end at or before a register.
func (p Packed) skip(from place, index int) place {
	const lows, pairs = 0x0101010101010101, 0x00ff00ff00ff00ff
	for from.at+8 <= len(p) {
		word := binary.LittleEndian.Uint64(p[from.at : from.at+8])
		runs := word >> 7 & lows
		if longGaps := word >> 6 & lows &^ runs; longGaps != 0 {
			break
		}
		lengths := word & (lows*(maxShortGap-1) - runs*(maxShortGap-maxRunLength))
		next := from.register + 8 + int((lengths+lengths>>8)&pairs*0x0001000100010001>>48)
		if index < next {
			break
		}
		from = place{from.at + 8, next}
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

// join is [sparse.join] on bytes.
func (p Packed) join(at int) Packed {
	for step := 0; step < joinSteps && at+1 < len(p); step++ {
		switch code, next := p[at], p[at+1]; {
		case isLongGap(code):
			at += 2
		case code >= opRun && code>>2 == next>>2 && shortLength(code)+shortLength(next) <= maxRunLength:
			p[at] += byte(shortLength(next))
			p = append(p[:at+1], p[at+2:]...)
		default:
			at++
		}
	}
	return p
}
