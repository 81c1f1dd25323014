package vector

import "crypto/subtle"

const logicBlock = 64

// These work on as many bytes as y has, which dst and x must have too. The caller keeps that to a
// few kilobytes, as they do not yield. An operand may be dst itself, but may not overlap it otherwise.

// And sets dst to x & y.
func And(dst, x, y []byte) {
	n := widePart(y)
	if n > 0 {
		andWide(dst[:n], x[:n], y[:n])
	}
	andWords(dst[n:], x[n:], y[n:])
}

// AndNot sets dst to x &^ y.
func AndNot(dst, x, y []byte) {
	n := widePart(y)
	if n > 0 {
		andNotWide(dst[:n], x[:n], y[:n])
	}
	andNotWords(dst[n:], x[n:], y[n:])
}

// Or sets dst to x | y.
func Or(dst, x, y []byte) {
	n := widePart(y)
	if n > 0 {
		orWide(dst[:n], x[:n], y[:n])
	}
	orWords(dst[n:], x[n:], y[n:])
}

// Xor sets dst to x ^ y.
func Xor(dst, x, y []byte) {
	if n := len(y); widest && n >= logicBlock {
		xorWidest(dst[:n], x[:n], y)
	} else {
		xorWords(dst, x, y)
	}
}

func widePart(b []byte) int {
	if wide {
		return len(b) &^ (logicBlock - 1)
	}
	return 0
}

func andWords(dst, x, y []byte) {
	i := 0
	for ; i+32 <= len(y); i += 32 {
		d, a, b := dst[i:i+32:i+32], x[i:i+32:i+32], y[i:i+32:i+32]
		store(d, load(a)&load(b))
		store(d[8:], load(a[8:])&load(b[8:]))
		store(d[16:], load(a[16:])&load(b[16:]))
		store(d[24:], load(a[24:])&load(b[24:]))
	}
	for ; i+8 <= len(y); i += 8 {
		store(dst[i:], load(x[i:])&load(y[i:]))
	}
	for ; i < len(y); i++ {
		dst[i] = x[i] & y[i]
	}
}

func andNotWords(dst, x, y []byte) {
	i := 0
	for ; i+32 <= len(y); i += 32 {
		d, a, b := dst[i:i+32:i+32], x[i:i+32:i+32], y[i:i+32:i+32]
		store(d, load(a)&^load(b))
		store(d[8:], load(a[8:])&^load(b[8:]))
		store(d[16:], load(a[16:])&^load(b[16:]))
		store(d[24:], load(a[24:])&^load(b[24:]))
	}
	for ; i+8 <= len(y); i += 8 {
		store(dst[i:], load(x[i:])&^load(y[i:]))
	}
	for ; i < len(y); i++ {
		dst[i] = x[i] &^ y[i]
	}
}

func orWords(dst, x, y []byte) {
	i := 0
	for ; i+32 <= len(y); i += 32 {
		d, a, b := dst[i:i+32:i+32], x[i:i+32:i+32], y[i:i+32:i+32]
		store(d, load(a)|load(b))
		store(d[8:], load(a[8:])|load(b[8:]))
		store(d[16:], load(a[16:])|load(b[16:]))
		store(d[24:], load(a[24:])|load(b[24:]))
	}
	for ; i+8 <= len(y); i += 8 {
		store(dst[i:], load(x[i:])|load(y[i:]))
	}
	for ; i < len(y); i++ {
		dst[i] = x[i] | y[i]
	}
}

// xorWords has vectors of 16 bytes on most processors, and AVX2 is not twice as fast.
func xorWords(dst, x, y []byte) { subtle.XORBytes(dst, x, y) }
