package bench

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// The table is sized up front and statistics are off. "otter" reads the real clock, as marrow
// does. "otter_coarse" has the coarse clock that its docs offer for cheaper reads, and so
// can return a key that has just expired.
func init() {
	Register(Impl{
		Name:         "otter",
		Open:         func(c Config) Cache { return openOtter[string, string](c, nil) },
		OpenCounters: func(c Config) Counters { return otterCounters{openOtter[string, int64](c, nil)} },
	})
	Register(Impl{Name: "otter_coarse", OnlyTTL: true, Open: func(c Config) Cache {
		return openOtter[string, string](c, otter.NewCoarseClock(time.Millisecond))
	}})
}

type otterCache[K comparable, V any] struct{ cache *otter.Cache[K, V] }

func openOtter[K comparable, V any](c Config, clock otter.Clock) otterCache[K, V] {
	options := &otter.Options[K, V]{MaximumSize: c.MaxKeys, InitialCapacity: c.MaxKeys, Clock: clock}
	if c.TTL > 0 {
		options.ExpiryCalculator = otter.ExpiryWriting[K, V](c.TTL)
	}
	if c.Sync {
		options.Executor = func(task func()) { task() }
	}
	return otterCache[K, V]{otter.Must(options)}
}

func (c otterCache[K, V]) Get(key K) (V, bool) { return c.cache.GetIfPresent(key) }
func (c otterCache[K, V]) Set(key K, value V)  { c.cache.Set(key, value) }
func (c otterCache[K, V]) Settle()             { c.cache.CleanUp() }
func (c otterCache[K, V]) Close()              { c.cache.StopAllGoroutines() }

type otterCounters struct{ otterCache[string, int64] }

func (c otterCounters) Add(key string, n int64) {
	old, _ := c.Get(key)
	c.Set(key, old+n)
}
