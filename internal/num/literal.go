package num

import "strings"

// A literal is the text of a finite number, split by the grammar of C's strtod.
type literal struct {
	negative, hex   bool
	whole, fraction string // the digits on each side of the point
	exponent        int    // of ten, or of two if hex; saturates at maxExponent
	hasExponent     bool
}

// maxExponent is far outside every float format, and far from overflowing an int32.
const maxExponent = 1 << 26

// scanLiteral accepts all of s or nothing: no spaces, underscores, "inf" or "nan".
func scanLiteral(s string) (l literal, ok bool) {
	s, l.negative = cutSign(s)
	mark := byte('e')
	if len(s) > 2 && s[0] == '0' && lower(s[1]) == 'x' {
		s, l.hex, mark = s[2:], true, 'p'
	}
	l.whole, s = cutDigits(s, l.hex)
	if s != "" && s[0] == '.' {
		l.fraction, s = cutDigits(s[1:], l.hex)
	}
	if l.whole == "" && l.fraction == "" {
		return l, false
	}
	if s == "" || lower(s[0]) != mark {
		return l, s == ""
	}
	l.hasExponent = true
	l.exponent, ok = scanExponent(s[1:])
	return l, ok
}

func scanExponent(s string) (n int, ok bool) {
	s, negative := cutSign(s)
	digits, rest := cutDigits(s, false)
	for i := range len(digits) {
		n = min(n*10+int(digits[i]-'0'), maxExponent)
	}
	if negative {
		n = -n
	}
	return n, digits != "" && rest == ""
}

// scanInfinity returns the sign of "inf" or "infinity" in any case, and 0 for other text.
func scanInfinity(s string) int {
	s, negative := cutSign(s)
	switch {
	case !strings.EqualFold(s, "inf") && !strings.EqualFold(s, "infinity"):
		return 0
	case negative:
		return -1
	}
	return 1
}

func (l *literal) isZero() bool {
	return strings.Trim(l.whole, "0") == "" && strings.Trim(l.fraction, "0") == ""
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func cutDigits(s string, hex bool) (digits, rest string) {
	i := 0
	for i < len(s) && (s[i]-'0' < 10 || hex && lower(s[i])-'a' < 6) {
		i++
	}
	return s[:i], s[i:]
}

func lower(letter byte) byte { return letter | 0x20 }
