package persist_test

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

func TestWritesSurviveReopening(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		h.visit(opts, nil, pairs{"a": "1"})
		h.visit(opts, pairs{"a": "1"}, pairs{"a": "2", "b": "3"})
		h.visit(opts, pairs{"a": "2", "b": "3"}, nil)
		assert.Empty(h.t, h.heard())
	})
}

func TestReopeningAddsNoFiles(t *testing.T) {
	h := newHome(t)
	h.visit(withALog, nil, pairs{"a": "1"})
	h.visit(withALog, pairs{"a": "1"}, pairs{"b": "2"})
	assert.Equal(t, []string{firstIncr, manifestFile}, h.names())
	before := h.files()
	db := h.open(withALog)
	found := db.Recovered()
	assert.Equal(t, persist.Recovered{Source: "appendonlydir", Keys: 2, Commands: 2, Took: found.Took}, found)
	require.NoError(t, db.Close())
	assert.Equal(t, before, h.files())
}

func TestBadOptionsAreNamed(t *testing.T) {
	for field, opts := range map[string]persist.Options{
		"Fsync":        {Fsync: 3},
		"RewriteRule":  {RewriteRule: &persist.RewriteRule{Percent: -1}},
		"SaveRules[1]": {SaveRules: []persist.SaveRule{{After: time.Second}, {Changes: 1}}},
		"RDBVersion":   {RDBVersion: 99},
		"MaxKeys":      {Store: store.Options{MaxKeys: -1}},
	} {
		dir := filepath.Join(t.TempDir(), "new")
		_, err := persist.Open(dir, opts)
		assert.ErrorIs(t, err, store.ErrInvalidArgument)
		assert.ErrorContains(t, err, field)
		assert.NoDirExists(t, dir)
	}
	_, err := persist.Open("", withALog)
	assert.ErrorIs(t, err, store.ErrInvalidArgument)
}

func TestFsyncNames(t *testing.T) {
	for name, want := range map[string]persist.Fsync{"always": persist.Always, "EverySec": persist.EverySecond, "NO": persist.No} {
		mode, err := persist.ParseFsync(name)
		require.NoError(t, err)
		assert.Equal(t, want, mode)
	}
	_, err := persist.ParseFsync("sometimes")
	assert.ErrorIs(t, err, store.ErrInvalidArgument)
	assert.Equal(t, "Fsync(7)", persist.Fsync(7).String())
}

func TestAnOpenFolderIsLocked(t *testing.T) {
	dir := t.TempDir()
	db, err := persist.Open(dir, withALog)
	require.NoError(t, err)
	for _, opts := range []persist.Options{withALog, withSnapshots} {
		_, err = persist.Open(dir, opts)
		assert.ErrorIs(t, err, persist.ErrLocked)
	}
	require.NoError(t, db.Set("k", "v", 0))
	require.NoError(t, db.Close())

	db, err = persist.Open(dir, withALog)
	require.NoError(t, err)
	assert.Equal(t, pairs{"k": "v"}, contents(t, db.DB))
	require.NoError(t, db.Close())
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	top := filepath.Join(t.TempDir(), "a")
	db, err := persist.Open(filepath.Join(top, "b"), withALog)
	require.NoError(t, err)
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Save())
	require.NoError(t, db.Close())
	var modes []string
	require.NoError(t, filepath.Walk(top, func(_ string, info fs.FileInfo, err error) error {
		modes = append(modes, info.Name()+" "+info.Mode().String())
		return err
	}))
	assert.Equal(t, []string{
		"a drwx------", "b drwx------", "appendonlydir drwx------", "appendonly.aof.1.base.rdb -rw-------",
		"appendonly.aof.2.incr.aof -rw-------", "appendonly.aof.manifest -rw-------", "dump.rdb -rw-------", "marrow.lock -rw-------",
	}, modes)
}

func TestWhatIsInsideAFolderIsNotOne(t *testing.T) {
	h := newHome(t)
	h.visit(withALog, nil, pairs{"a": "1"})
	before := h.disk.Files()
	for name, want := range map[string]string{"appendonlydir": "give the folder above it", firstIncr: "it is a file"} {
		_, err := persist.OpenOn(h.disk, h.path(name), withALog)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, before, h.disk.Files())
}

func TestLoadingCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), []byte(dumpOf(t, pairs{"a": "1"})), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := persist.OpenContext(ctx, dir, withALog)
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, persist.ErrDamaged)

	ctx, cancel = context.WithCancel(t.Context())
	db, err := persist.OpenContext(ctx, dir, withALog)
	require.NoError(t, err)
	cancel()
	assert.NoError(t, db.Rewrite())
	assert.NoError(t, db.Close())
}

func TestNoticesAreLoggedByDefault(t *testing.T) {
	var logged bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	h := newHome(t)
	h.putRedisLog(nil, "*3\r\n$3\r\nSE")
	db, err := persist.OpenOn(h.disk, h.path(""), withALog)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	assert.Contains(t, logged.String(), "dropped 10 bytes")
}

// fillUp writes until the store is full or has n keys, and returns how many it has.
func fillUp(t *testing.T, db *persist.DB, n int) (keys int64) {
	_ = db.Batch(func(b *store.DB) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = b.Set("key:"+strconv.Itoa(i), "a value of some length", 0)
		}
		return err
	})
	keys = db.Stats().Keys
	require.NoError(t, db.Close())
	return keys
}

func TestDataBeyondTheLimits(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		fillUp(h.t, h.open(opts), 3000)

		opts.Store = store.Options{MaxKeys: 100}
		assert.ErrorContains(h.t, h.refused(opts, store.ErrOOM), "needs 3000 keys")
		opts.Store = store.Options{MaxMemory: 64 << 10}
		assert.Regexp(h.t, `needs \d{6} bytes, and MaxMemory is 65536`, h.refused(opts, store.ErrOOM).Error())
		opts.Store.Policy = store.VolatileLRU
		_ = h.refused(opts, store.ErrOOM)

		opts.Store = store.Options{MaxKeys: 100, Policy: store.AllKeysLRU}
		db := h.open(opts)
		kept := contents(h.t, db.DB)
		assert.Len(h.t, kept, 100)
		require.NoError(h.t, db.Close())
		opts.Store = store.Options{}
		h.visit(opts, kept, nil)
	})
}

func TestAFullStoreReopensUnderItsLimits(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		opts.Store.MaxMemory = 128 << 10
		keys := fillUp(h.t, h.open(opts), 1<<20)
		db := h.open(opts)
		assert.Equal(h.t, keys, db.Stats().Keys)

		require.NoError(h.t, db.Reconfigure(func(o *store.Options) { o.MaxMemory = 100 << 10 })) // overdrawn
		require.NoError(h.t, db.Close())
		for _, limit := range []int64{100 << 10, 101 << 10} {
			opts.Store.MaxMemory = limit
			assert.Equal(h.t, keys, fillUp(h.t, h.open(opts), 0))
		}
		opts.Store.MaxMemory = 90 << 10
		_ = h.refused(opts, store.ErrOOM)
	})
}

func TestALimitThatWasLiftedNoLongerAdmits(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		opts.Store.MaxKeys = 10
		db := h.open(opts)
		require.NoError(h.t, db.Reconfigure(func(o *store.Options) { o.MaxKeys = 0 }))
		fillUp(h.t, db, 50)
		_ = h.refused(opts, store.ErrOOM)
	})
}
