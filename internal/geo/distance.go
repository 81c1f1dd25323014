package geo

import (
	"math"
	"sync"
)

// earthRadius is Redis's, in metres.
const earthRadius = 6372797.560856

func radians(degrees float64) float64 { return float64(degrees * (math.Pi / 180)) }
func degrees(radians float64) float64 { return radians / (math.Pi / 180) }

// Distance returns the metres between two valid points on a sphere, by the haversine formula.
func Distance(p, q Point) float64 {
	t := angles()
	return t.distance(t.spotOf(p), t.spotOf(q))
}

// A spot is a point in radians, with the cosine of its latitude.
type spot struct{ longitude, latitude, cos float64 }

func (t *angleTable) spotOf(p Point) spot {
	return spot{radians(p.Longitude), radians(p.Latitude), t.cos(radians(p.Latitude))}
}

func (t *angleTable) distance(p, q spot) float64 {
	across := t.sin((q.longitude - p.longitude) / 2)
	if across == 0 {
		return meridianDistance(p, q)
	}
	up := t.sin((q.latitude - p.latitude) / 2)
	return 2 * earthRadius * t.asin(math.Sqrt(float64(up*up)+float64(p.cos*q.cos*across*across)))
}

func meridianDistance(p, q spot) float64 { return earthRadius * math.Abs(q.latitude-p.latitude) }

// A stored distance shows every digit. Redis's come from a C library that nearly always rounds
// correctly, which package math does not, so sines are computed here with bits to spare.

// wide is a number held as a float64 and its rounding error.
type wide struct{ hi, lo float64 }

func sum(a, b float64) wide {
	hi := a + b
	part := hi - a
	return wide{hi, (a - (hi - part)) + (b - part)}
}

func product(a, b float64) wide {
	hi := float64(a * b)
	return wide{hi, math.FMA(a, b, -hi)}
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

func (a wide) plus(b wide) wide {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	p := product(a.hi, b.hi)
	return sum(p.hi, p.lo+a.hi*b.lo+a.lo*b.hi)
}

const (
	stepsPerRadian = 64
	halfStep       = 0.5 / stepsPerRadian // below it, which is 100 km, a short series is as exact as the table
)

// angleTable holds the sine and cosine of each step from 0 to pi.
type angleTable [202]struct{ sin, cos wide }

var angles = sync.OnceValue(func() *angleTable {
	sin, cos := wide{0.015624364224883372, -1.2650937552759816e-19}, wide{0.9998779321710066, 3.216122229972341e-17} // of one step
	t := new(angleTable)
	t[0].cos.hi = 1
	for i := range len(t) - 1 {
		t[i+1].sin = t[i].sin.times(cos).plus(t[i].cos.times(sin))
		t[i+1].cos = t[i].cos.times(cos).plus(t[i].sin.times(sin).negated())
	}
	return t
})

// nearestStep splits the size of an angle into steps and a small rest.
func nearestStep(x float64) (step int, rest float64) {
	x = math.Abs(x)
	step = int(x*stepsPerRadian + 0.5)
	return step, x - float64(step)/stepsPerRadian
}

// sinTail returns sin(x) - x for x within half a step of 0.
func sinTail(x float64) float64 {
	xx := x * x
	return float64(x * xx * (-1.0/6 + xx*(1.0/120-xx*(1.0/5040))))
}

// turn returns a*cos(x) + b*sin(x) for x within half a step of 0.
func turn(a, b wide, x float64) wide {
	xx := x * x
	cosTail := xx * (-1.0/2 + xx*(1.0/24-xx*(1.0/720)))
	p := product(b.hi, x)
	s := sum(a.hi, p.hi)
	return wide{s.hi, s.lo + p.lo + a.lo + b.lo*x + b.hi*sinTail(x) + a.hi*cosTail}
}

// sin returns the size of the sine, which is all that a distance needs.
func (t *angleTable) sin(x float64) float64 {
	if x = math.Abs(x); x < halfStep {
		return x + sinTail(x)
	}
	step, rest := nearestStep(x)
	w := turn(t[step].sin, t[step].cos, rest)
	return w.hi + w.lo
}

func (t *angleTable) cos(x float64) float64 {
	step, rest := nearestStep(x)
	w := turn(t[step].cos, t[step].sin.negated(), rest)
	return w.hi + w.lo
}

// asin improves on package math by one step of Newton's method. x is not negative.
func (t *angleTable) asin(x float64) float64 {
	if xx := x * x; x < halfStep {
		return x + float64(x*xx*(1.0/6+xx*(3.0/40+xx*(5.0/112+xx*(35.0/1152)))))
	}
	if x >= 1 {
		return math.Pi / 2
	}
	guess := math.Asin(x)
	step, rest := nearestStep(guess)
	w := turn(t[step].sin, t[step].cos, rest)
	return guess + (x-w.hi-w.lo)/math.Sqrt((1-x)*(1+x))
}
