package store_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

func TestARedisClientPassesTheLimitByLittle(t *testing.T) {
	const limit = 4 << 20
	db := open(t, store.Options{MaxMemory: limit})
	client := must(db.Select(0))
	bridge.SetCaller(client, bridge.Caller{ID: 1})
	require.NoError(t, db.Set("most", strings.Repeat("x", limit-200<<10), 0))
	half := strings.Repeat("x", 512<<10)

	require.ErrorIs(t, db.Set("typed", half, 0), store.ErrOOM)
	require.ErrorIs(t, client.Set("large", half+half+half, 0), store.ErrOOM)
	assert.False(t, db.OverLimit())
	for _, write := range []func() error{
		func() error { return client.Set("last", half, 0) },
		func() error { return client.MSet("last", half) },
	} {
		require.NoError(t, write())
		assert.True(t, db.OverLimit())
		require.NoError(t, client.Rename("last", "a longer name"))
		require.ErrorIs(t, client.Set("more", half+half, 0), store.ErrOOM)
		must(db.Del("a longer name"))
	}
}

func TestARefusedCopyAllocatesLittle(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 30 << 20})
	require.NoError(t, db.Set("big", strings.Repeat("x", 20<<20), 0))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.ErrorIs(t, errOf(db.Copy("big", "copy", 0, false)), store.ErrOOM)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
}
