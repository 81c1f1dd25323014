package locktest

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/conform"
	"github.com/marrow/marrow/lock"
)

// Config describes the back end under test.
type Config struct {
	// New returns a back end, and closes it with t.Cleanup. It is called for each check,
	// perhaps in parallel. Checks use random names, so they can share a server.
	New func(t *testing.T) lock.Backend

	// FakeTime runs each check in a testing/synctest bubble, and demands exact times.
	// Leave it off for a back end that has sockets or a clock of its own.
	FakeTime bool

	// Unordered skips the checks of the line, for a back end that ignores [lock.Claim.Patience]
	// and wakes watchers at each release. Between its Lockers a writer can then starve.
	Unordered bool
}

// Run runs every check as a subtest. On a real clock none sleeps for more than a fraction of a second.
func Run(t *testing.T, c Config) {
	clock := conform.Clock{Fake: c.FakeTime}
	run := func(name string, check func(*subject)) {
		clock.Run(t, name, func(t *testing.T) { check(&subject{t, clock, c.New(t), rand.Text()}) })
	}
	run("Exclusion", exclusion)
	run("Weights", weights)
	run("Names", names)
	run("Repeats", repeats)
	run("Mismatch", mismatch)
	run("Lapse", lapse)
	run("Extend", extend)
	run("WakeOnRelease", wakeOnRelease)
	run("EndedContext", endedContext)
	run("Latch", latch)
	run("LatchLapse", latchLapse)
	run("Contention", contention)
	if !c.Unordered {
		run("Order", order)
		run("Withdrawal", withdrawal)
		run("DeadWaiter", deadWaiter)
	}
}

// A subject is one check's back end, and the name that it uses.
type subject struct {
	t *testing.T
	conform.Clock
	backend lock.Backend
	name    string
}

var (
	mutex     = lock.Shape{Kind: lock.KindMutex, Capacity: 1}
	rwMutex   = lock.Shape{Kind: lock.KindRWMutex, Capacity: lock.MaxCapacity}
	semaphore = lock.Shape{Kind: lock.KindSemaphore, Capacity: 5}
)

func (s *subject) claim(shape lock.Shape, weight int) lock.Claim {
	return lock.Claim{Name: s.name, Shape: shape, Token: rand.Text(), Weight: weight, TTL: conform.Long}
}

func patient(c lock.Claim) lock.Claim { c.Patience = conform.Long; return c }
func brief(c lock.Claim) lock.Claim   { c.TTL = conform.Short; return c }

func (s *subject) ask(c lock.Claim) lock.Grant {
	s.t.Helper()
	g, err := s.backend.Acquire(s.t.Context(), c)
	require.NoError(s.t, err)
	return g
}

func (s *subject) granted(c lock.Claim) lock.Grant {
	s.t.Helper()
	g := s.ask(c)
	require.Positive(s.t, g.Fence, "the claim should be granted")
	require.Positive(s.t, g.Valid)
	require.LessOrEqual(s.t, g.Valid, c.TTL)
	return g
}

func (s *subject) refused(c lock.Claim) {
	s.t.Helper()
	require.Zero(s.t, s.ask(c).Fence, "the claim should be refused")
}

func (s *subject) release(c lock.Claim) error {
	return s.backend.Release(s.t.Context(), c.Name, c.Token)
}

func (s *subject) extend(c lock.Claim, ttl time.Duration) error {
	valid, err := s.backend.Extend(s.t.Context(), c.Name, c.Token, ttl)
	if err == nil {
		require.Positive(s.t, valid)
		require.LessOrEqual(s.t, valid, ttl)
	}
	return err
}

// watch returns a channel that remembers one wake-up.
func (s *subject) watch() <-chan struct{} {
	woken := bell.New()
	stop, err := s.backend.Watch(s.t.Context(), s.name, woken.Ring)
	require.NoError(s.t, err)
	s.t.Cleanup(stop)
	return woken
}

// sleep waits as a Locker does, and fails if that outlasts the deadline.
func (s *subject) sleep(woken <-chan struct{}, retryAfter time.Duration, deadline time.Time) {
	s.t.Helper()
	var retry <-chan time.Time
	if retryAfter > 0 {
		retry = time.After(retryAfter)
	}
	select {
	case <-woken:
	case <-retry:
	case <-time.After(time.Until(deadline) + s.Delay()):
		require.FailNow(s.t, "no wake-up came, and RetryAfter did not cover it")
	}
}

// await asks until the claim is granted, which must be within the given time.
func (s *subject) await(woken <-chan struct{}, c lock.Claim, within time.Duration) lock.Grant {
	s.t.Helper()
	for deadline := time.Now().Add(within); ; {
		g := s.ask(c)
		if g.Fence != 0 {
			return g
		}
		s.sleep(woken, g.RetryAfter, deadline)
	}
}
