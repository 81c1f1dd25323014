package cache_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

type modelled struct {
	serial int
	ttl    time.Duration
	ends   time.Time
}

func (m modelled) live() bool { return m.ttl == 0 || time.Now().Before(m.ends) }

// checkModel runs random calls against a map, which learns of evictions and sweeps from OnRemove.
func checkModel[V any](t *testing.T, seed uint64, opts cache.Options[int, V], wrap func(int) V, serialOf func(V) int) {
	var mu sync.Mutex
	model, stored := map[int]modelled{}, map[int]modelled{} // by key, and by serial until removed
	opts.OnRemove = func(key int, value V, why cache.Reason) {
		mu.Lock()
		defer mu.Unlock()
		m, ok := stored[serialOf(value)]
		assert.True(t, ok, "each value is removed once")
		assert.Equal(t, !m.live(), why == cache.Expired)
		if delete(stored, m.serial); model[key].serial == m.serial {
			assert.NotEqual(t, cache.Replaced, why)
			delete(model, key)
		}
	}
	c, rng := open(t, opts), rand.New(rand.NewPCG(seed, 0))
	write := func(key, serial int, ttl time.Duration) V {
		model[key] = modelled{serial, ttl, time.Now().Add(ttl)}
		stored[serial] = model[key]
		return wrap(serial)
	}
	for serial := 1; serial <= 6000; serial++ {
		key := rng.IntN(1500)
		m, live := model[key]
		live = live && m.live()
		read := func(value V, ok bool) {
			if ok != live || ok && serialOf(value) != m.serial {
				t.Fatalf("call %d: key %d gave %v, and the model has %v", serial, key, ok, m)
			}
			if live && opts.Sliding {
				write(key, m.serial, m.ttl)
			}
		}
		switch n := rng.IntN(4000); {
		case n == 0:
			c.Clear()
			require.Empty(t, model)
		case n < 10:
			want, got := map[int]int{}, map[int]int{}
			for key, m := range model {
				if m.live() {
					want[key] = m.serial
				}
			}
			for key, value := range c.All() {
				got[key] += serialOf(value)
			}
			require.Equal(t, want, got)
		case n < 200:
			mu.Lock() // orders this goroutine's changes before a sweep's
			pause := time.Duration(rng.IntN(60)) * time.Millisecond
			mu.Unlock()
			time.Sleep(pause)
			synctest.Wait()
		case n < 500:
			require.Equal(t, live, c.Delete(key))
		case n < 1400:
			read(c.Get(key))
		case n < 2200:
			loaded := false
			value, err := c.Load(forever, key, func(context.Context, int) (V, error) { loaded = true; return write(key, serial, opts.TTL), nil })
			require.NoError(t, err)
			read(value, !loaded)
		default:
			ttl := time.Duration(rng.IntN(4)*rng.IntN(1000)) * time.Millisecond
			require.NoError(t, c.SetWithTTL(key, write(key, serial, ttl), ttl))
			require.True(t, c.Contains(key))
		}
		if c.Len() != len(model) || len(stored) != len(model) || len(model) > opts.MaxEntries {
			t.Fatalf("call %d: %d entries, and the model has %d of %d", serial, c.Len(), len(model), len(stored))
		}
	}
	var cost int64
	for key, m := range model {
		if opts.Cost != nil {
			cost += opts.Cost(key, wrap(m.serial))
		}
	}
	stats := c.Stats()
	assert.Equal(t, cost, stats.Cost)
	assert.LessOrEqual(t, cost, opts.MaxCost)
	assert.Positive(t, stats.Evictions*stats.Expirations)
	require.NoError(t, c.Close())
	assert.Empty(t, stored)
}

func TestAgainstAModel(t *testing.T) {
	same := func(n int) int { return n }
	for seed, opts := range []cache.Options[int, int]{
		{MaxEntries: 40},
		{MaxEntries: 512, TTL: 3 * time.Second},
		{MaxEntries: 300, TTL: time.Second, Sliding: true, StaleOnError: time.Second},
		{MaxEntries: 1100, MaxCost: 20_000, Cost: func(_, n int) int64 { return int64(1 + n%10*(n%97)) }},
	} {
		bubble(t, fmt.Sprint(seed), func(t *testing.T) { checkModel(t, uint64(seed), opts, same, same) })
	}
	bubble(t, "large values", func(t *testing.T) {
		type large [40]int
		checkModel(t, 9, cache.Options[int, large]{MaxEntries: 200}, func(n int) large { return large{39: n} }, func(v large) int { return v[39] })
	})
}

// together runs a step on several goroutines, so many times each.
func together(times int, step func(rng *rand.Rand)) {
	var wg sync.WaitGroup
	for seed := range uint64(6) {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(seed, 1))
			for range times {
				step(rng)
			}
		})
	}
	wg.Wait()
}

// Rows only count up, so a read is stale if it is below one whose invalidation had returned before the read began.
func TestNoReadIsOlderThanAFinishedInvalidation(t *testing.T) {
	var rows, settled [4]atomic.Int64
	c := open(t, cache.Options[int, int64]{MaxEntries: 3, TTL: 2 * time.Millisecond, RefreshAhead: time.Millisecond, StaleWhileRefresh: time.Hour, MaxLoads: 3})
	load := func(_ context.Context, key int) (int64, error) {
		defer runtime.Gosched()
		return rows[key].Load(), nil
	}
	var writing [len(rows)]sync.Mutex
	together(3000, func(rng *rand.Rand) {
		key, ctx := rng.IntN(len(rows)), []context.Context{forever, t.Context()}[rng.IntN(2)]
		floor := settled[key].Load()
		switch n := rng.IntN(20); {
		case n < 4:
			writing[key].Lock()
			defer writing[key].Unlock()
			next := rows[key].Load() + 1
			if n == 0 {
				assert.NoError(t, c.WriteThrough(ctx, key, next, func(context.Context, int, int64) error { rows[key].Store(next); runtime.Gosched(); return nil }))
			} else if rows[key].Store(next); n == 1 {
				c.Clear()
			} else {
				c.Delete(key)
			}
			settled[key].Store(next)
		case n < 8:
			values, err := c.LoadMany(ctx, []int{rng.IntN(len(rows)), key}, func(ctx context.Context, keys []int) (map[int]int64, error) {
				values := map[int]int64{}
				for _, key := range keys {
					values[key], _ = load(ctx, key)
				}
				return values, nil
			})
			assert.NoError(t, err)
			assert.GreaterOrEqual(t, values[key], floor)
		case n < 10:
			ctx, cancel := context.WithCancel(ctx)
			go cancel()
			if value, err := c.Load(ctx, key, load); err == nil {
				assert.GreaterOrEqual(t, value, floor)
			}
		default:
			value, err := c.Load(ctx, key, load)
			assert.NoError(t, err)
			assert.GreaterOrEqual(t, value, floor)
		}
	})
}

func TestBoundsHoldUnderContention(t *testing.T) {
	const maxEntries, maxCost = 2048, 40_000
	var held atomic.Int64
	c := open(t, cache.Options[int, int64]{
		MaxEntries: maxEntries, MaxCost: maxCost, Cost: func(_ int, cost int64) int64 { return cost },
		OnRemove: func(_ int, cost int64, _ cache.Reason) { held.Add(-cost) },
	})
	together(8000, func(rng *rand.Rand) {
		key, cost := rng.IntN(5000), 1+rng.Int64N(30)
		if rng.IntN(2000) == 0 {
			cost = maxCost - rng.Int64N(1000)
		}
		switch rng.IntN(8) {
		case 0:
			c.Delete(key)
		case 1, 2:
			c.Get(key)
		case 3:
			if s := c.Stats(); s.Entries > maxEntries || s.Cost > maxCost {
				t.Errorf("past a bound: %+v", s)
			}
		default:
			held.Add(cost)
			assert.NoError(t, c.Set(key, cost))
		}
	})
	entries, sum := maps.Collect(c.All()), int64(0)
	for _, cost := range entries {
		sum += cost
	}
	assert.Equal(t, []int64{sum, sum, int64(len(entries))}, []int64{held.Load(), c.Stats().Cost, int64(c.Len())})
}
