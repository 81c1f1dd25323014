package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func ExampleDB_Reconfigure() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	_ = db.MSet("a", "1", "b", "2", "c", "3")

	_ = db.Reconfigure(func(o *store.Options) { o.MaxKeys, o.Policy = 2, store.AllKeysLRU })
	fmt.Println(db.Options().Policy, db.Stats().Keys, db.Stats().EvictedKeys)
	// Output: allkeys-lru 2 1
}

func setLimits(tb testing.TB, db *store.DB, limits store.Options) {
	tb.Helper()
	require.NoError(tb, db.Reconfigure(func(o *store.Options) {
		o.MaxMemory, o.MaxKeys, o.Policy = limits.MaxMemory, limits.MaxKeys, limits.Policy
	}))
}

func TestLoweringALimitEvictsAtOnce(t *testing.T) {
	testenv.SkipIfShort(t)
	for policy := store.AllKeysLRU; policy <= store.Adaptive; policy++ {
		for _, limits := range []store.Options{{MaxKeys: 1}, {MaxKeys: 300}, {MaxMemory: 4 << 10}, {MaxMemory: 40 << 10}} {
			limits.Policy = policy
			db := open(t, store.Options{})
			check := func() {
				stats := db.Stats()
				if limits.MaxKeys > 0 {
					require.EqualValues(t, limits.MaxKeys, stats.Keys, "%+v", limits)
				} else {
					require.LessOrEqual(t, stats.UsedMemory, limits.MaxMemory, "%+v", limits)
					require.Greater(t, stats.UsedMemory, limits.MaxMemory*3/4, "%+v", limits)
				}
				require.False(t, db.OverLimit())
				require.NoError(t, store.Audit(db))
			}
			fill(t, db, 0, 1000, "value", time.Hour)
			setLimits(t, db, limits)
			check()
			fill(t, db, 1000, 1300, "value", time.Hour)
			check()
			setLimits(t, db, store.Options{Policy: policy})
			fill(t, db, 0, 1000, "value", time.Hour)
			require.Equal(t, 1000, countPresent(db, 1000))
			require.Zero(t, db.Stats().HistoryMemory)
			require.NoError(t, store.Audit(db))
		}
	}
}

func TestALimitOfOneByteRefusesEveryGrowingWrite(t *testing.T) {
	for policy := store.NoEviction; policy <= store.Adaptive; policy++ {
		db := open(t, store.Options{})
		must(db.RPush("list", "a", "b"))
		setLimits(t, db, store.Options{MaxMemory: 1, Policy: policy})
		assert.True(t, db.OverLimit())
		for _, err := range []error{
			db.Set("k", "v", 0), db.MSet("a", "1", "b", "2"), errOf(db.Incr("n")), errOf(db.HSet("h", "f", "v")),
			errOf(db.RPush("list", strings.Repeat("x", 100))),
			db.AtomicAll(func(tx *store.Tx) error { return tx.Set("k", "v", 0) }),
		} {
			assert.ErrorIs(t, err, store.ErrOOM, policy)
		}
		must(db.Del("list"))
		assert.True(t, db.OverLimit(), "though empty")
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
			bridge.Overdraw(tx)
			return tx.Set("k", "v", 0)
		}))
		require.NoError(t, store.Audit(db))
	}
}

func TestEmptiedTablesDoNotFillASmallStore(t *testing.T) {
	db := open(t, store.Options{})
	fill(t, db, 0, 200, "v", 0)
	setLimits(t, db, store.Options{MaxMemory: 4 << 10})
	require.True(t, db.OverLimit())
	for i := range 200 {
		must(db.Del(keyN(i)))
	}
	require.False(t, db.OverLimit())
	for i := range 200 {
		require.NoError(t, db.Set(keyN(i), "v", 0))
		must(db.Del(keyN(i)))
	}
}

func TestOverLimitWaitsForTheLastVolatileKey(t *testing.T) {
	db := open(t, store.Options{})
	fill(t, db, 0, 10, "v", 0)
	fill(t, db, 10, 20, "v", time.Hour)
	setLimits(t, db, store.Options{MaxKeys: 15, Policy: store.VolatileLRU})
	assert.False(t, db.OverLimit())
	setLimits(t, db, store.Options{MaxKeys: 5, Policy: store.VolatileLRU})
	assert.True(t, db.OverLimit())
	assert.Equal(t, 10, countPresent(db, 20))
}

func TestReconfigureInATransactionEvictsAfterIt(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20})
	fill(t, db, 0, 100, "v", 0)
	lower := func(o *store.Options) { o.MaxMemory, o.MaxKeys, o.Policy = 0, 10, store.Adaptive }
	require.ErrorIs(t, db.Atomic([]string{"k"}, func(tx *store.Tx) error { return tx.Reconfigure(lower) }), store.ErrUndeclaredKey)
	require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
		require.NoError(t, errors.Join(tx.Set("a", "v", 0), tx.Reconfigure(lower), tx.Set("b", "v", 0)))
		assert.EqualValues(t, 102, must(tx.Stats()).Keys)
		return nil
	}))
	assert.EqualValues(t, 10, db.Stats().Keys)
	assert.EqualValues(t, 2, must(db.Exists("a", "b")))
	require.NoError(t, store.Audit(db))
}

func TestABadReconfigureChangesNothing(t *testing.T) {
	db := open(t, store.Options{})
	before := db.Options()
	db.Options().LFU.LogFactor = 99
	require.ErrorIs(t, db.Reconfigure(nil), store.ErrInvalidArgument)
	require.ErrorIs(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys, o.LFU.Decay = 5, -1 }), store.ErrInvalidArgument)
	require.NoError(t, db.Reconfigure(func(o *store.Options) { o.Seed++ }))
	assert.Equal(t, before, db.Options())
	assert.Equal(t, store.LFU{LogFactor: 10, Decay: time.Minute}, *before.LFU)
}

func TestValuesFollowNewThresholds(t *testing.T) {
	db := open(t, store.Options{})
	must(db.HSet("hash", "a", "1"))
	exported, _, err := db.Export("hash")
	require.NoError(t, err)

	require.NoError(t, db.Reconfigure(func(o *store.Options) { o.Encodings.HashMaxListpackEntries = 1 }))
	must(db.HSet("hash", "b", "2"))
	assert.Equal(t, "hashtable", must(db.ObjectEncoding("hash")))

	exported.(*object.Hash).Set("b", "2")
	assert.Equal(t, object.Listpack, exported.Encoding(), "a copy keeps the thresholds that it left with")
}

func TestLazyExpiryStopsAndResumesSweeps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{LazyExpiry: true})
		fill(t, db, 0, 10, "v", time.Second)
		time.Sleep(time.Minute)
		require.ErrorIs(t, errOf(db.Get(keyN(0))), store.ErrNotFound)
		require.EqualValues(t, 9, db.Stats().Keys)
		require.NoError(t, db.Reconfigure(func(o *store.Options) { o.LazyExpiry = false }))
		time.Sleep(time.Second)
		require.Zero(t, db.Stats().Keys)
	})
}

func TestReconfigureUnderLoad(t *testing.T) {
	db := open(t, store.Options{OnRemove: func(r store.Removal) {
		if hash, ok := r.Object.(*object.Hash); ok {
			hash.Set("new", "v")
		}
	}})
	var working atomic.Int32
	working.Store(4)
	parallel(5, func(worker int) {
		rng := rand.New(rand.NewPCG(uint64(worker), 1))
		if worker > 0 {
			defer working.Add(-1)
			for range 4000 {
				if err := randomCall(db, rng); err != nil && !errors.Is(err, store.ErrOOM) && !errors.Is(err, store.ErrNotFound) {
					t.Error(err)
				}
			}
			return
		}
		for working.Load() > 0 {
			assert.NoError(t, db.Reconfigure(randomOptions(rng)))
			for range 20 {
				_ = randomCall(db, rng)
			}
		}
	})
	require.NoError(t, store.Audit(db))
	setLimits(t, db, store.Options{MaxMemory: 20 << 10, MaxKeys: 50, Policy: store.VolatileLRU})
	require.NoError(t, store.Audit(db))
}

func randomOptions(rng *rand.Rand) func(*store.Options) {
	return func(o *store.Options) {
		o.MaxMemory, o.MaxKeys = []int64{0, 0, 1, 20 << 10, 1 << 20}[rng.IntN(5)], []int{0, 0, 3, 200}[rng.IntN(4)]
		o.Policy, o.Samples = store.Policy(rng.IntN(int(store.Adaptive)+1)), rng.IntN(10)
		o.LFU.LogFactor, o.Encodings.HashMaxListpackEntries, o.LazyExpiry = rng.IntN(10), rng.IntN(3), rng.IntN(2) == 0
	}
}

func randomCall(db *store.DB, rng *rand.Rand) error {
	key, other, hash := keyN(rng.IntN(500)), keyN(rng.IntN(500)), "hash"+keyN(rng.IntN(20))
	switch rng.IntN(10) {
	case 0:
		return db.MSet(key, "v", other, "v")
	case 1:
		return errOf(must(db.Select(rng.IntN(4))).HSet(hash, key, "v"))
	case 2:
		return db.Atomic([]string{key, other}, func(tx *store.Tx) error {
			return errors.Join(tx.Set(key, "v", 0), tx.Set(other, "v", time.Hour))
		})
	case 3:
		value, _, err := db.Export(hash)
		if err == nil {
			value.(*object.Hash).Set("new", "v")
			err = db.Import(hash, value, time.Time{})
		}
		return err
	case 4:
		if _, err := db.ObjectFreq(key); db.OverLimit() || err != nil {
			return errOf(db.Del(key))
		}
		return nil
	case 5, 6:
		return errOf(db.Get(key))
	default:
		return db.Set(key, strings.Repeat("v", rng.IntN(200)), time.Duration(rng.IntN(3))*time.Millisecond)
	}
}

func TestAHeldStoreRemovesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		fill(t, db, 0, 10, "v", time.Second)
		fill(t, db, 10, 20, "v", 0)
		release := bridge.EngineOf(db).Hold()
		setLimits(t, db, store.Options{MaxKeys: 15, Policy: store.AllKeysLRU})
		time.Sleep(time.Minute)
		require.Equal(t, 10, countPresent(db, 20))
		require.EqualValues(t, 20, db.Stats().Keys)
		release()
		time.Sleep(time.Second)
		require.EqualValues(t, 10, db.Stats().Keys)
	})
}
