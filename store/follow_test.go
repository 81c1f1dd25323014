package store_test

import (
	"bytes"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

var errReadOnly = errors.New("read-only")

func openFollower(t *testing.T) (db, primary *store.DB, follower bridge.Follower) {
	t.Helper()
	db = open(t, store.Options{})
	follower, primary = bridge.Follow(db, errReadOnly), must(db.Select(0))
	bridge.SetCaller(primary, bridge.Caller{Primary: true})
	return db, primary, follower
}

func TestAFollowerHidesWhatHasExpiredAndKeepsItForItsPrimary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, primary, _ := openFollower(t)
		require.NoError(t, primary.Set("k", "v", 0))
		refuseAll(t, db, errReadOnly)
		require.ErrorIs(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys = 1 }), store.ErrInvalidArgument)

		require.NoError(t, primary.Set("brief", "v", time.Second))
		must(primary.HSet("h", "f", "v"))
		must(primary.HExpire("h", time.Second, "f"))
		time.Sleep(time.Minute)
		require.ErrorIs(t, errOf(db.Get("brief")), store.ErrNotFound)
		require.ErrorIs(t, errOf(db.HGet("h", "f")), store.ErrNotFound)
		require.NoError(t, must(db.Watch("brief")).Atomic([]string{"h"}, func(tx *store.Tx) error {
			assert.Zero(t, must(tx.Exists("brief")))
			assert.Empty(t, must(tx.HGetAll("h")))
			return nil
		}))

		assert.True(t, must(primary.Persist("brief")))
		must(primary.HPersist("h", "f"))
		assert.Equal(t, "v", must(db.Get("brief")))
		assert.Equal(t, "v", must(db.HGet("h", "f")))
	})
}

func TestAFollowerNamesNoExpiredKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, primary, _ := openFollower(t)
		require.NoError(t, primary.Set("brief", "v", time.Second))
		time.Sleep(time.Minute)
		assert.ErrorIs(t, errOf(db.RandomKey()), store.ErrNotFound)
		assert.Empty(t, must(db.Keys("*")))
		assert.Empty(t, maps.Collect(db.KeysSeq("")))
	})
}

func TestAFollowerServesReadsThatLockAsWriters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, primary, _ := openFollower(t)
		must(primary.PFAdd("visitors", "a", "b"))
		assert.EqualValues(t, 2, must(db.PFCount("visitors")))

		read := returns(func() {
			assert.Len(t, must(db.XRead(t.Context(), store.XReadArgs{Streams: []string{"s"}, Block: true})), 1)
		})
		require.False(t, read())
		must(primary.XAdd(store.XAddArgs{Stream: "s", Values: []string{"f", "v"}}))
		require.True(t, read())
	})
}

func TestAStageChangesHandsInOneStep(t *testing.T) {
	source := open(t, store.Options{})
	populate(t, source, 3000)
	must(source.HSet("timed", "f", "v"))
	must(source.HExpire("timed", time.Hour, "f"))
	var file bytes.Buffer
	require.NoError(t, writeSnapshot(t.Context(), source, &file, func() {}))

	for name, stale := range map[string]func(string) bool{"all": nil, "some": func(key string) bool { return strings.HasPrefix(key, "old") }} {
		t.Run(name, func(t *testing.T) {
			db, primary, follower := openFollower(t)
			require.NoError(t, primary.MSet("old", "1", "other", "2", "long3", "3"))
			fill(t, primary, 0, 500, "overwritten", 0)
			before, watch := contents(db), must(db.Watch("set1"))

			stage := follower.Stage()
			require.NoError(t, stage.Load(rdb.NewReader(bytes.NewReader(file.Bytes()), rdb.ReadOptions{}), int64(file.Len())))
			require.Equal(t, before, contents(db))
			require.NoError(t, primary.AtomicAll(func(tx *store.Tx) error {
				stage.Commit(tx, stale)
				return nil
			}))
			stage.Close()

			want := contents(source)
			if stale != nil {
				want["0:other"] = before["0:other"]
			}
			assert.Equal(t, want, contents(db))
			assert.True(t, watch.Spoiled())
			fill(t, primary, 3000, 9000, "grows the tables", 0)
			require.NoError(t, store.Audit(db))
		})
	}
}
