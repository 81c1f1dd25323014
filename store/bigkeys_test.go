package store_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func TestBigKeysAreTheLargest(t *testing.T) {
	testenv.SkipIfShort(t)
	var clock manualClock
	db := open(t, store.Options{Now: clock.now, LazyExpiry: true, Policy: store.AllKeysLFU})
	fillThinned(db, 600)
	other := must(db.Select(3))
	for i := range 3000 {
		require.NoError(t, other.Set(keyN(i), strings.Repeat("v", i*7919%3001), 0))
	}
	var all []store.BigKey
	for _, db := range []*store.DB{db, other} {
		for _, key := range must(db.Keys("*")) {
			value, _, _ := db.Export(key)
			encoding := object.Encoding(must(db.ObjectEncoding(key)))
			all = append(all, store.BigKey{DB: db.Index(), Key: key, Type: value.Type(), Encoding: encoding, Len: int64(value.Len())})
		}
	}
	require.NoError(t, db.Set("expired", strings.Repeat("v", 1<<20), time.Second))
	for i, k := range all {
		all[i].Bytes = must(must(db.Select(k.DB)).MemoryUsage(k.Key))
	}
	clock.advance(10 * time.Second)
	usage, stats := facts(db), db.Stats()

	for _, args := range []store.BigKeysArgs{{}, {Count: 1}, {Count: 1 << 30}, {ByLen: true, Count: 40}, {Type: object.TypeHash}, {Match: "key:1*"}} {
		size := func(k store.BigKey) int64 { return map[bool]int64{false: k.Bytes, true: k.Len}[args.ByLen] }
		want := slices.DeleteFunc(slices.Clone(all), func(k store.BigKey) bool {
			return k.Type != cmp.Or(args.Type, k.Type) || !strings.HasPrefix(k.Key, strings.TrimSuffix(args.Match, "*"))
		})
		known := map[store.BigKey]bool{}
		for _, k := range want {
			known[k] = true
		}
		slices.SortFunc(want, func(a, b store.BigKey) int { return cmp.Compare(size(b), size(a)) })
		got := must(db.BigKeys(t.Context(), args))
		require.Len(t, got, min(cmp.Or(args.Count, 10), len(want)), "%+v", args)
		for i, k := range got {
			require.True(t, known[k] && size(k) == size(want[i]), "%+v: %+v is not %+v or its equal", args, k, want[i])
			delete(known, k)
		}
	}
	assert.Len(t, must(db.BigKeys(t.Context(), store.BigKeysArgs{Type: "HASH", Count: 1})), 1, "any letter case")
	assert.Equal(t, stats, db.Stats())
	assert.Equal(t, usage, facts(db))

	require.ErrorIs(t, errOf(db.BigKeys(t.Context(), store.BigKeysArgs{Count: -1})), store.ErrInvalidArgument)
	require.NoError(t, db.Close())
	require.ErrorIs(t, errOf(db.BigKeys(t.Context(), store.BigKeysArgs{})), store.ErrClosed)
}

// hotDuring returns the hot keys of what fn does.
func hotDuring(t *testing.T, db *store.DB, count int, fn func()) ([]store.HotKey, error) {
	go func() {
		time.Sleep(time.Millisecond)
		fn()
	}()
	return db.HotKeys(t.Context(), count, time.Second)
}

func TestHotKeysCountsEveryKindOfUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		fill(t, db, 0, 100, "before the window", 0)
		got := must(hotDuring(t, db, 5, func() {
			for i := range 50 {
				for _, use := range []func(){
					func() { must(db.Get(keyN(0))) },
					func() { _, _ = db.Get("missing") },
					func() { must(db.SetNX(keyN(1), "refused", 0)) },
					func() { _ = must(db.Select(2)).Set(keyN(0), "v", 0) },
					func() { must(db.HSet("hash", "f", "v")) },
					func() { must(db.MGet(keyN(i+2), "hash")) },
				}[:6-i/10] {
					use()
				}
			}
		}))
		assert.Equal(t, []store.HotKey{{0, keyN(0), 50}, {0, "missing", 50}, {0, keyN(1), 40}, {0, "hash", 30}, {2, keyN(0), 30}}, got)
		assert.Empty(t, must(db.HotKeys(t.Context(), 0, time.Second)))
	})
}

func TestHotKeysFindsTheFewAmongTheMany(t *testing.T) {
	testenv.SkipIfShort(t)
	synctest.Test(t, func(t *testing.T) {
		const uses = 300_000
		db := open(t, store.Options{})
		got := must(hotDuring(t, db, 3, func() {
			random := rand.New(rand.NewPCG(1, 2))
			for i := range uses {
				switch dice := random.IntN(100); {
				case dice < 8:
					_, _ = db.Get("steady")
				case dice < 16 && i >= uses/2:
					_, _ = db.Get("late")
				case dice >= 96 && i < uses/2:
					_, _ = db.Get("early")
				default:
					_, _ = db.Get(keyN(i))
				}
			}
		}))
		for i, want := range []store.HotKey{{Key: "steady", Uses: uses * 8 / 100}, {Key: "late", Uses: uses * 4 / 100}, {Key: "early", Uses: uses * 2 / 100}} {
			assert.Equal(t, want.Key, got[i].Key)
			assert.InEpsilon(t, want.Uses, got[i].Uses, 0.15, want.Key)
		}
	})
}

func TestHotKeysEndsEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, start := open(t, store.Options{}), time.Now()
		require.ErrorIs(t, errOf(db.HotKeys(t.Context(), 1, 0)), store.ErrInvalidArgument)
		require.ErrorIs(t, errOf(db.HotKeys(t.Context(), 1001, time.Second)), store.ErrInvalidArgument)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		require.ErrorIs(t, errOf(db.HotKeys(ctx, 1, time.Hour)), context.DeadlineExceeded)
		require.ErrorIs(t, errOf(hotDuring(t, db, 1, func() { _ = db.Close() })), store.ErrClosed)
		require.ErrorIs(t, errOf(db.HotKeys(t.Context(), 1, time.Hour)), store.ErrClosed)
		assert.Equal(t, 2*time.Millisecond, time.Since(start))
	})
}
