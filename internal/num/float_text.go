package num

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

const (
	// FloatLen is room for the text of any [Float] below 2^64.
	FloatLen = 40

	maxTextLen   = 5119
	decimalScale = 1e17 // Redis prints 17 decimals
)

// underflow is the largest magnitude that C rounds to zero.
var underflow = Float{mantissa: topBit, exp: minBinaryExp - mantissaBits + 1}

// powersOfFive holds all that fit in 63 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 5
	}
	return powers
}()

// ParseFloat reads up to 5119 bytes of decimal or hexadecimal text, or an infinity.
// It refuses NaN, spaces, and numbers that overflow or underflow to zero.
func ParseFloat(s string) (Float, bool) {
	if len(s) > maxTextLen {
		return Float{}, false
	}
	l, ok := scanLiteral(s)
	if !ok {
		if sign := scanInfinity(s); sign != 0 {
			return infinity(sign < 0), true
		}
		return Float{}, false
	}
	if x, ok := l.roundShort(); ok {
		return x, true
	}
	return l.roundLong()
}

// roundShort rounds l if its digits fit in 128 bits and its scale in 64, as those of stored sums do.
func (l *literal) roundShort() (Float, bool) {
	const maxDigits = 38
	power := l.exponent - len(l.fraction)
	if l.hex || len(l.whole)+len(l.fraction) > maxDigits || max(power, -power) >= len(powersOfFive) {
		return Float{}, false
	}
	n := wide{}.withDigits(l.whole).withDigits(l.fraction)
	if power >= 0 {
		return product(n.lo, powersOfFive[power]).round(power, l.negative), n.hi == 0
	}
	if n == (wide{}) {
		return Float{}, true
	}
	n, up := n.normalize()
	n = n.shiftRight(1) // exact, since 38 digits take 127 bits; it keeps the quotient within 128
	down := bits.LeadingZeros64(powersOfFive[-power])
	divisor := powersOfFive[-power] << down
	hi, rest := bits.Div64(n.hi, n.lo, divisor)
	lo, rest := bits.Div64(rest, 0, divisor)
	return wide{hi, lo | min(rest, 1)}.round(power+down-up+1-64, l.negative), true
}

func (w wide) withDigits(digits string) wide {
	for i := range len(digits) {
		hi, lo := bits.Mul64(w.lo, 10)
		lo, carry := bits.Add64(lo, uint64(digits[i]-'0'), 0)
		w = wide{w.hi*10 + hi + carry, lo}
	}
	return w
}

// roundLong rounds l once, from exact operands, and reports whether it is in range.
func (l *literal) roundLong() (Float, bool) {
	if l.isZero() {
		return Float{}, true
	}
	f, exp := new(big.Float).SetPrec(mantissaBits), 0
	if l.hex {
		f.Set(l.digits(16))
		exp = l.exponent - 4*len(l.fraction)
	} else {
		power := l.exponent - len(l.fraction)
		if max(power, -power) > 2*maxTextLen {
			return Float{}, false // no digits could bring it back in range
		}
		scale := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(power, -power))), nil))
		if power < 0 {
			f.Quo(l.digits(10), scale)
		} else {
			f.Mul(l.digits(10), scale)
		}
	}
	exp += f.MantExp(f) - mantissaBits
	mantissa, _ := f.SetMantExp(f, mantissaBits).Uint64()
	x := wide{lo: mantissa}.round(exp, l.negative)
	return x, !x.IsInf() && underflow.smaller(x)
}

func (l *literal) digits(base int) *big.Float {
	n, _ := new(big.Int).SetString(l.whole+l.fraction, base)
	return new(big.Float).SetInt(n)
}

// String returns what [Float.Append] would append.
func (x Float) String() string {
	var buf [FloatLen]byte
	return string(x.Append(buf[:0]))
}

// Append appends a finite x as Redis stores it: 17 decimals at most, and no exponent.
func (x Float) Append(dst []byte) []byte {
	if x.exp > 0 {
		n := new(big.Int).SetUint64(x.mantissa)
		if x.negative {
			n.Neg(n)
		}
		return append(dst, n.Lsh(n, uint(x.exp)).String()...)
	}
	point := uint(-x.exp)
	whole := x.mantissa >> point
	scaled := product(x.mantissa-whole<<point, decimalScale)
	if point < 64 {
		scaled = wide{scaled.hi<<(64-point) | scaled.lo>>point, scaled.lo << (64 - point)}
	} else {
		scaled = scaled.shiftRight(point - 64)
	}
	decimals := scaled.nearest()
	if decimals == decimalScale {
		whole, decimals = whole+1, 0
	}
	if x.negative && whole|decimals != 0 {
		dst = append(dst, '-')
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if decimals == 0 {
		return dst
	}
	return appendDecimals(dst, decimals, decimalScale)
}

// ParseTimeout reads the seconds of a blocking command as milliseconds, rounded up.
// Beyond the range of an int64 it returns the nearer limit.
func ParseTimeout(s string) (millis int64, ok bool) {
	if seconds, ok := ParseInt(s); ok && seconds == int64(int32(seconds)) {
		return seconds * 1000, true
	}
	x, ok := ParseFloat(s)
	x = product(x.mantissa, 1000).round(int(x.exp), x.negative)
	switch {
	case x.mantissa == 0:
		return 0, ok
	case x.exp >= 0 && x.negative:
		return math.MinInt64, ok
	case x.exp >= 0:
		return math.MaxInt64, ok
	}
	w := wide{hi: x.mantissa}.shiftRight(uint(-x.exp))
	if x.negative {
		return -int64(w.hi), ok
	}
	return int64(min(w.hi+min(w.lo, 1), math.MaxInt64)), ok
}
