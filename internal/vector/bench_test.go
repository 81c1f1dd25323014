package vector

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// twins lets the paths take turns, so that a slow spell of the machine falls on all, and reports the best of each.
func twins(b *testing.B, name string, fn func()) {
	b.Run(name, func(b *testing.B) {
		repeat := func(n int) time.Duration {
			start := time.Now()
			for range n {
				fn()
			}
			return time.Since(start)
		}
		n := 4
		for repeat(n) < 200*time.Microsecond {
			n *= 2
		}
		best := map[string]time.Duration{}
		for b.Loop() {
			eachPath(func(path string) { best[path] = min(cmp.Or(best[path], time.Hour), repeat(n)) })
		}
		b.ReportMetric(0, "ns/op")
		for path, took := range best {
			b.ReportMetric(float64(took)/float64(n), path+"-ns")
		}
	})
}

func BenchmarkTwins(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{4 << 10, 128 << 10, 1 << 20} {
		// In a store, a header or a key comes first.
		dst, x, y := make([]byte, 9+n)[9:], noise(rng, 12+n)[12:], noise(rng, 13+n)[13:]
		twins(b, fmt.Sprint("Count/bytes=", n), func() { Count(x) })
		for _, l := range logic {
			twins(b, fmt.Sprint(l.name, "/bytes=", n), func() { l.run(dst, x, y) })
		}
	}
	r, other := likelyRegisters(rng), likelyRegisters(rng)
	twins(b, "Raise", func() { r.Raise(other) })
	twins(b, "Weigh", func() { r.Weigh(anyWeights) })
	for _, width := range widths {
		// Enough pairs of sets that no branch can be learnt. Half of the values are members.
		var sets [256]Sorted
		var values [len(sets)][]int64
		for i := range sets {
			sets[i], values[i] = pack(halfOf(rng, 1024, width), width), halfOf(rng, 1024, width)
		}
		dst, i := make([]int64, 1024), 0
		twins(b, fmt.Sprint("Sift/members=512/width=", width), func() {
			i = (i + 1) % len(sets)
			siftPiece(dst, values[i], sets[i].Bytes[lead:], width, 0)
		})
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
