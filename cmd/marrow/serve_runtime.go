package main

import (
	"context"
	"iter"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

func isExposed(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && !tcp.IP.IsLoopback()
}

const (
	// The ballast keeps a small heap from being collected every few hundred large replies.
	// It is never written, so it takes no memory, but so much garbage may gather.
	ballastSize = 16 << 20

	leastGCPercent, usualGCPercent = 25, 100
	tuningPeriod                   = 50 * time.Millisecond

	// From this size a collection is long enough to need processors of its own.
	largeHeap = 128 << 20
)

// tuneRuntime suits Go's runtime to a server until the context ends, wherever the environment has not spoken.
func tuneRuntime(ctx context.Context, db *store.DB, addrs []net.Addr, usesDisk func() bool) {
	// Local clients need about as much processor time as the server. If its threads
	// compete with theirs, the kernel parks one or the other for milliseconds at a time.
	mayShare, sharing := os.Getenv("GOMAXPROCS") == "" && !slices.ContainsFunc(addrs, isExposed), false
	if mayShare {
		defer runtime.SetDefaultGOMAXPROCS()
	}
	// Go lets the heap double. A memory limit would stop that, but would collect without pause once clients' buffers passed it.
	pacing, percent := os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "", usualGCPercent
	if pacing {
		defer runtime.KeepAlive(make([]byte, ballastSize))
		defer debug.SetGCPercent(percent)
	}
	for live := range heapSizes(ctx) {
		mayShare = mayShare && live <= largeHeap
		if want := mayShare && !usesDisk(); want != sharing {
			sharing = want
			shareProcessors(want)
		}
		if want := gcPercent(live, db.Options().MaxMemory); pacing && want != percent {
			percent = want
			debug.SetGCPercent(percent)
		}
	}
}

func shareProcessors(share bool) {
	if share {
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), (runtime.NumCPU()+1)/2))
	} else {
		runtime.SetDefaultGOMAXPROCS()
	}
}

// worksBesideClients reports whether a folder needs processors of its
// own: to gather the next group during an fsync, or to write a snapshot.
func worksBesideClients(s persist.Status) bool {
	return !s.SnapshotOnly && s.Fsync == persist.Always || s.Save.Running || s.Rewrite.Running
}

// heapSizes yields, now and then, how many bytes the last collection kept.
func heapSizes(ctx context.Context) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for tick := time.Tick(tuningPeriod); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			if metrics.Read(samples); !yield(samples[0].Value.Uint64()) {
				return
			}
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
