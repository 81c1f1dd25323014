package persist_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

// twoUnits leaves a log of a SET and then a transaction, and returns where that starts.
func twoUnits(h *home) (second int) {
	db := h.open(withALog)
	require.NoError(h.t, db.Set("a", "1", 0))
	second = len(h.read(firstIncr))
	require.NoError(h.t, db.Atomic([]string{"a", "b"}, func(tx *store.Tx) error {
		_ = tx.Set("a", "2", 0)
		return tx.Set("b", "2", 0)
	}))
	require.NoError(h.t, db.Close())
	return second
}

func TestTheLastUnitCutAtEachByte(t *testing.T) {
	whole := newHome(t)
	start, log := twoUnits(whole), whole.read(firstIncr)
	for size := start + 1; size < len(log); size++ {
		h := whole.afterPowerCut()
		h.put(firstIncr, log[:size])
		db := h.open(withALog)
		want := &persist.DroppedTail{File: filepath.FromSlash(firstIncr), Offset: int64(start), Size: int64(size - start)}
		require.Equal(t, want, db.Recovered().Tail)
		require.Equal(t, []error{want}, h.heard())
		require.NoError(t, db.Set("c", "3", 0))

		h = h.afterPowerCut()
		h.visit(withALog, pairs{"a": "1", "c": "3"}, nil)
		require.Empty(t, h.heard())
	}
}

func TestAGarbledTailIsKept(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		start := twoUnits(h)
		log := strings.Replace(h.read(firstIncr), "EXEC", "EXAM", 1)
		h.put(firstIncr, log)
		db := h.open(opts)
		assert.Equal(h.t, pairs{"a": "1"}, contents(h.t, db.DB))
		require.NoError(h.t, db.Close())
		assert.Equal(h.t, log[start:], h.read(db.Recovered().Tail.SavedAs))
		h.heardOnce(`kept them in "appendonly.aof.1.incr.aof.tail-1"`)
	})
}

func TestCommandsThatADamagedLengthHidesAreKept(t *testing.T) {
	h := newHome(t)
	tail := strings.Replace(plainLog("SET b 2", "SET c 3", "SET d 4"), "$1", "$999", 1)
	h.putRedisLog(nil, plainLog("SET a 1")+tail)
	assert.Equal(t, tail, h.read(h.open(withALog).Recovered().Tail.SavedAs))
}

func TestATailStaysIfOpeningFails(t *testing.T) {
	h := newHome(t)
	h.putRedisLog(pairs{"a": "1", "b": "2"}, "*3\r\n$3\r\nSE")
	_ = h.refused(persist.Options{Store: store.Options{MaxKeys: 1}}, store.ErrOOM)
	h.fail(vfstest.Write, "manifest", vfstest.ErrFull)
	_ = h.refused(withALog, vfstest.ErrFull)
}

func TestDamageInTheMiddleIsRefused(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		start := twoUnits(h)
		h.visit(withALog, pairs{"a": "2", "b": "2"}, pairs{"c": "3"})
		h.put(firstIncr, strings.Replace(h.read(firstIncr), "EXEC", "EXAM", 1))
		assert.ErrorContains(h.t, h.refused(opts, persist.ErrDamaged), fmt.Sprintf(`1.incr.aof" is damaged at offset %d`, start))
	})
}

func TestOnlyTheLastIncrementWithDataMayBeTorn(t *testing.T) {
	torn := plainLog("SET a 1") + "*3\r\n$3\r\nSE"
	h := newHome(t)
	h.putRedisLog(nil, torn, plainLog("SET b 2"))
	assert.ErrorContains(t, h.refused(withALog, persist.ErrDamaged), `1.incr.aof" is damaged at offset 27`)

	h.put(secondIncr, "")
	h.visit(withALog, pairs{"a": "1"}, pairs{"b": "2"})
	h.heardOnce("dropped 10 bytes")
	h.visit(withALog, pairs{"a": "1", "b": "2"}, nil)
}

func TestAnIncrementWithoutChecksumsTakesNoMore(t *testing.T) {
	h := newHome(t)
	log := plainLog("SET a 1", "SET b 2")
	h.putRedisLog(nil, log)
	h.visit(withALog, pairs{"a": "1", "b": "2"}, pairs{"c": "3"})
	assert.Equal(t, log, h.read(firstIncr))

	log = h.read(secondIncr) + plainLog("SELECT 0", "DEL c") // Redis goes on in our file
	h.put(secondIncr, log)
	h.visit(withALog, pairs{"a": "1", "b": "2"}, pairs{"d": "4"})
	assert.Equal(t, log, h.read(secondIncr))

	h.put(firstIncr, plainLog("SET a 1")) // a cut between two commands
	assert.ErrorContains(t, h.refused(withALog, persist.ErrDamaged), "cut short")
}

func TestMissingAndTruncatedFiles(t *testing.T) {
	whole := newHome(t)
	db := whole.open(withALog)
	require.NoError(t, db.Set("a", "1", 0))
	require.NoError(t, db.Save())
	oldManifest := whole.read(manifestFile)
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Set("b", "2", 0))
	require.NoError(t, db.Close())

	for want, harm := range map[string]func(*home){
		"has no manifest":        func(h *home) { h.remove(manifestFile) },
		`base.rdb" is missing`:   func(h *home) { h.remove(firstBase) },
		`2.incr.aof" is missing`: func(h *home) { h.remove(secondIncr) },
		"names no base":          func(h *home) { h.put(manifestFile, "") },
		"1.base.rdb":             func(h *home) { h.put(firstBase, "") },
		"offset":                 func(h *home) { h.put(firstBase, h.read(firstBase)[:len(h.read(firstBase))-3]) },
		`2.incr.aof" is newer`:   func(h *home) { h.put(manifestFile, "file appendonly.aof.1.base.rdb seq 1 type b\n") },
		"is newer than all":      func(h *home) { h.put(manifestFile, oldManifest); h.put(firstIncr, "") },
	} {
		for _, opts := range []persist.Options{withALog, withSnapshots} {
			h := whole.afterPowerCut()
			harm(h)
			assert.ErrorContains(t, h.refused(opts, persist.ErrDamaged), want)
		}
	}
}

func TestABadDumpIsRefused(t *testing.T) {
	entry, good := rdb.Entry{Key: "k", Value: object.NewString("v")}, dumpOf(t, pairs{"a": "1"})
	eitherWay(t, func(h *home, opts persist.Options) {
		for _, dump := range []string{"", "not a dump", good[:len(good)-1], good[:len(good)-12], dumpOfEntries(t, entry, entry)} {
			h.put("dump.rdb", dump)
			assert.ErrorContains(h.t, h.refused(opts, persist.ErrDamaged), "dump.rdb")
		}
		h.put("dump.rdb", dumpOfEntries(t, rdb.Entry{DB: 16, Key: "k", Value: entry.Value}))
		_, err := h.try(opts)
		assert.ErrorContains(h.t, err, "database 16")
		h.put("dump.rdb", strings.Replace(good, "\xfe\x00", "\xfe\x10", 1))
		assert.ErrorContains(h.t, h.refused(opts, persist.ErrDamaged), "checksum")
	})
}

func TestACommandThatFailsIsNeverSkipped(t *testing.T) {
	for _, command := range []string{
		"SXT a 1", "SET a", "LPUSH a x", "SELECT 16", "SELECT -1", "SELECT", "RENAME gone b", "EVAL return 0",
		"DEBUG SLEEP 100", "CONFIG SET maxmemory 1", "BLPOP list 0", "SUBSCRIBE news", "SHUTDOWN", "RESTORE b 0 junk",
	} {
		h := newHome(t)
		h.putRedisLog(nil, plainLog("SET a 1", command, "SET b 2"))
		err := h.refused(persist.Options{SkipUnsupported: true}, persist.ErrDamaged)
		assert.ErrorContains(t, err, fmt.Sprintf(`1.incr.aof" at offset 27: %q failed`, strings.Fields(command)[0]))
	}
}

func TestCommandsThatMarrowCannotHold(t *testing.T) {
	h := newHome(t)
	h.putRedisLog(pairs{"old": "1"}, plainLog(
		"SET a 1", "FUNCTION LOAD code", "JSON.SET j $ 1", "JSON.SET j $ 2", "PEXPIREAT j 99999999999999", "RENAME j old", "VADD v VALUES 1 1 e", "SET b 2"))
	assert.ErrorContains(t, h.refused(withALog, persist.ErrUnsupported), `at offset 27: "FUNCTION" failed`)

	db := h.open(persist.Options{SkipUnsupported: true})
	assert.Equal(t, pairs{"a": "1", "b": "2"}, contents(t, db.DB))
	assert.Equal(t, []string{
		`unsupported command "FUNCTION"`,
		`unsupported command "JSON.SET" at key "j" of database 0`,
		`unsupported command "RENAME" at key "j" of database 0`,
		`unsupported command "VADD" at key "v" of database 0`,
	}, db.Recovered().Skipped)
	h.heardOnce("4 in all")
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Close())
	h.visit(withALog, pairs{"a": "1", "b": "2"}, nil)
}

func TestASkippedKeyLeavesNoOtherKeyWrong(t *testing.T) {
	h := newHome(t)
	h.putRedisLog(pairs{"old": "1"}, plainLog("JSON.SET j $ 1", "COPY j old REPLACE", "SET j new XX"))
	assert.Equal(t, pairs{"j": "new"}, contents(t, h.open(persist.Options{SkipUnsupported: true}).DB))
}

func TestAFilterThatWasSkippedIsNotBegunAgain(t *testing.T) {
	h := newHome(t)
	h.putRedisLog(nil, plainLog("BF.ADD f a", "BF.LOADCHUNK f 1 foreign", "BF.ADD f b"))
	assert.Zero(t, h.open(persist.Options{SkipUnsupported: true}).Recovered().Keys)
}

func TestADumpThatMarrowCannotHold(t *testing.T) {
	dump, err := os.ReadFile(testenv.Data(t, "rdb/function.rdb"))
	require.NoError(t, err)
	eitherWay(t, func(h *home, opts persist.Options) {
		h.put("dump.rdb", string(dump))
		assert.ErrorContains(h.t, h.refused(opts, persist.ErrUnsupported), "function library")

		opts.SkipUnsupported = true
		db := h.open(opts)
		assert.Len(h.t, db.Recovered().Skipped, 1)
		require.NoError(h.t, db.Save())
		assert.Equal(h.t, string(dump), h.read("dump.rdb.kept-1"))
	})
}

func TestADamagedManifestLosesNothing(t *testing.T) {
	whole := newHome(t)
	db := whole.open(withALog)
	require.NoError(t, db.Set("a", "1", 0))
	require.NoError(t, db.Rewrite())
	require.NoError(t, db.Set("b", "2", 0))
	whole.fail(vfstest.Write, "base", vfstest.ErrFull)
	require.Error(t, db.Rewrite()) // which leaves two increments
	require.NoError(t, db.Set("c", "3", 0))
	require.NoError(t, db.Close())

	text := whole.read(manifestFile)
	var versions []string
	for i := range len(text) {
		versions = append(versions, text[:i], text[:i]+"#"+text[i+1:], text[:i]+"h"+text[i+1:], text[:i]+string(text[i]^1)+text[i+1:])
	}
	for line := range strings.Lines(text) {
		versions = append(versions, strings.Replace(text, line, "", 1))
	}
	for _, version := range versions {
		h := whole.afterPowerCut()
		h.put(manifestFile, version)
		before := h.files()
		if db, err := h.try(withALog); err == nil {
			require.Equal(t, pairs{"a": "1", "b": "2", "c": "3"}, contents(t, db.DB), version)
		} else {
			require.ErrorIs(t, err, persist.ErrDamaged, version)
			require.Equal(t, before, h.files(), version)
		}
	}
	whole.disk.SetHook(nil)
	whole.put(manifestFile, strings.ReplaceAll(text, "\n", "\r\n"))
	whole.visit(withALog, pairs{"a": "1", "b": "2", "c": "3"}, nil)
}

func TestAManifestWithoutAChecksumCannotLoseItsBase(t *testing.T) {
	ours, theirs := newHome(t), newHome(t)
	ours.put("dump.rdb", dumpOf(t, pairs{"a": "1"}))
	ours.visit(withALog, pairs{"a": "1"}, pairs{"b": "2"})
	theirs.putRedisLog(pairs{"a": "1"}, plainLog("SET b 2"))
	for h, increment := range map[*home]string{
		ours:   "file appendonly.aof.2.incr.aof seq 2 type i\n",
		theirs: "file appendonly.aof.1.incr.aof seq 1 type i\n",
	} {
		for _, base := range []string{"", "file appendonly.aof.1.base.rdb seq 1 type h\n"} {
			h.put(manifestFile, base+increment)
			assert.ErrorContains(t, h.refused(withALog, persist.ErrDamaged), "lists no base")
		}
	}
}
