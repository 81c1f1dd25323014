package cache_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/trace"
	"github.com/marrow/marrow/store"
)

func TestACostInBytesBoundsTheHeap(t *testing.T) {
	testenv.SkipIfShort(t)
	const limit int64 = 8 << 20
	before, overhead := testenv.LiveHeap(), cache.Overhead[int, string]()
	c := open(t, cache.Options[int, string]{
		MaxCost: limit, TTL: time.Hour,
		Cost: func(_ int, value string) int64 { return int64(len(value)) + overhead },
	})
	key := 0
	for _, size := range []int{16, 64 << 10} {
		for written := int64(0); written < 5*limit; written += int64(size) + overhead {
			if key++; c.Set(key, strings.Repeat("x", size)) != nil {
				t.Fatal("a value was refused")
			}
		}
		assert.InEpsilon(t, limit, testenv.LiveHeap()-before, 0.25, "values of %d bytes", size)
	}
}

func TestMemoryComesBack(t *testing.T) {
	testenv.SkipIfShort(t)
	const keys = 300_000
	for how, remove := range map[string]func(*cache.Cache[int, *[32]byte]){
		"deleted": func(c *cache.Cache[int, *[32]byte]) {
			for key := range keys {
				c.Delete(key)
			}
			time.Sleep(2 * time.Second)
		},
		"expired": func(*cache.Cache[int, *[32]byte]) { time.Sleep(2 * time.Minute) },
	} {
		bubble(t, how, func(t *testing.T) {
			c := open(t, cache.Options[int, *[32]byte]{MaxEntries: keys * 9 / 10, TTL: time.Minute})
			empty := testenv.LiveHeap()
			for key := range keys {
				require.NoError(t, c.Set(key, new([32]byte)))
			}
			remove(c)
			assert.Zero(t, c.Len())
			assert.Less(t, testenv.LiveHeap()-empty, int64(100<<10))
		})
	}
}

func TestHitRatiosAreTheStores(t *testing.T) {
	if testing.Short() {
		t.Skip("replays a trace on one goroutine")
	}
	file, err := os.Open(testenv.Data(t, "traces/web07.txt.gz"))
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	const bound = 1024
	c := open(t, options{MaxEntries: bound})
	db, err := store.Open(store.Options{MaxKeys: bound, Policy: store.Adaptive})
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()

	for key, err := range trace.Keys(file) {
		require.NoError(t, err)
		_, _ = c.Load(forever, string(key), giving(1, nil))
		if _, err := db.Get(string(key)); err != nil {
			require.NoError(t, db.Set(string(key), "", 0))
		}
	}
	assert.InEpsilon(t, db.Stats().Hits, c.Stats().Hits, 0.02)
}
