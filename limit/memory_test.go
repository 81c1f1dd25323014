package limit_test

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/limit"
)

// flood spends 1 on new keys until the limiter is full, and returns how many it took.
func flood(t *testing.T, l *limit.Limiter, prefix string) int {
	for n := 0; ; n++ {
		if d, err := l.Allow(t.Context(), prefix+strconv.Itoa(n)); !d.Allowed {
			require.ErrorIs(t, err, limit.ErrFull)
			return n
		}
	}
}

func TestFloodIsBoundedAndForgetsNothing(t *testing.T) {
	forEach(t, func(t *testing.T, a limit.Algorithm) {
		const room = 1 << 20
		l := newLimiter(t, limit.Options{Algorithm: a, Limit: 1, Per: time.Hour, Backend: limit.Local{MaxMemory: room}})
		before, long := testenv.LiveHeap(), strings.Repeat("k", 500)
		n := flood(t, l, long)
		assert.InEpsilon(t, room, testenv.LiveHeap()-before, 0.2)

		time.Sleep(time.Hour - 1)
		for i := 0; i < n; i += 7 {
			require.False(t, allowed(t, l, long+strconv.Itoa(i)))
		}
		assert.Zero(t, flood(t, l, "early"))
		time.Sleep(time.Nanosecond)
		assert.Equal(t, n, flood(t, l, "on time"), "idle keys make room without waiting for a sweep")

		time.Sleep(time.Hour + 3*time.Second)
		assert.Less(t, testenv.LiveHeap()-before, int64(room/10))
	})
}

func TestShortLivedKeysGoBeforeLongLivedOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(t, limit.Options{Limit: 1, Per: time.Second, Burst: 1e6})
		before := testenv.LiveHeap()
		for i := range 500 {
			require.NoError(t, l.WaitN(t.Context(), "heavy"+strconv.Itoa(i), 1e6))
		}
		time.Sleep(time.Minute)
		for i := range 50_000 {
			require.True(t, allowed(t, l, strconv.Itoa(i)))
		}
		full := testenv.LiveHeap() - before
		time.Sleep(3 * time.Second)
		assert.Less(t, testenv.LiveHeap()-before, full/10)
	})
}

func TestLogsAreBoundedAndGiveMemoryBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const room = 64 << 10
		l := newLimiter(t, limit.Options{Algorithm: limit.SlidingWindow, Limit: math.MaxInt, Per: time.Hour, Backend: limit.Local{MaxMemory: room}})
		keys := flood(t, l, "")
		time.Sleep(2 * time.Hour)

		n := 0
		for ; errOf(l.Allow(t.Context(), "k")) == nil; n++ {
			time.Sleep(time.Microsecond)
		}
		assert.True(t, room/64 < n && n <= room/16, "%d admissions", n)
		d, err := l.AllowN(t.Context(), "k", 0)
		require.NoError(t, err)
		assert.Equal(t, math.MaxInt-n, d.Remaining, "the call that found no room spent nothing")

		for range 4 { // in light use the key is never idle
			time.Sleep(time.Hour - time.Microsecond*time.Duration(n)/2)
			require.True(t, allowed(t, l, "k"))
		}
		assert.Greater(t, flood(t, l, ""), keys*9/10)
		time.Sleep(2 * time.Hour)
		assert.Equal(t, keys, flood(t, l, ""))
	})
}

func TestKeysAreNotKeptAndDecisionsDoNotAllocate(t *testing.T) {
	forEach(t, func(t *testing.T, a limit.Algorithm) {
		l, buffer := newLimiter(t, limit.Options{Algorithm: a, Limit: 3, Per: time.Second}), []byte("a")
		require.NoError(t, l.WaitN(t.Context(), mem.String(buffer), 3))
		buffer[0] = 'b'
		assert.False(t, allowed(t, l, "a"))
		assert.True(t, allowed(t, l, "b"))

		ctx, passed := t.Context(), 0
		assert.Zero(t, testing.AllocsPerRun(1000, func() {
			time.Sleep(time.Second / 5)
			for range 10 {
				if d, _ := l.Allow(ctx, "a"); d.Allowed {
					passed++
				}
			}
		}))
		assert.InDelta(t, 600, passed, 3)
	})
}

// Goroutines race each other, and sweeps for room, over keys that go idle in each round.
func TestExactlyTheLimitUnderContention(t *testing.T) {
	forEach(t, func(t *testing.T, a limit.Algorithm) {
		const keys, n = 300, 5
		l := newLimiter(t, limit.Options{Algorithm: a, Limit: n, Per: time.Second, Backend: limit.Local{MaxMemory: 48 << 10}})
		for round := range 6 {
			var passed atomic.Int64
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() {
					for i := range keys {
						if d, err := l.Allow(t.Context(), strconv.Itoa(round*keys/2+i)); assert.NoError(t, err) && d.Allowed {
							passed.Add(1)
						}
					}
				})
			}
			wg.Wait()
			assert.EqualValues(t, keys*n, passed.Load())
			time.Sleep(time.Second)
		}
	})
}
