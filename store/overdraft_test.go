package store_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

func TestARedisClientPassesTheLimitOnceAndByLittle(t *testing.T) {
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
		require.ErrorIs(t, client.Set("small", "x", 0), store.ErrOOM)
		must(db.Del("last"))
	}
}
