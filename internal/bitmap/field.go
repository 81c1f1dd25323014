package bitmap

import "encoding/binary"

// Field is an integer of 1 to 64 bits, highest first, at any bit offset. An unsigned one has at most 63.
type Field struct {
	Offset int64
	Width  uint8
	Signed bool
}

// End returns the length of the shortest string that holds f.
func (f Field) End() int64 { return (f.Offset + int64(f.Width) + 7) / 8 }

// window is enough bytes for the widest field at the worst offset.
type window [9]byte

// read returns the 64 bits that follow the first skip.
func (w *window) read(skip uint) uint64 {
	return binary.BigEndian.Uint64(w[:])<<skip | uint64(w[8])>>(8-skip)
}

// Get returns f's value in b.
func (f Field) Get(b []byte) int64 {
	w := new(window)
	if rest := b[min(f.Offset/8, int64(len(b))):]; len(rest) >= len(w) {
		w = (*window)(rest)
	} else {
		copy(w[:], rest)
	}
	return f.fromTop(w.read(uint(f.Offset % 8)))
}

// Flip inverts those of f's bits that are set in the low bits of mask. The field must lie within b.
func (f Field) Flip(b []byte, mask int64) {
	top, skip := uint64(mask)<<(64-f.Width), uint(f.Offset%8)
	b = b[f.Offset/8 : f.End()]
	b[0] ^= byte(top >> (56 + skip))
	top <<= 8 - skip
	for i := 1; i < len(b); i++ {
		b[i] ^= byte(top >> 56)
		top <<= 8
	}
}

// fromTop reads a value from the highest bits of a word.
func (f Field) fromTop(word uint64) int64 {
	if f.Signed {
		return int64(word) >> (64 - f.Width)
	}
	return int64(word >> (64 - f.Width))
}

// Wrap returns what is left of n once it is cut to f's width.
func (f Field) Wrap(n int64) int64 { return f.fromTop(uint64(n) << (64 - f.Width)) }

// Bounds returns the lowest and highest values that f holds.
func (f Field) Bounds() (low, high int64) {
	if f.Signed {
		low = -1 << (f.Width - 1)
		return low, ^low
	}
	return 0, 1<<f.Width - 1
}

// Add returns a value of f plus delta. If that is out of bounds, it returns the nearer bound and false.
func (f Field) Add(value, delta int64) (sum int64, fits bool) {
	// The distance to a bound can pass the largest int64, but not the largest uint64.
	switch low, high := f.Bounds(); {
	case delta > 0 && uint64(delta) > uint64(high-value):
		return high, false
	case delta < 0 && -uint64(delta) > uint64(value-low):
		return low, false
	}
	return value + delta, true
}
