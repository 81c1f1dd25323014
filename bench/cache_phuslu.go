package bench

import (
	"time"

	"github.com/phuslu/lru"
)

// LRUCache, its faster type, unless keys have a TTL; TTLCache's clock ticks once a second.
// It keeps its default of 16 shards a core, and each shard has its own limit.
func init() {
	Register(Impl{Name: "phuslu", Inexact: true, Open: openPhuslu[string, string]})
}

func openPhuslu[K comparable, V any](c Config) CacheOf[K, V] {
	if c.TTL > 0 {
		return &phusluTTL[K, V]{lru.NewTTLCache[K, V](c.MaxKeys), c.TTL}
	}
	return phusluLRU[K, V]{lru.NewLRUCache[K, V](c.MaxKeys)}
}

type phusluLRU[K comparable, V any] struct{ cache *lru.LRUCache[K, V] }

func (c phusluLRU[K, V]) Get(key K) (V, bool) { return c.cache.Get(key) }
func (c phusluLRU[K, V]) Set(key K, value V)  { c.cache.Set(key, value) }
func (phusluLRU[K, V]) Settle()               {}
func (phusluLRU[K, V]) Close()                {}

type phusluTTL[K comparable, V any] struct {
	cache *lru.TTLCache[K, V]
	ttl   time.Duration
}

func (c *phusluTTL[K, V]) Get(key K) (V, bool) { return c.cache.Get(key) }
func (c *phusluTTL[K, V]) Set(key K, value V)  { c.cache.Set(key, value, c.ttl) }
func (*phusluTTL[K, V]) Settle()               {}
func (*phusluTTL[K, V]) Close()                {}
