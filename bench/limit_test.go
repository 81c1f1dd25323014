package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/marrow/marrow/limit"
)

const limitedKeys count = 100_000

var algorithms = []limit.Algorithm{limit.TokenBucket, limit.FixedWindow, limit.SlidingWindow}

// A keyed is a limiter under test.
type keyed interface {
	allow(key string) bool
	Close()
}

type ourLimiter struct{ l *limit.Limiter }

func (o ourLimiter) allow(key string) bool { return must(o.l.Allow(context.Background(), key)).Allowed }
func (o ourLimiter) Close()                { _ = o.l.Close() }

// rateMap is the usual way to use x/time/rate by key. Its mutex guards only the lookup,
// and it never frees a key.
type rateMap struct {
	mu       sync.Mutex
	limiters map[string]*rate.Limiter
	rate     rate.Limit
	burst    int
}

func (m *rateMap) allow(key string) bool {
	m.mu.Lock()
	l := m.limiters[key]
	if l == nil {
		l = rate.NewLimiter(m.rate, m.burst)
		m.limiters[strings.Clone(key)] = l
	}
	m.mu.Unlock()
	return l.Allow()
}

func (m *rateMap) Close() { m.limiters = nil }

// limiters are the contenders, after so many calls for each key.
func limiters(o limit.Options, calls int) (impls []string, open []func() keyed) {
	for _, empty := range []func() keyed{
		func() keyed { return ourLimiter{must(limit.New(o))} },
		func() keyed {
			return &rateMap{limiters: map[string]*rate.Limiter{}, rate: rate.Limit(float64(o.Limit) / o.Per.Seconds()), burst: o.Limit}
		},
	} {
		open = append(open, func() keyed {
			l, keys := empty(), shuffled(0, int(limitedKeys), usualSize.key, 1)
			for i := range calls * keys.len() {
				l.allow(keys.at(i % keys.len()))
			}
			return l
		})
	}
	return []string{"marrow", "x_time_rate"}, open
}

func BenchmarkLimit(b *testing.B) {
	for _, algorithm := range algorithms {
		for _, load := range []struct {
			name  string
			limit int
			per   time.Duration
		}{{"under", 100, 100 * time.Millisecond}, {"over", 5, time.Hour}} {
			impls, open := limiters(limit.Options{Algorithm: algorithm, Limit: load.limit, Per: load.per}, 5)
			for _, procs := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
				shape := fmt.Sprintf("%v/keys=%v/load=%s/procs=%d", algorithm, limitedKeys, load.name, procs)
				compare(b, shape, impls, func(b *testing.B) []figures { return raceLimiters(b, open, procs) })
			}
		}
	}
}

func raceLimiters(b *testing.B, open []func() keyed, procs int) []figures {
	b.ReportAllocs()
	keys := draw("uniform", int(limitedKeys), usualSize.key, 1)
	rounds, _ := pace(5, 0)
	var contenders []func() figures
	for _, open := range open {
		l := open()
		defer l.Close()
		contenders = append(contenders, func() figures { return timeCalls(keys, procs, l.allow) })
	}
	runtime.GC()
	return interleave(rounds, contenders...)
}

// timeCalls goes round the keys twice, shared among so many goroutines.
// As in go test, allocations are rounded down.
func timeCalls(keys stream, procs int, call func(key string) bool) figures {
	ops := 2 * keys.len() / procs * procs
	var before, after runtime.MemStats
	var passed atomic.Int64
	var wg sync.WaitGroup
	runtime.ReadMemStats(&before)
	start := time.Now()
	for range procs {
		wg.Go(func() {
			var n int64
			c := keys.cursor()
			for range ops / procs {
				if call(c.next()) {
					n++
				}
			}
			passed.Add(n)
		})
	}
	wg.Wait()
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return figures{
		"ns/op":     float64(elapsed) / float64(ops),
		"allocs/op": float64((after.Mallocs - before.Mallocs) / uint64(ops)),
		"B/op":      float64((after.TotalAlloc - before.TotalAlloc) / uint64(ops)),
		"refused%":  100 - 100*float64(passed.Load())/float64(ops),
	}
}

func BenchmarkLimitBytes(b *testing.B) {
	for _, algorithm := range algorithms {
		for _, calls := range []int{1, 10} {
			if calls > 1 && algorithm != limit.SlidingWindow {
				continue
			}
			impls, open := limiters(limit.Options{Algorithm: algorithm, Limit: 10, Per: time.Hour}, calls)
			for i, impl := range impls {
				heapBytes(b, fmt.Sprintf("%v/keys=%v/calls=%d", algorithm, limitedKeys, calls), impl, int(limitedKeys), func() closer { return open[i]() })
			}
		}
	}
}

// BenchmarkLock takes and releases a lease, among many names and on one.
