package num

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

const (
	// MaxScoreLen bounds the text that [AppendScore] appends.
	MaxScoreLen = 32

	maxWholeScore = 1 << 62 // whole scores up to here print as integers
	exactDigits   = 15      // a float64 holds any integer of this many digits
)

var powersOfTen = [exactDigits + 1]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
}

// AppendScore appends f in the notation of Redis's replies, with the fewest digits that
// [ParseScore] reads back as f. For about one value in a thousand Redis picks other digits
// for the same float64. Negative zero is "-0".
func AppendScore(dst []byte, f float64) []byte {
	switch {
	case math.Abs(f) <= maxWholeScore && f == float64(int64(f)):
		if f == 0 && math.Signbit(f) {
			return append(dst, "-0"...)
		}
		return strconv.AppendInt(dst, int64(f), 10)
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case f < 0:
		dst, f = append(dst, '-'), -f
	}
	if math.IsInf(f, 1) {
		return append(dst, "inf"...)
	}
	if text, ok := appendFewDecimals(dst, f); ok {
		return text
	}
	return appendShortest(dst, f)
}

// Append17 appends f as C's %.17g does.
func Append17(dst []byte, f float64) []byte {
	if IsPlain(f) {
		return AppendScore(dst, f)
	}
	return strconv.AppendFloat(dst, f, 'g', 17, 64)
}

// IsPlain reports whether f is a small whole number or an infinity, which every notation prints alike.
func IsPlain(f float64) bool { return math.IsInf(f, 0) || math.Abs(f) <= 1<<53 && f == math.Trunc(f) }

// appendFewDecimals prints a positive f that is not whole, if it has at most four decimals, as
// prices and weights do. Below 15 digits no other text that short reads as f, so these are the shortest.
func appendFewDecimals(dst []byte, f float64) ([]byte, bool) {
	const scale = 1e4
	if f >= 1e10 {
		return dst, false
	}
	n := uint64(f*scale + 0.5)
	if float64(n)/scale != f {
		return dst, false
	}
	return appendDecimals(strconv.AppendUint(dst, n/scale, 10), n%scale, scale), true
}

// appendDecimals appends a point and the fraction n/scale, which is not 0, without trailing zeros.
func appendDecimals(dst []byte, n, scale uint64) []byte {
	at := len(dst)
	dst = strconv.AppendUint(dst, scale+n, 10) // the leading 1 holds the place of the point
	dst[at] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendShortest lays out the shortest digits of a positive, finite f.
func appendShortest(dst []byte, f float64) []byte {
	var buf [MaxScoreLen]byte
	text := strconv.AppendFloat(buf[:0], f, 'e', -1, 64)
	mark := bytes.LastIndexByte(text, 'e')
	mantissa := text[:mark]
	first, _ := scanExponent(string(text[mark+1:])) // the power of ten of the first digit
	last := first - max(len(mantissa)-2, 0)         // and of the last

	if plain := last <= 7 && last >= -6 || last < 0 && first >= -3 && first <= 3; !plain {
		dst = append(append(dst, mantissa...), text[mark:mark+2]...)
		return append(dst, bytes.TrimPrefix(text[mark+2:], []byte("0"))...)
	}
	digits := mantissa
	if len(digits) > 1 {
		digits[1] = digits[0] // close up over the point
		digits = digits[1:]
	}
	const zeros = "0000000"
	switch {
	case last >= 0:
		return append(append(dst, digits...), zeros[:last]...)
	case first < 0:
		return append(append(append(dst, "0."...), zeros[:-first-1]...), digits...)
	}
	return append(append(append(dst, digits[:first+1]...), '.'), digits[first+1:]...)
}

// ParseScore reads a score as ZADD does: decimal or hexadecimal text, or an infinity.
// It refuses NaN, spaces, and most numbers that overflow a float64 or underflow to zero.
func ParseScore(s string) (float64, bool) {
	if f, ok := parseShort(s); ok {
		return f, true
	}
	f, inRange, ok := parseDouble(s)
	if !ok || !inRange {
		return 0, false
	}
	return f, true
}

// ParseBound reads one end of a range of scores, where "(" excludes the score itself.
// It is looser than [ParseScore], as C's strtod is: it skips leading space, stops at a NUL,
// takes no text as 0, and lets any number overflow or underflow.
func ParseBound(s string) (score float64, exclusive, ok bool) {
	s, exclusive = strings.CutPrefix(s, "(")
	if f, ok := parseShort(s); ok {
		return f, exclusive, true
	}
	if s, _, _ = strings.Cut(s, "\x00"); s == "" {
		return 0, exclusive, true
	}
	score, _, ok = parseDouble(strings.TrimLeft(s, " \t\n\v\f\r"))
	return score, exclusive, ok
}

func parseDouble(s string) (f float64, inRange, ok bool) {
	l, ok := scanLiteral(s)
	if !ok {
		sign := scanInfinity(s)
		return math.Inf(sign), true, sign != 0
	}
	if l.hex && !l.hasExponent {
		s += "p0" // Go insists on one
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil && (f != 0 || l.isZero()) || l.skipsRangeCheck(), true
}

// skipsRangeCheck reports whether Redis reads l on its fast path, which makes 2e308 infinite and 2e-324 zero.
func (l *literal) skipsRangeCheck() bool {
	digits := len(strings.TrimLeft(l.whole, "0"))
	if digits == 0 {
		digits = len(strings.TrimLeft(l.fraction, "0"))
	} else {
		digits += len(l.fraction)
	}
	power := l.exponent - len(l.fraction)
	return !l.hex && digits <= 19 && power >= -342 && power <= 308
}

// parseShort reads plain decimals so short that one division of exact operands rounds them right.
func parseShort(s string) (float64, bool) {
	s, negative := cutSign(s)
	if len(s) > exactDigits || s == "" || s == "." {
		return 0, false
	}
	n, decimals := int64(0), -1
	for i := range len(s) {
		if digit := s[i] - '0'; digit < 10 {
			n = n*10 + int64(digit)
		} else if s[i] == '.' && decimals < 0 {
			decimals = len(s) - 1 - i
		} else {
			return 0, false
		}
	}
	f := float64(n)
	if decimals > 0 {
		f /= powersOfTen[decimals]
	}
	if negative {
		f = -f
	}
	return f, true
}
