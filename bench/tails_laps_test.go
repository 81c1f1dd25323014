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
}

func newLaps() *laps { return &laps{start: time.Now()} }

func (l *laps) lap() {
	now := time.Since(l.start)
	took := now - l.last
	l.add(took)
	if l.last, l.longest, l.n = now, max(l.longest, took), l.n+1; took > time.Millisecond {
		l.long++
	}
}

// each times a call for every id in [from, to), and not what came before.
func (l *laps) each(from, to int, call func(id uint32)) *laps {
	l.start = time.Now().Add(-l.last)
	for id := from; id < to; id++ {
		call(uint32(id))
		l.lap()
	}
	return l
}

func (l *laps) figures() figures {
	return figures{
		"p99.9-µs": l.quantile(0.999).Seconds() * 1e6, "max-ms": l.longest.Seconds() * 1e3,
		"over-1ms": float64(l.long), "seconds": l.last.Seconds(),
	}
}

// idleStalls are what the machine does to an empty loop.
func idleStalls(testing.TB) figures {
	l := newLaps()
	for _, length := pace(0, 2*time.Second); l.last < length; {
		l.lap()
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
