package store_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

func TestTransactionsCannotCreepPastALimit(t *testing.T) {
	for name, first := range map[string]func(*store.Tx) error{
		"Incr":   func(tx *store.Tx) error { return errOf(tx.Incr("n")) },
		"Rename": func(tx *store.Tx) error { return tx.Rename("n", "n") },
		"Del":    func(tx *store.Tx) error { return errOf(tx.Del("n")) },
	} {
		for _, all := range []bool{false, true} {
			db := open(t, store.Options{MaxKeys: 10})
			for i := range 100 {
				_ = db.Set("n", "0", 0)
				fn := func(tx *store.Tx) error {
					if err := first(tx); err != nil {
						return err
					}
					return tx.Set(keyN(i), "v", 0)
				}
				if all {
					_ = db.AtomicAll(fn)
				} else {
					_ = db.Atomic([]string{"n", keyN(i)}, fn)
				}
			}
			assert.InDelta(t, 10, must(db.DBSize()), map[bool]float64{true: 1}[all], name)
			assert.NoError(t, store.Audit(db))
		}
	}
}

func TestAFullStoreRefusesATransactionWhole(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 1})
	must(db.RPush("from", "a", "b"))
	err := db.Atomic([]string{"from", "to"}, func(tx *store.Tx) error {
		item, err := tx.LPop("from")
		if err != nil {
			return err
		}
		return errOf(tx.RPush("to", item))
	})
	assert.ErrorIs(t, err, store.ErrOOM)
	assert.EqualValues(t, 2, must(db.LLen("from")))
	assert.NoError(t, db.Atomic([]string{"from", "to"}, func(tx *store.Tx) error { return errOf(tx.Del("from", "to")) }))
}

func TestALargeWriteIsNotStarvedBySmallOnes(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 4 << 20, Policy: store.Adaptive})
	value := strings.Repeat("v", 1<<20)
	fill(t, db, 0, 40_000, value[:100], 0)
	var stored atomic.Bool
	parallel(5, func(w int) {
		if w == 0 {
			assert.NoError(t, db.Set("large", value, 0))
			stored.Store(true)
		}
		for i := 0; !stored.Load(); i++ {
			if !assert.Less(t, i, 2_000_000, "the large write is still waiting") {
				return
			}
			assert.NoError(t, db.Set(keyN(-i*5-w), value[:100], 0))
		}
	})
}

func TestWritersThatEachNeedTheWholeStoreTakeTurns(t *testing.T) {
	value := strings.Repeat("v", 150<<10)
	var db *store.DB
	db = open(t, store.Options{MaxMemory: 256 << 10, Policy: store.AllKeysLRU, OnRemove: func(r store.Removal) {
		if r.Key != "note" {
			assert.NoError(t, db.Set("note", r.Key, 0))
		}
	}})
	parallel(16, func(w int) {
		for i := range 50 {
			assert.NoError(t, db.Set(keyN(w*100+i), value, 0))
			assert.NoError(t, db.MSet(keyN(w*100+i+50), value, "other", "v"))
		}
	})
	assert.NoError(t, store.Audit(db))
}

func TestTheSameKeyInAnotherDatabaseIsAnotherKey(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 2, Policy: store.AllKeysLRU})
	for i := range store.Databases {
		assert.NoError(t, must(db.Select(i)).Set("k", "v", 0))
	}
	last := must(db.Select(store.Databases - 1))
	assert.EqualValues(t, 1, must(last.Copy("k", "k", 3, false)))
	assert.EqualValues(t, 1, must(last.Exists("k")))
	assert.NoError(t, store.Audit(db))

	assert.EqualValues(t, 1, must(last.Del("k")))
	require.NoError(t, db.MSet("a", "v", "b", "v"))
	assert.EqualValues(t, 1, must(db.Copy("a", "b", 1, false)))

	tiny := open(t, store.Options{MaxMemory: 4096, Policy: store.AllKeysLRU})
	for i := range store.Databases {
		assert.NoError(t, must(tiny.Select(i)).Set("k", "v", 0))
	}
	assert.NoError(t, tiny.Set("k", strings.Repeat("v", 3000), 0))
}

func TestAVolatilePolicyEvictsNothingForADoomedWrite(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.VolatileLRU})
	value := strings.Repeat("v", 600<<10)
	require.NoError(t, db.Set("lasting", value, 0))
	fill(t, db, 0, 1000, "v", time.Hour)
	assert.ErrorIs(t, db.Set("doomed", value, time.Hour), store.ErrOOM)
	assert.Zero(t, db.Stats().EvictedKeys)

	db = open(t, store.Options{MaxMemory: 1 << 20, Policy: store.VolatileLRU})
	fill(t, db, -10_000, 0, "v", 0)
	fill(t, db, 0, 1000, "v", time.Hour)
	for size := len(value); db.Set("large", value[:size], 0) != nil; size -= 4096 {
		require.Zero(t, db.Stats().EvictedKeys, "for %d bytes", size)
	}
}

func TestAFewVolatileKeysAreFoundAmongMany(t *testing.T) {
	testenv.SkipIfShort(t)
	db := open(t, store.Options{MaxKeys: 30_000, Policy: store.VolatileTTL})
	fill(t, db, 0, 29_980, "v", 0)
	fill(t, db, 30_000, 33_000, "v", time.Hour)
	assert.Equal(t, 29_980, countPresent(db, 30_000))
	assert.EqualValues(t, 20, db.Stats().VolatileKeys)
	assert.NoError(t, store.Audit(db))
}

func TestMSetIsRefusedWhole(t *testing.T) {
	value := strings.Repeat("v", 1<<20)
	for size := len(value); size > 900<<10; size -= 4096 {
		db := open(t, store.Options{MaxMemory: 1<<20 + int64(size%9000)})
		require.NoError(t, db.Set("large", value[:500<<10], 0))
		err := db.MSet("small", "v", "large", value[:size])
		require.Equal(t, err == nil, must(db.Exists("small")) == 1, "%d bytes", size)
	}
}

func TestMSetCountsARepeatedKeysOldValueOnce(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20})
	value := strings.Repeat("v", 400<<10)
	require.NoError(t, db.Set("old", value, 0))
	var pairs []string
	for i := range 10 {
		pairs = append(pairs, "old", "", keyN(i), value)
	}
	assert.ErrorIs(t, db.MSet(pairs...), store.ErrOOM)
	assert.EqualValues(t, 1, must(db.DBSize()))
	assert.NoError(t, db.MSet(pairs[:8]...))
}

func TestABulkAddStaysWithinTheLimit(t *testing.T) {
	testenv.SkipIfShort(t)
	const limit = 512 << 10
	for name, add := range map[string]func(*store.DB, []string) error{
		"RPush": func(db *store.DB, items []string) error { return errOf(db.RPush("k", items...)) },
		"HSet":  func(db *store.DB, items []string) error { return errOf(db.HSet("k", items...)) },
		"SAdd":  func(db *store.DB, items []string) error { return errOf(db.SAdd("k", items...)) },
		"ZAdd": func(db *store.DB, items []string) error {
			members := make([]store.Z, len(items))
			for i, item := range items {
				members[i] = store.Z{Score: float64(i), Member: item}
			}
			return errOf(db.ZAdd("k", members...))
		},
	} {
		for _, padding := range []int{0, 8, 60, 4100} {
			var items []string
			for {
				for range len(items)/16 + 1 {
					for range 2 {
						items = append(items, keyN(len(items))+strings.Repeat("x", padding))
					}
				}
				db := open(t, store.Options{MaxMemory: limit, Policy: store.Adaptive})
				fill(t, db, 0, 10, "v", 0)
				before := db.Stats()
				if err := add(db, items); err != nil {
					require.ErrorIs(t, err, store.ErrOOM)
					require.Equal(t, before, db.Stats())
					break
				}
				require.Less(t, db.Stats().UsedMemory, int64(limit*105/100), "%s of %d items", name, len(items))
				require.NoError(t, db.Close())
			}
			db := open(t, store.Options{})
			require.NoError(t, add(db, items))
			assert.Greater(t, must(db.MemoryUsage("k")), int64(limit/2), "%s refused %d items too soon", name, len(items))
		}
	}
}

func TestWritersOfTheSameKeysAreNeverRefused(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 256 << 10, Policy: store.AllKeysLRU})
	value := strings.Repeat("v", 150<<10)
	parallel(6, func(w int) {
		for i := range scaled(3200) {
			if w == 0 {
				_ = db.Rename(keyN(i%3), keyN(-i))
			} else {
				assert.NoError(t, db.Set(keyN((i+w)%3), value, 0))
			}
		}
	})
	assert.NoError(t, store.Audit(db))
}

func TestAPanicInOnRemoveLeavesTheLimitHeld(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 1024, Policy: store.AllKeysLRU, OnRemove: func(store.Removal) { panic("callback") }})
	fill(t, db, -1024, 0, "v", 0)
	for round := range 20 {
		assert.Panics(t, func() {
			_ = db.AtomicAll(func(tx *store.Tx) error {
				for i := range 100 {
					must(0, tx.Set(keyN(round*100+i), "v", 0))
				}
				return nil
			})
		})
	}
	assert.EqualValues(t, 1024, must(db.DBSize()))
}

func TestWritesThatAddLittleEvictLittle(t *testing.T) {
	large, repeats := strings.Repeat("v", 300<<10), slices.Repeat([]string{"a", "b"}, 30_000)
	for name, write := range map[string]func(*store.DB) error{
		"SAdd":  func(db *store.DB) error { return errOf(db.SAdd("new", repeats...)) },
		"HSet":  func(db *store.DB) error { return errOf(db.HSet("new", repeats...)) },
		"ZAdd":  func(db *store.DB) error { return errOf(db.ZAdd("new", make([]store.Z, 60_000)...)) },
		"LMove": func(db *store.DB) error { return errOf(db.RPopLPush("list", "new")) },
		"MSet":  func(db *store.DB) error { return db.MSet("new", large, "string", "") },
		"MSetEX": func(db *store.DB) error {
			return errOf(db.MSetEX(store.MSetEXArgs{ExpireAt: time.Unix(1, 0)}, "new", large))
		},
	} {
		db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.VolatileLRU})
		must(db.RPush("list", "small", large))
		require.NoError(t, db.Set("string", large, 0))
		fill(t, db, 0, 10_000, "v", time.Hour)
		before := db.Stats().EvictedKeys
		require.Positive(t, before)
		assert.NoError(t, write(db), name)
		assert.Less(t, db.Stats().EvictedKeys-before, int64(400), "%s: room for all that it names would cost thousands", name)
	}
}

func TestATransactionCanDrainAStoreThatIsOver(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20})
	item := strings.Repeat("v", 20<<10)
	must(db.RPush("queue", item, item, item))
	for i := 0; db.Set(keyN(i), item[:1000], 0) == nil; i++ {
		require.Less(t, i, 2000)
	}
	must(db.Del(keyN(0)))
	require.NoError(t, db.Atomic([]string{"a", "b"}, func(tx *store.Tx) error { return errors.Join(tx.Set("a", "v", 0), tx.Set("b", item, 0)) }))
	require.Greater(t, db.Stats().UsedMemory, int64(1<<20))
	assert.ErrorIs(t, db.Set("c", "v", 0), store.ErrOOM)
	assert.NoError(t, db.Atomic([]string{"queue"}, func(tx *store.Tx) error { return errOf(tx.LPopCount("queue", 2)) }))
	assert.NoError(t, db.Set("c", "v", 0))
}

func TestSelectPaysForANewDatabase(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.AllKeysLRU})
	fill(t, db, 0, 30_000, "v", 0)
	for i := range store.Databases {
		must(db.Select(i))
	}
	assert.LessOrEqual(t, db.Stats().UsedMemory, int64(1<<20))
}

func TestExpiredKeysMakeRoomDuringASweep(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU} {
		var paused atomic.Bool
		opts := store.Options{MaxKeys: 4000, Policy: policy, OnRemove: func(store.Removal) {
			if paused.CompareAndSwap(false, true) {
				time.Sleep(time.Hour)
			}
		}}
		withoutSweeps(t, opts, func(t *testing.T, db *store.DB, clock *manualClock) {
			fill(t, db, 0, 2000, "v", 0)
			fill(t, db, -2000, 0, "v", time.Second)
			clock.advance(time.Minute)
			time.Sleep(time.Second)
			require.True(t, paused.Load())
			fill(t, db, 2000, 3900, "v", 0)
			for i := 3900; i < 4000; i++ {
				require.NoError(t, db.Atomic([]string{keyN(i)}, func(tx *store.Tx) error { return tx.Set(keyN(i), "v", 0) }))
			}
			assert.GreaterOrEqual(t, countPresent(db, 4000), 3900)
		})
	}
}

func TestRemovingDataEvictsNothing(t *testing.T) {
	testenv.SkipIfShort(t)
	db := open(t, store.Options{MaxMemory: 2 << 20, Policy: store.AllKeysLRU})
	const members = 20_000
	for i := range members {
		must(db.SAdd("set", keyN(i)))
	}
	filler, next := strings.Repeat("v", 1000), 0
	for i := range members {
		for ; db.Stats().UsedMemory < 2<<20-20_000; next++ {
			require.NoError(t, db.Set(keyN(next), filler, 0))
		}
		must(db.SRem("set", keyN(i)))
	}
	assert.Zero(t, db.Stats().EvictedKeys)
}

func TestAClockMayStartAtAnyTime(t *testing.T) {
	for _, start := range []time.Time{{}, time.Unix(0, 0), time.Unix(-1, 0)} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			db := open(t, store.Options{Now: func() time.Time { return start.Add(time.Since(began)) }})
			fill(t, db, 0, 2, "v", time.Second)
			assert.True(t, must(db.Expire(keyN(0), 0)))
			assert.Equal(t, 1, countPresent(db, 2))
			time.Sleep(2 * time.Second)
			assert.Zero(t, must(db.DBSize()))
		})
	}
}
