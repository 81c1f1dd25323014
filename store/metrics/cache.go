package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/marrow/marrow/cache"
)

// NewCacheCollector returns a collector for a [cache.Cache] of any types, or whatever else has its statistics.
// The labels, which may be nil, go on every sample. Registering fails if one is invalid.
func NewCacheCollector(c interface{ Stats() cache.Stats }, labels prometheus.Labels) prometheus.Collector {
	type stats = cache.Stats
	return newCollector("cache", labels, []family[stats]{
		gauge("entries", "Entries in the cache.", func(s *stats) int64 { return int64(s.Entries) }),
		gauge("cost", "The sum of the entries' costs, or 0 if cost is not bounded.", func(s *stats) int64 { return s.Cost }),
		counter("hits_total", "Reads that the cache answered.", func(s *stats) int64 { return s.Hits }),
		counter("misses_total", "Reads that the cache could not answer.", func(s *stats) int64 { return s.Misses }),
		counter("loads_total", "Keys whose load has ended, refreshes included.", func(s *stats) int64 { return s.Loads }),
		counter("load_errors_total", "Keys whose load failed, other than as not found.", func(s *stats) int64 { return s.LoadErrors }),
		counter("guarded_misses_total", "Misses that the guard kept from the source.", func(s *stats) int64 { return s.Guarded }),
		counter("evictions_total", "Entries evicted to stay within a bound.", func(s *stats) int64 { return s.Evictions }),
		counter("expirations_total", "Entries freed as expired.", func(s *stats) int64 { return s.Expirations }),
	}, c.Stats)
}
