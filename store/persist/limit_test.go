package persist_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// A large dump is some 32 MiB in memory.
const largeKeys = 32_000

func largeDump(t *testing.T, deadline func(i int) int64) string {
	var file bytes.Buffer
	w, err := rdb.NewWriter(&file, rdb.WriteOptions{})
	require.NoError(t, err)
	require.NoError(t, w.WriteSizeHint(0, largeKeys, 0))
	var encoded []byte
	value := strings.Repeat("v", 1000)
	for i := range largeKeys {
		encoded = w.Encoder().AppendString(encoded[:0], strconv.Itoa(i), value, deadline(i))
		require.NoError(t, w.WriteEncoded(0, encoded))
	}
	require.NoError(t, w.Close())
	return file.String()
}

func TestADumpFarBeyondTheLimits(t *testing.T) {
	h, opts := newHome(t), withALog
	h.put("dump.rdb", largeDump(t, func(int) int64 { return 0 }))
	for _, policy := range []store.Policy{store.NoEviction, store.VolatileTTL} {
		opts.Store = store.Options{MaxMemory: 1 << 20, Policy: policy}
		_, err := h.try(opts)
		require.ErrorIs(t, err, store.ErrOOM)
		assert.Regexp(t, `the first [1-4]\d% of it needs \d+ bytes, and MaxMemory is 1048576`, err.Error())
	}

	opts.Store.Policy = store.Adaptive
	db := h.open(opts)
	assert.EqualValues(t, largeKeys, db.Recovered().Keys)
	assert.InDelta(t, 1<<20, db.Stats().UsedMemory, 100<<10)
	assert.Less(t, db.Status().BaseSize, int64(12<<20), "the base is all that was held")
	kept := contents(t, db.DB)
	require.NoError(t, db.Close())
	h.visit(withALog, kept, nil)
}

func TestExpiredKeysDoNotCountAgainstALimit(t *testing.T) {
	testenv.SkipIfShort(t)
	h, opts, past := newHome(t), withSnapshots, time.Now().Add(-time.Hour).UnixMilli()
	h.put("dump.rdb", largeDump(t, func(i int) int64 { return past * int64(min(i%64, 1)) }))
	opts.Store.MaxMemory = 1 << 20
	db := h.open(opts)
	assert.EqualValues(t, largeKeys/64, db.Stats().Keys)
	assert.EqualValues(t, largeKeys/64, db.Recovered().Keys)
	assert.EqualValues(t, largeKeys-largeKeys/64, db.Recovered().Expired)
}
