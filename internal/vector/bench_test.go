package vector

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// twins lets two functions take turns, so that a slow spell of the machine falls on both, and reports the best of each.
func twins(b *testing.B, name string, words, blocks func()) {
	b.Run(name, func(b *testing.B) {
		if !wide {
			b.Skip("no AVX2")
		}
		repeat := func(fn func(), n int) time.Duration {
			start := time.Now()
			for range n {
				fn()
			}
			return time.Since(start)
		}
		n := 4
		for repeat(blocks, n) < 200*time.Microsecond {
			n *= 2
		}
		slow, fast := time.Hour, time.Hour
		for b.Loop() {
			slow, fast = min(slow, repeat(words, n)), min(fast, repeat(blocks, n))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(slow)/float64(n), "go-ns")
		b.ReportMetric(float64(fast)/float64(n), "avx2-ns")
		b.ReportMetric(float64(slow)/float64(fast), "times")
	})
}

func BenchmarkTwins(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{4 << 10, 128 << 10, 1 << 20} {
		dst, x, y := make([]byte, n), noise(rng, n), noise(rng, n)
		twins(b, fmt.Sprint("Count/bytes=", n), func() { countWords(x) }, func() { Count(x) })
		for _, l := range logic {
			twins(b, fmt.Sprint(l.name, "/bytes=", n), func() { l.words(dst, x, y) }, func() { l.best(dst, x, y) })
		}
	}
	r, other := likelyRegisters(rng), likelyRegisters(rng)
	twins(b, "Raise", func() { raiseWords(r, other) }, func() { r.Raise(other) })
	for _, width := range widths {
		// Enough pairs of sets that no branch can be learnt. Half of the values are members.
		var sets [256]Sorted
		var values [len(sets)][]int64
		for i := range sets {
			sets[i], values[i] = pack(halfOf(rng, 1024, width), width), halfOf(rng, 1024, width)
		}
		dst, i := make([]int64, 1024), 0
		next := func(sift func(dst, values []int64, members []byte, width, drop int) int) func() {
			return func() {
				i = (i + 1) % len(sets)
				sift(dst, values[i], sets[i].Bytes[lead:], width, 0)
			}
		}
		twins(b, fmt.Sprint("Sift/members=512/width=", width), next(siftWords), next(siftWide))
	}
}

// halfOf returns the ends of a range of n numbers, and half of those between.
func halfOf(rng *rand.Rand, n, width int) (values []int64) {
	for i := range n {
		if i == 0 || i == n-1 || rng.IntN(2) == 0 {
			values = append(values, int64(i)<<(8*(width-2)))
		}
	}
	return values
}
