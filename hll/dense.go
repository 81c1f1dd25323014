package hll

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/marrow/marrow/internal/vector"
)

const (
	registerBits = 6
	registerMask = 1<<registerBits - 1
	denseSize    = registers * registerBits / 8
)

// dense holds every register, packed as in Redis.
type dense [denseSize]byte

// window returns two bytes that hold a register, and its offset in them. The last window is
// moved back, so that the table needs no padding and fills its size class exactly.
func (d *dense) window(index int) (pair []byte, shift uint) {
	bit := uint(index) % registers * registerBits
	at := min(bit/8, denseSize-2)
	return d[at : at+2], (bit - 8*at) % 16
}

func (d *dense) get(index int) uint8 {
	pair, shift := d.window(index)
	return uint8(binary.LittleEndian.Uint16(pair)>>shift) & registerMask
}

func (d *dense) set(index int, value uint8) {
	pair, shift := d.window(index)
	binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)&^(registerMask<<shift)|uint16(value)<<shift)
}

// raise lifts a register to value, and reports whether it was lower.
func (d *dense) raise(index int, value uint8) bool {
	lower := d.get(index) < value
	if lower {
		d.set(index, value)
	}
	return lower
}

// sixteen returns the registers from 16*i on, eight in each word.
func (d *dense) sixteen(i int) (low, high uint64) { return (*vector.Registers)(d).Sixteen(i) }

// raiseAll lifts each register to its value in other.
func (d *dense) raiseAll(other *dense) { (*vector.Registers)(d).Raise((*vector.Registers)(other)) }

// blank reports whether the 32 bytes from an offset are all zero.
func (d *dense) blank(at int) bool {
	b, le := d[at:at+32:at+32], binary.LittleEndian
	return le.Uint64(b)|le.Uint64(b[8:])|le.Uint64(b[16:])|le.Uint64(b[24:]) == 0
}

// raised yields the registers that are not zero, in order.
func (d *dense) raised() iter.Seq2[int, uint8] {
	return func(yield func(int, uint8) bool) {
		next := 0 // the register after the last that was yielded, which may reach into this word
		for at := 0; at <= denseSize-8; at += 8 {
			if at%32 == 0 && d.blank(at) {
				at += 24
				continue
			}
			for word := binary.LittleEndian.Uint64(d[at : at+8]); word != 0; {
				index := int(uint(8*at+bits.TrailingZeros64(word)) / registerBits)
				if index >= next && !yield(index, d.get(index)) {
					return
				}
				next = index + 1
				word &= ^uint64(0) << uint(next*registerBits-8*at)
			}
		}
	}
}

func (d *dense) unpack() []uint8 {
	values := make([]uint8, registers)
	for index, value := range d.raised() {
		values[index] = value
	}
	return values
}

var weights = vector.NewWeights(func(value uint8) uint64 { return uint64(share(value)) })

// count estimates from the registers.
func (d *dense) count() int64 {
	sum, high := (*vector.Registers)(d).Weigh(weights)
	if high { // it takes about a billion items
		return d.histogram().estimate()
	}
	return tally(sum).estimate()
}

// histogram counts a value that no hash gives as the highest that one does.
func (d *dense) histogram() (h histogram) {
	// Counting neighbours in pairs halves the increments, and makes fewer of them wait for each other.
	const pairBits, pairs = 2 * registerBits, 1 << (2 * registerBits)
	var seen [pairs]uint16
	var used uint64
	for i := range registers / 16 {
		low, high := d.sixteen(i)
		used |= low | high
		seen[low%pairs]++
		seen[low>>pairBits%pairs]++
		seen[low>>(2*pairBits)%pairs]++
		seen[low>>(3*pairBits)%pairs]++
		seen[high%pairs]++
		seen[high>>pairBits%pairs]++
		seen[high>>(2*pairBits)%pairs]++
		seen[high>>(3*pairBits)%pairs]++
	}
	top := 0 // no register is higher
	for ; used != 0; used >>= registerBits {
		top |= int(used & registerMask)
	}
	for second := range top + 1 {
		var sum uint16
		for first, n := range seen[second<<registerBits:][:top+1] {
			h[min(first, maxValue)] += n
			sum += n
		}
		h[min(second, maxValue)] += sum
	}
	return h
}
