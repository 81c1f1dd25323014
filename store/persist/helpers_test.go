package persist_test

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

const (
	manifestFile = "appendonlydir/appendonly.aof.manifest"
	firstBase    = "appendonlydir/appendonly.aof.1.base.rdb"
	firstIncr    = "appendonlydir/appendonly.aof.1.incr.aof"
	secondIncr   = "appendonlydir/appendonly.aof.2.incr.aof"
)

var (
	withALog      = persist.Options{}
	withSnapshots = persist.Options{SnapshotOnly: true}
)

// pairs is the string keys of database 0.
type pairs = map[string]string

// home is a store's folder on a disk in memory.
type home struct {
	t    *testing.T
	disk *vfstest.FS

	mu     sync.Mutex
	errors []error
}

func newHome(t *testing.T) *home { return &home{t: t, disk: vfstest.New()} }

func (h *home) path(name string) string { return filepath.Join("/home/store", name) }

func (h *home) try(opts persist.Options) (*persist.DB, error) {
	opts.OnError = func(err error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.errors = append(h.errors, err)
	}
	db, err := persist.OpenOn(h.disk, h.path(""), opts)
	if err == nil {
		h.t.Cleanup(func() { _ = db.CloseNoSave() })
	}
	return db, err
}

func (h *home) open(opts persist.Options) *persist.DB {
	h.t.Helper()
	db, err := h.try(opts)
	require.NoError(h.t, err)
	return db
}

// visit opens the folder, checks what it holds, sets some keys and closes it.
func (h *home) visit(opts persist.Options, want, set pairs) {
	h.t.Helper()
	db := h.open(opts)
	require.Equal(h.t, fmt.Sprint(want), fmt.Sprint(contents(h.t, db.DB)))
	for _, key := range slices.Sorted(maps.Keys(set)) {
		require.NoError(h.t, db.Set(key, set[key], 0))
	}
	require.NoError(h.t, db.Close())
	require.Zero(h.t, h.disk.Handles())
}

// refused returns why the folder does not open, having checked that the attempt changed nothing.
func (h *home) refused(opts persist.Options, kind error) error {
	h.t.Helper()
	before := h.files()
	_, err := h.try(opts)
	require.ErrorIs(h.t, err, kind)
	require.Equal(h.t, before, h.files())
	require.Zero(h.t, h.disk.Handles())
	return err
}

// heard returns what OnError has been told since the last call.
func (h *home) heard() (all []error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	all, h.errors = h.errors, nil
	return all
}

func (h *home) heardOnce(text string) {
	h.t.Helper()
	all := h.heard()
	require.Len(h.t, all, 1)
	require.ErrorContains(h.t, all[0], text)
}

// afterPowerCut returns the folder with only what was synced.
func (h *home) afterPowerCut() *home { return &home{t: h.t, disk: h.disk.PowerCut(vfstest.Lost, 0)} }

// files leaves out the lock.
func (h *home) files() map[string]string {
	files := map[string]string{}
	for path, data := range h.disk.Files() {
		if name, _ := filepath.Rel(h.path(""), path); name != "marrow.lock" {
			files[filepath.ToSlash(name)] = string(data)
		}
	}
	return files
}

func (h *home) names() []string         { return slices.Sorted(maps.Keys(h.files())) }
func (h *home) read(name string) string { return h.files()[name] }
func (h *home) put(name, data string)   { h.disk.Put(h.path(name), []byte(data)) }
func (h *home) remove(name string)      { require.NoError(h.t, h.disk.Remove(h.path(name))) }

// fail makes one kind of operation fail on the files whose paths hold part.
func (h *home) fail(kind vfstest.Kind, part string, err error) {
	h.disk.SetHook(func(op vfstest.Op) error {
		if op.Kind == kind && strings.Contains(op.Path, part) {
			return err
		}
		return nil
	})
}

// putRedisLog leaves a log as Redis would: a base, then increments without checksums.
func (h *home) putRedisLog(base pairs, increments ...string) {
	manifest := []byte("file appendonly.aof.1.base.rdb seq 1 type b\n")
	h.put(firstBase, dumpOf(h.t, base))
	for i, commands := range increments {
		name := fmt.Sprintf("appendonly.aof.%d.incr.aof", i+1)
		h.put("appendonlydir/"+name, commands)
		manifest = fmt.Appendf(manifest, "file %s seq %d type i startoffset 0\n", name, i+1)
	}
	h.put(manifestFile, string(manifest))
}

func contents(t *testing.T, db *store.DB) pairs {
	t.Helper()
	keys, err := db.Keys("*")
	require.NoError(t, err)
	all := pairs{}
	for _, key := range keys {
		all[key], err = db.Get(key)
		require.NoError(t, err)
	}
	return all
}

// dumpOf returns a snapshot that marrow has not marked as its own, dated now.
func dumpOf(t *testing.T, data pairs) string {
	var entries []rdb.Entry
	for key, value := range data {
		entries = append(entries, rdb.Entry{Key: key, Value: object.NewString(value)})
	}
	return dumpOfEntries(t, entries...)
}

func dumpOfEntries(t *testing.T, entries ...rdb.Entry) string {
	var file bytes.Buffer
	w, err := rdb.NewWriter(&file, rdb.WriteOptions{Aux: map[string]string{"ctime": strconv.FormatInt(time.Now().Unix(), 10)}})
	require.NoError(t, err)
	for _, entry := range entries {
		require.NoError(t, w.Write(entry))
	}
	require.NoError(t, w.Close())
	return file.String()
}

// plainLog turns lines of words into RESP commands.
func plainLog(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		words := strings.Fields(line)
		fmt.Fprintf(&text, "*%d\r\n", len(words))
		for _, word := range words {
			fmt.Fprintf(&text, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	return text.String()
}

func eitherWay(t *testing.T, test func(*home, persist.Options)) {
	t.Run("log", func(t *testing.T) { test(newHome(t), withALog) })
	t.Run("snapshots", func(t *testing.T) { test(newHome(t), withSnapshots) })
}
