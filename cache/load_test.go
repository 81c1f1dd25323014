package cache_test

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

func TestACrowdCausesOneLoad(t *testing.T) {
	crowd := 10_000
	if testing.Short() {
		crowd = 2000
	}
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c := open(t, options{})
		var calls, right atomic.Int32
		var wg sync.WaitGroup
		for i := range crowd {
			wg.Go(func() {
				time.Sleep(time.Duration(i%2) * time.Second) // half arrive just as it ends
				value, err := c.Load(ctx, "a", func(context.Context, string) (int, error) {
					time.Sleep(time.Second)
					return int(calls.Add(1)), nil
				})
				if value == 1 && err == nil {
					right.Add(1)
				}
			})
		}
		wg.Wait()
		assert.EqualValues(t, 1, calls.Load())
		assert.EqualValues(t, crowd, right.Load())
	})
}

func TestCallersWhoLeave(t *testing.T) {
	bubble(t, "do not stop the load for others", func(t *testing.T) {
		c, source := open(t, options{}), newSlow()
		ctx, cancel := context.WithCancel(t.Context())
		first, second := beginLoad(ctx, c, "a", source.load), beginLoad(t.Context(), c, "a", source.load)
		cancel()
		assert.Equal(t, outcome{0, context.Canceled}, <-first)
		source.answer(7, nil)
		assert.Equal(t, outcome{7, nil}, <-second)
		assert.True(t, c.Contains("a"))
	})
	bubble(t, "cancel it and free the key once all have", func(t *testing.T) {
		c := open(t, options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var cause atomic.Value
		_, err := c.Load(ctx, "a", func(ctx context.Context, _ string) (int, error) {
			<-ctx.Done()
			cause.Store(context.Cause(ctx))
			time.Sleep(time.Hour)
			return 1, nil
		})
		assert.Equal(t, context.DeadlineExceeded, err)
		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Load(t.Context(), "a", giving(2, nil))))
		time.Sleep(2 * time.Hour)
		assert.Equal(t, context.DeadlineExceeded, cause.Load())
		assert.Equal(t, map[string]int{"a": 2}, maps.Collect(c.All()))
	})
	bubble(t, "do not leave a hung load to block a busy key", func(t *testing.T) {
		c, source := open(t, options{}), newSlow()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		beginLoad(ctx, c, "a", source.load)
		assert.Equal(t, outcome{0, context.DeadlineExceeded}, outcomeOf(c.Load(forever, "a", source.load)))
		assert.Equal(t, time.Hour+time.Minute, time.Since(start))
		synctest.Wait()
		assert.Zero(t, source.running.Load())
		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Load(forever, "a", giving(2, nil))))
	})
}

func TestFailuresReachEveryCallerAndAreNotCached(t *testing.T) {
	for want, fail := range map[string]func() error{
		"is down":     func() error { return errDown },
		"panic: boom": func() error { panic("boom") },
		"Goexit":      func() error { runtime.Goexit(); return nil },
	} {
		bothWays(t, func(t *testing.T, ctx context.Context) {
			c := open(t, options{NotFoundTTL: time.Hour, MaxLoads: 1})
			load := func(context.Context, string) (int, error) { time.Sleep(time.Second); return 1, fail() }
			first, second := beginLoad(ctx, c, "a", load), beginLoad(ctx, c, "a", load)
			got := <-second
			assert.ErrorContains(t, got.err, want)
			assert.Zero(t, got.value)
			if want != "Goexit" || ctx != forever { // or else it ends the caller's own goroutine
				assert.Equal(t, got, <-first)
			}
			assert.Equal(t, outcome{2, nil}, outcomeOf(c.Load(ctx, "a", giving(2, nil))))
			assert.Equal(t, cache.Stats{Entries: 1, Misses: 3, Loads: 2, LoadErrors: 1}, c.Stats())
		})
	}
}

func TestInvalidationDefeatsALoad(t *testing.T) {
	for _, change := range []struct {
		do   func(*cache.Cache[string, int])
		then int
	}{
		{func(c *cache.Cache[string, int]) { c.Delete("a") }, 2},
		{func(c *cache.Cache[string, int]) { c.Clear() }, 2},
		{func(c *cache.Cache[string, int]) { _ = c.Set("a", 3) }, 3},
		{func(c *cache.Cache[string, int]) {
			_ = c.WriteThrough(forever, "a", 4, func(context.Context, string, int) error { return nil })
		}, 4},
	} {
		bothWays(t, func(t *testing.T, ctx context.Context) {
			c, source := open(t, options{}), newSlow()
			first, second := beginLoad(ctx, c, "a", source.load), beginLoad(ctx, c, "a", source.load)
			change.do(c)
			assert.Equal(t, outcome{change.then, nil}, outcomeOf(c.Load(ctx, "a", giving(2, nil))))
			source.answer(1, nil)
			assert.Equal(t, []outcome{{1, nil}, {1, nil}}, []outcome{<-first, <-second})
			assert.Equal(t, map[string]int{"a": change.then}, maps.Collect(c.All()))
		})
	}
}

func TestLoadersThatLoad(t *testing.T) {
	// follow loads the key that next names, after a pause in which other loads start.
	follow := func(c *cache.Cache[string, int], next map[string]string) (load loader) {
		load = func(ctx context.Context, key string) (int, error) {
			if time.Sleep(time.Second); next[key] == "" {
				return 0, nil
			}
			n, err := c.Load(context.WithoutCancel(ctx), next[key], load)
			return n + 1, err
		}
		return load
	}
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c := open(t, options{})
		load := follow(c, map[string]string{"self": "self", "a": "b", "b": "c", "c": "a"})
		for _, result := range []<-chan outcome{beginLoad(ctx, c, "self", load), beginLoad(ctx, c, "a", load), beginLoad(ctx, c, "b", load)} {
			assert.Equal(t, cache.ErrCycle, (<-result).err)
		}

		c = open(t, options{MaxLoads: 1})
		load = follow(c, map[string]string{"a": "b", "b": "c"})
		holder, queued := beginLoad(ctx, c, "a", load), beginLoad(ctx, c, "b", load)
		assert.Equal(t, []outcome{{2, nil}, {1, nil}}, []outcome{<-holder, <-queued})
	})
}

func TestALoaderSetsItsOwnTTL(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c := open(t, options{TTL: time.Minute})
		ttls := map[string]time.Duration{"second": time.Second, "never": 0, "unstored": -1}
		values, err := c.LoadMany(ctx, []string{"second", "never", "unstored", "usual"}, func(ctx context.Context, _ []string) (map[string]int, error) {
			for key, ttl := range ttls {
				c.SetLoadTTL(ctx, key, ttl)
			}
			c.SetLoadTTL(forever, "usual", -1)
			return map[string]int{"second": 1, "never": 1, "unstored": 1, "usual": 1}, nil
		})
		require.NoError(t, err)
		assert.Len(t, values, 4)
		for _, want := range [][]string{{"never", "second", "usual"}, {"never", "usual"}, {"never"}} {
			assert.Equal(t, want, slices.Sorted(maps.Keys(maps.Collect(c.All()))))
			time.Sleep(30 * time.Second)
		}
	})
}

func TestAValueTooLargeToStoreIsStillReturned(t *testing.T) {
	c := open(t, options{MaxCost: 10, Cost: own})
	assert.Equal(t, outcome{11, nil}, outcomeOf(c.Load(t.Context(), "a", giving(11, nil))))
	assert.Zero(t, c.Len())
}

func TestLoadMany(t *testing.T) {
	type result struct {
		values map[string]int
		err    error
	}
	var d diary
	start := func(ctx context.Context, c *cache.Cache[string, int], err error, keys ...string) <-chan result {
		return begin(func() result {
			values, err := c.LoadMany(ctx, keys, func(ctx context.Context, keys []string) (map[string]int, error) {
				d.note(keys)
				select {
				case <-time.After(time.Second):
				case <-ctx.Done():
					d.note("cancelled")
				}
				return map[string]int{"a": 1, "b": 2, "c": 3, "unasked": 9}, err
			})
			return result{values, err}
		})
	}
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c, source := open(t, options{NotFoundTTL: time.Hour}), newSlow()
		require.NoError(t, c.Set("cached", 5))
		single := beginLoad(ctx, c, "single", source.load)
		first := start(ctx, c, nil, "a", "cached", "a", "single", "gone", "b")
		second, joiner := start(ctx, c, errDown, "b", "c"), beginLoad(ctx, c, "gone", source.load)
		source.answer(6, nil)

		assert.Equal(t, outcome{6, nil}, <-single)
		assert.Equal(t, result{map[string]int{"a": 1, "b": 2, "cached": 5, "single": 6}, nil}, <-first)
		assert.Equal(t, result{map[string]int{"b": 2}, errDown}, <-second)
		assert.Equal(t, outcome{0, cache.ErrNotFound}, <-joiner)
		assert.Equal(t, result{map[string]int{"a": 1}, nil}, <-start(ctx, c, nil, "a", "gone"))
		assert.Equal(t, []string{"[[a gone b]]", "[[c]]"}, d.take())
		assert.False(t, c.Contains("unasked") || c.Contains("c"))
	})
	bubble(t, "runs while any key is wanted", func(t *testing.T) {
		c := open(t, options{})
		ctx, cancel := context.WithCancel(t.Context())
		first, joiner := start(ctx, c, nil, "a", "b"), beginLoad(t.Context(), c, "b", giving(0, errDown))
		alone := start(ctx, c, nil, "c")
		cancel()
		assert.Equal(t, []error{context.Canceled, context.Canceled}, []error{(<-first).err, (<-alone).err})
		assert.Equal(t, outcome{2, nil}, <-joiner)
		assert.Equal(t, []string{"[[a b]]", "[[c]]", "[cancelled]"}, d.take())
	})
	bubble(t, "refreshes in one call", func(t *testing.T) {
		c := open(t, options{TTL: time.Minute, StaleWhileRefresh: time.Hour})
		require.NoError(t, c.Set("a", 0))
		require.NoError(t, c.Set("b", 0))
		time.Sleep(time.Minute)
		assert.Equal(t, result{map[string]int{"a": 0, "b": 0}, nil}, <-start(t.Context(), c, nil, "a", "b", "a"))
		time.Sleep(2 * time.Second)
		assert.Equal(t, map[string]int{"a": 1, "b": 2}, maps.Collect(c.All()))
		assert.Equal(t, []string{"[[a b]]"}, d.take())
	})
}

func TestWarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := open(t, cache.Options[int, int]{}), time.Now()
		load := func(_ context.Context, key int) (int, error) {
			time.Sleep(time.Second)
			return key, map[int]error{3: fmt.Errorf("row: %w", cache.ErrNotFound), 150: errDown}[key]
		}
		upTo := func(n int) func(func(int) bool) {
			return func(yield func(int) bool) {
				for i := 0; i < n && yield(i); {
					i++
				}
			}
		}
		require.NoError(t, c.Warm(t.Context(), upTo(100), 4, load))
		assert.Equal(t, 25*time.Second, time.Since(start))
		assert.Equal(t, 99, c.Len())

		err := c.Warm(t.Context(), upTo(900), 4, load)
		assert.ErrorIs(t, err, errDown)
		assert.ErrorContains(t, err, "150")
		assert.Less(t, c.Len(), 160)
		assert.ErrorIs(t, c.Warm(t.Context(), upTo(1), 0, load), cache.ErrInvalid)
	})
}

func TestAWriteThroughSetsItsOwnTTL(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		c := open(t, options{TTL: time.Minute})
		for key, ttl := range map[string]time.Duration{"second": time.Second, "never": 0, "unstored": -1} {
			require.NoError(t, c.WriteThrough(ctx, key, 1, func(ctx context.Context, _ string, _ int) error {
				c.SetLoadTTL(ctx, key, ttl)
				c.SetLoadTTL(forever, key, time.Minute)
				return nil
			}))
		}
		for _, want := range [][]string{{"never", "second"}, {"never"}} {
			assert.Equal(t, want, slices.Sorted(maps.Keys(maps.Collect(c.All()))))
			time.Sleep(time.Hour)
		}
	})
}
