package bench

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/marrow/marrow/store"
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

// stalls reports what the machine does to an empty loop.
func stalls(b *testing.B) {
	single(b, "an_empty_loop", "machine", func(testing.TB) figures {
		l := newLaps()
		for _, length := pace(0, 3*time.Second); l.last < length; {
			l.lap()
		}
		return l.figures()
	})
}

// An expiring cache gives each key an hour.
type expiring struct {
	set    func(key, value string)
	get    func(key string) bool
	expire func(key string, ttl time.Duration)
	remove func(key string)
	size   func() int
}

func expiringMarrow(tb testing.TB, limit int) expiring {
	db := openStoreWith(tb, store.Options{MaxKeys: limit, Policy: store.Adaptive})
	return expiring{
		set:    func(key, value string) { check(db.Set(key, value, time.Hour)) },
		get:    func(key string) bool { _, err := db.Get(key); return err == nil },
		expire: func(key string, ttl time.Duration) { must(db.PExpire(key, ttl)) },
		remove: func(key string) { must(db.Del(key)) },
		size:   func() int { return int(must(db.DBSize())) },
	}
}

// expiringOtter has its table sized up front, which marrow has not.
func expiringOtter(tb testing.TB, limit int) expiring {
	cache := otter.Must(&otter.Options[string, string]{
		MaximumSize: limit, InitialCapacity: limit, ExpiryCalculator: otter.ExpiryWriting[string, string](time.Hour),
	})
	tb.Cleanup(func() { cache.StopAllGoroutines() })
	return expiring{
		set:    func(key, value string) { cache.Set(key, value) },
		get:    func(key string) bool { _, ok := cache.GetIfPresent(key); return ok },
		expire: cache.SetExpiresAfter,
		remove: func(key string) { cache.Invalidate(key) },
		size:   cache.EstimatedSize,
	}
}

var phases = []string{"growth", "eviction", "deletion", "deadlines", "expiry"}

// life takes a cache through the phases from one goroutine, and returns the laps of each.
// A lap includes making the key and the value, where the collector may ask for help too.
func (c expiring) life(n int) []*laps {
	set := func(id uint32) { c.set(member(id), text(id, usualSize.value)) }
	tenth := n / 10
	growth := newLaps().each(0, n, set)
	eviction := newLaps().each(n, n+tenth, set)
	deletion := newLaps().each(0, tenth, func(id uint32) { c.remove(member(id)) })

	// The rest are to end at one instant, soon after the last has heard of it.
	end := time.Now().Add(growth.last * 3 / 4)
	deadlines := newLaps().each(tenth, n+tenth, func(id uint32) { c.expire(member(id), max(time.Until(end), time.Millisecond)) })
	time.Sleep(time.Until(end))
	const inUse = 1 << 12
	expiry := newLaps()
	for c.size() > inUse {
		expiry.each(0, inUse, func(id uint32) {
			if !c.get(member(id)) || id%4 == 0 {
				set(id)
			}
		})
	}
	return []*laps{growth, eviction, deletion, deadlines, expiry}
}

// collectorSeconds is the CPU time of the collector's cycles so far, on idle cores too.
func collectorSeconds() float64 {
	sample := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64()
}

// BenchmarkTails times every call while a cache grows, evicts, has keys deleted, and loses the rest to one deadline.
func BenchmarkTails(b *testing.B) {
	n := manyItems()
	for _, impl := range []struct {
		name string
		open func(testing.TB, int) expiring
	}{{"marrow", expiringMarrow}, {"otter", expiringOtter}} {
		var (
			lived     []*laps
			collector float64
		)
		live := func(tb testing.TB) {
			if lived == nil {
				runtime.GC()
				before := collectorSeconds()
				lived = impl.open(tb, int(n)).life(int(n))
				collector = collectorSeconds() - before
			}
		}
		for i, phase := range phases {
			single(b, fmt.Sprintf("keys=%v/%s", n, phase), impl.name, func(tb testing.TB) figures { live(tb); return lived[i].figures() })
		}
		single(b, fmt.Sprintf("keys=%v/all_phases", n), impl.name, func(tb testing.TB) figures {
			live(tb)
			return figures{"collector-s": collector}
		})
	}
	stalls(b)
}
