package hll

import (
	"encoding/binary"
	"iter"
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

// A group is 16 registers, read as two words of eight.
type group [12]byte

const halfGroup = 8 * registerBits

func (d *dense) group(at int) *group { return (*group)(d[at : at+len(group{})]) }

func (g *group) load() (low, high uint64) {
	return binary.LittleEndian.Uint64(g[:]) % (1 << halfGroup), binary.LittleEndian.Uint64(g[4:]) >> (64 - halfGroup)
}

func (g *group) store(low, high uint64) {
	binary.LittleEndian.PutUint64(g[:], low|high<<halfGroup)
	binary.LittleEndian.PutUint32(g[8:], uint32(high>>(64-halfGroup)))
}

// raiseAll lifts each register to its value in other.
func (d *dense) raiseAll(other *dense) {
	for at := 0; at <= denseSize-len(group{}); at += len(group{}) {
		low, high := d.group(at).load()
		otherLow, otherHigh := other.group(at).load()
		d.group(at).store(maxOfEach(low, otherLow), maxOfEach(high, otherHigh))
	}
}

// maxOfEach returns the greater of each of eight pairs of registers.
func maxOfEach(a, b uint64) uint64 {
	const tops = 0o4040404040404040
	differ := a ^ b
	lowBitsWin := (a | tops) - b&^tops // each top bit absorbs its register's borrow
	wins := (lowBitsWin ^ (lowBitsWin^a)&differ) & tops
	return b ^ differ&(wins<<1-wins>>(registerBits-1))
}

// raised yields the registers that are not zero, in order.
func (d *dense) raised() iter.Seq2[int, uint8] {
	return func(yield func(int, uint8) bool) {
		for first := 0; first < registers; first += 16 {
			if low, high := d.group(first * registerBits / 8).load(); low|high == 0 {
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

// count estimates from the registers. A value that no hash gives counts as the highest that one does.
func (d *dense) count() int64 {
	// Counting neighbours in pairs halves the increments, and makes fewer of them wait for each other.
	const pairBits, pairs = 2 * registerBits, 1 << (2 * registerBits)
	var seen [pairs]uint16
	var used uint64
	for at := 0; at <= denseSize-len(group{}); at += len(group{}) {
		low, high := d.group(at).load()
		if low|high == 0 {
			continue
		}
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
	var t tally
	for second := range top + 1 {
		var sum uint16
		for first, n := range seen[second<<registerBits:][:top+1] {
			t[min(first, maxValue)] += n
			sum += n
		}
		t[min(second, maxValue)] += sum
	}
	return t.estimate()
}
