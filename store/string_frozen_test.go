package store_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func TestALongStringMovesWithoutACopy(t *testing.T) {
	var removed removalLog
	db, long := open(t, store.Options{MaxMemory: 1 << 30, OnRemove: removed.add}), strings.Repeat("x", 8<<20)
	require.NoError(t, db.Set("first", long, 0))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(db.Expire("first", time.Hour))
	require.NoError(t, db.Rename("first", "second"))
	must(db.Persist("second"))
	must(db.Copy("second", "copy", 0, false))
	got := must(db.Get("copy"))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(long)/2))
	assert.Equal(t, "raw", must(db.ObjectEncoding("copy")))
	assert.Greater(t, must(db.MemoryUsage("copy")), int64(len(long)))

	exported, _, err := db.Export("copy")
	require.NoError(t, err)
	must(db.Del("copy"))
	for _, text := range []string{got, exported.(*object.String).String(), removed.take()[0].Value} {
		assert.Zero(t, strings.Compare(long, text))
	}
	require.NoError(t, store.Audit(db))
}

func TestCopiesOfALongStringAreIndependent(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for name, edit := range map[string]func(db *store.DB, key string) error{
		"Set":      func(db *store.DB, key string) error { return db.Set(key, strings.ToUpper(long), 0) },
		"SetRange": func(db *store.DB, key string) error { return errOf(db.SetRange(key, 0, "y")) },
		"SetBit":   func(db *store.DB, key string) error { return errOf(db.SetBit(key, 0, 1)) },
		"Append":   func(db *store.DB, key string) error { return errOf(db.Append(key, "y")) },
		"BitOpNot": func(db *store.DB, key string) error { return errOf(db.BitOpNot(key, key)) },
	} {
		for _, keys := range [][2]string{{"original", "copy"}, {"copy", "original"}} {
			db := open(t, store.Options{})
			require.NoError(t, db.Set("original", long, 0))
			must(db.Copy("original", "copy", 0, false))
			require.NoError(t, edit(db, keys[0]))
			assert.NotEqual(t, long, must(db.Get(keys[0])), name)
			assert.Equal(t, long, must(db.Get(keys[1])), name)
		}
	}
}

func TestALongRangeNeverChanges(t *testing.T) {
	db, long := open(t, store.Options{}), strings.Repeat("x", 5000)
	require.NoError(t, db.Set("k", long, 0))
	part := must(db.GetRange("k", 1, -2))
	must(db.SetRange("k", 10, "y"))
	assert.Equal(t, long[2:], part)
}

func TestALongKeyIsNotKeptWithItsString(t *testing.T) {
	db, key := open(t, store.Options{}), strings.Repeat("k", 1<<20)
	require.NoError(t, db.Set(key, strings.Repeat("x", 5000), 0))
	require.NoError(t, db.Rename(key, "short"))
	assert.Less(t, must(db.MemoryUsage("short")), int64(10_000))
}
