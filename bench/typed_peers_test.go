package bench

import (
	"context"

	"github.com/Yiling-J/theine-go"
	"github.com/maypok86/otter/v2"

	"github.com/marrow/marrow/cache"
)

// typedKey is what every peer can hash.
type typedKey interface{ string | int64 }

// A loadFunc reads through a cache, with a loader that was fixed beforehand.
type loadFunc[K any] func(context.Context, K) (K, error)

// A typedImpl is package cache or a peer, with values of the keys' type.
type typedImpl[K typedKey] struct {
	name    string
	open    func(Config) CacheOf[K, K]
	loading func(Config, loadFunc[K]) (CacheOf[K, K], loadFunc[K])
}

func typedImpls[K typedKey]() []typedImpl[K] {
	return []typedImpl[K]{
		{"marrow", func(c Config) CacheOf[K, K] { return openTyped[K](c) }, loadingTyped[K]},
		{"otter", func(c Config) CacheOf[K, K] { return openOtter[K, K](c, nil) }, loadingOtter[K]},
		{"phuslu", openPhuslu[K, K], loadingPhuslu[K]},
		{"ristretto", openRistretto[K, K], loadingRistretto[K]},
		{"theine", openTheine[K, K], loadingTheine[K]},
	}
}

type typedCache[K typedKey] struct{ cache *cache.Cache[K, K] }

func openTyped[K typedKey](c Config) typedCache[K] {
	return typedCache[K]{must(cache.New(cache.Options[K, K]{MaxEntries: c.MaxKeys, TTL: c.TTL}))}
}

func (c typedCache[K]) Get(key K) (K, bool) { return c.cache.Get(key) }
func (c typedCache[K]) Set(key, value K)    { check(c.cache.Set(key, value)) }
func (c typedCache[K]) Settle()             {}
func (c typedCache[K]) Close()              { check(c.cache.Close()) }

func loadingTyped[K typedKey](config Config, load loadFunc[K]) (CacheOf[K, K], loadFunc[K]) {
	c := openTyped[K](config)
	return c, func(ctx context.Context, key K) (K, error) { return c.cache.Load(ctx, key, load) }
}

func loadingOtter[K typedKey](config Config, load loadFunc[K]) (CacheOf[K, K], loadFunc[K]) {
	c, loader := openOtter[K, K](config, nil), otter.Loader[K, K](otter.LoaderFunc[K, K](load))
	return c, func(ctx context.Context, key K) (K, error) { return c.cache.Get(ctx, key, loader) }
}

func loadingPhuslu[K typedKey](config Config, load loadFunc[K]) (CacheOf[K, K], loadFunc[K]) {
	c := openPhuslu[K, K](config).(phusluLRU[K, K])
	return c, func(ctx context.Context, key K) (K, error) {
		value, err, _ := c.cache.GetOrLoad(ctx, key, load)
		return value, err
	}
}

// Ristretto has no loading call, so its callers share no loads and do less work than the others'.
func loadingRistretto[K typedKey](config Config, load loadFunc[K]) (CacheOf[K, K], loadFunc[K]) {
	c := openRistretto[K, K](config)
	return c, func(ctx context.Context, key K) (value K, err error) {
		value, ok := c.Get(key)
		if !ok {
			value, err = load(ctx, key)
			c.Set(key, value)
		}
		return value, err
	}
}

// theineLoading has no Get but the one that loads.
type theineLoading[K typedKey] struct{ cache *theine.LoadingCache[K, K] }

func (c theineLoading[K]) Get(key K) (K, bool) {
	return must(c.cache.Get(context.Background(), key)), true
}
func (c theineLoading[K]) Set(key, value K) { c.cache.Set(key, value, 1) }
func (c theineLoading[K]) Settle()          { c.cache.Wait() }
func (c theineLoading[K]) Close()           { c.cache.Close() }

func loadingTheine[K typedKey](config Config, load loadFunc[K]) (CacheOf[K, K], loadFunc[K]) {
	c := must(theine.NewBuilder[K, K](int64(config.MaxKeys)).BuildWithLoader(func(ctx context.Context, key K) (theine.Loaded[K], error) {
		value, err := load(ctx, key)
		return theine.Loaded[K]{Value: value, Cost: 1}, err
	}))
	return theineLoading[K]{c}, c.Get
}
