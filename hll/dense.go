package hll

import (
	"encoding/binary"
	"iter"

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

// raised yields the registers that are not zero, in order.
func (d *dense) raised() iter.Seq2[int, uint8] {
	return func(yield func(int, uint8) bool) {
		for first := 0; first < registers; first += 16 {
			if low, high := d.sixteen(first / 16); low|high == 0 {
				continue
			}
			for index := first; index < first+16; index++ {
				if value := d.get(index); value > 0 && !yield(index, value) {
					return
				}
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

const pairBits, pairs = 2 * registerBits, 1 << (2 * registerBits)

// pairShares holds the shares of two neighbouring registers, if both are below 32.
var pairShares = func() (table [pairs]tally) {
	for second, b := range shares[:32] {
		for first, a := range shares[:32] {
			table[second<<registerBits|first] = a + b
		}
	}
	return table
}()

// count estimates from the registers.
func (d *dense) count() int64 {
	var t tally
	var used uint64
	for i := range registers / 16 {
		low, high := d.sixteen(i)
		used |= low | high
		t += sharesOfEight(low) + sharesOfEight(high)
	}
	if used&0o4040404040404040 != 0 { // it takes about a billion items
		return d.histogram().estimate()
	}
	return t.estimate()
}

func sharesOfEight(word uint64) tally {
	return pairShares[word%pairs] + pairShares[word>>pairBits%pairs] + pairShares[word>>(2*pairBits)%pairs] + pairShares[word>>(3*pairBits)%pairs]
}

// histogram counts a value that no hash gives as the highest that one does.
func (d *dense) histogram() (h histogram) {
	// Counting neighbours in pairs halves the increments, and makes fewer of them wait for each other.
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
