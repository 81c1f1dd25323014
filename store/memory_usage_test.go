package store_test

import (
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

func TestMemoryUsageIsWithinATenthOfTheHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("smaller values would be lost in the runtime's own allocations")
	}
	const noise = 512 // of the runtime and the test
	for _, s := range shapes {
		db := openOneShard(t, s.options())
		s.fill(db, "warm", 3, "v")
		for _, size := range []struct{ keys, items int }{{300, 3}, {max(1000/s.threshold, 2), s.threshold + 8}, {1, 5000}} {
			require.NoError(t, db.FlushAll())
			before := testenv.LiveHeap()
			for _, stage := range []struct {
				name string
				run  func(key string)
			}{
				{"filled", func(key string) { s.fill(db, key, size.items, "ten bytes.") }},
				{"overwritten and thinned", func(key string) {
					s.fill(db, key, size.items/2, "a longer value than the first")
					s.thin(db, key, size.items)
				}},
				{"compacted", nil},
			} {
				for k := 0; k < size.keys && stage.run != nil; k++ {
					stage.run(keyN(k))
				}
				if stage.run == nil {
					must(db.Compact(t.Context()))
				}
				heap := testenv.LiveHeap() - before
				assert.InDelta(t, heap, usageOf(db, size.keys), float64(heap/10+noise), "%s, %+v, %s", s.name, size, stage.name)
			}
		}
	}
}

func TestMemoryUsageCountsASparseTable(t *testing.T) {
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
