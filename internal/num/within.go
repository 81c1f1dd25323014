package num

import (
	"errors"
	"math"
)

// ErrBounds reports bounds that are NaN or have no finite number between them.
var ErrBounds = errors.New("no number lies between the lower and upper bounds")

// Bounds is [Limits] in float64.
type Bounds struct {
	Low, High float64
	Saturate  bool
}

// An Outcome is a [Step] in float64, with the text to store.
type Outcome struct {
	Text           string
	Value, Applied float64
	Refused        bool
}

// AddFloatWithin is [Limits.Add] for callers who hold float64s.
func AddFloatWithin(stored string, delta float64, b Bounds) (Outcome, error) {
	old, ok := ParseFloat(stored)
	switch by := FloatOf(delta); {
	case !(b.Low <= b.High) || math.IsInf(b.Low, 1) || math.IsInf(b.High, -1):
		return Outcome{}, ErrBounds
	case !ok:
		return Outcome{}, ErrNotFloat
	case old.IsInf() || by.IsInf():
		return Outcome{}, ErrNotFinite
	default:
		step := Limits{FloatOf(b.Low), FloatOf(b.High), b.Saturate}.Add(old, by)
		text := string(step.Value.Append(nil))
		return Outcome{text, Float64(text), Float64(string(step.Applied.Append(nil))), step.Refused}, nil
	}
}
