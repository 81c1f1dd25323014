package store_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// withoutSweeps runs a test whose clock moves while the bubble's timers, and so the sweeper, stand still.
func withoutSweeps(t *testing.T, opts store.Options, test func(*testing.T, *store.DB, *manualClock)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		clock := new(manualClock)
		opts.Now = clock.now
		test(t, open(t, opts), clock)
	})
}

func TestExpiredKeyIsHiddenBeforeItIsSwept(t *testing.T) {
	for name, misses := range map[string]func(*store.DB) bool{
		"Get":       func(db *store.DB) bool { return errOf(db.Get("k")) != nil },
		"MGet":      func(db *store.DB) bool { return !must(db.MGet("k", "other"))[0].OK },
		"Exists":    func(db *store.DB) bool { return must(db.Exists("k")) == 0 },
		"Type":      func(db *store.DB) bool { return must(db.Type("k")) == "none" },
		"Keys":      func(db *store.DB) bool { return len(must(db.Keys("*"))) == 0 },
		"RandomKey": func(db *store.DB) bool { return errOf(db.RandomKey()) != nil },
		"SetNX":     func(db *store.DB) bool { return must(db.SetNX("k", "v", 0)) },
		"Rename":    func(db *store.DB) bool { return db.Rename("k", "k") != nil },
		"KeysSeq": func(db *store.DB) bool {
			for range db.KeysSeq("") {
				return false
			}
			return true
		},
	} {
		withoutSweeps(t, store.Options{}, func(t *testing.T, db *store.DB, clock *manualClock) {
			require.NoError(t, db.Set("k", "v", 3*time.Second))
			clock.advance(3 * time.Second)
			assert.False(t, misses(db), name)
			clock.advance(time.Millisecond)
			require.EqualValues(t, 1, must(db.DBSize()))
			assert.True(t, misses(db), name)
		})
	}
}

func TestMeetingAnExpiredKeyReportsItOnce(t *testing.T) {
	var log removalLog
	withoutSweeps(t, store.Options{OnRemove: log.add}, func(t *testing.T, db *store.DB, clock *manualClock) {
		require.NoError(t, db.Set("written", "old", time.Second))
		require.NoError(t, db.Set("read", "old", time.Second))
		clock.advance(2 * time.Second)
		require.NoError(t, db.Set("written", "new", 0))
		require.ErrorIs(t, errOf(db.Get("read")), store.ErrNotFound)
		time.Sleep(time.Minute)

		assert.Equal(t, []store.Removal{
			{Key: "written", Value: "old", Reason: store.Expired},
			{Key: "read", Value: "old", Reason: store.Expired},
		}, log.take())
		assert.Equal(t, "new", must(db.Get("written")))
	})
}

func TestExpiredKeysGoBeforeLiveOnes(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU, store.Adaptive} {
		withoutSweeps(t, store.Options{MaxKeys: 10, Policy: policy}, func(t *testing.T, db *store.DB, clock *manualClock) {
			fill(t, db, 0, 5, "v", 0)
			fill(t, db, 5, 10, "v", time.Second)
			clock.advance(2 * time.Second)
			fill(t, db, 10, 15, "v", 0)
			assert.Equal(t, 10, countPresent(db, 15), policy)
		})
	}
}

func TestSweeperFreesEachKeyOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 20_000
		var late, removed atomic.Int64
		db := open(t, store.Options{OnRemove: func(r store.Removal) {
			removed.Add(1)
			if delay := time.Since(must(time.Parse(time.RFC3339Nano, r.Value))); delay <= 0 || delay > 110*time.Millisecond {
				late.Add(1)
			}
		}})
		rng := rand.New(rand.NewPCG(1, 1))
		for i := range n {
			ttl := time.Duration(1+rng.IntN(20_000)) * time.Millisecond
			require.NoError(t, db.Set(keyN(i), time.Now().Add(ttl).Format(time.RFC3339Nano), time.Hour))
			require.True(t, must(db.Expire(keyN(i), ttl)))
			if i%100 == 0 {
				time.Sleep(30 * time.Millisecond)
			}
		}
		fill(t, db, n, 3*n, "stays", 0) // the tables grow around the deadlines
		time.Sleep(21 * time.Second)

		assert.EqualValues(t, n, removed.Load())
		assert.Zero(t, late.Load())
		assert.EqualValues(t, 2*n, must(db.DBSize()))
		assert.NoError(t, store.Audit(db))
	})
}

func TestSweeperFollowsACustomClock(t *testing.T) {
	withoutSweeps(t, store.Options{}, func(t *testing.T, db *store.DB, clock *manualClock) {
		require.NoError(t, db.Set("k", "v", time.Hour))
		clock.advance(2 * time.Hour)
		time.Sleep(time.Second)
		assert.Zero(t, must(db.DBSize()))
	})
}

func TestLifeInsideSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := must(store.Open(store.Options{MaxMemory: 1 << 20, Policy: store.Adaptive}))
		require.NoError(t, db.Set("k", "v", time.Hour))
		time.Sleep(2 * time.Hour)
		assert.Zero(t, must(db.DBSize()))
		assert.ErrorIs(t, errOf(db.Get("k")), store.ErrNotFound)
		require.NoError(t, db.Close())
	})
	runtime.GC()
}

func TestIdleStoreDoesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int64
		db := open(t, store.Options{Now: func() time.Time { asked.Add(1); return time.Now() }})
		fill(t, db, 0, 1000, "v", time.Second)
		time.Sleep(time.Minute)
		asked.Store(0)
		time.Sleep(time.Hour)
		assert.Zero(t, asked.Load(), "reads of the clock")
	})
}

func TestALateSweepIsMadeUpForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			clock manualClock
			asked atomic.Int64
		)
		db := open(t, store.Options{MaxKeys: 100, Policy: store.Adaptive, Now: func() time.Time { asked.Add(1); return clock.now() }})
		readsToFill := func(from int) int64 {
			asked.Store(0)
			fill(t, db, from, from+1000, "v", time.Hour)
			return asked.Load()
		}
		readsToFill(0)
		usual := readsToFill(1000)
		require.NoError(t, db.Set("k", "v", time.Second))
		clock.advance(time.Minute)
		assert.InEpsilon(t, usual, readsToFill(2000), 0.05)
	})
}

func TestTTLArguments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		ttlAfter := func(ttl time.Duration) time.Duration {
			require.NoError(t, db.Set("k", "v", ttl))
			left, hasTTL, err := db.TTL("k")
			require.NoError(t, err)
			require.Equal(t, ttl != 0, hasTTL)
			return left
		}
		assert.Equal(t, time.Millisecond, ttlAfter(time.Nanosecond))
		assert.Equal(t, 1400*time.Millisecond, ttlAfter(1400*time.Millisecond))
		assert.Equal(t, time.Duration(math.MaxInt64).Truncate(time.Millisecond), ttlAfter(math.MaxInt64))
		assert.Zero(t, ttlAfter(0))

		assert.ErrorIs(t, db.Set("k", "other", -1), store.ErrInvalidArgument)
		assert.ErrorIs(t, db.SetEx("k", "other", 0), store.ErrInvalidArgument)
		assert.ErrorIs(t, errOf(db.ExpireAt("k", time.Unix(1<<62, 0))), store.ErrInvalidArgument)
		assert.Equal(t, "v", must(db.Get("k")))

		_, _, err := db.TTL("missing")
		assert.ErrorIs(t, err, store.ErrNotFound)
	})
}

func TestIdleTimeAndFrequency(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU, store.AllKeysLRM, store.Adaptive} {
		synctest.Test(t, func(t *testing.T) {
			db := open(t, store.Options{MaxKeys: 10, Policy: policy})
			require.NoError(t, db.Set("k", strings.Repeat("v", 300), 0))
			time.Sleep(100 * 24 * time.Hour)
			must(db.Exists("k"))
			assert.Equal(t, 100*24*time.Hour, must(db.ObjectIdleTime("k")), policy)
			must(db.Get("k"))
			assert.Equal(t, policy == store.AllKeysLRM, must(db.ObjectIdleTime("k")) > 0, policy)
			assert.ErrorIs(t, errOf(db.ObjectFreq("k")), store.ErrInvalidArgument)
		})
	}
	synctest.Test(t, func(t *testing.T) {
		counts := func(lfu *store.LFU) (fresh, used, rested int64) {
			db := open(t, store.Options{Policy: store.AllKeysLFU, LFU: lfu})
			require.NoError(t, db.Set("k", "v", 0))
			fresh = must(db.ObjectFreq("k"))
			for range 100 {
				must(db.Get("k"))
			}
			used = must(db.ObjectFreq("k"))
			time.Sleep(3 * time.Minute)
			return fresh, used, must(db.ObjectFreq("k"))
		}
		fresh, used, rested := counts(nil)
		assert.EqualValues(t, 5, fresh)
		assert.InDelta(t, 11, used, 7)
		assert.Equal(t, used-3, rested)

		_, used, rested = counts(&store.LFU{})
		assert.EqualValues(t, 105, used)
		assert.Equal(t, used, rested)
	})
}

func TestAReadOfSeveralKeysFreesTheExpired(t *testing.T) {
	clock := new(manualClock)
	db := open(t, store.Options{Now: clock.now, LazyExpiry: true})
	fill(t, db, 0, 3, "v", time.Second)
	clock.advance(time.Minute)
	assert.Zero(t, must(db.Exists(keyN(0), keyN(1))))
	assert.EqualValues(t, 1, must(db.DBSize()))
}
