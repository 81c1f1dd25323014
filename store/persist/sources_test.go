package persist_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store/persist"
)

func TestALoneFileIsAdopted(t *testing.T) {
	for _, file := range [][2]string{
		{"dump.rdb", dumpOf(t, pairs{"a": "1", "n": "2"})},
		{"appendonly.aof", plainLog("SELECT 0", "SET a 1", "INCR n", "SCRIPT FLUSH", "INCR n")},
		{"appendonly.aof", dumpOf(t, pairs{"a": "1", "n": "1"}) + plainLog("INCR n")},
	} {
		h := newHome(t)
		h.put(file[0], file[1])
		db := h.open(withALog)
		assert.Equal(t, file[0], db.Recovered().Source)
		require.NoError(t, db.Set("b", "3", 0))

		h = h.afterPowerCut()
		h.visit(withALog, pairs{"a": "1", "b": "3", "n": "2"}, nil)
		assert.Equal(t, file[1], h.read(file[0]))

		db = h.open(withALog)
		require.NoError(t, db.FlushAll())
		require.NoError(t, db.Rewrite())
		require.NoError(t, db.Close())
		h.visit(withALog, nil, nil) // the file does not come back
		assert.Empty(t, h.heard())
	}
}

func TestSwitchingBetweenLogAndSnapshots(t *testing.T) {
	h := newHome(t)
	h.put("appendonly.aof", plainLog("SET a 0"))
	db := h.open(withALog)
	require.NoError(t, db.Save())
	require.NoError(t, db.Set("a", "1", 0)) // only in the log
	require.NoError(t, db.Close())

	h.visit(withSnapshots, pairs{"a": "1"}, pairs{"a": "2"})
	assert.Equal(t, []string{"appendonly.aof", "dump.rdb"}, h.names())
	h.visit(withSnapshots, pairs{"a": "2"}, pairs{"a": "3"})
	h.visit(withALog, pairs{"a": "3"}, pairs{"a": "4"})
	h.visit(withALog, pairs{"a": "4"}, nil)
	h.visit(withSnapshots, pairs{"a": "4"}, nil)
	assert.Empty(t, h.heard())
}

func TestALogStaysUntilASnapshotReplacesIt(t *testing.T) {
	h := newHome(t)
	h.visit(withALog, nil, pairs{"a": "1"})
	db := h.open(withSnapshots)
	require.NoError(t, db.Set("a", "2", 0))
	h.afterPowerCut().visit(withALog, pairs{"a": "1"}, nil)

	for _, kind := range []vfstest.Kind{vfstest.Rename, vfstest.Remove} { // the log cannot be deleted
		h.fail(kind, "appendonlydir", vfstest.ErrIO)
		require.NoError(t, db.Save())
		h.heardOnce("tidy up")
		for _, opts := range []persist.Options{withALog, withSnapshots} {
			later := h.afterPowerCut()
			later.visit(opts, pairs{"a": "2"}, pairs{"b": "3"})
			later.visit(withALog, pairs{"a": "2", "b": "3"}, nil)
			assert.Len(t, later.names(), 4)
		}
	}
}

func TestADumpBesideAnEmptyLogIsAdopted(t *testing.T) {
	for name, empty := range map[string]func(*home){
		"ours":    func(h *home) { h.visit(withALog, nil, nil) },
		"Redis's": func(h *home) { h.putRedisLog(nil, "") },
		"emptied": func(h *home) {
			db := h.open(withALog)
			require.NoError(t, db.Set("old", "1", 0))
			require.NoError(t, db.Save())
			require.NoError(t, db.FlushAll())
			require.NoError(t, db.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(h *home, opts persist.Options) {
				dump := dumpOf(t, pairs{"a": "1"})
				empty(h)
				h.put("dump.rdb", dump)
				h.visit(opts, pairs{"a": "1"}, pairs{"b": "2"})
				h.visit(withALog, pairs{"a": "1", "b": "2"}, nil)
			})
		})
	}
}

func TestAFailedAdoptionLeavesTheFolderAsItWas(t *testing.T) {
	for _, hasLog := range []bool{false, true} {
		h := newHome(t)
		if hasLog {
			h.putRedisLog(nil, "")
		}
		h.put("dump.rdb", dumpOf(t, pairs{"a": "1"}))
		for kind, part := range map[vfstest.Kind]string{vfstest.Write: "base", vfstest.Create: "2.incr", vfstest.Rename: "manifest"} {
			h.fail(kind, part, vfstest.ErrFull)
			_ = h.refused(withALog, vfstest.ErrFull)
		}
		h.disk.SetHook(nil)
		h.visit(withALog, pairs{"a": "1"}, nil)
	}
}

func TestAnOldDumpDoesNotRefillALogThatWasEmptied(t *testing.T) {
	for _, files := range []map[string]string{
		{"appendonly.aof": dumpOf(t, nil)},
		{"appendonlydir/a.2.base.rdb": dumpOf(t, nil), manifestFile: "file a.2.base.rdb seq 2 type b\n"},
	} {
		h := newHome(t)
		h.put("dump.rdb", dumpOf(t, pairs{"deleted": "1"}))
		for name, data := range files {
			h.put(name, data)
		}
		h.visit(withALog, nil, nil)
		h.heardOnce("not dump.rdb")
		h.visit(withALog, nil, nil)
	}
}

func TestADumpCopiedBesideALogIsRefused(t *testing.T) {
	h := newHome(t)
	db := h.open(withALog)
	require.NoError(t, db.Set("a", "old", 0))
	require.NoError(t, db.Save())
	backup := h.read("dump.rdb")
	require.NoError(t, db.Set("a", "1", 0))
	require.NoError(t, db.Save())
	require.NoError(t, db.Set("b", "2", 0))
	require.NoError(t, db.Close())
	h.visit(withALog, pairs{"a": "1", "b": "2"}, nil)

	for _, dump := range []string{backup, dumpOf(t, pairs{"a": "1"}), dumpOf(t, nil), dumpOf(t, pairs{"x": "9"})} {
		h.put("dump.rdb", dump)
		for _, opts := range []persist.Options{withALog, withSnapshots} {
			err := h.refused(opts, persist.ErrConflict)
			assert.ErrorContains(t, err, "move dump.rdb away to keep what is in appendonlydir, or move appendonlydir away to load dump.rdb")
		}
	}
	other := h.afterPowerCut()
	other.remove("dump.rdb")
	other.visit(withALog, pairs{"a": "1", "b": "2"}, nil)
	h.remove(firstIncr)
	h.remove(manifestFile)
	h.visit(withALog, pairs{"x": "9"}, nil)
}

func TestALogCopiedInIsRefused(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		h.visit(opts, nil, pairs{"a": "1"})
		h.put("appendonly.aof", plainLog("SET x 9"))
		_ = h.refused(opts, persist.ErrConflict)
	})
}

func TestADumpBesideRedissLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leave := func(dump pairs, commands ...string) *home {
			h := newHome(t)
			h.putRedisLog(pairs{"a": "1"}, plainLog(commands...))
			time.Sleep(time.Minute)
			h.put("dump.rdb", dumpOf(t, dump))
			return h
		}
		h := leave(pairs{"a": "1", "b": "2"}, "SET b 2") // it shut down
		h.visit(withALog, pairs{"a": "1", "b": "2"}, pairs{"b": "3"})
		h.visit(withALog, pairs{"a": "1", "b": "3"}, nil)
		assert.Empty(t, h.heard())

		h = leave(pairs{"a": "1", "b": "5"}, "SET b 2") // it then ran with its log turned off
		assert.ErrorContains(t, h.refused(withALog, persist.ErrConflict), `key "b"`)

		for commands, want := range map[string]pairs{"SET b 2": {"a": "1", "b": "2"}, "FLUSHALL": nil} {
			h = leave(pairs{"a": "1"})
			h.put(firstIncr, plainLog(commands)) // it wrote after its last save
			h.visit(withALog, want, nil)
			h.heardOnce("appendonlydir is loaded, and not dump.rdb")
			h.visit(withALog, want, nil)
			assert.Empty(t, h.heard())
		}
	})
}

func TestRedissOwnDumpAndLogAgree(t *testing.T) {
	dir := t.TempDir()
	redis := testenv.RedisWith(t, "--dir", dir, "--appendonly", "yes", "--appendfsync", "always")
	for _, line := range []string{
		"SET s v EX 1000", "INCRBYFLOAT f 0.1", "RPUSH l a b", "SADD set 1 x", "HSET h a 1 b 2", "HEXPIRE h 1000 FIELDS 1 a",
		"ZINCRBY z 0.1 m", "XADD x * a 1", "XGROUP CREATE x g 0", "XREADGROUP GROUP g c STREAMS x >", "PFADD p a b", "PFCOUNT p",
		"SET moved 1", "MOVE moved 3", "SAVE",
	} {
		var args []any
		for word := range strings.FieldsSeq(line) {
			args = append(args, word)
		}
		require.NoError(t, redis.Do(t.Context(), args...).Err(), line)
	}
	copied, past := t.TempDir(), time.Now().Add(-time.Hour)
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	for _, name := range []string{firstBase, firstIncr} {
		require.NoError(t, os.Chtimes(filepath.Join(copied, name), past, past))
	}
	db, err := persist.Open(copied, persist.Options{OnError: func(err error) { t.Error(err) }})
	require.NoError(t, err)
	assert.EqualValues(t, 9, db.Recovered().Keys)
	require.NoError(t, db.Close())
}

func TestADamagedDumpDoesNotHideALog(t *testing.T) {
	h := newHome(t)
	h.visit(withALog, nil, pairs{"a": "1"})
	h.put("dump.rdb", "REDIS0012 and then nonsense")
	h.visit(withALog, pairs{"a": "1"}, nil)
	h.heardOnce("dump.rdb")
}

func TestADumpCopiedInWhileOpenIsKept(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		db := h.open(opts)
		require.NoError(h.t, db.Set("a", "1", 0))
		dump := dumpOf(h.t, pairs{"x": "9"})
		h.put("dump.rdb", dump)
		require.NoError(h.t, db.Save())
		require.NoError(h.t, db.Close())
		h.heardOnce("dump.rdb.kept-1")
		assert.Equal(h.t, dump, h.read("dump.rdb.kept-1"))
		h.visit(opts, pairs{"a": "1"}, nil)
	})
}

func TestAnotherAppendfilename(t *testing.T) {
	h := newHome(t)
	h.put("appendonlydir/my log.3.base.aof", plainLog("SET a 1"))
	h.put("appendonlydir/my log.4.incr.aof", plainLog("APPEND a 2"))
	h.put("appendonlydir/my log.manifest", `file "my log.3.base.aof" seq 3 type b`+"\r\n"+`file "my log.4.incr.aof" seq 4 type i`+"\r\n")
	h.visit(withALog, pairs{"a": "12"}, pairs{"b": "3"})
	db := h.open(withALog)
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Close())
	h.visit(withALog, pairs{"a": "12", "b": "3"}, nil)
	assert.Equal(t, []string{
		"appendonlydir/appendonly.aof.4.base.rdb", "appendonlydir/appendonly.aof.6.incr.aof", "appendonlydir/my log.manifest",
	}, h.names())

	h.put(manifestFile, "file x seq 1 type i\n")
	assert.ErrorContains(t, h.refused(withALog, persist.ErrConflict), "several logs")
}

func TestAnotherDbfilenameIsMentioned(t *testing.T) {
	h := newHome(t)
	h.put("backup.RDB", dumpOf(t, pairs{"a": "1"}))
	h.visit(withALog, nil, nil)
	h.heardOnce(`"backup.RDB" is not loaded`)
}

func TestOnlyOurLeftoversAreRemoved(t *testing.T) {
	h := newHome(t)
	db := h.open(withALog)
	require.NoError(t, db.Set("a", "1", 0))
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Close())
	const strayBase = "appendonlydir/appendonly.aof.2.base.rdb"
	for _, name := range []string{"temp-42.rdb", "notes.tmp", "appendonlydir/temp-rewriteaof-bg-42.aof", "appendonlydir/copy.aof", firstIncr} {
		h.put(name, "someone else's")
	}
	h.put(strayBase, dumpOf(t, nil))
	want := h.files()
	h.put("dump.rdb.marrow-tmp", "half")
	h.put(manifestFile+".marrow-tmp", "half")
	h.put("appendonlydir/appendonly.aof.3.incr.aof", "")
	h.put("appendonlydir/appendonly.aof.3.base.rdb", h.read(firstBase))

	db = h.open(withALog)
	assert.Equal(t, want, h.files())
	require.NoError(t, db.Rewrite())
	assert.Equal(t, want[strayBase], h.read(strayBase))
	require.NoError(t, db.Close())

	h.visit(withSnapshots, pairs{"a": "1"}, nil) // which leaves them without a manifest
	h.visit(withALog, pairs{"a": "1"}, nil)
	assert.Equal(t, want[firstIncr], h.read(firstIncr+".unlisted"))
}
