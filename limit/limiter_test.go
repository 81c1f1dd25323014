package limit_test

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/limit"
)

var algorithms = []limit.Algorithm{limit.TokenBucket, limit.FixedWindow, limit.SlidingWindow}

// forEach runs a test for each algorithm, on a fake clock.
func forEach(t *testing.T, test func(*testing.T, limit.Algorithm)) {
	for _, a := range algorithms {
		t.Run(a.String(), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, a) }) })
	}
}

func newLimiter(t *testing.T, o limit.Options) *limit.Limiter {
	l, err := limit.New(o)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

func allowed(t *testing.T, l *limit.Limiter, key string) bool {
	d, err := l.Allow(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return d.Allowed
}

func errOf[T any](_ T, err error) error { return err }

var errNetwork = errors.New("network down")

// flaky is a back end behind a bad network.
type flaky struct {
	limit.Meter
	calls           atomic.Int64
	hang, loseReply atomic.Bool
}

func (f *flaky) Open(r limit.Rule) (_ limit.Meter, err error) {
	f.Meter, err = limit.Local{}.Open(r)
	return f, err
}

func (f *flaky) Take(ctx context.Context, key string, cost int) (limit.Decision, error) {
	if f.calls.Add(1); f.hang.Load() {
		<-ctx.Done()
	}
	d, err := f.Meter.Take(ctx, key, cost)
	if f.loseReply.Load() {
		return d, errNetwork
	}
	return d, err
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]limit.Options{
		"Limit is 0":           {Per: 1},
		"Limit is -1":          {Limit: -1, Per: 1},
		"Per is 0s":            {Limit: 1},
		"at most 100 years":    {Limit: 1, Per: math.MaxInt64},
		"Burst is -1":          {Limit: 1, Per: 1, Burst: -1},
		"Burst is for":         {Limit: 1, Per: 1, Burst: 2, Algorithm: limit.FixedWindow},
		"over 100 years":       {Limit: 1, Per: time.Hour, Burst: math.MaxInt},
		"Algorithm 3":          {Limit: 1, Per: 1, Algorithm: 3},
		"Timeout is -1ns":      {Limit: 1, Per: 1, Timeout: -1},
		"MaxMemory is 64, and": {Limit: 1, Per: 1, Backend: limit.Local{MaxMemory: 64}},
	} {
		assert.ErrorContains(t, errOf(limit.New(o)), want)
	}
}

func TestImpossibleCosts(t *testing.T) {
	l := newLimiter(t, limit.Options{Limit: 10, Per: time.Hour, Burst: 3})
	for _, cost := range []int{-1, 4, math.MaxInt, math.MinInt} {
		assert.ErrorIs(t, errOf(l.AllowN(t.Context(), "k", cost)), limit.ErrCost)
		assert.ErrorIs(t, l.WaitN(t.Context(), "k", cost), limit.ErrCost)
	}
	assert.NoError(t, l.WaitN(t.Context(), "k", 3))
}

func TestNoDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, begin := newLimiter(t, limit.Options{Limit: 7, Per: time.Second, Burst: 2}), time.Now()
		for range 2 + 7*1000 {
			require.NoError(t, l.Wait(t.Context(), "k"))
		}
		assert.Equal(t, 1000*time.Second, time.Since(begin))
	})
}

func TestWaitersGoInOrderWithoutAHerd(t *testing.T) {
	forEach(t, func(t *testing.T, a limit.Algorithm) {
		const n = 1000
		b := new(flaky)
		l, begin := newLimiter(t, limit.Options{Algorithm: a, Limit: 1, Per: time.Second, Backend: b}), time.Now()
		var wg sync.WaitGroup
		for i := range n {
			wg.Go(func() {
				assert.NoError(t, l.Wait(t.Context(), "k"))
				assert.Equal(t, time.Duration(i)*time.Second, time.Since(begin))
			})
			synctest.Wait()
		}
		assert.NoError(t, l.Wait(t.Context(), "another"))
		assert.Zero(t, time.Since(begin))
		wg.Wait()
		assert.LessOrEqual(t, b.calls.Load(), int64(2*n+1))
	})
}

func TestWaiterThatGivesUpSpendsNothing(t *testing.T) {
	forEach(t, func(t *testing.T, a limit.Algorithm) {
		l, begin := newLimiter(t, limit.Options{Algorithm: a, Limit: 1, Per: time.Minute}), time.Now()
		require.True(t, allowed(t, l, "k"))
		short, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		assert.ErrorIs(t, l.Wait(short, "k"), context.DeadlineExceeded)
		assert.Zero(t, time.Since(begin))

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		for range 2 {
			go func() { assert.ErrorIs(t, l.Wait(ctx, "k"), context.Canceled) }()
		}
		synctest.Wait()
		assert.NoError(t, l.Wait(t.Context(), "k"))
		assert.Equal(t, time.Minute, time.Since(begin))
	})
}

func TestFailingBackEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := new(flaky)
		l, begin := newLimiter(t, limit.Options{Limit: 1, Per: time.Minute, Backend: b}), time.Now()
		b.loseReply.Store(true)
		d, err := l.Allow(t.Context(), "k")
		assert.ErrorIs(t, err, errNetwork)
		assert.Zero(t, d)
		b.loseReply.Store(false)

		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() { assert.ErrorContains(t, l.Wait(t.Context(), "k"), "back end") })
		}
		synctest.Wait()
		b.hang.Store(true)
		wg.Wait()
		assert.Equal(t, time.Minute+time.Second, time.Since(begin), "one timeout for the whole line")
		b.hang.Store(false)
		assert.NoError(t, l.Wait(t.Context(), "k"))
	})
}

func TestClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := new(flaky), context.Background()
		for _, backend := range []limit.Backend{nil, b} {
			l, begin := newLimiter(t, limit.Options{Limit: 1, Per: time.Minute, Backend: backend}), time.Now()
			require.True(t, allowed(t, l, "k"))
			var wg sync.WaitGroup
			for range 3 {
				wg.Go(func() { assert.ErrorIs(t, l.Wait(ctx, "k"), limit.ErrClosed) })
			}
			if synctest.Wait(); backend != nil {
				b.hang.Store(true)
				wg.Go(func() { assert.ErrorIs(t, errOf(l.Allow(ctx, "k")), limit.ErrClosed) })
				synctest.Wait()
			}
			require.NoError(t, l.Close())
			wg.Wait()
			assert.ErrorIs(t, errOf(l.Allow(ctx, "new")), limit.ErrClosed)
			assert.Zero(t, time.Since(begin))
		}
	})
}
