package hll

import "math"

// A tally is all that an estimate needs of registers up to maxTallied: how many are
// not zero, and below that the sum over those of 1<<maxTallied>>value.
type tally uint64

const maxTallied, raisedShift = 35, 49

// shares holds what a register of each value adds to a tally.
var shares = func() (table [registerMask + 1]tally) {
	for value := 1; value <= maxTallied; value++ {
		table[value] = 1<<raisedShift | 1<<maxTallied>>value
	}
	return table
}()

func share(value uint8) tally { return shares[value&registerMask] }

// estimate equals that of the histogram, whose sum is exact for such low values.
func (t tally) estimate() int64 {
	return estimate(float64(int64(t%(1<<raisedShift)))/(1<<maxTallied), int(t>>raisedShift))
}

// A histogram counts the registers that hold each value.
type histogram [maxValue + 1]uint16

func (h histogram) estimate() int64 {
	sum := float64(registers * tau(float64(registers-int(h[maxValue]))/registers))
	for value := maxValue - 1; value > 0; value-- {
		sum = float64((sum + float64(h[value])) * 0.5)
	}
	return estimate(sum, registers-int(h[0]))
}

// estimate is the improved raw estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
// sketches", given the registers that are not zero and the sum of their weights. Conversions to float64
// forbid fused multiply-adds, so every machine rounds alike.
func estimate(sum float64, raised int) int64 {
	const m, alpha = registers, 0.5 / math.Ln2
	if raised < len(fewRaised) {
		sum += fewRaised[raised]
	} else {
		sum += weightOfZeros(raised)
	}
	if count := math.Round(alpha * m * m / sum); count < math.MaxInt64 {
		return int64(count)
	}
	return math.MaxInt64
}

func weightOfZeros(raised int) float64 {
	return float64(registers * sigma(float64(registers-raised)/registers))
}

// fewRaised holds weightOfZeros where sigma is slowest to converge.
var fewRaised = func() (table [256]float64) {
	for raised := range table {
		table[raised] = weightOfZeros(raised)
	}
	return table
}()

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for saturated registers; x is the share of the others.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
