package num

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/marrow/marrow/internal/mem"
)

const (
	mantissaBits = 64
	maxBinaryExp = 16384  // numbers lie below 2^maxBinaryExp
	minBinaryExp = -16446 // and round to zero up to 2^minBinaryExp
	infiniteExp  = maxBinaryExp - mantissaBits + 1
	topBit       = 1 << (mantissaBits - 1)
)

// A Float is a C long double of x86-64, in which Redis computes float increments and timeouts.
// It is never NaN or -0, so == compares values. The zero Float is 0.
type Float struct {
	mantissa uint64 // has its top bit set, unless the number is 0
	exp      int32  // the magnitude is mantissa * 2^exp
	negative bool
}

// MaxFloat is the largest finite Float.
var MaxFloat = Float{mantissa: math.MaxUint64, exp: infiniteExp - 1}

func infinity(negative bool) Float { return Float{topBit, infiniteExp, negative} }

// FloatOf returns what Redis reads when a client sends f as its shortest decimal text,
// so FloatOf(0.1) is nearer to a tenth than f is. NaN becomes an infinity.
func FloatOf(f float64) Float {
	magnitude := math.Abs(f)
	switch {
	case magnitude <= 1<<53 && magnitude == float64(int64(magnitude)):
		return wide{lo: uint64(magnitude)}.round(0, f < 0)
	case magnitude <= math.MaxFloat64:
		var buf [MaxScoreLen]byte
		x, _ := ParseFloat(mem.String(strconv.AppendFloat(buf[:0], f, 'e', -1, 64)))
		return x
	}
	return infinity(f < 0)
}

// IsInf reports whether x is an infinity.
func (x Float) IsInf() bool { return x.exp == infiniteExp }

// Neg returns -x.
func (x Float) Neg() Float {
	x.negative = !x.negative && x.mantissa != 0
	return x
}

// Less reports whether x < y.
func (x Float) Less(y Float) bool {
	switch {
	case x.negative != y.negative:
		return x.negative
	case x.negative:
		return y.smaller(x)
	}
	return x.smaller(y)
}

// smaller compares magnitudes.
func (x Float) smaller(y Float) bool {
	if x.mantissa == 0 || y.mantissa == 0 || x.exp == y.exp {
		return x.mantissa < y.mantissa
	}
	return x.exp < y.exp
}

// add returns the sum of finite numbers, which may overflow to an infinity.
func (x Float) add(y Float) Float {
	if x.smaller(y) {
		x, y = y, x
	}
	if y.mantissa == 0 {
		return x
	}
	// The top bit is left free for a carry.
	a, b := wide{hi: x.mantissa}.shiftRight(1), wide{hi: y.mantissa}.shiftRight(uint(x.exp-y.exp)+1)
	var carry uint64
	if x.negative == y.negative {
		a.lo, carry = bits.Add64(a.lo, b.lo, 0)
		a.hi += b.hi + carry
	} else {
		a.lo, carry = bits.Sub64(a.lo, b.lo, 0)
		a.hi -= b.hi + carry
	}
	return a.round(int(x.exp)-mantissaBits+1, x.negative)
}

// A wide is a 128-bit intermediate result. Whatever is lost below it sets its lowest
// bit, which is all that rounding needs to know.
type wide struct{ hi, lo uint64 }

func product(a, b uint64) wide {
	hi, lo := bits.Mul64(a, b)
	return wide{hi, lo}
}

func (w wide) shiftRight(n uint) wide {
	var lost uint64
	for n = min(n, 128); n >= 64; n -= 64 {
		w, lost = wide{lo: w.hi}, lost|w.lo
	}
	lost |= w.lo << (64 - n)
	return wide{w.hi >> n, w.hi<<(64-n) | w.lo>>n | min(lost, 1)}
}

// normalize shifts a w that is not 0 left until its top bit is set.
func (w wide) normalize() (_ wide, shift int) {
	if w.hi == 0 {
		w, shift = wide{hi: w.lo}, 64
	}
	n := uint(bits.LeadingZeros64(w.hi))
	return wide{w.hi<<n | w.lo>>(64-n), w.lo << n}, shift + int(n)
}

// nearest takes w.lo as a fraction and rounds it away, ties to even. The result may wrap to 0.
func (w wide) nearest() uint64 {
	if w.lo|w.hi&1 > topBit {
		return w.hi + 1
	}
	return w.hi
}

// round returns the Float nearest to w * 2^exp.
func (w wide) round(exp int, negative bool) Float {
	if w == (wide{}) {
		return Float{}
	}
	w, shift := w.normalize()
	mantissa, exp := w.nearest(), exp+mantissaBits-shift
	if mantissa == 0 {
		mantissa, exp = topBit, exp+1
	}
	if exp >= infiniteExp {
		return infinity(negative)
	}
	return Float{mantissa, int32(exp), negative}
}
