package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A writer evicts with no lock held between shards, so the limits can be lifted under it.
func TestEvictionThatOutlivesTheLimitsTakesNothing(t *testing.T) {
	db, err := Open(Options{MaxKeys: 10, Policy: Adaptive})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Set("k", "v", 0))
	require.NoError(t, db.Reconfigure(func(o *Options) { o.MaxKeys = 0 }))

	db.engine.evictAnywhere(nil, new(shardSet), new(grant))
	require.Equal(t, 1, db.size())
}
