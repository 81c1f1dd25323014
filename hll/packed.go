package hll

import (
	"encoding/binary"

	"github.com/marrow/marrow/internal/mem"
)

// MaxSize is the most bytes that a sketch can have without being corrupt.
const MaxSize = headerSize + 2*registers

// Packed is a sketch in Redis's format, read and edited where it lies. Get one from [Load] or
// [NewPacked]. As in Redis, sparse runs are checked only as far as a call reads them, and
// finding a register among them takes time in proportion to their length.
type Packed []byte

// NewPacked returns a sketch of no items, in the memory of a buffer, which may be nil.
func NewPacked(buffer []byte) Packed {
	return appendGap(appendHeader(buffer[:0], tagSparse, staleBit), registers)
}

// Load checks the header and size of data, and adopts it or returns [ErrNotSketch].
func Load(data []byte) (Packed, error) {
	if len(data) >= headerSize && string(data[:len(magic)]) == magic {
		if tag := data[len(magic)]; tag == tagSparse || tag == tagDense && len(data) == headerSize+denseSize {
			return data, nil
		}
	}
	return nil, ErrNotSketch
}

// Dense reports whether p holds every register, and so will never change its size.
func (p Packed) Dense() bool { return p[len(magic)] == tagDense }

func (p Packed) dense() *dense { return (*dense)(p[headerSize:]) }

// Cached returns the last count taken, and whether it still holds.
func (p Packed) Cached() (count int64, fresh bool) {
	word := binary.LittleEndian.Uint64(p[countAt:])
	return int64(word &^ staleBit), word&staleBit == 0
}

// SetCached stores the result of [Packed.Count].
func (p Packed) SetCached(count int64) { binary.LittleEndian.PutUint64(p[countAt:], uint64(count)) }

func (p Packed) invalidate() { p[headerSize-1] |= staleBit >> 56 }

// Count estimates the number of distinct items from the registers. It neither reads nor fills the cache.
func (p Packed) Count() (int64, error) {
	if p.Dense() {
		return p.dense().count(), nil
	}
	t, ok := p.tally()
	if !ok {
		return 0, errBadRuns
	}
	return t.estimate(), nil
}

// Intact reports whether all of p can be decoded.
func (p Packed) Intact() bool {
	if p.Dense() {
		return true
	}
	_, ok := p.tally()
	return ok
}

// Add records items, and reports whether a register changed. A sparse sketch turns dense rather
// than grow past maxSparse bytes. Like append, Add uses p's memory while that is large enough.
// Only a sparse sketch can fail, and may then have been changed in part.
func (p Packed) Add(maxSparse int, items ...string) (result Packed, changed bool, err error) {
	for _, item := range items {
		index, value := split(murmur(mem.Bytes(item)))
		if !p.Dense() {
			var outcome outcome
			switch p, outcome = p.raiseSparse(&place{at: headerSize}, index, value, maxSparse); outcome {
			case corrupt:
				return nil, false, errBadRuns
			case overgrown:
				if p, err = p.ToDense(); err != nil {
					return nil, false, err
				}
			default:
				changed = changed || outcome == raised
				continue
			}
		}
		changed = p.dense().raise(index, value) || changed
	}
	if changed {
		p.invalidate()
	}
	return p, changed, nil
}

// ToDense returns p in the dense form. It uses p's memory as [Packed.Add] does.
func (p Packed) ToDense() (Packed, error) {
	var u Union
	if err := u.Add(p); err != nil {
		return nil, err
	}
	return p.withRegisters(u.highest()), nil
}

func (p Packed) withRegisters(d *dense) Packed {
	p = append(p[:headerSize], d[:]...)
	p[len(magic)] = tagDense
	return p
}
