package cache_test

import (
	"context"
	"maps"
	"math"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

func TestNewNamesTheBadOption(t *testing.T) {
	for field, opts := range map[string]options{
		"MaxEntries or": {},
		"MaxEntries is": {MaxEntries: -1},
		"MaxCost and":   {MaxCost: 1},
		"Cost need":     {MaxEntries: 1, Cost: own},
		"TTL":           {MaxEntries: 1, TTL: -1},
		"Jitter":        {MaxEntries: 1, Jitter: math.NaN()},
		"Sliding":       {MaxEntries: 1, Sliding: true, RefreshAhead: 1},
		"RefreshAhead":  {MaxEntries: 1, TTL: 1, RefreshAhead: 1},
		"GuardKeys":     {MaxEntries: 1, GuardKeys: math.MaxInt},
	} {
		_, err := cache.New(opts)
		assert.ErrorIs(t, err, cache.ErrInvalid)
		assert.ErrorContains(t, err, field)
	}
}

func TestACacheHoldsExactlyItsBound(t *testing.T) {
	for _, bound := range []int{1, 2, 7, 100, 512, 20_000} {
		c := open(t, cache.Options[int, int]{MaxEntries: bound})
		for i := range 2*bound + 100 {
			require.NoError(t, c.Set(i, -i))
			if value, ok := c.Get(i); !ok || value != -i || c.Len() != min(i+1, bound) {
				t.Fatalf("after key %d of %d: got %d, %v, with %d entries", i, bound, value, ok, c.Len())
			}
		}
		assert.Len(t, maps.Collect(c.All()), bound)
		assert.Equal(t, cache.Stats{Entries: bound, Hits: int64(2*bound + 100), Evictions: int64(bound + 100)}, c.Stats())
	}
}

func TestALargeValueEvictsOnlyIfItCanFit(t *testing.T) {
	const mebibyte = 1 << 20
	c := open(t, options{MaxCost: 64 * mebibyte, Cost: own})
	for i := range 1024 {
		require.NoError(t, c.Set(name(i), mebibyte/16))
	}
	assert.ErrorIs(t, c.Set(name(0), 100*mebibyte), cache.ErrTooLarge)
	assert.Len(t, maps.Collect(c.All()), 1024)

	require.NoError(t, c.Set("large", 10*mebibyte))
	assert.Equal(t, 1024-160+1, c.Len())
	require.NoError(t, c.Set("large", 64*mebibyte))
	assert.Equal(t, map[string]int{"large": 64 * mebibyte}, maps.Collect(c.All()))
}

func TestEntriesOfNoCostAreBoundedToo(t *testing.T) {
	c := open(t, options{MaxCost: 10, Cost: own})
	for i := range 100 {
		require.NoError(t, c.Set(name(i), -i))
	}
	assert.Equal(t, 10, c.Len())
}

func TestExpiry(t *testing.T) {
	bubble(t, "is exact though no sweep has come", func(t *testing.T) {
		var d diary
		c := open(t, options{TTL: 3 * time.Second, OnRemove: d.removed})
		require.NoError(t, c.Set("a", 1))
		require.NoError(t, c.SetWithTTL("decoy", 0, 2990*time.Millisecond)) // the sweeper rests after it
		time.Sleep(2999 * time.Millisecond)
		assert.True(t, c.Contains("a"))
		assert.Equal(t, []string{"[decoy 0 expired]"}, d.take())

		time.Sleep(time.Millisecond)
		_, ok := c.Get("a")
		assert.False(t, ok || c.Contains("a"))
		assert.Empty(t, maps.Collect(c.All()))
		require.Equal(t, 1, c.Len())

		require.NoError(t, c.SetWithTTL("a", 2, 0))
		time.Sleep(time.Hour)
		assert.Equal(t, []string{"[a 1 expired]"}, d.take())
		assert.True(t, c.Contains("a"))
	})
	bubble(t, "slides by the entry's own TTL", func(t *testing.T) {
		c := open(t, options{TTL: time.Minute, Sliding: true})
		require.NoError(t, c.Set("short", 1))
		require.NoError(t, c.Set("unread", 1))
		require.NoError(t, c.SetWithTTL("long", 1, time.Hour))
		for range 10 {
			time.Sleep(59 * time.Second)
			c.Get("short")
			c.Get("long")
			c.Contains("unread")
		}
		assert.Equal(t, map[string]int{"short": 1, "long": 1}, maps.Collect(c.All()))
		time.Sleep(59 * time.Minute)
		assert.Equal(t, map[string]int{"long": 1}, maps.Collect(c.All()))
		time.Sleep(2 * time.Minute)
		assert.Zero(t, c.Len())
	})
	bubble(t, "is spread by jitter, and never put off", func(t *testing.T) {
		c := open(t, options{TTL: 100 * time.Second, Jitter: 0.2})
		for i := range 1000 {
			require.NoError(t, c.Set(name(i), i))
		}
		time.Sleep(79 * time.Second)
		assert.Len(t, maps.Collect(c.All()), 1000)
		time.Sleep(11 * time.Second)
		assert.InDelta(t, 500, len(maps.Collect(c.All())), 100)
		time.Sleep(10 * time.Second)
		assert.Empty(t, maps.Collect(c.All()))
	})
	bubble(t, "takes any TTL but a negative one", func(t *testing.T) {
		c := open(t, options{StaleOnError: math.MaxInt64})
		assert.ErrorIs(t, c.SetWithTTL("a", 1, -1), cache.ErrInvalid)
		require.NoError(t, c.SetWithTTL("least", 1, 1))
		require.NoError(t, c.SetWithTTL("months", 1, 100*24*time.Hour))
		require.NoError(t, c.SetWithTTL("most", 1, math.MaxInt64))
		assert.Len(t, maps.Collect(c.All()), 3)
		time.Sleep(100*24*time.Hour - time.Millisecond)
		assert.Len(t, maps.Collect(c.All()), 2)
		time.Sleep(time.Millisecond)
		assert.Equal(t, map[string]int{"most": 1}, maps.Collect(c.All()))
	})
	bubble(t, "leaves nothing behind a bubble", func(t *testing.T) {
		c := open(t, options{TTL: time.Hour})
		require.NoError(t, c.Set("a", 1))
		time.Sleep(2 * time.Hour)
		assert.Equal(t, cache.Stats{Expirations: 1}, c.Stats())
	})
	runtime.GC()
}

func TestCallbacksAndLoopsMayUseTheCache(t *testing.T) {
	var c *cache.Cache[string, int]
	c = open(t, options{OnRemove: func(key string, value int, why cache.Reason) {
		if why == cache.Deleted && value > 0 {
			_ = c.Set("was "+key, 0)
		}
	}})
	for i := range 300 {
		require.NoError(t, c.Set(name(i), 1))
	}
	for key, value := range c.All() {
		if value > 0 {
			assert.True(t, c.Delete(key))
		}
	}
	assert.Equal(t, 300, c.Len())
	for key := range c.All() {
		assert.True(t, strings.HasPrefix(key, "was "))
	}
}

func TestKeysThatNoMapCouldHold(t *testing.T) {
	type wrapper struct{ inside [1]any }
	c := open(t, cache.Options[any, int]{GuardKeys: 10})
	require.NoError(t, c.Set(wrapper{[1]any{1.5}}, 1))
	require.NoError(t, c.Set(0.0, 2))
	for _, key := range []any{math.NaN(), []int{1}, wrapper{[1]any{func() {}}}, wrapper{[1]any{math.NaN()}}} {
		assert.ErrorIs(t, c.Set(key, 1), cache.ErrInvalid)
		_, err := c.Load(t.Context(), key, func(context.Context, any) (int, error) { return 1, nil })
		assert.ErrorIs(t, err, cache.ErrInvalid)
		_, err = c.LoadMany(t.Context(), []any{key}, func(context.Context, []any) (map[any]int, error) { return nil, nil })
		assert.ErrorIs(t, err, cache.ErrInvalid)
		assert.ErrorIs(t, c.WriteThrough(t.Context(), key, 1, func(context.Context, any, int) error { return nil }), cache.ErrInvalid)
		c.Guard().Add(key)
		_, ok := c.Get(key)
		assert.False(t, ok || c.Contains(key) || c.Delete(key))
	}
	assert.Equal(t, 2, c.Len())
	assert.True(t, c.Contains(math.Copysign(0, -1)))
}

func TestPanicsInUserFunctionsDoNoHarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		c := open(t, options{
			MaxCost: 2, TTL: time.Second,
			Cost:     func(_ string, value int) int64 { return int64(1 / value) },
			OnRemove: func(string, int, cache.Reason) { panic("removed") },
			OnError:  func(key string, err error) { d.note(key, strings.Contains(err.Error(), "panic: removed")) },
		})
		assert.Panics(t, func() { _ = c.Set("a", 0) })
		_, err := c.Load(t.Context(), "a", giving(0, nil))
		assert.ErrorContains(t, err, "divide by zero")

		require.NoError(t, c.Set("a", 1))
		require.NoError(t, c.Set("a", 1))
		time.Sleep(time.Minute)
		assert.Equal(t, []string{"[a true]", "[a true]"}, d.take())
		assert.Zero(t, c.Len())
	})
}

func TestCloseEndsAllThatIsPending(t *testing.T) {
	bothWays(t, func(t *testing.T, ctx context.Context) {
		var d diary
		c, source := open(t, options{TTL: time.Minute, RefreshAhead: 59 * time.Second, MaxLoads: 3, OnRemove: d.removed}), newSlow()
		require.NoError(t, c.Set("refreshed", 1))
		time.Sleep(2 * time.Second)
		<-beginLoad(ctx, c, "refreshed", source.load)
		defeated := beginLoad(ctx, c, "a", source.load)
		c.DeleteTwice("a", time.Hour)
		pending := []<-chan outcome{defeated, beginLoad(ctx, c, "a", source.load), beginLoad(ctx, c, "a", source.load), beginLoad(ctx, c, "queued", source.load)}
		write := func() error {
			return c.WriteThrough(ctx, "w", 1, func(context.Context, string, int) error { time.Sleep(time.Second); return nil })
		}
		writing, queued := begin(write), begin(write)

		require.NoError(t, c.Close())
		for _, result := range pending {
			assert.Equal(t, outcome{0, cache.ErrClosed}, <-result)
		}
		assert.Zero(t, source.running.Load())
		assert.EqualValues(t, 3, source.calls.Load())
		assert.Equal(t, cache.ErrClosed, <-queued)
		assert.NoError(t, <-writing)
		assert.Equal(t, []string{"[refreshed 1 deleted]"}, d.take())

		assert.Equal(t, cache.ErrClosed, c.Set("a", 1))
		assert.Equal(t, outcome{0, cache.ErrClosed}, outcomeOf(c.Load(ctx, "a", source.load)))
		assert.Zero(t, c.Len())
	})
}

func TestReadsAndWritesDoNotAllocate(t *testing.T) {
	for _, opts := range []options{{}, {TTL: time.Hour, OnRemove: func(string, int, cache.Reason) {}}, {Sliding: true, TTL: time.Hour, GuardKeys: 10}} {
		c, load := open(t, opts), giving(1, nil)
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			_ = c.Set("a", 1)
			c.Get("a")
			c.Get("b")
			_, _ = c.Load(forever, "a", load)
		}))
	}
}

func TestLoadersAndCallbacksMayClose(t *testing.T) {
	type subject = *cache.Cache[string, int]
	for from, provoke := range map[string]func(context.Context, subject){
		"a loader": func(ctx context.Context, c subject) {
			_, _ = c.Load(ctx, "b", func(context.Context, string) (int, error) { return 1, c.Close() })
		},
		"an eviction":      func(ctx context.Context, c subject) { _, _ = c.Load(ctx, "b", giving(1, nil)) },
		"an expiry":        func(context.Context, subject) { time.Sleep(time.Hour) },
		"a failed refresh": func(ctx context.Context, c subject) { _, _ = c.Load(ctx, "a", giving(0, errDown)) },
		"Close":            func(_ context.Context, c subject) { _ = c.Close() },
	} {
		t.Run(from, func(t *testing.T) {
			bothWays(t, func(t *testing.T, ctx context.Context) {
				var c subject
				c = open(t, options{
					MaxEntries: 1, TTL: time.Minute, RefreshAhead: 59 * time.Second,
					OnRemove: func(string, int, cache.Reason) { _ = c.Close() },
					OnError:  func(string, error) { _ = c.Close() },
				})
				require.NoError(t, c.Set("a", 1))
				time.Sleep(2 * time.Second)
				provoke(ctx, c)
				time.Sleep(time.Second)
				assert.Equal(t, cache.ErrClosed, c.Set("a", 1))
			})
		})
	}
}

func TestEveryCloseFromOutsideWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := open(t, options{}), time.Now()
		_, err := c.Load(t.Context(), "a", func(context.Context, string) (int, error) {
			defer time.Sleep(time.Hour)
			return 1, c.Close()
		})
		assert.Equal(t, cache.ErrClosed, err)
		require.NoError(t, c.Close())
		assert.Equal(t, time.Hour, time.Since(start))
	})
}
