package command

import (
	"math"
	"math/bits"
	"time"
)

// A histogram has eight bins for each doubling of time, so a percentile is at most an eighth too high.
// The first eight are 32 ns wide, and the last takes all from about two minutes up.
const (
	binFraction   = 3
	binUnit       = 5
	histogramBins = 30 << binFraction
)

type histogram [histogramBins]int64

func binOf(took time.Duration) int {
	units := uint64(took) >> binUnit
	shift := max(bits.Len64(units)-binFraction-1, 0)
	return min(shift<<binFraction+int(units>>shift), histogramBins-1)
}

// binEnd returns the least time that is too long for a bin.
func binEnd(bin int) time.Duration {
	shift := max(bin>>binFraction-1, 0)
	return time.Duration(bin-shift<<binFraction+1) << (shift + binUnit)
}

func (h *histogram) count() (n int64) {
	for _, calls := range h {
		n += calls
	}
	return n
}

// percentile returns a time that so many percent of the calls took less than.
func (h *histogram) percentile(percent float64) time.Duration {
	bin, left := 0, max(int64(math.Round(percent/100*float64(h.count()))), 1)
	for ; left > h[bin] && bin < histogramBins-1; bin++ {
		left -= h[bin]
	}
	return binEnd(bin)
}

// doublings yields times that double from a microsecond, with the number of calls that took less, wherever that rises.
func (h *histogram) doublings(yield func(end time.Duration, calls int64) bool) {
	var calls, shown int64
	for bin, n := range h {
		calls += n
		if end := binEnd(bin); calls > shown && end >= time.Microsecond && end&(end-1) == 0 {
			if shown = calls; !yield(end, calls) {
				return
			}
		}
	}
}
