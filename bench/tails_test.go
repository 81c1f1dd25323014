package bench

import (
	"fmt"
	"runtime/metrics"
	"sync/atomic"
	"testing"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/marrow/marrow/store"
)

// A hurriedClock is the system's, but can be set forward.
type hurriedClock struct{ skipped atomic.Int64 }

func (c *hurriedClock) Now() time.Time                        { return time.Now().Add(time.Duration(c.skipped.Load())) }
func (c *hurriedClock) NowNano() int64                        { return c.Now().UnixNano() }
func (c *hurriedClock) Tick(d time.Duration) <-chan time.Time { return time.Tick(d) }

// An expiring cache gives each key an hour.
type expiring struct {
	set    func(key, value string)
	get    func(key string) bool
	remove func(key string)
	size   func() int
}

func expiringMarrow(tb testing.TB, limit int, clock *hurriedClock) expiring {
	db := openStoreWith(tb, store.Options{MaxKeys: limit, Policy: store.Adaptive, Now: clock.Now})
	return expiring{
		set:    func(key, value string) { check(db.Set(key, value, time.Hour)) },
		get:    func(key string) bool { _, err := db.Get(key); return err == nil },
		remove: func(key string) { must(db.Del(key)) },
		size:   func() int { return int(must(db.DBSize())) },
	}
}

// expiringOtter has its table sized up front, which marrow has not.
func expiringOtter(tb testing.TB, limit int, clock *hurriedClock) expiring {
	cache := otter.Must(&otter.Options[string, string]{
		MaximumSize: limit, InitialCapacity: limit, ExpiryCalculator: otter.ExpiryWriting[string, string](time.Hour), Clock: clock,
	})
	tb.Cleanup(func() { cache.StopAllGoroutines() })
	return expiring{
		set:    func(key, value string) { cache.Set(key, value) },
		get:    func(key string) bool { _, ok := cache.GetIfPresent(key); return ok },
		remove: func(key string) { cache.Invalidate(key) },
		size:   cache.EstimatedSize,
	}
}

var phases = []string{"growth", "eviction", "deletion", "expiry"}

// life takes a cache through the phases from one goroutine, and returns the laps of each.
// A lap includes making the key and the value, where the collector may ask for help too.
func (c expiring) life(n int, clock *hurriedClock) []*laps {
	set := func(id uint32) { c.set(member(id), text(id, usualSize.value)) }
	growth := newLaps().each(0, n, set)
	eviction := newLaps().each(n, n+n/5, set)
	deletion := newLaps().each(0, n/5, func(id uint32) { c.remove(member(id)) })

	// All the rest expire at once, while the caller reads and writes a few.
	const inUse = 1 << 14
	clock.skipped.Add(int64(2 * time.Hour))
	expiry := newLaps()
	for c.size() > inUse {
		expiry.each(0, inUse, func(id uint32) {
			if !c.get(member(id)) || id%4 == 0 {
				set(id)
			}
		})
	}
	return []*laps{growth, eviction, deletion, expiry}
}

// collectorSeconds is the CPU time of the collector's cycles so far, on idle cores too.
func collectorSeconds() float64 {
	sample := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64()
}

// BenchmarkTails times every call while a cache grows, evicts, has keys deleted, and loses the rest to expiry.
func BenchmarkTails(b *testing.B) {
	n := manyItems()
	for _, impl := range []struct {
		name string
		open func(testing.TB, int, *hurriedClock) expiring
	}{{"marrow", expiringMarrow}, {"otter", expiringOtter}} {
		var (
			lived     []*laps
			collector float64
		)
		live := func(tb testing.TB) {
			if lived == nil {
				steadyHeap()
				before, clock := collectorSeconds(), new(hurriedClock)
				lived = impl.open(tb, int(n), clock).life(int(n), clock)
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
	single(b, "an_empty_loop", "machine", func(testing.TB) figures { return idleStalls(newLaps()) })
	single(b, "an_empty_loop/while_collecting", "machine", collectorStalls)
}
