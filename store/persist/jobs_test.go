package persist_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
)

func letPass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func setOften(t *testing.T, db *persist.DB, n int) {
	for i := range n {
		require.NoError(t, db.Set("k", strconv.Itoa(i), 0))
	}
}

func TestDefaultSaveRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withSnapshots)
		for i, rule := range []persist.SaveRule{
			{After: time.Minute, Changes: 10_000}, {After: 5 * time.Minute, Changes: 9_999},
			{After: 5 * time.Minute, Changes: 100}, {After: time.Hour, Changes: 99},
		} {
			setOften(t, db, int(rule.Changes))
			letPass(rule.After - time.Second)
			assert.EqualValues(t, i, db.Status().Save.Done)
			letPass(time.Second)
			assert.EqualValues(t, i+1, db.Status().Save.Done)
			assert.Equal(t, time.Now(), db.LastSave())
		}
		letPass(61 * time.Minute)
		assert.EqualValues(t, 4, db.Status().Save.Done)
		h.afterPowerCut().visit(withSnapshots, pairs{"k": "98"}, nil)
	})
}

func TestSaveRulesBesideALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withALog)
		setOften(t, db, 200)
		letPass(10 * time.Minute)
		assert.NotContains(t, h.names(), "dump.rdb")

		assert.ErrorIs(t, db.SetSaveRules([]persist.SaveRule{{}}), store.ErrInvalidArgument)
		require.NoError(t, db.SetSaveRules([]persist.SaveRule{{After: time.Minute, Changes: 1}}))
		letPass(time.Second)
		assert.EqualValues(t, 200, db.Status().SavedChanges)
		require.NoError(t, db.Set("k", "last", 0))
		require.NoError(t, db.Close())

		elsewhere := newHome(t)
		elsewhere.put("dump.rdb", h.read("dump.rdb"))
		elsewhere.visit(withALog, pairs{"k": "last"}, nil)
	})
}

func TestCloseSavesOnlyWhatHasChanged(t *testing.T) {
	for change, saves := range map[string]int64{"GET a": 1, "SET a 1": 2, "SWAPDB 0 1": 2, "FLUSHALL": 2, "XREADGROUP GROUP g c STREAMS s >": 2} {
		db := newHome(t).open(withSnapshots)
		_, err := command.Do(t.Context(), db.DB, "XGROUP", "CREATE", "s", "g", "0", "MKSTREAM")
		require.NoError(t, errors.Join(err, db.Save()))
		_, err = command.Do(t.Context(), db.DB, strings.Fields(change)...)
		require.NoError(t, errors.Join(err, db.Close()))
		assert.Equal(t, saves, db.Status().Save.Done, change)
	}
}

func TestCloseSavesARepeatedDelivery(t *testing.T) {
	h := newHome(t)
	db := h.open(withSnapshots)
	for _, line := range []string{
		"XADD s 1 f v", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >", "XREADGROUP GROUP g c STREAMS s 0",
	} {
		require.NoError(t, db.Save())
		_, err := command.Do(t.Context(), db.DB, strings.Fields(line)...)
		require.NoError(t, err)
	}
	require.NoError(t, db.Close())
	pending, err := h.open(withSnapshots).XPendingExt(store.XPendingExtArgs{Stream: "s", Group: "g"})
	require.NoError(t, err)
	require.Len(t, pending, 1)
	assert.EqualValues(t, 2, pending[0].RetryCount)
}

func TestCloseNoSaveKeepsTheLastSnapshot(t *testing.T) {
	h := newHome(t)
	h.visit(withSnapshots, nil, pairs{"a": "1"})
	db := h.open(withSnapshots)
	require.NoError(t, db.FlushAll())
	require.NoError(t, db.CloseNoSave())
	h.visit(withSnapshots, pairs{"a": "1"}, nil)
}

func TestAFailedSaveRefusesWritesUntilOneSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		h.visit(withSnapshots, nil, pairs{"a": "1"})
		before, db := h.files(), h.open(withSnapshots)
		require.NoError(t, db.Set("a", "2", 0))
		h.fail(vfstest.Write, "dump", vfstest.ErrShortWrite)
		assert.ErrorIs(t, db.Save(), vfstest.ErrFull)
		assert.ErrorIs(t, db.Set("a", "3", 0), persist.ErrSaveFailed)
		assert.Equal(t, pairs{"a": "2"}, contents(t, db.DB))

		letPass((5 + 10 + 20 + 40 + 60 + 60) * time.Second)
		assert.Len(t, h.heard(), 6)
		assert.Equal(t, 7, db.Status().Save.Failures)
		assert.Equal(t, before, h.files())

		h.disk.SetHook(nil)
		letPass(time.Minute)
		h.afterPowerCut().visit(withSnapshots, pairs{"a": "2"}, nil)
		require.NoError(t, db.Set("a", "3", 0))

		h.fail(vfstest.Sync, "dump", vfstest.ErrIO)
		require.Error(t, db.Save())
		require.NoError(t, db.SetSaveRules(nil))
		require.NoError(t, db.Set("a", "4", 0))
		assert.ErrorIs(t, db.Close(), vfstest.ErrIO)
		h.heardOnce("persist: save")
	})
}

func TestTheVersionOfADump(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		opts.RDBVersion = rdb.Redis70
		db := h.open(opts)
		require.NoError(h.t, db.Save())
		assert.Equal(h.t, "REDIS0010", h.read("dump.rdb")[:9])

		_, err := command.Do(h.t.Context(), db.DB, "BF.ADD", "filter", "x")
		require.NoError(h.t, err)
		if err = db.Save(); opts.SnapshotOnly {
			require.NoError(h.t, err)
			h.heardOnce("saving in version 14 instead")
		} else {
			assert.ErrorContains(h.t, err, `"filter"`)
			require.NoError(h.t, db.Rewrite())
		}
		assert.EqualValues(h.t, 1, h.afterPowerCut().open(opts).Recovered().Keys)
	})
}

func (h *home) logSize() (size int64) {
	for name, data := range h.files() {
		if strings.HasPrefix(name, "appendonlydir") && name != manifestFile {
			size += int64(len(data))
		}
	}
	return size
}

func TestTheLogIsRewrittenOnceItHasGrown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withALog)
		assert.Equal(t, persist.RewriteRule{Percent: 100, MinSize: 64 << 20}, db.Status().RewriteRule)
		require.NoError(t, db.SetRewriteRule(persist.RewriteRule{Percent: 100, MinSize: 2000}))
		var rewrites int64
		for i := range 200 {
			require.NoError(t, db.Set(strconv.Itoa(i%50), rand.Text()+rand.Text(), 0))
			before := db.Status()
			require.Equal(t, h.logSize(), before.LogSize)
			if letPass(time.Second); before.LogSize >= max(2000, 2*before.BaseSize) {
				rewrites++
				require.Equal(t, h.logSize(), db.Status().BaseSize)
			}
			require.Equal(t, rewrites, db.Status().Rewrite.Done)
		}
		assert.Greater(t, rewrites, int64(3))

		require.NoError(t, db.SetRewriteRule(persist.RewriteRule{}))
		setOften(t, db, 500)
		letPass(time.Minute)
		before, want := db.Status(), contents(t, db.DB)
		assert.Equal(t, rewrites, before.Rewrite.Done)
		require.NoError(t, db.Close())
		db = h.open(withALog)
		assert.Equal(t, []int64{before.BaseSize, before.LogSize}, []int64{db.Status().BaseSize, db.Status().LogSize})
		assert.Equal(t, want, contents(t, db.DB))
		assert.Len(t, h.names(), 3)
	})
}

func TestFailedRewritesBackOffAndDoNotPileUp(t *testing.T) {
	for _, fault := range []vfstest.Op{
		{Kind: vfstest.Create, Path: "base"}, {Kind: vfstest.Write, Path: "base"}, {Kind: vfstest.Rename, Path: "base"},
		{Kind: vfstest.Create, Path: "incr"}, {Kind: vfstest.Write, Path: "manifest"}, {Kind: vfstest.SyncDir},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHome(t)
			db := h.open(withALog)
			h.fail(fault.Kind, fault.Path, vfstest.ErrFull)
			require.NoError(t, db.BgRewriteAOF())
			for range 20 {
				letPass(30 * time.Second)
				_, err := db.Incr("n")
				require.NoError(t, err)
			}
			assert.Len(t, h.heard(), 7, fault) // at 0, 5, 15, 35, 75, 155 and 315 seconds
			assert.ErrorIs(t, db.Status().Rewrite.Err, vfstest.ErrFull)
			assert.LessOrEqual(t, len(h.names()), 4, fault)
			h.afterPowerCut().visit(withALog, pairs{"n": "20"}, nil)

			h.disk.SetHook(nil)
			letPass(time.Minute)
			assert.EqualValues(t, 1, db.Status().Rewrite.Done)
			assert.Len(t, h.names(), 3)
			h.afterPowerCut().visit(withALog, pairs{"n": "20"}, nil)
		})
	}
}

func TestBackgroundJobsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withALog)
		h.disk.SetHook(func(op vfstest.Op) error {
			if op.Kind == vfstest.Sync && strings.Contains(op.Path, ".rdb") {
				time.Sleep(time.Minute)
			}
			return nil
		})
		require.NoError(t, db.AtomicAll(func(*store.Tx) error { return errors.Join(db.BgRewriteAOF(), db.Status().LogErr) }))
		synctest.Wait()
		require.NoError(t, db.BgSave())
		assert.ErrorIs(t, db.BgSave(), persist.ErrBusy)
		assert.ErrorIs(t, db.BgRewriteAOF(), persist.ErrBusy)
		require.NoError(t, db.Set("a", "1", 0))
		assert.Equal(t, persist.JobStatus{Running: true, Started: time.Now()}, db.Status().Rewrite)
		assert.Equal(t, persist.JobStatus{Queued: true}, db.Status().Save)

		letPass(2 * time.Minute)
		assert.Equal(t, persist.JobStatus{Started: time.Now().Add(-time.Minute), Took: time.Minute, Done: 1}, db.Status().Save)
		assert.EqualValues(t, 1, db.Status().Rewrite.Done)
	})
}

func TestALargeFileIsSyncedAsItGrows(t *testing.T) {
	h := newHome(t)
	db := h.open(withSnapshots)
	value := make([]byte, 1<<20)
	_, _ = rand.Read(value)
	for i := range 10 {
		require.NoError(t, db.SetBytes(strconv.Itoa(i), value, 0))
	}
	syncs := 0
	h.disk.SetHook(func(op vfstest.Op) error {
		if op.Kind == vfstest.Sync {
			if syncs++; syncs == 1 {
				return vfstest.ErrIO // which the last one would not report
			}
		}
		return nil
	})
	assert.ErrorIs(t, db.Save(), vfstest.ErrIO)
	require.NoError(t, db.Save())
	assert.Equal(t, 3, syncs)
}

func TestWriteSnapshotOfAPlainStore(t *testing.T) {
	db, err := store.Open(store.Options{})
	require.NoError(t, err)
	require.NoError(t, db.Set("a", "1", 0))
	var file bytes.Buffer
	require.NoError(t, persist.WriteSnapshot(t.Context(), &file, db, rdb.WriteOptions{}))
	h := newHome(t)
	h.put("dump.rdb", file.String())
	h.visit(withALog, pairs{"a": "1"}, nil)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, persist.WriteSnapshot(ctx, &file, db, rdb.WriteOptions{}), context.Canceled)
	require.NoError(t, db.Close())
	assert.ErrorIs(t, persist.WriteSnapshot(t.Context(), &file, db, rdb.WriteOptions{}), store.ErrClosed)
}
