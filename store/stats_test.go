package store_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestStatsCountEveryRead(t *testing.T) {
	const workers, rounds = 4, 1000
	db := open(t, store.Options{})
	fill(t, db, 0, 2, "v", 0)
	parallel(workers, func(int) {
		for i := range rounds {
			must(db.Get(keyN(0)))
			must(db.MGet(keyN(1), "missing"))
			must(db.HLen("missing"))
			if i%300 == 0 {
				db.Stats()
			}
		}
	})
	stats := db.Stats()
	assert.EqualValues(t, 2*workers*rounds, stats.Hits)
	assert.EqualValues(t, 2*workers*rounds, stats.Misses)

	must(db.Get(keyN(0)))
	require.NoError(t, db.ResetStats())
	stats.Hits, stats.Misses = 0, 0
	stats.Earlier = store.Counts{Hits: 2*workers*rounds + 1, Misses: 2 * workers * rounds}
	assert.Equal(t, stats, db.Stats())
	assert.EqualValues(t, 2, stats.Changes)
}

func TestStatsAddUpOverDatabases(t *testing.T) {
	db := open(t, store.Options{})
	fill(t, db, 0, 30, "v", 0)
	fill(t, must(db.Select(3)), 0, 20, "v", time.Hour)
	require.NoError(t, db.SwapDB(0, 5))

	stats := db.Stats()
	used := stats.FixedMemory + stats.HistoryMemory
	for i, d := range stats.Databases {
		assert.Equal(t, map[int]int64{3: 20, 5: 30}[i], d.Keys)
		assert.Equal(t, map[int]int64{3: 20}[i], d.VolatileKeys)
		used += d.DataMemory + d.TableMemory + d.ExpiryMemory
	}
	assert.Equal(t, stats.UsedMemory, used)

	require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
		assert.Equal(t, stats, must(tx.Stats()))
		return nil
	}))
	assert.ErrorIs(t, db.Atomic([]string{"k"}, func(tx *store.Tx) error { return errOf(tx.Stats()) }), store.ErrUndeclaredKey)
}

func TestStatsCountBlockedCallersAndWatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		for range 3 {
			go func() { _, _, _ = db.BLPop(t.Context(), 0, "a", "b") }()
		}
		defer must(db.Watch("a")).Close()
		synctest.Wait()
		stats := db.Stats()
		assert.Equal(t, [3]int64{3, 2, 1}, [3]int64{stats.BlockedCallers, stats.BlockedKeys, stats.WatchedKeys})
	})
}

func BenchmarkAtomicAll(b *testing.B) {
	db := open(b, store.Options{})
	for b.Loop() {
		must(0, db.AtomicAll(func(tx *store.Tx) error { return errOf(tx.Incr("n")) }))
	}
}
