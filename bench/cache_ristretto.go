package bench

import "github.com/dgraph-io/ristretto/v2"

// Ten counters a key and buffers of 64, as its docs advise; every entry costs 1, and metrics are
// off. It keeps hashes in place of keys, and drops new keys when its write buffer is full,
// which flatters its memory and SetEvict figures.
func init() {
	Register(Impl{Name: "ristretto", Open: openRistretto[string, string]})
}

func openRistretto[K ristretto.Key, V any](c Config) CacheOf[K, V] {
	return &ristrettoCache[K, V]{must(ristretto.NewCache(&ristretto.Config[K, V]{
		NumCounters: 10 * int64(c.MaxKeys), MaxCost: int64(c.MaxKeys), BufferItems: 64, IgnoreInternalCost: true,
	})), c}
}

type ristrettoCache[K ristretto.Key, V any] struct {
	cache  *ristretto.Cache[K, V]
	config Config
}

func (c *ristrettoCache[K, V]) Get(key K) (V, bool) { return c.cache.Get(key) }
func (c *ristrettoCache[K, V]) Settle()             { c.cache.Wait() }
func (c *ristrettoCache[K, V]) Close()              { c.cache.Close() }

func (c *ristrettoCache[K, V]) Set(key K, value V) {
	c.cache.SetWithTTL(key, value, 1, c.config.TTL)
	if c.config.Sync {
		c.Settle()
	}
}
