package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// contents describes every key of a store, by database and name.
func contents(db *store.DB) map[string]string {
	all := map[string]string{}
	for index := range store.Databases {
		view := must(db.Select(index))
		for _, key := range must(view.Keys("*")) {
			value, at, _ := view.Export(key)
			var items []string
			switch v := value.(type) {
			case *object.String:
				items = []string{v.String()}
			case *object.List:
				items = slices.Collect(v.All())
			case *object.Set:
				items = slices.Sorted(v.All())
			}
			all[fmt.Sprint(index, ":", key)] = fmt.Sprint(value.Type(), at.UnixMilli(), items)
		}
	}
	return all
}

func writeSnapshot(ctx context.Context, db *store.DB, to io.Writer, atCut func()) error {
	w := must(rdb.NewWriter(to, rdb.WriteOptions{}))
	if err := bridge.Snapshot(ctx, db, w, func(int64) { atCut() }); err != nil {
		return err
	}
	return w.Close()
}

func load(tb testing.TB, file []byte, opts store.Options) *store.DB {
	tb.Helper()
	return loadInto(tb, open(tb, opts), file)
}

func loadInto(tb testing.TB, db *store.DB, file []byte) *store.DB {
	tb.Helper()
	recovery := bridge.Recover(db)
	require.NoError(tb, recovery.Load(rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{}), int64(len(file))))
	_, fits := recovery.Settle()
	require.True(tb, fits)
	recovery.Finish(nil)
	require.NoError(tb, store.Audit(db))
	return db
}

// populate stores small and large values of several types, in two databases.
func populate(tb testing.TB, db *store.DB, n int) {
	tb.Helper()
	fill(tb, db, 0, n, "a value of about the usual size", 0)
	fill(tb, must(db.Select(1)), 0, n/4, "other", time.Hour)
	members := make([]string, 600)
	for i := range members {
		members[i] = "member" + strconv.Itoa(i)
	}
	for i := range 20 {
		must(db.SAdd(fmt.Sprint("set", i), members[:1+i*30]...))
		must(db.RPush(fmt.Sprint("list", i), members[:1+i*30]...))
		require.NoError(tb, db.Set(fmt.Sprint("long", i), strings.Repeat("x", i*1000), 0))
	}
}

func TestSnapshotIsOfOneInstant(t *testing.T) {
	n := testenv.Rounds(4000)
	each := func(fn func(key string, i int)) {
		for i := range 20 {
			for _, name := range []string{"set", "list", "long"} {
				fn(fmt.Sprint(name, i), i)
			}
		}
		for i := range n {
			fn(keyN(i), i)
		}
	}
	clock := new(manualClock)
	changes := map[string]func(db *store.DB){
		"edit": func(db *store.DB) {
			each(func(key string, _ int) {
				_, _ = db.Append(key, "more") // one of the three suits its type
				_, _ = db.SAdd(key, "new")
				_, _ = db.LPop(key)
			})
		},
		"overwrite in place": func(db *store.DB) {
			each(func(key string, _ int) {
				size, _ := db.StrLen(key)
				require.NoError(t, db.Set(key, strings.Repeat("y", int(size)), 0))
			})
		},
		"add":    func(db *store.DB) { fill(t, db, n, 4*n, "new", 0) },
		"DEL":    func(db *store.DB) { each(func(key string, _ int) { must(db.Del(key)) }) },
		"EXPIRE": func(db *store.DB) { each(func(key string, _ int) { must(db.Expire(key, time.Minute)) }) },
		"RENAME": func(db *store.DB) {
			each(func(key string, i int) {
				require.NoError(t, db.Rename(key, keyN(i/2)))
				_, _ = db.SAdd(keyN(i/2), "new")
			})
		},
		"MOVE": func(db *store.DB) { each(func(key string, _ int) { must(db.Move(key, 2)) }) },
		"eviction": func(db *store.DB) {
			require.NoError(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys, o.Policy = 50, store.AllKeysRandom }))
			fill(t, db, n, n+500, "a value of about the usual SIZE", 0)
		},
		"expiry": func(db *store.DB) {
			clock.advance(2 * time.Hour)
			defer clock.advance(-2 * time.Hour)
			store.Sweep(db)
			require.Zero(t, must(must(db.Select(1)).DBSize()))
		},
		"FLUSHALL": func(db *store.DB) {
			require.NoError(t, db.FlushAll())
			fill(t, db, 0, n, "new", 0)
		},
		"SWAPDB": func(db *store.DB) {
			require.NoError(t, db.SwapDB(0, 1))
			fill(t, db, 0, n/8, "new", 0)
			require.NoError(t, db.SwapDB(1, 2))
			require.NoError(t, must(db.Select(2)).FlushDB())
		},
	}
	meddle := func(r store.Removal) { // a callback owns what it is given
		if set, ok := r.Object.(*object.Set); ok {
			set.Add("meddled")
		}
	}
	for name, change := range changes {
		for _, onRemove := range []func(store.Removal){nil, meddle} {
			t.Run(name, func(t *testing.T) {
				db := open(t, store.Options{Now: clock.now, OnRemove: onRemove})
				populate(t, db, n)
				want := contents(db)

				var file bytes.Buffer
				w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
				require.NoError(t, store.SnapshotAround(db, w, func() { change(db) }))
				require.NoError(t, w.Close())

				assert.NotEqual(t, want, contents(db))
				assert.Equal(t, want, contents(load(t, file.Bytes(), store.Options{Now: clock.now})))
				require.NoError(t, store.Audit(db))
			})
		}
	}
}

func TestSnapshotsUnderConcurrentTransfersKeepTheSum(t *testing.T) {
	const accounts = 5000
	db := open(t, store.Options{})
	fill(t, db, 0, accounts, "100", 0)
	var done atomic.Bool
	parallel(5, func(worker int) {
		rng := rand.New(rand.NewPCG(1, uint64(worker)))
		for worker > 0 && !done.Load() {
			from, to := keyN(rng.IntN(accounts)), keyN(rng.IntN(accounts))
			assert.NoError(t, db.Atomic([]string{from, to}, func(tx *store.Tx) error {
				return errors.Join(errOf(tx.Decr(from)), errOf(tx.Incr(to)))
			}))
		}
		for round := 0; worker == 0 && round < 3; round++ {
			var file bytes.Buffer
			assert.NoError(t, writeSnapshot(t.Context(), db, &file, func() {}))
			sum := 0
			for entry, err := range rdb.NewReader(&file, rdb.ReadOptions{}).All() {
				assert.NoError(t, err)
				sum += must(strconv.Atoi(entry.Value.(*object.String).String()))
			}
			assert.Equal(t, 100*accounts, sum)
		}
		done.Store(true)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestAStalledSnapshotSlowsWritersAndNotReaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 30_000
		db := open(t, store.Options{})
		fill(t, db, 0, n, strings.Repeat("ab", 16), 0)
		var file bytes.Buffer
		disk, result := make(chan struct{}), make(chan error)
		go func() {
			result <- writeSnapshot(t.Context(), db, writerFunc(func(b []byte) (int, error) {
				<-disk
				return file.Write(b)
			}), func() {})
		}()
		synctest.Wait()
		var written atomic.Int64
		go func() {
			for i := range n {
				assert.NoError(t, db.Set(keyN(i), "new", 0))
				written.Add(1)
			}
		}()
		synctest.Wait()
		assert.Less(t, written.Load(), int64(n/4))
		assert.Equal(t, n, countPresent(db, n))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, writeSnapshot(ctx, db, io.Discard, func() {}), context.DeadlineExceeded, "one at a time")

		close(disk)
		require.NoError(t, <-result)
		synctest.Wait()
		assert.EqualValues(t, n, written.Load())
		assert.Equal(t, strings.Repeat("ab", 16), must(load(t, file.Bytes(), store.Options{}).Get(keyN(n-1))))
	})
}

func TestAFailedSnapshotLeavesTheStoreUsable(t *testing.T) {
	db := open(t, store.Options{})
	populate(t, db, 10_000)
	want, errFull := contents(db), errors.New("disk full")
	require.ErrorIs(t, writeSnapshot(t.Context(), db, writerFunc(func([]byte) (int, error) { return 0, errFull }), func() {}), errFull)

	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, writeSnapshot(ctx, db, io.Discard, cancel), context.Canceled)

	var file bytes.Buffer
	require.NoError(t, writeSnapshot(t.Context(), db, &file, func() {}))
	assert.Equal(t, want, contents(load(t, file.Bytes(), store.Options{})))

	require.NoError(t, db.Close())
	require.ErrorIs(t, writeSnapshot(t.Context(), db, io.Discard, func() { t.Error("cut a closed store") }), store.ErrClosed)
}

func BenchmarkSnapshot(b *testing.B) {
	const n = 1_000_000
	db := open(b, store.Options{})
	fill(b, db, 0, n, "0123456789abcdefghijklmnopqrstuv", 0)
	var file bytes.Buffer
	require.NoError(b, writeSnapshot(b.Context(), db, &file, func() {}))
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, writeSnapshot(b.Context(), db, io.Discard, func() {}))
		}
	})
	require.NoError(b, db.Close())
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			db := must(store.Open(store.Options{}))
			require.NoError(b, bridge.Recover(db).Load(rdb.NewReader(bytes.NewReader(file.Bytes()), rdb.ReadOptions{}), int64(file.Len())))
			require.NoError(b, db.Close())
		}
	})
}

func TestASnapshotAllocatesLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills three stores")
	}
	for _, size := range []int{32, 2000, 50_000} {
		db, value := open(t, store.Options{}), make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(value)
		fill(t, db, 0, 16<<20/(size+40), string(value), 0)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(t, writeSnapshot(t.Context(), db, io.Discard, func() {}))
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(db.Stats().UsedMemory/5), size)
	}
}
