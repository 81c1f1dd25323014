package limit_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/limit"
)

// A model is one key, in the plainest terms. It is never freed.
type model interface {
	available(now int64) int
	spend(now int64, cost int)
}

// bucketModel counts tokens in units of 1/Per, without bound.
type bucketModel struct {
	limit.Options
	missing big.Int
	at      int64
}

func product(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }

func (m *bucketModel) missingAt(now int64) *big.Int {
	if n := new(big.Int).Sub(&m.missing, product(now-m.at, int64(m.Limit))); n.Sign() > 0 {
		return n
	}
	return new(big.Int)
}

func (m *bucketModel) available(now int64) int {
	n := product(int64(m.Burst), int64(m.Per))
	return int(n.Sub(n, m.missingAt(now)).Div(n, big.NewInt(int64(m.Per))).Int64())
}

func (m *bucketModel) spend(now int64, cost int) {
	m.missing.Add(m.missingAt(now), product(int64(cost), int64(m.Per)))
	m.at = now
}

// windowModel lists admissions with the time that each stops counting.
type windowModel struct {
	limit.Options
	spent []admission
}

type admission struct {
	end  int64
	cost int
}

func (m *windowModel) available(now int64) int {
	left := m.Limit
	for _, a := range m.spent {
		if a.end > now {
			left -= a.cost
		}
	}
	return left
}

func (m *windowModel) spend(now int64, cost int) {
	m.spent = slices.DeleteFunc(m.spent, func(a admission) bool { return a.end <= now })
	end := now + int64(m.Per)
	if m.Algorithm == limit.FixedWindow && len(m.spent) > 0 {
		end = m.spent[0].end
	}
	if cost > 0 {
		m.spent = append(m.spent, admission{end, cost})
	}
}

func TestAgainstModel(t *testing.T) {
	for _, algorithm := range algorithms {
		for seed, o := range []limit.Options{
			{Limit: 1, Per: 1}, {Limit: 1, Per: time.Second}, {Limit: 3, Per: time.Second, Burst: 1}, {Limit: 7, Per: 10, Burst: 23},
			{Limit: 10, Per: 3 * time.Second}, {Limit: 300, Per: time.Minute, Burst: 41}, {Limit: 999_999_937, Per: time.Second},
			{Limit: math.MaxInt, Per: 1}, {Limit: math.MaxInt, Per: time.Second}, {Limit: math.MaxInt, Per: time.Hour, Burst: 2},
			{Limit: math.MaxInt - 1, Per: limit.MaxPeriod}, {Limit: 3, Per: limit.MaxPeriod},
		} {
			if o.Algorithm = algorithm; algorithm != limit.TokenBucket || o.Burst == 0 {
				o.Burst = o.Limit
			}
			t.Run(algorithm.String()+"/"+strconv.Itoa(seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { followModel(t, o, rand.New(rand.NewPCG(uint64(seed), 0))) })
			})
		}
	}
}

func followModel(t *testing.T, o limit.Options, rng *rand.Rand) {
	l, begin := newLimiter(t, o), time.Now()
	var models [3]model
	for i := range models {
		if models[i] = (&windowModel{Options: o}); o.Algorithm == limit.TokenBucket {
			models[i] = &bucketModel{Options: o}
		}
	}
	time.Sleep(limit.MaxPeriod) // a long uptime leaves the least room for overflow
	sleep := func(d time.Duration) { time.Sleep(min(d, 10*time.Minute)) }
	for step := range 2000 {
		key, cost, now := rng.IntN(len(models)), 1, int64(time.Since(begin))
		if step/500%2 == 1 && rng.IntN(3) == 0 { // stretches of small costs let logs grow
			cost = []int{0, o.Burst, rng.IntN(o.Burst), rng.IntN(min(o.Burst, 20))}[rng.IntN(4)]
		}
		m := models[key]
		d, err := l.AllowN(t.Context(), strconv.Itoa(key), cost)
		require.NoError(t, err)
		if d.Allowed != (cost <= m.available(now)) {
			t.Fatalf("step %d: cost %d of %d gave %+v", step, cost, m.available(now), d)
		}
		if retry := now + int64(d.RetryAfter); d.Allowed {
			m.spend(now, cost)
		} else if m.available(retry) < cost || m.available(retry-1) >= cost {
			t.Fatalf("step %d: cost %d: %+v is not exact", step, cost, d)
		}
		require.Equal(t, m.available(now), d.Remaining, "step %d", step)

		switch n := rng.IntN(400); {
		case n == 0:
			sleep(time.Duration(rng.Int64N(int64(o.Per))) + 3*time.Second)
		case n < 10:
			sleep(d.RetryAfter - time.Duration(n%2))
		case n < 300:
			sleep(time.Duration(rng.Int64N(int64(o.Per)/200 + 2)))
		}
	}
}
