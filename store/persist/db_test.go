package persist_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

func TestDeadlinesAreAbsolute(t *testing.T) {
	for _, opts := range []persist.Options{withALog, withSnapshots} {
		synctest.Test(t, func(t *testing.T) {
			h := newHome(t)
			db := h.open(opts)
			require.NoError(t, db.Set("k", "v", 30*time.Second))
			for i := range 20 {
				time.Sleep(time.Second)
				require.NoError(t, db.Set(strconv.Itoa(i), "v", 0))
			}
			require.NoError(t, db.Close())
			left, _, err := h.open(opts).TTL("k")
			require.NoError(t, err)
			assert.Equal(t, 10*time.Second, left)
		})
	}
}

func TestAnExpiredKeyDoesNotGetItsOldValueBack(t *testing.T) {
	for _, rewrite := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			h := newHome(t)
			db := h.open(withALog)
			for _, key := range []string{"k", "kept"} {
				require.NoError(t, db.Set(key, "a", 0))
				require.NoError(t, db.Set(key, "b", 5*time.Second))
			}
			if rewrite {
				require.NoError(t, db.Rewrite())
			}
			_, err := db.Persist("kept")
			require.NoError(t, errors.Join(err, db.Close()))
			time.Sleep(6 * time.Second)

			db = h.open(withALog)
			assert.Equal(t, pairs{"kept": "b"}, contents(t, db.DB))
			assert.EqualValues(t, 1, db.Recovered().Expired)
			_, err = db.Append("k", "new")
			require.NoError(t, errors.Join(err, db.Close()))
			h.visit(withALog, pairs{"k": "new", "kept": "b"}, nil)
		})
	}
}

func TestAFailedLogTakesNoMore(t *testing.T) {
	for kind, cause := range map[vfstest.Kind]error{vfstest.Write: vfstest.ErrShortWrite, vfstest.Sync: vfstest.ErrIO} {
		synctest.Test(t, func(t *testing.T) {
			h := newHome(t)
			db := h.open(withALog)
			require.NoError(t, db.Set("a", "1", 0))
			h.fail(kind, "incr", cause)
			assert.ErrorIs(t, db.Set("b", "2", 0), cause)
			synctest.Wait()
			h.heardOnce(cause.Error())
			h.disk.SetHook(nil)

			log := h.read(firstIncr)
			for _, err := range []error{db.Set("c", "3", 0), db.Sync(), db.Save(), db.Rewrite()} {
				assert.ErrorIs(t, err, store.ErrLogFailed)
			}
			assert.NotContains(t, contents(t, db.DB), "c")
			assert.ErrorIs(t, db.Status().LogErr, cause)
			assert.ErrorIs(t, db.Close(), cause)
			assert.Equal(t, log, h.read(firstIncr))

			h.visit(withALog, pairs{"a": "1"}, pairs{"d": "4"})
			h.afterPowerCut().visit(withALog, pairs{"a": "1", "d": "4"}, nil)
		})
	}
}

func TestNothingIsBuiltOnBytesThatAFailedFsyncLost(t *testing.T) {
	h := newHome(t)
	db := h.open(persist.Options{Fsync: persist.No})
	require.NoError(t, db.Set("a", "1", 0))
	h.fail(vfstest.Sync, "incr", vfstest.ErrIO)
	assert.ErrorIs(t, db.Close(), vfstest.ErrIO)
	h.disk.SetHook(nil)
	h.visit(withALog, pairs{"a": "1"}, pairs{"b": "2"})
	h.afterPowerCut().visit(withALog, pairs{"a": "1", "b": "2"}, nil)
}

func TestABatchPaysOneFsync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withALog)
		var syncs atomic.Int64
		h.disk.SetHook(func(op vfstest.Op) error {
			if op.Kind == vfstest.Sync {
				syncs.Add(1)
			}
			return nil
		})
		require.NoError(t, db.Batch(func(b *store.DB) (err error) {
			for i := 0; i < 30_000 && err == nil; i++ {
				err = b.Set(strconv.Itoa(i), "v", 0)
			}
			return err
		}))
		assert.EqualValues(t, 1, syncs.Load())
		assert.EqualValues(t, 30_000, h.afterPowerCut().open(withALog).Recovered().Keys)
	})
}

func TestWhatMakesAWriteDurableWithoutFsync(t *testing.T) {
	for name, secure := range map[string]func(*persist.DB) error{
		"Sync": (*persist.DB).Sync, "Save": (*persist.DB).Save, "Rewrite": (*persist.DB).Rewrite, "Close": (*persist.DB).Close,
		"Always": func(db *persist.DB) error { return errors.Join(db.SetFsync(persist.Always), db.Set("a", "1", 0)) },
		"EverySecond": func(db *persist.DB) error {
			defer time.Sleep(1100 * time.Millisecond)
			return db.SetFsync(persist.EverySecond)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHome(t)
			db := h.open(persist.Options{Fsync: persist.No})
			require.NoError(t, db.Set("a", "1", 0))
			time.Sleep(time.Minute)
			h.afterPowerCut().visit(withALog, nil, nil)
			require.NoError(t, secure(db), name)
			h.afterPowerCut().visit(withALog, pairs{"a": "1"}, nil)
		})
	}
}

func TestCloseKeepsEveryAcknowledgedWrite(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		var acknowledged atomic.Int64
		for range 10 {
			db := h.open(opts)
			var started, writers sync.WaitGroup
			for writer := range 4 {
				started.Add(1)
				writers.Go(func() {
					begun := sync.OnceFunc(started.Done)
					defer begun()
					for key := strconv.Itoa(writer); ; begun() {
						if _, err := db.Incr(key); err != nil {
							assert.ErrorIs(h.t, err, store.ErrClosed)
							return
						}
						acknowledged.Add(1)
					}
				})
			}
			started.Wait()
			require.NoError(h.t, db.BgSave())
			writers.Go(func() { assert.NoError(h.t, db.Close()) })
			require.NoError(h.t, db.Close())
			assert.Zero(h.t, h.disk.Handles())
			writers.Wait()
		}
		var kept int64
		for _, value := range contents(h.t, h.open(opts).DB) {
			n, _ := strconv.ParseInt(value, 10, 64)
			kept += n
		}
		assert.Equal(h.t, acknowledged.Load(), kept)
		assert.Empty(h.t, h.heard())
	})
}

func TestAGroupsReadWithoutAcknowledgementReplays(t *testing.T) {
	h := newHome(t)
	h.putRedisLog(nil, plainLog("XADD s 1-1 f v", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c COUNT 1 NOACK STREAMS s >"))
	groups, err := h.open(withALog).XInfoGroups("s")
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(groups), "1-1")
}

func TestClosingTheEmbeddedStoreClosesEverything(t *testing.T) {
	eitherWay(t, func(h *home, opts persist.Options) {
		db := h.open(opts)
		require.NoError(h.t, db.Set("a", "1", 0))
		require.NoError(h.t, db.DB.Close())
		for _, err := range []error{db.Save(), db.BgSave(), db.Sync(), db.Set("a", "2", 0)} {
			assert.ErrorIs(h.t, err, store.ErrClosed)
		}
		require.NoError(h.t, db.Close())
		h.visit(opts, pairs{"a": "1"}, nil)
	})
}

func TestCloseAbortsARewrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		db := h.open(withALog)
		require.NoError(t, db.Set("a", "1", 0))
		h.disk.SetHook(func(op vfstest.Op) error {
			if op.Kind == vfstest.Create && strings.Contains(op.Path, "base") {
				time.Sleep(time.Minute)
			}
			return nil
		})
		var rewriter sync.WaitGroup
		rewriter.Go(func() { assert.ErrorIs(t, db.Rewrite(), store.ErrClosed) })
		synctest.Wait()
		require.NoError(t, db.Set("b", "2", 0))
		require.NoError(t, db.Close())
		rewriter.Wait()
		assert.Equal(t, []string{firstIncr, secondIncr, manifestFile}, h.names())
		h.visit(withALog, pairs{"a": "1", "b": "2"}, nil)
		assert.Empty(t, h.heard())
	})
}

// The model is a map, and a copy of it as of the last moment that the mode promises to keep.
func TestAFolderFollowsItsModelThroughEveryMode(t *testing.T) {
	for seed := range uint64(testenv.Rounds(20)) {
		r, h := rand.New(rand.NewPCG(seed, 0)), newHome(t)
		opts, live, safe := withALog, pairs{}, pairs{}
		db := h.open(opts)
		for step := range 150 {
			key, durable := strconv.Itoa(r.IntN(4)), !opts.SnapshotOnly
			var err error
			switch r.IntN(10) {
			case 0:
				err, durable = db.Save(), true
			case 1:
				if err = db.Rewrite(); opts.SnapshotOnly {
					require.ErrorIs(t, err, persist.ErrNoLog)
					err = nil
				}
			case 2:
				err, live = db.FlushAll(), pairs{}
			case 3, 4:
				if r.IntN(2) == 0 {
					require.NoError(t, db.Close())
					safe = maps.Clone(live)
				}
				require.Empty(t, h.heard())
				h, opts.SnapshotOnly, live = h.afterPowerCut(), r.IntN(2) == 0, maps.Clone(safe)
				db = h.open(opts)
				require.Equal(t, live, contents(t, db.DB), "seed %d, step %d", seed, step)
			default:
				_, err = db.Append(key, "x")
				live[key] += "x"
			}
			require.NoError(t, err)
			if durable {
				safe = maps.Clone(live)
			}
		}
	}
}
