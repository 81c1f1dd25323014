package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

func TestDumpAndRestore(t *testing.T) {
	clock := new(manualClock)
	db := open(t, store.Options{Now: clock.now})
	assert.ErrorIs(t, errOf(db.Dump("missing")), store.ErrNotFound)

	must(db.RPush("list", "a", "b"))
	payload := must(db.Dump("list"))
	require.NoError(t, db.Restore("copy", time.Second, payload))
	assert.Equal(t, []string{"a", "b"}, must(db.LRange("copy", 0, -1)))
	assert.ErrorIs(t, db.Restore("copy", 0, "junk"), store.ErrBusyKey)

	err := db.RestoreReplace("copy", 0, payload[:len(payload)-1]+"?")
	assert.ErrorIs(t, err, store.ErrInvalidArgument)
	assert.ErrorIs(t, err, rdb.ErrChecksum)
	assert.ErrorIs(t, db.RestoreArgs("other", payload, store.RestoreArgs{IdleTime: -1}), store.ErrInvalidArgument)
	assert.Equal(t, payload, must(db.Dump("copy")))

	clock.advance(2 * time.Second)
	require.NoError(t, db.RestoreArgs("list", payload, store.RestoreArgs{Replace: true, ExpireAt: clock.now().Add(-time.Second)}))
	assert.Zero(t, must(db.Exists("copy", "list")))
}

func TestDumpOfEveryFormOfString(t *testing.T) {
	db, long := open(t, store.Options{}), strings.Repeat("long", 2000)
	require.NoError(t, db.Set("renamed", long, 0))
	require.NoError(t, db.Rename("renamed", "shared"))
	must(db.Append("edited", long))
	must(db.Append("edited", "!"))
	must(db.Incr("number"))
	for _, key := range []string{"shared", "edited", "number"} {
		require.NoError(t, db.RestoreReplace("copy", 0, must(db.Dump(key))))
		assert.Equal(t, must(db.Get(key)), must(db.Get("copy")))
	}
}

func TestRestoreGivesAKeyItsPast(t *testing.T) {
	payload := string(rdb.AppendDumpString(nil, "v"))
	args := store.RestoreArgs{IdleTime: time.Hour, Freq: store.Some[uint8](100)}
	lru := open(t, store.Options{Now: new(manualClock).now, Policy: store.AllKeysLRU, MaxKeys: 9})
	lfu := open(t, store.Options{Now: new(manualClock).now, Policy: store.AllKeysLFU, MaxKeys: 9})
	require.NoError(t, lru.RestoreArgs("k", payload, args))
	require.NoError(t, lfu.RestoreArgs("k", payload, args))
	assert.Equal(t, time.Hour, must(lru.ObjectIdleTime("k")))
	assert.Equal(t, int64(100), must(lfu.ObjectFreq("k")))
}

func TestRestoreIsAdmittedByTheValuesSize(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.NoEviction})
	require.NoError(t, db.Set("k", "old", 0))
	payload := rdb.AppendDumpString(nil, strings.Repeat("x", 2<<20))
	require.Less(t, len(payload), 64<<10)
	assert.ErrorIs(t, db.RestoreReplace("k", 0, string(payload)), store.ErrOOM)
	assert.Equal(t, "old", must(db.Get("k")))
}
