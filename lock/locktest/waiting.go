package locktest

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/conform"
	"github.com/marrow/marrow/lock"
)

func wakeOnRelease(s *subject) {
	holder, waiter := s.claim(mutex, 1), patient(s.claim(mutex, 1))
	s.granted(holder)
	one, another := s.watch(), s.watch()
	s.refused(waiter)
	require.NoError(s.t, s.release(holder))
	s.sleep(one, 0, time.Now())
	s.sleep(another, 0, time.Now())
	s.granted(waiter)
}

func order(s *subject) {
	reader, writer := s.claim(rwMutex, 1), patient(s.claim(rwMutex, lock.MaxCapacity))
	second, third := patient(s.claim(rwMutex, 1)), patient(s.claim(rwMutex, 1))
	s.granted(reader)
	for _, c := range []lock.Claim{writer, second, third, writer, s.claim(rwMutex, 1)} {
		s.refused(c)
	}
	assert.ErrorIs(s.t, s.extend(writer, conform.Long), lock.ErrNotHeld, "a place is not a lease")
	require.NoError(s.t, s.release(reader))
	s.refused(second)
	s.granted(writer)
	require.NoError(s.t, s.release(writer))

	s.refused(third)
	woken := s.watch()
	assert.Zero(s.t, s.granted(second).Free, "nothing is free to others while one is in line")
	s.sleep(woken, 0, time.Now())
	s.granted(third)
}

func withdrawal(s *subject) {
	large, small := patient(s.claim(semaphore, 5)), patient(s.claim(semaphore, 1))
	s.granted(s.claim(semaphore, 1))
	s.refused(large)
	s.refused(small)
	woken := s.watch()
	require.NoError(s.t, s.release(large))
	s.sleep(woken, 0, time.Now())
	s.granted(small)
	assert.ErrorIs(s.t, s.release(large), lock.ErrNotHeld)
}

// deadWaiter checks that patience is counted from a waiter's turn, and not from its arrival.
func deadWaiter(s *subject) {
	holder, dead, next := s.claim(mutex, 1), s.claim(mutex, 1), patient(s.claim(mutex, 1))
	dead.Patience = conform.Short
	woken := s.watch()
	s.granted(holder)
	s.refused(dead)
	s.refused(next)
	time.Sleep(2 * dead.Patience)

	start := time.Now()
	require.NoError(s.t, s.release(holder))
	s.await(woken, next, dead.Patience)
	assert.GreaterOrEqual(s.t, time.Since(start), dead.Patience-s.Grain())
}

func (s *subject) arrive(count int, token string, ttl time.Duration) (remaining int) {
	s.t.Helper()
	tally, err := s.backend.CountDown(s.t.Context(), lock.Arrival{Name: s.name, Count: count, Token: token, TTL: ttl})
	require.NoError(s.t, err)
	return tally.Remaining
}

func latch(s *subject) {
	assert.Equal(s.t, 7, s.arrive(7, "", 0), "a look with no TTL leaves nothing behind")
	assert.Equal(s.t, 2, s.arrive(2, "", conform.Long))
	assert.Equal(s.t, 1, s.arrive(2, "a", conform.Long))
	assert.Equal(s.t, 1, s.arrive(2, "a", conform.Long), "a token counts once")
	assert.Equal(s.t, 1, s.arrive(2, "", 0))

	_, err := s.backend.CountDown(s.t.Context(), lock.Arrival{Name: s.name, Count: 3, Token: "x", TTL: conform.Long})
	assert.ErrorIs(s.t, err, lock.ErrMismatch)
	_, err = s.backend.Acquire(s.t.Context(), s.claim(mutex, 1))
	assert.ErrorIs(s.t, err, lock.ErrMismatch)

	woken := s.watch()
	assert.Zero(s.t, s.arrive(2, "b", conform.Short))
	s.sleep(woken, 0, time.Now())
	assert.Zero(s.t, s.arrive(2, "c", conform.Short))
	time.Sleep(2 * conform.Short)
	assert.Zero(s.t, s.arrive(2, "", 0), "a shorter TTL does not cut a latch's life")
}

func latchLapse(s *subject) {
	assert.Equal(s.t, 1, s.arrive(2, "a", conform.Short))
	time.Sleep(conform.Short + s.Grain())
	assert.Equal(s.t, 3, s.arrive(3, "", 0))
}
