package bench

import (
	"slices"
	"testing"
	"time"
)

// figures are measurements by unit.
type figures map[string]float64

// pace returns how many rounds to run and the length of each, which -short cuts.
func pace(rounds int, length time.Duration) (int, time.Duration) {
	if testing.Short() {
		return 1, length / 3
	}
	return rounds, length
}

// interleave lets the contenders take turns, so that a slow spell of the machine falls on
// them all, and returns the median figures of each.
func interleave(rounds int, contenders ...func() figures) []figures {
	samples := make([][]figures, len(contenders))
	for round := range rounds {
		for i := range contenders {
			i = (i + round) % len(contenders)
			samples[i] = append(samples[i], contenders[i]())
		}
	}
	medians := make([]figures, len(contenders))
	for i, all := range samples {
		medians[i] = figures{}
		for unit := range all[0] {
			var values []float64
			for _, f := range all {
				values = append(values, f[unit])
			}
			slices.Sort(values)
			medians[i][unit] = values[len(values)/2]
		}
	}
	return medians
}

// compare reports a sub-benchmark for each implementation from one call of measure,
// which takes as long as it likes, whatever -benchtime says.
func compare(b *testing.B, shape string, impls []string, measure func(*testing.B) []figures) {
	var results []figures
	for i, impl := range impls {
		run(b, shape, impl, func(b *testing.B) {
			if results == nil {
				results = measure(b)
			}
			b.ReportMetric(0, "ns/op")
			for unit, figure := range results[i] {
				b.ReportMetric(figure, unit)
			}
		})
	}
}
