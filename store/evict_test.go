package store_test

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// forEvictingPolicies runs a subtest for every policy but NoEviction.
func forEvictingPolicies(t *testing.T, test func(*testing.T, store.Policy)) {
	t.Helper()
	for policy := store.AllKeysLRU; policy <= store.Adaptive; policy++ {
		t.Run(policy.String(), func(t *testing.T) { test(t, policy) })
	}
}

func TestPolicyNames(t *testing.T) {
	for policy := store.NoEviction; policy <= store.Adaptive; policy++ {
		assert.Equal(t, policy, must(store.ParsePolicy(strings.ToUpper(policy.String()))))
	}
	assert.ErrorContains(t, errOf(store.ParsePolicy("lru")), "allkeys-lru")
}

func TestAWriteIsReadableAtOnce(t *testing.T) {
	testenv.SkipIfShort(t)
	forEvictingPolicies(t, func(t *testing.T, policy store.Policy) {
		for _, opts := range []store.Options{{MaxKeys: 1}, {MaxKeys: 600}, {MaxMemory: 4 << 10}, {MaxMemory: 300 << 10}} {
			opts.Policy = policy
			db := open(t, opts)
			for i := range 3000 {
				key, value := keyN(i%1500), strings.Repeat("v", i*7%900)
				require.NoError(t, db.Set(key, value, time.Hour))
				if got, err := db.Get(key); got != value || err != nil {
					t.Fatalf("%+v: write %d was lost: %v", opts, i, err)
				}
			}
			require.Positive(t, db.Stats().EvictedKeys)
			require.NoError(t, store.Audit(db))
			if opts.MaxMemory > 0 {
				require.LessOrEqual(t, db.Stats().UsedMemory, opts.MaxMemory)
			}
		}
	})
}

func TestKeyLimitHoldsUnderManyWriters(t *testing.T) {
	forEvictingPolicies(t, func(t *testing.T, policy store.Policy) {
		for _, limit := range []int{10, 1100} {
			var evicted atomic.Int64
			db := open(t, store.Options{MaxKeys: limit, Policy: policy, OnRemove: func(store.Removal) { evicted.Add(1) }})
			const writers, each = 64, 60
			parallel(writers, func(w int) {
				for i := w * each; i < (w+1)*each; i += 3 {
					assert.NoError(t, db.Set(keyN(i), "v", time.Hour))
					assert.NoError(t, errOf(db.MSetEX(store.MSetEXArgs{TTL: time.Hour}, keyN(i+1), "v", keyN(i+2), "v")))
					assert.LessOrEqual(t, must(db.DBSize()), int64(limit))
				}
			})
			held := must(db.DBSize())
			assert.InDelta(t, limit, held, float64(limit/100))
			assert.EqualValues(t, writers*each, held+evicted.Load())
			assert.NoError(t, store.Audit(db))
		}
	})
}

func TestLargeWritersAreNeverRefused(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 4 << 20, Policy: store.Adaptive})
	value := strings.Repeat("v", 900<<10)
	parallel(32, func(w int) {
		for i := range 8 {
			assert.NoError(t, db.Set(keyN(w*8+i), value, 0))
		}
	})
	assert.LessOrEqual(t, db.Stats().UsedMemory, int64(4<<20))
	assert.NoError(t, store.Audit(db))
}

func TestNoEvictionRefusesAndKeepsEverything(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.VolatileLRU} {
		db := open(t, store.Options{MaxKeys: 1000, Policy: policy})
		var stored atomic.Int64
		parallel(16, func(w int) {
			for i := range 100 {
				if err := db.Set(keyN(w*100+i), "1", 0); err == nil {
					stored.Add(1)
				} else {
					assert.ErrorIs(t, err, store.ErrOOM)
				}
			}
		})
		require.EqualValues(t, 1000, stored.Load())
		require.Equal(t, 1000, countPresent(db, 1600))

		held := must(db.RandomKey())
		assert.NoError(t, errOf(db.Incr(held)), "a full store still updates")
		assert.False(t, must(db.SetXX("new", "v", 0)))
		assert.ErrorIs(t, errOf(db.Copy(held, "new", 0, false)), store.ErrOOM)
		assert.NoError(t, db.Rename(held, "renamed"))
		must(db.Del("renamed"))
		assert.ErrorIs(t, db.MSet("a", "1", "b", "2"), store.ErrOOM)
		assert.Zero(t, must(db.Exists("a", "b")))
		assert.NoError(t, db.MSet("a", "1", "a", "2"))
		assert.NoError(t, store.Audit(db))
	}
}

func TestWhatCannotFitEvictsNothing(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 64 << 20, MaxKeys: 2000, Policy: store.AllKeysLRU})
	fill(t, db, 0, 1000, "v", 0)
	huge := strings.Repeat("v", 100<<20)
	require.NoError(t, db.Set("big", huge[:10<<20], 0))
	require.NoError(t, db.Set("bigger", huge[:35<<20], 0))

	var pairs []string
	for i := range 2001 {
		pairs = append(pairs, keyN(-i), "v")
	}
	for name, err := range map[string]error{
		"Set":       db.Set("huge", huge, 0),
		"overwrite": db.Set("big", huge, 0),
		"exact":     db.Set("huge", huge[:64<<20-100], 0),
		"Append":    errOf(db.Append("bigger", huge[:35<<20])),
		"SetRange":  errOf(db.SetRange("huge", 100<<20, "v")),
		"Copy":      errOf(db.Copy("bigger", "twin", 0, false)),
		"MSet":      db.MSet("a", huge[:40<<20], "b", huge[:40<<20]),
		"MSet keys": db.MSet(pairs...),
	} {
		assert.ErrorIs(t, err, store.ErrOOM, name)
	}
	assert.Zero(t, db.Stats().EvictedKeys)
	assert.EqualValues(t, 10<<20, must(db.StrLen("big")))
	assert.EqualValues(t, 1002, must(db.DBSize()))
}

func TestPoliciesKeepWhatTheyValue(t *testing.T) {
	testenv.SkipIfShort(t)
	read := func(db *store.DB, key string) { _, _ = db.Get(key) }
	write := func(db *store.DB, key string) { _, _ = db.SetArgs(key, "v", store.SetArgs{XX: true, KeepTTL: true}) }
	extend := func(db *store.DB, key string) { must(db.Expire(key, 2*time.Hour)) }
	for _, tc := range []struct {
		policy store.Policy
		favour func(*store.DB, string)
		kept   bool
	}{
		{store.AllKeysLRU, read, true}, {store.VolatileLRU, read, true},
		{store.AllKeysLFU, read, true}, {store.VolatileLFU, read, true},
		{store.AllKeysLRM, write, true}, {store.VolatileLRM, write, true}, {store.AllKeysLRM, read, false},
		{store.VolatileTTL, extend, true}, {store.VolatileTTL, read, false},
		{store.AllKeysRandom, read, false}, {store.VolatileRandom, read, false},
		{store.Adaptive, read, true},
	} {
		for _, n := range []int{200, 10_000} {
			db := open(t, store.Options{MaxKeys: n, Policy: tc.policy})
			fill(t, db, 0, n, "v", time.Hour)
			for i := range n {
				tc.favour(db, keyN(i%(n/4)))
			}
			fill(t, db, n, n+n/2, "v", time.Hour)
			share := float64(countPresent(db, n/4)) / float64(n/4)
			assert.Equal(t, tc.kept, share > 0.88, "%v with %d keys kept %.2f of its favourites", tc.policy, n, share)
		}
	}
}

func TestVolatilePoliciesSpareKeysWithoutTTL(t *testing.T) {
	testenv.SkipIfShort(t)
	for policy := store.VolatileLRU; policy <= store.VolatileTTL; policy++ {
		db := open(t, store.Options{MaxKeys: 10_000, Policy: policy})
		fill(t, db, -3, 0, "v", time.Hour)
		fill(t, db, 0, 10_000, "v", 0)
		assert.ErrorIs(t, db.Set("one more", "v", 0), store.ErrOOM, policy)
		assert.Equal(t, 10_000, countPresent(db, 10_000), policy)
	}
}

func TestDatabasesShareOneBudget(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 100, Policy: store.AllKeysLRU})
	other := must(db.Select(3))
	fill(t, db, 0, 100, "v", 0)
	fill(t, other, 0, 80, "v", 0)
	assert.EqualValues(t, 80, must(other.DBSize()))
	assert.EqualValues(t, 20, must(db.DBSize()))
	assert.NoError(t, store.Audit(db))
}

func TestAdaptiveWeighsKeysBySize(t *testing.T) {
	testenv.SkipIfShort(t)
	hitRatio := func(policy store.Policy) float64 {
		db := open(t, store.Options{MaxMemory: 1 << 20, Policy: policy, Seed: 1})
		rng, large := rand.New(rand.NewPCG(1, 2)), strings.Repeat("v", 4000)
		hits, requests := 0, 60_000
		for range requests {
			i := rng.IntN(4000)
			if errOf(db.Get(keyN(i))) == nil {
				hits++
			} else {
				require.NoError(t, db.Set(keyN(i), large[:10+i%2*3990], 0))
			}
		}
		return float64(hits) / float64(requests)
	}
	assert.Greater(t, hitRatio(store.Adaptive), 2.5*hitRatio(store.AllKeysLRU))
}

func TestAdaptiveKeepsALargeValueInConstantUse(t *testing.T) {
	testenv.SkipIfShort(t)
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.Adaptive})
	large, reloads := strings.Repeat("v", 200<<10), 0
	for i := range 100_000 {
		if errOf(db.Get("large")) != nil {
			reloads++
			require.NoError(t, db.Set("large", large, 0))
		}
		if key := keyN(i * i % 100_003); errOf(db.Get(key)) != nil {
			require.NoError(t, db.Set(key, "v", 0))
		}
	}
	assert.Positive(t, db.Stats().EvictedKeys)
	assert.Equal(t, 1, reloads)
}

func TestHistoryStaysWithinTwelveBytesAKey(t *testing.T) {
	testenv.SkipIfShort(t)
	for _, n := range []int{3, 50, 5000} {
		db := open(t, store.Options{MaxKeys: n, Policy: store.Adaptive})
		fill(t, db, 0, 4*n, "v", 0)
		assert.Equal(t, n > 3, db.Stats().HistoryMemory > 0)
		for i := range 4 * n {
			if stats := db.Stats(); stats.HistoryMemory > 12*stats.Keys {
				t.Fatalf("%d bytes of history for %d keys", stats.HistoryMemory, stats.Keys)
			}
			must(db.Del(keyN(i)))
		}
	}
}
