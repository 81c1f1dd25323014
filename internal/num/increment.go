package num

import (
	"errors"
	"strconv"
)

var (
	// ErrNotFloat reports text that is not a number.
	ErrNotFloat = errors.New("value is not a valid float")
	// ErrNotFinite reports an increment or a sum that is NaN or infinite.
	ErrNotFinite = errors.New("increment would produce NaN or Infinity")
)

// AppendSum is the arithmetic of INCRBYFLOAT: it appends the text to store. Pass "0" for a missing key.
func AppendSum(dst []byte, stored string, delta Float) ([]byte, error) {
	old, ok := ParseFloat(stored)
	if !ok {
		return dst, ErrNotFloat
	}
	sum := old.add(delta)
	if old.IsInf() || delta.IsInf() || sum.IsInf() {
		return dst, ErrNotFinite
	}
	return sum.Append(dst), nil
}

// Float64 reads back a sum or a score that this package has printed. A sum beyond 1.8e308 is infinite.
func Float64(text string) float64 {
	f, ok := parseShort(text)
	if !ok && text != "" {
		f, _ = strconv.ParseFloat(text, 64)
	}
	return f
}

// Limits bounds the sum of [Limits.Add]. Low is not above High.
type Limits struct {
	Low, High Float
	Saturate  bool // move a sum that is out of bounds to the nearer bound, instead of refusing it
}

// A Step is the outcome of [Limits.Add].
type Step struct {
	Value   Float
	Applied Float // how far the number moved; infinite if that overflows
	Refused bool  // the sum was out of bounds, so Value is the old number
}

// Add is the arithmetic of INCREX BYFLOAT, on finite numbers.
// The sum is compared with the bounds before it is rounded for printing.
func (b Limits) Add(old, delta Float) Step {
	sum := old.add(delta)
	next := sum
	if sum.Less(b.Low) {
		next = b.Low
	} else if b.High.Less(sum) {
		next = b.High
	}
	switch {
	case (next != sum || sum.IsInf()) && !b.Saturate:
		return Step{Value: old, Refused: true}
	case next.IsInf():
		return Step{Value: next, Applied: next}
	}
	return Step{Value: next, Applied: next.add(old.Neg())}
}
