package limittest

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/conform"
	"github.com/marrow/marrow/limit"
)

// Config describes the back end under test.
type Config struct {
	// New returns a back end, and closes it with t.Cleanup. It is called for each check,
	// perhaps in parallel. Checks use random rule names, so they can share a server.
	New func(t *testing.T) limit.Backend

	// FakeTime runs each check in a testing/synctest bubble, and demands times exact to the
	// nanosecond. Leave it off for a back end that has sockets or a clock of its own.
	FakeTime bool
}

// Run runs every check as a subtest. On a real clock none sleeps for more than a fraction of a second.
func Run(t *testing.T, c Config) {
	clock := conform.Clock{Fake: c.FakeTime}
	for _, algorithm := range []limit.Algorithm{limit.TokenBucket, limit.FixedWindow, limit.SlidingWindow} {
		run := func(name string, check func(*subject)) {
			clock.Run(t, algorithm.String()+"/"+name, func(t *testing.T) { check(&subject{t, clock, c.New(t), algorithm}) })
		}
		run("Costs", costs)
		run("Keys", keys)
		run("Rules", rules)
		run("RetryAfter", retryAfter)
		run("Recovery", recovery)
		run("LargeLimit", largeLimit)
		run("Contention", contention)
		run("EndedContext", endedContext)
		if algorithm == limit.TokenBucket {
			run("Burst", burst)
		}
	}
}

// A subject is one check's back end and algorithm.
type subject struct {
	t *testing.T
	conform.Clock
	backend   limit.Backend
	algorithm limit.Algorithm
}

// year is a period in which no check sees a token come back.
const year = 365 * 24 * time.Hour

func (s *subject) rule(n int, per time.Duration) limit.Rule {
	return limit.Rule{Name: rand.Text(), Algorithm: s.algorithm, Limit: n, Per: per, Burst: n}
}

// A meter fails the test at an error.
type meter struct {
	limit.Meter
	t *testing.T
}

func (s *subject) open(r limit.Rule) meter {
	m, err := s.backend.Open(r)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { assert.NoError(s.t, m.Close()) })
	return meter{m, s.t}
}

// A timed decision was made at some time from before to after.
type timed struct {
	limit.Decision
	before, after time.Time
}

func (m meter) take(key string, cost int) timed {
	m.t.Helper()
	before := time.Now()
	d, err := m.Take(m.t.Context(), key, cost)
	require.NoError(m.t, err)
	require.Equal(m.t, d.Allowed, d.RetryAfter == 0, "only a refusal has a RetryAfter: %+v", d)
	return timed{d, before, time.Now()}
}

func (m meter) expect(key string, cost int, allowed bool, remaining int) timed {
	m.t.Helper()
	d := m.take(key, cost)
	require.Equal(m.t, allowed, d.Allowed, "allowed")
	require.Equal(m.t, remaining, d.Remaining, "remaining")
	return d
}

// due checks that a refusal points to a given time after an earlier decision.
func (s *subject) due(refusal, since timed, wait time.Duration) {
	s.t.Helper()
	s.Between(s.t, refusal.RetryAfter, wait-refusal.after.Sub(since.before), wait-refusal.before.Sub(since.after), "RetryAfter")
}
