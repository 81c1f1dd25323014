package main

import (
	"context"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/marrow/marrow/store"
)

// shareProcessors leaves half of them to local clients, which need about as much time as the server.
// If its threads compete with theirs, the kernel parks one or the other for milliseconds at a time.
func shareProcessors(addrs []net.Addr) (undo func()) {
	procs := runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") == "" && !slices.ContainsFunc(addrs, isExposed) {
		runtime.GOMAXPROCS(min(procs, (runtime.NumCPU()+1)/2))
	}
	return func() { runtime.GOMAXPROCS(procs) }
}

func isExposed(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && !tcp.IP.IsLoopback()
}

const (
	// The ballast keeps a small heap from being collected every few hundred large replies.
	// It is never written, so it takes no memory, but so much garbage may gather.
	ballastSize = 16 << 20

	leastGCPercent, usualGCPercent = 25, 100
	pacingPeriod                   = 50 * time.Millisecond
)

// paceCollector keeps the heap near maxmemory, which Go would let it double, until the context ends.
// A memory limit would do that too, but would collect without pause once clients' buffers passed it.
func paceCollector(ctx context.Context, db *store.DB) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	defer runtime.KeepAlive(make([]byte, ballastSize))
	defer debug.SetGCPercent(usualGCPercent)
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, usualGCPercent
	for tick := time.Tick(pacingPeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(live)
		if want := gcPercent(live[0].Value.Uint64(), db.Options().MaxMemory); want != percent {
			percent = want
			debug.SetGCPercent(percent)
		}
	}
}

// gcPercent aims the next collection at a quarter past maxMemory. It moves in steps, as each change stops the world.
func gcPercent(live uint64, maxMemory int64) int {
	if maxMemory == 0 || live == 0 {
		return usualGCPercent
	}
	goal := float64(maxMemory)*(1+leastGCPercent/100.0) + 2*ballastSize
	return int(min(max(100*(goal/float64(live)-1), leastGCPercent), usualGCPercent)) / 5 * 5
}
