package bench

import "time"

// Cache is what an adapter provides.
type Cache = CacheOf[string, string]

// CacheOf is a cache of any types. Get and Set must be safe for concurrent use.
type CacheOf[K, V any] interface {
	Get(key K) (value V, ok bool)
	// Set may keep both.
	Set(key K, value V)
	// Settle waits until earlier writes have taken effect. It is never timed.
	Settle()
	Close()
}

// Counters is a cache of integers, for the memory tables.
type Counters interface {
	Add(key string, n int64)
	Settle()
	Close()
}

// Config is what a benchmark asks of a cache.
type Config struct {
	MaxKeys   int
	EntrySize int           // bytes of a key and its value, for caches that are limited in bytes
	TTL       time.Duration // of every key; 0 for none
	Sync      bool          // the policy must have seen each Set by the time it returns
}

// Impl describes one cache. Only Name and Open are required.
type Impl struct {
	Name         string // letters, digits and underscores
	Open         func(Config) Cache
	OpenCounters func(Config) Counters

	Bare    bool // no locks, eviction or expiry: runs only what needs none
	Inexact bool // cannot hold exactly MaxKeys keys: left out of memory and hit ratios
	OnlyTTL bool // differs from another Impl only when keys have a TTL
}

var impls []Impl

// Register adds a cache to every benchmark. An adapter calls it from init.
func Register(impl Impl) { impls = append(impls, impl) }

// must stops the run on an error, which would make its figures worthless.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
