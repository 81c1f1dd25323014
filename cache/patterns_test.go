package cache_test

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sony/gobreaker/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

func TestRefresh(t *testing.T) {
	bubble(t, "outlives the request, and has its values", func(t *testing.T) {
		type requestID struct{}
		c := open(t, options{TTL: time.Minute, RefreshAhead: 10 * time.Second})
		require.NoError(t, c.Set("a", 1))
		load := func(ctx context.Context, _ string) (int, error) {
			time.Sleep(time.Second)
			return ctx.Value(requestID{}).(int), context.Cause(ctx)
		}
		for id, pause := range []time.Duration{49 * time.Second, time.Second, 0} {
			time.Sleep(pause)
			ctx, cancel := context.WithCancel(context.WithValue(t.Context(), requestID{}, 100+id))
			assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(ctx, "a", load)))
			cancel()
		}
		time.Sleep(time.Minute)
		assert.Equal(t, map[string]int{"a": 101}, maps.Collect(c.All()))
		assert.EqualValues(t, 1, c.Stats().Loads)
	})
	bubble(t, "passes over a TTL that is too short for it", func(t *testing.T) {
		c := open(t, options{RefreshAhead: time.Minute})
		require.NoError(t, c.SetWithTTL("a", 1, time.Second))
		assert.Equal(t, outcome{1, nil}, <-beginLoad(t.Context(), c, "a", giving(2, nil)))
		assert.Zero(t, c.Stats().Loads)
	})
	bubble(t, "serves an expired value to Load alone, and for a while", func(t *testing.T) {
		var d diary
		c, source := open(t, options{TTL: time.Minute, StaleWhileRefresh: time.Hour, OnError: d.failed}), newSlow()
		require.NoError(t, c.Set("a", 1))
		time.Sleep(30 * time.Minute)
		_, ok := c.Get("a")
		assert.False(t, ok)
		for _, end := range []func(){func() { source.answer(0, errDown) }, func() { time.Sleep(2 * time.Minute) }, func() { source.answer(2, nil) }} {
			assert.Equal(t, outcome{1, nil}, <-beginLoad(t.Context(), c, "a", source.load))
			assert.Equal(t, outcome{1, nil}, <-beginLoad(t.Context(), c, "a", source.load))
			end()
		}
		assert.EqualValues(t, 3, source.calls.Load())
		assert.Equal(t, []string{"[a the source is down]", "[a context deadline exceeded]"}, d.take())
		assert.Equal(t, map[string]int{"a": 2}, maps.Collect(c.All()))

		time.Sleep(time.Minute + time.Hour)
		assert.Equal(t, outcome{3, nil}, outcomeOf(c.Load(t.Context(), "a", giving(3, nil))))
		time.Sleep(time.Minute)
		assert.Equal(t, outcome{3, nil}, <-beginLoad(t.Context(), c, "a", giving(0, cache.ErrNotFound)))
		assert.Zero(t, c.Len())
	})
}

func TestStaleOnError(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		var d diary
		c, source := open(t, options{TTL: time.Minute, StaleOnError: time.Hour, OnError: d.failed}), newSlow()
		for _, key := range []string{"a", "deleted", "gone"} {
			require.NoError(t, c.Set(key, 1))
		}
		time.Sleep(time.Hour)
		assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(ctx, "a", giving(0, errDown))))
		assert.Equal(t, []string{"[a the source is down]"}, d.take())

		result := beginLoad(ctx, c, "deleted", source.load)
		assert.False(t, c.Delete("deleted"))
		source.answer(0, errDown)
		assert.Equal(t, outcome{0, errDown}, <-result)

		for _, err := range []error{cache.ErrNotFound, errDown} {
			assert.Equal(t, outcome{0, err}, outcomeOf(c.Load(ctx, "gone", giving(0, err))))
		}
		time.Sleep(time.Minute)
		assert.Equal(t, outcome{0, errDown}, outcomeOf(c.Load(ctx, "a", giving(0, errDown))))
	})
}

func TestNotFoundIsRememberedWithinTheBounds(t *testing.T) {
	for _, opts := range []options{{MaxEntries: 100}, {MaxCost: 100, Cost: own}, {MaxCost: 1 << 16, Cost: own}} {
		synctest.Test(t, func(t *testing.T) {
			var d diary
			opts.NotFoundTTL, opts.OnRemove = time.Second, d.removed
			c, none := open(t, opts), giving(0, cache.ErrNotFound)
			for _, load := range []loader{none, giving(1, nil)} {
				assert.Equal(t, outcome{0, cache.ErrNotFound}, outcomeOf(c.Load(forever, "a", load)))
			}
			_, ok := c.Get("a")
			assert.False(t, ok || c.Contains("a") || len(maps.Collect(c.All())) > 0)
			time.Sleep(time.Second)
			assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(forever, "a", giving(1, nil))))
			c.Clear()

			for i := range 3000 {
				_, _ = c.Load(forever, name(i), none)
			}
			assert.LessOrEqual(t, c.Len(), max(100, int(opts.MaxCost/32)))
			time.Sleep(time.Minute)
			assert.Zero(t, c.Len())
			assert.Equal(t, []string{"[a 1 deleted]"}, d.take())
		})
	}
}

func seeds(from, to int, last error) func(func(string, error) bool) {
	return func(yield func(string, error) bool) {
		for i := from; i < to; i++ {
			if !yield(name(i), nil) {
				return
			}
		}
		yield("last", last)
	}
}

// passing counts the keys that reach a loader.
func passing(c *cache.Cache[string, int], from, to int) (n int) {
	for i := from; i < to; i++ {
		_, _ = c.Load(forever, name(i), func(context.Context, string) (int, error) { n++; return 0, errDown })
	}
	return n
}

func TestGuard(t *testing.T) {
	c := open(t, options{GuardKeys: 100, NotFoundTTL: time.Hour})
	assert.Equal(t, errDown, c.Guard().Seed(seeds(0, 10, errDown)))
	assert.Equal(t, 100, passing(c, 0, 100))
	_, _ = c.Load(forever, name(0), giving(0, cache.ErrNotFound))

	require.NoError(t, c.Guard().Seed(seeds(0, 2000, nil)))
	assert.Equal(t, 2000, passing(c, 0, 2000), "far past its capacity")
	assert.Less(t, passing(c, -2000, 0), 60)
	assert.Greater(t, c.Stats().Guarded, int64(1940))

	var wg sync.WaitGroup
	for w, learn := range []func(string){
		c.Guard().Add,
		func(key string) { c.Delete(key) },
		func(key string) { _ = c.Set(key, 1); c.Clear() },
		func(key string) {
			_ = c.WriteThrough(forever, key, 1, func(context.Context, string, int) error { return errDown })
		},
	} {
		wg.Go(func() {
			for i := 10_000 * (w + 1); i%10_000 < 500; i++ {
				learn(name(i))
				assert.Equal(t, 1, passing(c, i, i+1))
			}
		})
	}
	wg.Wait()

	require.NoError(t, c.Guard().Seed(func(func(string, error) bool) { c.Guard().Lift() }))
	assert.Equal(t, 100, passing(c, -100, 0))
	assert.ErrorIs(t, open(t, options{}).Guard().Seed(seeds(0, 1, nil)), cache.ErrInvalid)
}

func TestMaxLoads(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c, source := open(t, options{MaxLoads: 3}), newSlow()
		for i := range 10 {
			beginLoad(ctx, c, name(i), source.load)
		}
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		assert.Equal(t, outcome{0, context.DeadlineExceeded}, outcomeOf(c.Load(brief, "impatient", source.load)))
		for i := range 10 {
			assert.EqualValues(t, min(3, 10-i), source.running.Load())
			source.answer(1, nil)
		}
		assert.EqualValues(t, 10, source.calls.Load())
	})
}

func TestBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, options{StaleOnError: time.Hour, Breaker: &gobreaker.Settings{
			Timeout:     time.Minute,
			ReadyToTrip: func(n gobreaker.Counts) bool { return n.TotalFailures == 3 },
		}})
		require.NoError(t, c.SetWithTTL("old", 1, time.Second))
		source := newSlow()
		for range 5 {
			assert.Equal(t, cache.ErrNotFound, (<-beginLoad(t.Context(), c, "a", giving(0, cache.ErrNotFound))).err)
			ctx, cancel := context.WithCancel(t.Context())
			result := beginLoad(ctx, c, "a", source.load)
			cancel()
			assert.Equal(t, context.Canceled, (<-result).err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.Equal(t, context.DeadlineExceeded, (<-beginLoad(ctx, c, "a", source.load)).err)
		assert.Equal(t, errDown, (<-beginLoad(t.Context(), c, "a", giving(0, errDown))).err)
		assert.ErrorContains(t, (<-beginLoad(t.Context(), c, "a", func(context.Context, string) (int, error) { panic("boom") })).err, "boom")

		assert.Equal(t, outcome{0, gobreaker.ErrOpenState}, outcomeOf(c.Load(t.Context(), "a", giving(2, nil))))
		assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(t.Context(), "old", giving(2, nil))))
		time.Sleep(2 * time.Minute)
		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Load(t.Context(), "old", giving(2, nil))))
	})
}

func TestWriteThrough(t *testing.T) {
	bubble(t, "takes turns", func(t *testing.T) {
		c := open(t, options{})
		var row atomic.Int64
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() {
				assert.NoError(t, c.WriteThrough(t.Context(), "a", i, func(_ context.Context, _ string, value int) error {
					row.Store(int64(value))
					time.Sleep(time.Duration(100-value) * time.Second) // the reply is slow
					return nil
				}))
			})
			synctest.Wait()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.Equal(t, context.DeadlineExceeded, c.WriteThrough(ctx, "a", -1, func(context.Context, string, int) error { return errDown }))
		wg.Wait()
		assert.Equal(t, map[string]int{"a": int(row.Load())}, maps.Collect(c.All()))
	})
	bubble(t, "deletes when in doubt", func(t *testing.T) {
		c := open(t, options{MaxCost: 10, Cost: own})
		nothing := func(context.Context, string, int) error { return nil }
		for _, doubt := range []struct {
			value int
			write func(context.Context, string, int) error
			err   error
		}{
			{2, func(context.Context, string, int) error { return errDown }, errDown},
			{2, func(context.Context, string, int) error { c.Delete("a"); return nil }, nil},
			{2, func(context.Context, string, int) error { return c.Set("a", 3) }, nil},
			{2, func(ctx context.Context, key string, _ int) error { return c.WriteThrough(ctx, key, 3, nothing) }, cache.ErrCycle},
			{11, nothing, nil},
		} {
			require.NoError(t, c.WriteThrough(t.Context(), "a", 1, nothing))
			require.True(t, c.Contains("a"))
			assert.Equal(t, doubt.err, c.WriteThrough(t.Context(), "a", doubt.value, doubt.write))
			assert.Zero(t, c.Len())
		}
		require.NoError(t, c.Set("a", 1))
		assert.Panics(t, func() {
			_ = c.WriteThrough(t.Context(), "a", 2, func(context.Context, string, int) error { panic("boom") })
		})
		assert.Zero(t, c.Len())
		assert.NoError(t, c.WriteThrough(t.Context(), "a", 1, nothing))
	})
}

func TestDeleteTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, options{})
		require.NoError(t, c.Set("a", 1))
		c.DeleteTwice("a", time.Second)
		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Load(t.Context(), "a", giving(2, nil))))
		time.Sleep(999 * time.Millisecond)
		assert.True(t, c.Contains("a"))
		time.Sleep(2 * time.Millisecond)
		assert.False(t, c.Contains("a"))
	})
}

func TestALoaderThatLoadsCanCloseTheBreaker(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c := open(t, options{Breaker: &gobreaker.Settings{ReadyToTrip: func(gobreaker.Counts) bool { return true }}})
		nested := func(ctx context.Context, _ string) (int, error) { return c.Load(ctx, "part", giving(1, nil)) }
		assert.Equal(t, outcome{0, errDown}, outcomeOf(c.Load(ctx, "a", giving(0, errDown))))
		assert.Equal(t, outcome{0, gobreaker.ErrOpenState}, outcomeOf(c.Load(ctx, "a", nested)))
		time.Sleep(time.Hour)
		assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(ctx, "a", nested)))
	})
}

func TestAContextThatOutlivesItsLoaderObeysMaxLoads(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c, source := open(t, options{MaxLoads: 1}), newSlow()
		kept := make(chan context.Context, 1)
		<-beginLoad(ctx, c, "a", func(ctx context.Context, _ string) (int, error) { kept <- context.WithoutCancel(ctx); return 1, nil })
		beginLoad(ctx, c, "b", source.load)
		beginLoad(<-kept, c, "c", source.load)
		assert.EqualValues(t, 1, source.running.Load())
	})
}

func TestABulkNotFoundSparesTheKeysThatWereFound(t *testing.T) {
	c := open(t, options{NotFoundTTL: time.Hour})
	values, err := c.LoadMany(forever, []string{"a", "b"}, func(context.Context, []string) (map[string]int, error) {
		return map[string]int{"a": 1}, cache.ErrNotFound
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"a": 1}, values)
	assert.Equal(t, outcome{1, nil}, outcomeOf(c.Load(forever, "a", giving(2, nil))))
	assert.Equal(t, outcome{0, cache.ErrNotFound}, outcomeOf(c.Load(forever, "b", giving(2, nil))))
}

func TestNotFoundPaysForItsKey(t *testing.T) {
	type key struct{ parts [1]any }
	c := open(t, cache.Options[key, int]{MaxCost: 4 << 20, Cost: func(key, int) int64 { return 1 }, NotFoundTTL: time.Hour})
	for _, length := range []int{2000, 1 << 20} {
		_, err := c.Load(forever, key{[1]any{string(make([]byte, length))}}, func(context.Context, key) (int, error) { return 0, cache.ErrNotFound })
		assert.Equal(t, cache.ErrNotFound, err)
		assert.Equal(t, 2000+cache.Overhead[key, int](), c.Stats().Cost)
	}
}
