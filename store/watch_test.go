package store_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestWhatSpoilsAWatch(t *testing.T) {
	type world struct {
		*store.DB
		other *store.DB
		clock *manualClock
	}
	for _, tc := range []struct {
		name, key string
		spoils    bool
		act       func(world)
	}{
		{"the same value", "string", true, func(w world) { must(0, w.Set("string", "v", 0)) }},
		{"the same field", "hash", true, func(w world) { must(w.HSet("hash", "f", "v")) }},
		{"a new TTL", "string", true, func(w world) { must(w.Expire("string", time.Hour)) }},
		{"creation and deletion", "missing", true, func(w world) { must(w.Incr("missing")); must(w.Del("missing")) }},
		{"a flush", "string", true, func(w world) { must(0, w.FlushAll()) }},
		{"a swap away", "string", true, func(w world) { must(0, w.SwapDB(0, 1)) }},
		{"a swap in", "missing", true, func(w world) { must(w.other.Incr("missing")); must(0, w.SwapDB(0, 1)) }},
		{"a rename away", "string", true, func(w world) { must(0, w.Rename("string", "x")) }},
		{"expiry that nobody saw", "brief", true, func(w world) { w.clock.advance(time.Hour) }},
		{"eviction", "brief", true, func(w world) { fill(t, w.DB, 0, 6, "v", 0) }},

		{"a read", "string", false, func(w world) { must(w.Get("string")) }},
		{"a refused SetNX", "string", false, func(w world) { must(w.SetNX("string", "x", 0)) }},
		{"an old member", "set", false, func(w world) { must(w.SAdd("set", "m")) }},
		{"old members that change the encoding", "set", false, func(w world) { must(w.SAdd("set", strings.Fields(strings.Repeat("m ", 200))...)) }},
		{"a missing key's deletion", "missing", false, func(w world) { must(w.Del("missing")); must(0, w.FlushAll()) }},
		{"another database", "string", false, func(w world) { must(w.other.Incr("string")); must(0, w.other.FlushDB()) }},
		{"a key that had expired", "expired", false, func(w world) { must(w.Exists("expired")) }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			clock := new(manualClock)
			db := open(t, store.Options{Now: clock.now, MaxKeys: 9, Policy: store.VolatileLRU})
			require.NoError(t, errors.Join(db.Set("string", "v", 0), db.Set("brief", "v", time.Minute), db.Set("expired", "v", time.Second),
				errOf(db.HSet("hash", "f", "v")), errOf(db.SAdd("set", "m"))))
			clock.advance(2 * time.Second)

			watch, ran := must(db.Watch(tc.key)), false
			tc.act(world{db, must(db.Select(1)), clock})
			err := watch.Atomic(nil, func(*store.Tx) error { ran = true; return nil })
			assert.Equal(t, tc.spoils, errors.Is(err, store.ErrWatchFailed), err)
			assert.Equal(t, !tc.spoils, ran)
			assert.Zero(t, store.Audiences(db))
		})
	}
}

func TestWatchEnds(t *testing.T) {
	db := open(t, store.Options{})
	nothing := func(*store.Tx) error { return nil }

	w := must(db.Watch("a", "b", "a"))
	require.NoError(t, w.Add(must(db.Select(3)), "a"))
	assert.Equal(t, 3, store.Audiences(db))
	require.ErrorIs(t, w.Add(open(t, store.Options{}), "a"), store.ErrInvalidArgument)
	w.Close()
	w.Close()
	assert.Zero(t, store.Audiences(db))
	require.ErrorIs(t, w.AtomicAll(nothing), store.ErrTxDone)
	require.ErrorIs(t, errOf(db.Watch()), store.ErrInvalidArgument)

	w = must(db.Watch("a"))
	require.NoError(t, db.Close())
	require.ErrorIs(t, w.Atomic(nil, nothing), store.ErrClosed)
}

func TestWatchLosesNoUpdate(t *testing.T) {
	const workers, each = 4, 500
	db := open(t, store.Options{})
	require.NoError(t, db.Set("n", "0", 0))
	parallel(workers, func(int) {
		for done := 0; done < each; {
			w := must(db.Watch("n"))
			n := must(strconv.Atoi(must(db.Get("n"))))
			if w.Atomic(nil, func(tx *store.Tx) error { return tx.Set("n", strconv.Itoa(n+1), 0) }) == nil {
				done++
			}
		}
	})
	assert.Equal(t, strconv.Itoa(workers*each), must(db.Get("n")))
}

func TestEndingASpoiledWatchLeavesLaterOnesAlone(t *testing.T) {
	db := open(t, store.Options{})
	for _, key := range []string{"a", "b"} {
		spoiled := must(db.Watch("a"))
		require.NoError(t, db.Set("a", "v", 0))
		later := must(db.Watch(key)) // which may get the audience that the write dismissed
		spoiled.Close()
		assert.False(t, later.Spoiled())
		require.NoError(t, db.Set(key, "v", 0))
		assert.True(t, later.Spoiled())
		later.Close()
	}
	assert.Zero(t, store.Audiences(db))
}
