package bench

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// manyItems is the size at which tails are measured.
func manyItems() count {
	if testing.Short() {
		return 1e6
	}
	return 10e6
}

// laps times every turn of a loop. One lap ends where the next begins, so no stall goes unseen.
type laps struct {
	histogram
	start         time.Time
	last, longest time.Duration
	n, long       int

	work *workMeter // or nil
}

func newLaps() *laps { return &laps{start: time.Now()} }

func (l *laps) lap() {
	now := time.Since(l.start)
	took := now - l.last
	l.add(took)
	if l.last, l.longest, l.n = now, max(l.longest, took), l.n+1; took > time.Millisecond {
		l.long++
	}
	if l.work != nil {
		l.work.note(now)
	}
}

// each times a call for every id in [from, to), and not what came before.
func (l *laps) each(from, to int, call func(id uint32)) *laps {
	if l.work != nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		l.work.used = threadTime()
	}
	l.start = time.Now().Add(-l.last)
	for id := from; id < to; id++ {
		call(uint32(id))
		l.lap()
	}
	return l
}

func (l *laps) figures() figures {
	f := figures{
		"p99.9-µs": l.quantile(0.999).Seconds() * 1e6, "max-ms": l.longest.Seconds() * 1e3,
		"over-1ms": float64(l.long), "seconds": l.last.Seconds(),
	}
	if l.work != nil && l.work.most > 0 {
		f["max-cpu-ms"] = l.work.most.Seconds() * 1e3
	}
	return f
}

// A workMeter bounds the CPU time of the longest lap, which leaves out any time for which its thread was not running.
// That clock is slow to read, so the bound includes up to 50 µs of the laps before.
type workMeter struct{ read, used, most time.Duration }

func (w *workMeter) note(now time.Duration) {
	if now-w.read >= 50*time.Microsecond {
		used := threadTime()
		w.read, w.used, w.most = now, used, max(w.most, used-w.used)
	}
}

// metered is newLaps with a workMeter. That ties the goroutine to its thread, which would change how it shares it with the collector.
func metered() *laps { return &laps{start: time.Now(), work: new(workMeter)} }

// idleStalls are what the machine does to an empty loop.
func idleStalls(l *laps) figures {
	for _, length := pace(0, 2*time.Second); l.last < length; {
		l.each(0, 1e5, func(uint32) {})
	}
	return l.figures()
}

// collectorStalls are what Go does to an empty loop, which allocates nothing, while it collects a heap of scattered pointers.
func collectorStalls(testing.TB) figures {
	heap := make([]*[48]byte, manyItems()/2)
	for _, i := range rand.Perm(len(heap)) {
		heap[i] = new([48]byte)
	}
	var done atomic.Bool
	go func() {
		runtime.GC()
		runtime.GC()
		done.Store(true)
	}()
	l := newLaps()
	for l.lap(); !done.Load(); {
		l.lap()
	}
	runtime.KeepAlive(heap)
	return l.figures()
}
