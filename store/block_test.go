package store_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// waiting is a blocking call on a goroutine of its own, inside a synctest bubble.
type waiting struct{ outcome chan string }

// startWaiting returns once the call has blocked or ended.
func startWaiting(call func() (string, error)) waiting {
	w := waiting{make(chan string, 1)}
	go func() {
		got, err := call()
		if err != nil {
			got = err.Error()
		}
		w.outcome <- got
	}()
	synctest.Wait()
	return w
}

const stillWaiting = "still waiting"

func (w waiting) got() string {
	synctest.Wait()
	select {
	case got := <-w.outcome:
		return got
	default:
		return stillWaiting
	}
}

func waitToPop(ctx context.Context, db *store.DB, timeout time.Duration, keys ...string) waiting {
	return startWaiting(func() (string, error) {
		key, item, err := db.BLPop(ctx, timeout, keys...)
		return key + "=" + item, err
	})
}

func inBubble(t *testing.T, name string, opts store.Options, test func(*testing.T, *store.DB)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, open(t, opts)) }) })
}

func TestBlockingOrder(t *testing.T) {
	inBubble(t, "callers are served in arrival order before the push returns", store.Options{}, func(t *testing.T, db *store.DB) {
		a, b, c := waitToPop(t.Context(), db, 0, "q"), waitToPop(t.Context(), db, 0, "other", "q", "q"), waitToPop(t.Context(), db, 0, "q")
		assert.EqualValues(t, 2, must(db.RPush("q", "1", "2")))
		assert.Zero(t, must(db.LLen("q")))
		assert.Equal(t, []string{"q=1", "q=2", stillWaiting}, []string{a.got(), b.got(), c.got()})
		must(db.LPush("q", "x", "y", "z"))
		assert.Equal(t, "q=z", c.got())
		must(db.RPush("other", "kept"))
		assert.EqualValues(t, 1, must(db.LLen("other")))
	})
	inBubble(t, "a transaction is seen whole", store.Options{}, func(t *testing.T, db *store.DB) {
		w := waitToPop(t.Context(), db, 0, "q1", "q2")
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
			must(tx.RPush("q1", "gone"))
			return errOf(tx.Del("q1"))
		}))
		require.NoError(t, db.Set("q1", "a string", 0))
		must(db.Del("q1"))
		assert.Equal(t, stillWaiting, w.got())
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
			must(tx.RPush("q2", "b"))
			return errOf(tx.RPush("q1", "a"))
		}))
		assert.Equal(t, "q1=a", w.got())
	})
	inBubble(t, "a move wakes the callers on its destination", store.Options{}, func(t *testing.T, db *store.DB) {
		last := waitToPop(t.Context(), db, 0, keyN(200))
		var movers []waiting
		for i := range 200 {
			movers = append(movers, startWaiting(func() (string, error) { return db.BRPopLPush(t.Context(), keyN(i), keyN(i+1), 0) }))
		}
		must(db.RPush(keyN(0), "baton"))
		assert.Zero(t, must(db.DBSize()))
		assert.Equal(t, keyN(200)+"=baton", last.got())
		for _, mover := range movers {
			assert.Equal(t, "baton", mover.got())
		}
	})
	inBubble(t, "keys are served in the order that they became ready", store.Options{}, func(t *testing.T, db *store.DB) {
		startWaiting(func() (string, error) { return db.BRPopLPush(t.Context(), "first", "third", 0) })
		earlier, later := waitToPop(t.Context(), db, 0, "second"), waitToPop(t.Context(), db, 0, "second", "third")
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
			must(tx.RPush("first", "a"))
			return errOf(tx.RPush("second", "b"))
		}))
		assert.Equal(t, []string{"second=b", "third=a"}, []string{earlier.got(), later.got()})
	})
	inBubble(t, "a move to the wrong type fails and passes the item on", store.Options{}, func(t *testing.T, db *store.DB) {
		require.NoError(t, db.Set("string", "", 0))
		mover := startWaiting(func() (string, error) { return db.BLMove(t.Context(), "q", "string", "left", "left", 0) })
		next := waitToPop(t.Context(), db, 0, "q")
		must(db.RPush("q", "x"))
		assert.Equal(t, []string{store.ErrWrongType.Error(), "q=x"}, []string{mover.got(), next.got()})
	})
	inBubble(t, "each waits for its own type", store.Options{}, func(t *testing.T, db *store.DB) {
		list := waitToPop(t.Context(), db, 0, "k")
		zset := startWaiting(func() (string, error) {
			_, z, err := db.BZPopMax(t.Context(), 0, "k")
			return z.Member, err
		})
		must(db.ZAdd("k", store.Z{Score: 1, Member: "low"}, store.Z{Score: 2, Member: "high"}))
		assert.Equal(t, []string{stillWaiting, "high"}, []string{list.got(), zset.got()})
	})
}

func TestEveryWayThatAKeyArrivesWakes(t *testing.T) {
	for name, arrive := range map[string]func(db, other *store.DB) error{
		"Rename": func(db, _ *store.DB) error { must(db.RPush("tmp", "x")); return db.Rename("tmp", "q") },
		"Move":   func(_, other *store.DB) error { return errOf(other.Move("q", 0)) },
		"Copy":   func(_, other *store.DB) error { return errOf(other.Copy("q", "q", 0, false)) },
		"SwapDB": func(db, _ *store.DB) error { return db.SwapDB(0, 1) },
		"Import": func(db, other *store.DB) error {
			value, _, _ := other.Export("q")
			return db.Import("q", value, time.Time{})
		},
	} {
		inBubble(t, name, store.Options{}, func(t *testing.T, db *store.DB) {
			w, other := waitToPop(t.Context(), db, 0, "q"), must(db.Select(1))
			must(other.RPush("q", "x"))
			require.NoError(t, db.FlushDB())
			assert.Equal(t, stillWaiting, w.got())
			require.NoError(t, arrive(db, other))
			assert.Equal(t, "q=x", w.got())
		})
	}
}

func TestWaitsEnd(t *testing.T) {
	inBubble(t, "on timeout, cancellation and Close", store.Options{}, func(t *testing.T, db *store.DB) {
		ctx, cancel := context.WithCancel(t.Context())
		timed, canceled, closed := waitToPop(t.Context(), db, time.Second, "q"), waitToPop(ctx, db, 0, "q"), waitToPop(t.Context(), db, 0, "a", "b")
		time.Sleep(999 * time.Millisecond)
		assert.Equal(t, stillWaiting, timed.got())
		time.Sleep(time.Millisecond)
		assert.Equal(t, store.ErrNotFound.Error(), timed.got())

		cancel()
		must(db.RPush("q", "kept"))
		assert.Equal(t, context.Canceled.Error(), canceled.got())
		assert.Equal(t, context.Canceled.Error(), waitToPop(ctx, db, 0, "q").got())
		assert.EqualValues(t, 1, must(db.LLen("q")))

		require.NoError(t, db.Close())
		assert.Equal(t, store.ErrClosed.Error(), closed.got())
		assert.Equal(t, store.ErrClosed.Error(), waitToPop(t.Context(), db, 0, "q").got())
	})
	inBubble(t, "at once in a transaction, or on a bad argument", store.Options{}, func(t *testing.T, db *store.DB) {
		require.ErrorIs(t, db.AtomicAll(func(tx *store.Tx) error {
			_, _, err := tx.BRPop(t.Context(), 0, "q")
			return err
		}), store.ErrNotFound)
		for _, w := range []waiting{
			waitToPop(t.Context(), db, 0), waitToPop(t.Context(), db, -1, "q"),
			startWaiting(func() (string, error) { return db.BLMove(t.Context(), "a", "b", "up", "left", 0) }),
		} {
			assert.Contains(t, w.got(), store.ErrInvalidArgument.Error())
		}
	})
}

func TestNoItemIsLostOrRepeatedWhileWaitsEnd(t *testing.T) {
	const producers, each = 3, 1500
	db, keys := open(t, store.Options{}), []string{"a", "b", "c"}
	var (
		mu   sync.Mutex
		seen []int
	)
	all, stop := context.WithCancel(t.Context())
	defer stop()
	parallel(producers+6, func(worker int) {
		rng := rand.New(rand.NewPCG(1, uint64(worker)))
		if worker < producers {
			for i := range each {
				must(db.RPush(keys[rng.IntN(3)], strconv.Itoa(worker*each+i)))
			}
			return
		}
		for all.Err() == nil {
			ctx, cancel := context.WithTimeout(all, time.Duration(rng.IntN(200))*time.Microsecond)
			timeout := time.Duration(rng.IntN(200)) * time.Microsecond
			if rng.IntN(4) == 0 {
				_, _ = db.BRPopLPush(ctx, keys[rng.IntN(3)], keys[rng.IntN(3)], timeout)
			} else if _, item, err := db.BLPop(ctx, timeout, keys[rng.IntN(3):]...); err == nil {
				mu.Lock()
				if seen = append(seen, must(strconv.Atoi(item))); len(seen) == producers*each {
					stop()
				}
				mu.Unlock()
			}
			cancel()
		}
	})
	slices.Sort(seen)
	assert.Len(t, slices.Compact(seen), producers*each)
	assert.Zero(t, must(db.DBSize()))
	assert.Zero(t, store.Audiences(db))
}
