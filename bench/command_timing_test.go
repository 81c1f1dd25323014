package bench

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

// clockCost is what an empty interval measures: one reading of the clock.
var clockCost = sync.OnceValue(func() time.Duration {
	const n = 1000
	least := time.Hour
	for range 20 {
		var sum time.Duration
		for range n {
			start := time.Now()
			sum += time.Since(start)
		}
		least = min(least, sum/n)
	}
	return least
})

// A stopwatch adds up the timed parts of a case.
type stopwatch struct {
	weigh           bool // also count allocations, which stops the world and so spoils a short timing
	calls           int
	spent, encoding time.Duration
	bytes, objects  uint64
	began           time.Time
	stats           *runtime.MemStats
}

func (w *stopwatch) start() {
	if w.weigh {
		w.stats = new(runtime.MemStats)
		runtime.ReadMemStats(w.stats)
	}
	w.began = time.Now()
}

func (w *stopwatch) stop(calls int) {
	w.spent += time.Since(w.began) - clockCost()
	w.calls += calls
	if w.weigh {
		bytes, objects := w.stats.TotalAlloc, w.stats.Mallocs
		runtime.ReadMemStats(w.stats)
		w.bytes, w.objects = w.bytes+w.stats.TotalAlloc-bytes, w.objects+w.stats.Mallocs-objects
	}
}

// A runner makes a batch of calls of one step of a case.
type runner func(c commandCase, s step, calls [][]string, w *stopwatch)

// cycle repeats a case at least once, and for a while.
func (run runner) cycle(c commandCase, serial *int, length time.Duration, w *stopwatch) {
	for start := time.Now(); w.calls == 0 || time.Since(start) < length; {
		for s, calls := range c.turn(serial) {
			run(c, s, calls, w)
		}
	}
}

// A collector runs the garbage collector between rounds only, and charges its work to the bytes
// that cause it. Left alone, it would work on another core for free, fall on one round in many,
// and blame marrow for the garbage of the harness.
type collector struct {
	perByte float64 // nanoseconds of CPU
	due     float64 // the count of allocated bytes at which to collect
}

// leastRunway is the least heap that marrow serve keeps.
const leastRunway = 16 << 20

func newCollector(tb testing.TB) *collector {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(6<<30) // in case one round makes that much garbage
	tb.Cleanup(func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	})
	return new(collector)
}

func metric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	if metrics.Read(sample); sample[0].Value.Kind() == metrics.KindUint64 {
		return float64(sample[0].Value.Uint64())
	}
	return sample[0].Value.Float64()
}

// collect runs a cycle, and prices a byte: at the default GOGC, a cycle is due when the heap has doubled.
func (g *collector) collect() {
	const cpu = "/cpu/classes/gc/total:cpu-seconds"
	before := metric(cpu)
	runtime.GC()
	runway := max(metric("/gc/heap/live:bytes"), leastRunway)
	g.perByte, g.due = (metric(cpu)-before)*1e9/runway, metric("/gc/heap/allocs:bytes")+runway
}

func (g *collector) collectIfDue() {
	if metric("/gc/heap/allocs:bytes") > g.due {
		g.collect()
	}
}

// A contender times a case in this process.
type contender struct {
	run            runner
	serial         *int
	heap           *collector
	bytes, objects float64 // allocated by a call
}

// measure repeats a case for a while. With weigh, it also learns what a call allocates.
func (p *contender) measure(c commandCase, length time.Duration, weigh bool) figures {
	p.heap.collectIfDue()
	w := stopwatch{weigh: weigh}
	p.run.cycle(c, p.serial, length, &w)
	calls := float64(w.calls)
	if weigh {
		p.bytes, p.objects = float64(w.bytes)/calls, float64(w.objects)/calls
	}
	share := p.bytes * p.heap.perByte
	took := max(float64(w.spent)/calls, 1) + share
	f := figures{"ns/op": took, "gc-ns/op": share, "B/op": p.bytes, "allocs/op": p.objects}
	if w.encoding != 0 {
		f["resp-ns/op"] = took + max(float64(w.encoding), 0)/calls
	}
	return f
}
