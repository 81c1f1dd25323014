package remote_test

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/limit"
)

var algorithms = []limit.Algorithm{limit.TokenBucket, limit.FixedWindow, limit.SlidingWindow}

// playLimits makes seeded calls at whole microseconds, often at or just before the time that a refusal gave.
func playLimits(t *testing.T, b limit.Backend, o limit.Options, sleep func(time.Duration)) (answers []string) {
	r, l := rand.New(rand.NewPCG(uint64(o.Limit), 3)), limiterOn(t, b, o)
	capacity, cost, left := max(o.Burst, o.Limit), 1, 1000*time.Hour
	var wait time.Duration
	for step := range 150 {
		pause := []time.Duration{wait, max(wait-time.Microsecond, 0), 0, time.Duration(r.Int64N(int64(o.Per)/16 + 2000))}[r.IntN(4)]
		if pause = pause.Truncate(time.Microsecond); pause < left/4 {
			left -= pause
			sleep(pause)
		}
		if wait == 0 || r.IntN(3) == 0 {
			cost = []int{0, 1, r.IntN(capacity/20 + 1), r.IntN(capacity/20 + 1), r.IntN(capacity), capacity}[r.IntN(6)]
		}
		d, err := l.AllowN(t.Context(), "k", cost)
		require.NoError(t, err)
		wait = (d.RetryAfter + time.Microsecond - 1).Truncate(time.Microsecond)
		answers = append(answers, describe(step, cost, d.Allowed, d.Remaining, wait))
	}
	return answers
}

func TestLimitsForARestrictedUser(t *testing.T) {
	t.Parallel()
	node := testenv.RedisEngine.Node(t)
	node.Do("ACL", "SETUSER", "app", "on", ">secret", "~marrow:*", "+@scripting", "+@string", "+@sortedset", "+pexpireat", "+time", "+info")
	client := clientWith(t, &redis.UniversalOptions{Addrs: []string{node.Addr}, Username: "app", Password: "secret"})
	for _, algorithm := range algorithms {
		l := limiterOn(t, limitsOn(t, client), limit.Options{Algorithm: algorithm, Limit: 2, Per: time.Hour})
		for _, allowed := range []bool{true, true, false} {
			d, err := l.Allow(t.Context(), "k")
			require.NoError(t, err)
			assert.Equal(t, allowed, d.Allowed)
		}
	}
}

func TestLimitsMatchLocal(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	clock, b := replaceClock(client), limitsOn(t, client)
	start := clock.Load()
	rules := []limit.Options{{Limit: 7, Per: 12345, Burst: 100}, {Limit: math.MaxInt - 24, Per: 1}}
	for _, algorithm := range algorithms {
		rules = append(rules,
			limit.Options{Algorithm: algorithm, Limit: 47, Per: time.Second},
			limit.Options{Algorithm: algorithm, Limit: math.MaxInt - 1020, Per: time.Hour},
			limit.Options{Algorithm: algorithm, Limit: math.MaxInt, Per: limit.MaxPeriod})
	}
	for _, o := range rules {
		var want []string
		synctest.Test(t, func(t *testing.T) { want = playLimits(t, limit.Local{}, o, time.Sleep) })
		clock.Store(start)
		require.Equal(t, want, playLimits(t, b, o, clock.step), "%+v", o)
	}
}

func TestLimitsCountNoTimeForAClockThatStepsBack(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	clock := replaceClock(client)
	for _, algorithm := range algorithms {
		l := limiterOn(t, limitsOn(t, client), limit.Options{Algorithm: algorithm, Limit: 1, Per: time.Minute})
		for _, step := range []struct{ by, wait time.Duration }{
			{0, 0}, {-time.Hour, time.Minute}, {59 * time.Second, time.Second}, {time.Second, 0}, {0, time.Minute},
		} {
			clock.step(step.by)
			d, err := l.Allow(t.Context(), "k")
			require.NoError(t, err)
			assert.Equal(t, limit.Decision{Allowed: step.wait == 0, RetryAfter: step.wait}, d, "%v, after %v", algorithm, step.by)
		}
	}
}

func TestExactlyTheLimitPassesAcrossClients(t *testing.T) {
	t.Parallel()
	node := testenv.ValkeyEngine.Node(t)
	for _, algorithm := range algorithms {
		var admitted atomic.Int64
		var wg sync.WaitGroup
		for range 6 {
			l := limiterOn(t, limitsOn(t, clientAt(t, node.Addr)), limit.Options{Algorithm: algorithm, Limit: 100, Per: 1000 * time.Hour})
			wg.Go(func() {
				for range 40 {
					if d, err := l.Allow(t.Context(), "k"); assert.NoError(t, err) && d.Allowed {
						admitted.Add(1)
					}
				}
			})
		}
		wg.Wait()
		assert.EqualValues(t, 100, admitted.Load(), "%v", algorithm)
	}
}
