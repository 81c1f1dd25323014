package locktest

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/conform"
	"github.com/marrow/marrow/lock"
)

func exclusion(s *subject) {
	var last int64
	for range 5 {
		holder, other := s.claim(mutex, 1), s.claim(mutex, 1)
		g := s.granted(holder)
		assert.Greater(s.t, g.Fence, last, "fences rise, also after the name was idle")
		last = g.Fence

		s.refused(other)
		assert.ErrorIs(s.t, s.release(other), lock.ErrNotHeld)
		assert.ErrorIs(s.t, s.extend(other, conform.Long), lock.ErrNotHeld)
		s.refused(other)
		require.NoError(s.t, s.release(holder))
	}
}

func weights(s *subject) {
	three, two := s.claim(semaphore, 3), s.claim(semaphore, 2)
	first := s.granted(three)
	assert.LessOrEqual(s.t, first.Free, 2)
	s.refused(s.claim(semaphore, 3))
	second := s.granted(two)
	assert.Greater(s.t, second.Fence, first.Fence)
	assert.Zero(s.t, second.Free)
	s.refused(s.claim(semaphore, 1))

	require.NoError(s.t, s.release(two))
	s.refused(s.claim(semaphore, 3))
	s.granted(s.claim(semaphore, 2))
}

// names checks that names are any bytes, and that none reaches into another.
func names(s *subject) {
	base := s.name
	var claims []lock.Claim
	for _, suffix := range []string{"", "a", "A", "{a}", "{}", "}", "a\x00", "a\r\n", "\xff", "*", ":line", strings.Repeat("n", lock.MaxNameLen-len(base))} {
		s.name = base + suffix
		claims = append(claims, s.claim(mutex, 1))
		s.granted(claims[len(claims)-1])
	}
	assert.ErrorIs(s.t, s.backend.Release(s.t.Context(), claims[0].Name, claims[1].Token), lock.ErrNotHeld)
	for _, c := range claims {
		assert.NoError(s.t, s.release(c))
	}
}

// repeats sends each call twice, as if a reply had been lost.
func repeats(s *subject) {
	c := s.claim(semaphore, 2)
	fence := s.granted(c).Fence
	assert.Equal(s.t, fence, s.granted(c).Fence)
	s.granted(s.claim(semaphore, 3))
	assert.Equal(s.t, fence, s.granted(c).Fence, "a holder is not refused because it has filled the semaphore")

	require.NoError(s.t, s.release(c))
	assert.ErrorIs(s.t, s.release(c), lock.ErrNotHeld)
	assert.ErrorIs(s.t, s.extend(c, conform.Long), lock.ErrNotHeld)
	s.refused(s.claim(semaphore, 3))
}

func mismatch(s *subject) {
	c := s.claim(semaphore, 1)
	s.granted(c)
	for _, shape := range []lock.Shape{mutex, rwMutex, {Kind: lock.KindSemaphore, Capacity: 6}} {
		_, err := s.backend.Acquire(s.t.Context(), s.claim(shape, 1))
		assert.ErrorIs(s.t, err, lock.ErrMismatch, "%v", shape)
	}
	_, err := s.backend.CountDown(s.t.Context(), lock.Arrival{Name: s.name, Count: semaphore.Capacity, Token: "t", TTL: conform.Long})
	assert.ErrorIs(s.t, err, lock.ErrMismatch)

	require.NoError(s.t, s.release(c))
	s.granted(s.claim(mutex, 1))
}

func lapse(s *subject) {
	woken, start := s.watch(), time.Now()
	a, b := brief(s.claim(mutex, 1)), patient(s.claim(mutex, 1))
	first := s.granted(a)
	second := s.await(woken, b, a.TTL)
	assert.GreaterOrEqual(s.t, time.Since(start), first.Valid-s.Grain(), "a lease lasts as long as was promised")
	assert.Greater(s.t, second.Fence, first.Fence)

	assert.ErrorIs(s.t, s.extend(a, conform.Long), lock.ErrNotHeld)
	assert.ErrorIs(s.t, s.release(a), lock.ErrNotHeld)
	s.refused(s.claim(mutex, 1))
	assert.NoError(s.t, s.release(b))
}

func extend(s *subject) {
	c := brief(s.claim(mutex, 1))
	for { // until the machine is quick enough
		start := time.Now()
		valid := s.granted(c).Valid
		err := s.extend(c, conform.Long)
		if errors.Is(err, lock.ErrNotHeld) && time.Since(start) >= valid-s.Grain() {
			continue
		}
		require.NoError(s.t, err)
		break
	}
	require.NoError(s.t, s.extend(c, conform.Short), "this must not shorten it")
	s.granted(c) // nor this
	time.Sleep(2 * conform.Short)
	s.refused(s.claim(mutex, 1))
	assert.NoError(s.t, s.release(c))
}

func endedContext(s *subject) {
	c := s.claim(mutex, 1)
	s.granted(c)
	ctx := conform.Ended()
	_, err := s.backend.Acquire(ctx, c)
	assert.ErrorIs(s.t, err, ctx.Err())
	_, err = s.backend.Extend(ctx, c.Name, c.Token, conform.Long)
	assert.ErrorIs(s.t, err, ctx.Err())
	assert.ErrorIs(s.t, s.backend.Release(ctx, c.Name, c.Token), ctx.Err())
}

// contention has several Lockers share a semaphore, as processes would.
func contention(s *subject) {
	const lockers, goroutines, rounds, permits = 3, 4, 8, 3
	var inside atomic.Int64
	var wg sync.WaitGroup
	for range lockers {
		l, err := lock.New(lock.Options{Backend: s.backend, TTL: conform.Long, Timeout: conform.Long})
		require.NoError(s.t, err)
		s.t.Cleanup(func() { assert.NoError(s.t, l.Close()) })
		for g := range goroutines {
			wg.Go(func() {
				for round := range rounds {
					weight := 1 + (g+round)%permits
					lease, err := l.Semaphore(s.name, permits).Acquire(s.t.Context(), weight)
					if !assert.NoError(s.t, err) {
						return
					}
					assert.LessOrEqual(s.t, inside.Add(int64(weight)), int64(permits))
					time.Sleep(100 * time.Microsecond)
					inside.Add(-int64(weight))
					assert.NoError(s.t, lease.Unlock())
				}
			})
		}
	}
	wg.Wait()
	s.granted(s.claim(mutex, 1)) // nothing is left
}
