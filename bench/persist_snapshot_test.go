package bench

import (
	"fmt"
	"math/bits"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
)

// BenchmarkSnapshotUnderLoad overwrites random keys without a break, first with no snapshot and then during one.
// With the log, the snapshot is a rewrite, and writers wait for their write but not for an fsync.
func BenchmarkSnapshotUnderLoad(b *testing.B) {
	for i, n := range persistCounts() {
		writers := []int{runtime.GOMAXPROCS(0)}
		if i == 0 {
			writers = append(writers, 50)
		}
		for _, opts := range []persist.Options{{SnapshotOnly: true}, {Fsync: persist.EverySecond}} {
			within(b, func(tb testing.TB) {
				open := sync.OnceValue(func() *persist.DB {
					db := must(persist.Open(tb.TempDir(), unprompted(opts)))
					tb.Cleanup(func() { check(db.CloseNoSave()) })
					fill(db.DB, stringData(n))
					return db
				})
				for _, writers := range writers {
					writes{keys: n, writers: writers}.aroundSnapshot(b, !opts.SnapshotOnly, open)
				}
			})
		}
	}
}

func (w writes) aroundSnapshot(b *testing.B, log bool, open func() *persist.DB) {
	shape := fmt.Sprintf("keys=%s/log=%t/writers=%d", w.keys, log, w.writers)
	single(b, shape, "no_snapshot", func(testing.TB) figures {
		result := w.observe(open(), func() { time.Sleep(writeTime()) })
		delete(result, "seconds")
		return result
	})
	single(b, shape, "marrow", func(testing.TB) figures {
		db := open()
		snapshot := db.Save
		if log {
			snapshot = db.Rewrite
		}
		return w.observe(db, func() { check(snapshot()) })
	})
}

// observe times every write during a job, and samples the memory that the process holds.
func (w writes) observe(db *persist.DB, job func()) figures {
	timings := make([]histogram, w.writers)
	debug.FreeOSMemory()
	before, start := heldMemory(), time.Now()
	peak := before
	rate := w.spread(func(writer int, key, value string) {
		began := time.Since(start)
		check(db.Set(key, value, 0))
		timings[writer].add(time.Since(start) - began)
	}, func() {
		done := make(chan struct{})
		go func() { defer close(done); job() }()
		for running := true; running; peak = max(peak, heldMemory()) {
			select {
			case <-done:
				running = false
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	var all histogram
	for _, h := range timings {
		for i, n := range h {
			all[i] += n
		}
	}
	return figures{
		"p99.9-µs": all.quantile(0.999).Seconds() * 1e6, "max-ms": all.quantile(1).Seconds() * 1e3,
		"Mwrites/s": rate / 1e6, "seconds": time.Since(start).Seconds(), "extra-memory%": (peak/before - 1) * 100,
	}
}

// heldMemory is what the runtime has from the system and has not given back, garbage included.
func heldMemory() float64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// A histogram counts durations by their leading five bits.
type histogram [64 * 16]int64

func (h *histogram) add(d time.Duration) {
	shift := max(bits.Len64(uint64(d))-5, 0)
	h[shift*16+int(d>>shift)]++
}

// quantile rounds up.
func (h *histogram) quantile(q float64) time.Duration {
	var total, seen int64
	for _, n := range h {
		total += n
	}
	i := slices.IndexFunc(h[:], func(n int64) bool { seen += n; return float64(seen) >= q*float64(total) })
	shift := max(i/16-1, 0)
	return time.Duration(i-shift*16+1) << shift
}

// BenchmarkSnapshotPause writes to one large collection all through a snapshot, and reports the longest write.
// That is the first after the cut, which waits until the collection is encoded.
func BenchmarkSnapshotPause(b *testing.B) {
	n := persistCounts()[0]
	for _, adder := range adders {
		single(b, fmt.Sprintf("%s/items=%s", adder.kind, n), "marrow", func(tb testing.TB) figures {
			db := must(persist.Open(tb.TempDir(), unprompted(persist.Options{SnapshotOnly: true})))
			defer func() { check(db.CloseNoSave()) }()
			items := 0
			add := func() {
				must(command.Do(tb.Context(), db.DB, append([]string{adder.command, "large"}, adder.item(items)...)...))
				items++
			}
			fill(db.DB, stringData(100e3))
			for range n {
				add()
			}
			rounds, _ := pace(3, 0)
			return interleave(rounds, func() figures {
				runtime.GC()
				var longest time.Duration
				for check(db.BgSave()); saving(db); time.Sleep(50 * time.Microsecond) {
					start := time.Now()
					add()
					longest = max(longest, time.Since(start))
				}
				check(db.Status().Save.Err)
				return figures{"ms": longest.Seconds() * 1e3}
			})[0]
		})
	}
}

func saving(db *persist.DB) bool {
	job := db.Status().Save
	return job.Running || job.Queued
}
