package limittest

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/internal/conform"
	"github.com/marrow/marrow/limit"
)

func costs(s *subject) {
	m := s.open(s.rule(10, year))
	m.expect("k", 0, true, 10)
	m.expect("k", 1, true, 9)
	m.expect("k", 6, true, 3)
	m.expect("k", 4, false, 3)
	m.expect("k", 10, false, 3)
	m.expect("k", 0, true, 3)
	m.expect("k", 3, true, 0)
	m.expect("k", 1, false, 0)
	m.expect("k", 0, true, 0)
	m.expect("whole", 10, true, 0)
}

// keys checks that keys are any bytes, and that none reaches into another.
func keys(s *subject) {
	m, long := s.open(s.rule(1, year)), strings.Repeat("k", 1<<17)
	all := []string{"", "a", "A", "{a}", "{}", "a\x00", "a\r\n", "\xff", "*", long + "a", long + "b", "a" + long, "b" + long}
	for _, allowed := range []bool{true, false} {
		for _, key := range all {
			m.expect(key, 1, allowed, 0)
		}
	}
}

func rules(s *subject) {
	base := s.rule(2, year)
	named, larger, longer, other := base, base, base, base
	named.Name += "x"
	larger.Limit, larger.Burst = 3, 3
	longer.Per *= 2
	other.Algorithm = (base.Algorithm + 1) % (limit.SlidingWindow + 1)
	for _, r := range []limit.Rule{base, named, larger, longer, other} {
		m := s.open(r)
		m.expect("k", r.Limit, true, 0)
		m.expect("xk", r.Limit, true, 0)
	}
}

// retryAfter spends 1, 2 and 1 of 4 at three times, which tells the algorithms apart.
func retryAfter(s *subject) {
	m := s.open(s.rule(4, year))
	m.expect("k", 0, true, 4) // opens no window
	var spent [3]timed
	for i, cost := range []int{1, 2, 1} {
		time.Sleep(conform.Short / 2)
		spent[i] = m.take("k", cost)
	}
	for i, frees := range []int{0, 1, 1, 2} {
		cost := i + 1
		refusal := m.expect("k", cost, false, 0)
		switch s.algorithm {
		case limit.TokenBucket:
			s.due(refusal, spent[0], year/4*time.Duration(cost))
		case limit.FixedWindow:
			s.due(refusal, spent[0], year)
		case limit.SlidingWindow:
			s.due(refusal, spent[frees], year)
		}
	}
}

// recovery comes back when it is told to, and checks that no more passes than the rule allows.
func recovery(s *subject) {
	const n, rounds = 3, 3
	m, start := s.open(s.rule(n, conform.Short)), time.Now()
	for range n * rounds {
		d := m.take("k", 1)
		if d.Allowed {
			continue
		}
		if s.Fake {
			time.Sleep(d.RetryAfter - 1)
			d = m.expect("k", 1, false, 0)
			assert.Equal(s.t, time.Nanosecond, d.RetryAfter)
		}
		time.Sleep(d.RetryAfter)
		assert.True(s.t, m.take("k", 1).Allowed, "a retry on time passes")
	}
	assert.GreaterOrEqual(s.t, time.Since(start), (rounds-1)*(conform.Short-s.Grain()))

	time.Sleep(2*conform.Short + s.Grain())
	m.expect("k", 0, true, n) // and no more, however long it has rested
}

func burst(s *subject) {
	for _, size := range []int{2, 50} {
		r := s.rule(10, year)
		r.Burst = size
		m := s.open(r)
		first := m.expect("k", size, true, 0)
		s.due(m.expect("k", 1, false, 0), first, year/10)
	}
}

// largeLimit has a product of limit and period far beyond 64 bits.
func largeLimit(s *subject) {
	const n = 1_000_003
	m := s.open(s.rule(n, 50*year))
	m.expect("k", n-2, true, 2)
	m.expect("k", 3, false, 2)
	m.expect("k", 2, true, 0)
}

func contention(s *subject) {
	const n, goroutines, calls = 200, 8, 60
	m := s.open(s.rule(n, year))
	var seen [n]atomic.Int32 // admissions, by what they left
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range calls {
				if d, err := m.Take(s.t.Context(), "k", 1); assert.NoError(s.t, err) && d.Allowed {
					seen[d.Remaining].Add(1)
				}
			}
		})
	}
	wg.Wait()
	for left := range seen {
		assert.EqualValues(s.t, 1, seen[left].Load(), "admissions that left %d", left)
	}
}

func endedContext(s *subject) {
	ctx := conform.Ended()
	d, err := s.open(s.rule(1, year)).Take(ctx, "k", 1)
	assert.ErrorIs(s.t, err, ctx.Err())
	assert.False(s.t, d.Allowed)
}
