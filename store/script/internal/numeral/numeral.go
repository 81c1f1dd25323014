// Package numeral reads and writes numbers as Lua 5.1 does with the C library of x86-64 Linux.
package numeral

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Digits is the precision with which Lua prints a number.
const Digits = 14

// Spaces are the bytes that C calls white space.
const Spaces = " \t\n\v\f\r"

// Append appends f as "%.14g" would.
func Append(dst []byte, f float64) []byte {
	if n := int64(f); float64(n) == f && n != 0 && math.Abs(f) < 1e14 {
		return strconv.AppendInt(dst, n, 10)
	}
	if name, ok := Special(f); ok {
		return append(dst, name...)
	}
	return strconv.AppendFloat(dst, f, 'g', Digits, 64)
}

// Format is [Append] for a string.
func Format(f float64) string { return string(Append(make([]byte, 0, 32), f)) }

// Special returns the name of an infinity or a NaN.
func Special(f float64) (string, bool) {
	name := "-nan"
	switch {
	case math.IsInf(f, 0):
		name = "-inf"
	case !math.IsNaN(f):
		return "", false
	}
	if !math.Signbit(f) {
		name = name[1:]
	}
	return name, true
}

// Parse reads a decimal or hexadecimal number, an infinity or a NaN, with any space around it.
func Parse(s string) (float64, bool) {
	if f, ok := parseDigits(s); ok {
		return f, true
	}
	s, _, _ = strings.Cut(s, "\x00")
	s = strings.Trim(s, Spaces)
	unsigned := strings.TrimLeft(s, "+-")
	switch {
	case len(s)-len(unsigned) > 1 || strings.Contains(s, "_"):
		return 0, false
	case strings.EqualFold(unsigned, "nan"):
		if s[0] == '-' {
			return math.Copysign(math.NaN(), -1), true
		}
		return math.NaN(), true
	case len(unsigned) > 2 && strings.EqualFold(unsigned[:2], "0x") && !strings.ContainsAny(s, "pP"):
		s += "p0"
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// parseDigits is the fast path, for a whole number that a float64 holds exactly.
func parseDigits(s string) (float64, bool) {
	if s == "" || len(s) > 15 {
		return 0, false
	}
	var n int64
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return float64(n), true
}

// Int64 truncates f. What does not fit becomes the lowest int64, on every processor.
func Int64(f float64) int64 {
	if f >= -1<<63 && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// Uint64 is [Int64] with room for the upper half of the unsigned range.
func Uint64(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(Int64(f-1<<63)) ^ 1<<63
	}
	return uint64(Int64(f))
}

// Prefix returns the length of the longest number that starts s.
func Prefix(s string) int {
	start := skipSign(s, 0)
	for _, name := range [...]string{"infinity", "inf", "nan"} {
		if end := start + len(name); end <= len(s) && s[start] > '9' && strings.EqualFold(s[start:end], name) {
			return end
		}
	}
	if strings.HasPrefix(s[start:], "0x") || strings.HasPrefix(s[start:], "0X") {
		if end := mantissaEnd(s, start+2, true); end > 0 {
			return exponentEnd(s, end, 'p')
		}
	}
	if end := mantissaEnd(s, start, false); end > 0 {
		return exponentEnd(s, end, 'e')
	}
	return 0
}

const lowerCase = 0x20

func skipSign(s string, i int) int {
	if i < len(s) && (s[i] == '+' || s[i] == '-') {
		i++
	}
	return i
}

func skipDigits(s string, i int, hex bool) int {
	for i < len(s) && (s[i]-'0' <= 9 || hex && s[i]|lowerCase-'a' < 6) {
		i++
	}
	return i
}

// mantissaEnd returns 0 if there is no digit.
func mantissaEnd(s string, start int, hex bool) int {
	end := skipDigits(s, start, hex)
	if end < len(s) && s[end] == '.' {
		start, end = start+1, skipDigits(s, end+1, hex)
	}
	if end == start {
		return 0
	}
	return end
}

func exponentEnd(s string, i int, letter byte) int {
	if i < len(s) && s[i]|lowerCase == letter {
		start := skipSign(s, i+1)
		if end := skipDigits(s, start, false); end > start {
			return end
		}
	}
	return i
}
