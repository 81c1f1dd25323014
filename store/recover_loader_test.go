package store_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// Long values spread a database over several batches, whose keys wait for a run to fill.
func TestLoadKeepsWaitingKeysInTheirDatabases(t *testing.T) {
	sizes := []int{1, 511, 0, 512, 1300}
	valueOf := func(db int) string { return strings.Repeat(string(rune('a'+db)), 1000) }
	var file bytes.Buffer
	w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
	for db, n := range sizes {
		for i := range n {
			require.NoError(t, w.WriteEncoded(db, w.Encoder().AppendString(nil, keyN(i), valueOf(db), 0)))
		}
	}
	require.NoError(t, w.Close())

	for _, opts := range []store.Options{{}, {MaxKeys: 4000}} {
		loaded := load(t, file.Bytes(), opts)
		for db, n := range sizes {
			view := must(loaded.Select(db))
			assert.EqualValues(t, n, must(view.DBSize()))
			for i := range n {
				require.Equal(t, valueOf(db), must(view.Get(keyN(i))))
			}
		}
	}
}
