package store_test

import (
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/marrow/marrow/store"
)

// resident returns what the process holds after it has given back all that it can.
func resident() int64 {
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// BenchmarkCompact deletes nine in ten of a million keys or items, and reports megabytes before and after.
func BenchmarkCompact(b *testing.B) {
	const n = 1_000_000
	for _, s := range append([]shape{plainKeys}, shapes...) {
		if !slices.Contains([]string{"keys", "hash", "set", "sorted set", "list", "stream"}, s.name) {
			continue
		}
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				db := must(store.Open(store.Options{}))
				s.fill(db, "big", n, "a value of some thirty-two bytes")
				s.thin(db, "big", n)
				report := func(when string) {
					b.ReportMetric(float64(db.Stats().UsedMemory)/1e6, "used-"+when)
					b.ReportMetric(float64(heapInUse())/1e6, "heap-"+when)
					b.ReportMetric(float64(resident())/1e6, "resident-"+when)
				}
				report("before")
				var holds []time.Duration
				b.StartTimer()
				last := time.Now()
				must(store.CompactAround(db, store.CompactHold, func() {
					holds, last = append(holds, time.Since(last)), time.Now()
				}))
				b.StopTimer()
				slices.Sort(holds)
				b.ReportMetric(float64(holds[len(holds)*99/100].Microseconds()), "p99-hold-µs")
				report("after")
				_ = db.Close()
				b.StartTimer()
			}
		})
	}
}
