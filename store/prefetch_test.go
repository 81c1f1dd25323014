package store

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
)

func TestPrefetchNeverWaitsAndLeavesNoTrace(t *testing.T) {
	db, err := Open(Options{})
	require.NoError(t, err)
	keys := []string{"", "1", "1", "list", "missing"}
	require.NoError(t, db.Set("", "v", 0))
	_, err = db.RPush("list", make([]string, 10_000)...)
	require.NoError(t, err)
	assert.False(t, bridge.Prefetch(db, 0, keys))

	for i := range 2 * cachedKeys {
		require.NoError(t, db.Set(strconv.Itoa(i), "v", 0))
	}
	before := db.Stats()
	assert.True(t, bridge.Prefetch(db, 0, keys))
	assert.Equal(t, before, db.Stats())

	require.NoError(t, db.AtomicAll(func(*Tx) error {
		assert.False(t, bridge.Prefetch(db, 0, keys))
		return nil
	}))
	require.NoError(t, db.Close())
	assert.False(t, bridge.Prefetch(db, 0, keys))
}
