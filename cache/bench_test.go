package cache_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

const benchKeys, benchDraws = 10_000, 1 << 18

// benchCache returns a cache that holds benchKeys keys, and keys to use on it.
func benchCache(b *testing.B, maxEntries int, draw func() uint64) (*cache.Cache[uint64, uint64], []uint64) {
	c, err := cache.New(cache.Options[uint64, uint64]{MaxEntries: maxEntries})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, c.Close()) })
	for key := range uint64(benchKeys) {
		require.NoError(b, c.Set(key, key))
	}
	keys := make([]uint64, benchDraws)
	for i := range keys {
		keys[i] = draw()
	}
	b.ReportAllocs()
	return c, keys
}

func BenchmarkOverwrite(b *testing.B) {
	c, keys := benchCache(b, 2*benchKeys, func() uint64 { return rand.Uint64N(benchKeys) })
	for i := 0; b.Loop(); i++ {
		if err := c.Set(keys[i%benchDraws], 1); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	c, keys := benchCache(b, benchKeys, rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.01, 1, 10*benchKeys).Uint64)
	load := func(_ context.Context, key uint64) (uint64, error) { return key, nil }
	for i := 0; b.Loop(); i++ {
		if _, err := c.Load(context.Background(), keys[i%benchDraws], load); err != nil {
			b.Fatal(err)
		}
	}
}
