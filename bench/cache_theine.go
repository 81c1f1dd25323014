package bench

import "github.com/Yiling-J/theine-go"

// Every entry costs 1. The entry pool stays off, its default: its docs warn of races.
func init() {
	Register(Impl{Name: "theine", Open: openTheine[string, string]})
}

func openTheine[K comparable, V any](c Config) CacheOf[K, V] {
	return &theineCache[K, V]{must(theine.NewBuilder[K, V](int64(c.MaxKeys)).Build()), c}
}

type theineCache[K comparable, V any] struct {
	cache  *theine.Cache[K, V]
	config Config
}

func (c *theineCache[K, V]) Get(key K) (V, bool) { return c.cache.Get(key) }
func (c *theineCache[K, V]) Settle()             { c.cache.Wait() }
func (c *theineCache[K, V]) Close()              { c.cache.Close() }

func (c *theineCache[K, V]) Set(key K, value V) {
	c.cache.SetWithTTL(key, value, 1, c.config.TTL)
	if c.config.Sync {
		c.Settle()
	}
}
