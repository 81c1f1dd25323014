package store_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// usageOf adds up MemoryUsage for the keys up to keyN(to).
func usageOf(db *store.DB, to int) (sum int64) {
	for i := range to {
		bytes, _ := db.MemoryUsage(keyN(i))
		sum += bytes
	}
	return sum
}

// openOneShard keeps what each shard sets up at first use out of a measurement.
func openOneShard(t *testing.T, opts store.Options) *store.DB {
	opts.MaxKeys = 1
	db := open(t, opts)
	require.NoError(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys = 0 }))
	return db
}

// quickHeap is [testenv.LiveHeap] in half the time, which is wrong if a pool has just been used.
func quickHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// misjudged describes each stage in the life of some keys at which MemoryUsage is a tenth away from the heap.
func misjudged(db *store.DB, s *shape, keys, items int, liveHeap func() int64) (stages []string) {
	const noise = 512 // of the test itself
	_ = db.FlushAll()
	before := liveHeap()
	check := func(stage string) {
		if heap, usage := liveHeap()-before, usageOf(db, keys); max(heap-usage, usage-heap) > heap/10+noise {
			stages = append(stages, fmt.Sprintf("%s: %d for a heap of %d", stage, usage, heap))
		}
	}
	for k := range keys {
		s.fill(db, keyN(k), items, "ten bytes.")
	}
	check("filled")
	for k := range keys {
		s.fill(db, keyN(k), items/2, "a longer value than the first")
		s.thin(db, keyN(k), items)
	}
	check("overwritten and thinned")
	must(db.Compact(context.Background()))
	check("compacted")
	return stages
}

func TestMemoryUsageIsWithinATenthOfTheHeap(t *testing.T) {
	testenv.SkipIfShort(t)
	for _, s := range shapes {
		db := openOneShard(t, s.options())
		for _, size := range []struct{ keys, items int }{{300, 3}, {max(1000/s.threshold, 2), s.threshold + 8}, {1, 5000}} {
			// The runtime allocates too, as when it starts a thread, but unlike a fault it does not do so every time.
			stages := misjudged(db, &s, size.keys, size.items, quickHeap)
			for try := 0; try < 3 && stages != nil; try++ {
				stages = misjudged(db, &s, size.keys, size.items, testenv.LiveHeap)
			}
			assert.Empty(t, stages, "%s, %+v", s.name, size)
		}
	}
}

func TestMemoryUsageCountsASparseTable(t *testing.T) {
	testenv.SkipIfShort(t)
	const n = 20_000
	db := openOneShard(t, store.Options{})
	before := testenv.LiveHeap()
	fill(t, db, 0, n, "v", 0)
	for left := n; left > n/4; left -= n / 8 {
		assert.InEpsilon(t, testenv.LiveHeap()-before, usageOf(db, n), 0.1, "%d keys", left)
		for i := range n / 8 {
			must(db.Del(keyN(left - 1 - i)))
		}
	}
}
