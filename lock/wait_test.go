package lock_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/lock"
)

// crowd is smaller under -short, since the race detector makes goroutines dear.
func crowd() int {
	if testing.Short() {
		return 1000
	}
	return 10_000
}

func TestCrowdGoesInOrderWithoutPollingOrHerd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, n := newFlaky(t), crowd()
		m := newLocker(t, lock.Options{Backend: b, TTL: 24 * time.Hour}).Mutex("m")
		lease := held(t)(m.Lock(t.Context()))
		waiters := make([]*pending, n)
		for i := range waiters {
			waiters[i] = start(t.Context(), m.Lock)
		}
		time.Sleep(time.Hour)
		assert.EqualValues(t, 4, b.calls.Swap(0), "the holder's call, and the first waiter's try, watch and place")

		for _, w := range waiters {
			require.NoError(t, lease.Unlock())
			require.False(t, w.waiting())
			lease = held(t)(w.result())
		}
		assert.LessOrEqual(t, b.calls.Load(), int64(3*n), "a release, a grant and the next one's place")
	})
}

func TestCrowdGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		l := newLocker(t, lock.Options{Backend: b})
		lease := held(t)(l.Mutex("m").Lock(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		waiters := make([]*pending, crowd())
		for i := range waiters {
			waiters[i] = start(ctx, l.Mutex("m").Lock)
		}
		for _, w := range waiters {
			require.Equal(t, context.DeadlineExceeded, errOf(w.result()))
		}
		assert.EqualValues(t, 5, b.calls.Load())
		require.NoError(t, lease.Unlock())
		held(t)(l.Semaphore("m", 2).TryAcquire(t.Context(), 1)) // the name is idle
	})
}

func TestReadersEnterTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const trip = time.Millisecond
		b := newFlaky(t)
		m := newLocker(t, lock.Options{Backend: b}).RWMutex("m")
		writer := held(t)(m.Lock(t.Context()))
		readers := make([]*pending, 500)
		for i := range readers {
			readers[i] = start(t.Context(), m.RLock)
		}
		second, late := start(t.Context(), m.Lock), start(t.Context(), m.RLock)
		b.always(fault{slowReply: trip})
		begin := time.Now()
		require.NoError(t, writer.Unlock())
		for _, r := range readers {
			held(t)(r.result())
		}
		assert.Equal(t, 2*trip, time.Since(begin))
		time.Sleep(time.Second)
		assert.True(t, second.waiting() && late.waiting())
	})
}

func TestWriterDoesNotStarveAmongLockers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLocal(t)
		ctx, cancel := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		for range 4 { // their reads overlap, so the lock is never free
			m := newLocker(t, lock.Options{Backend: b}).RWMutex("m")
			readers.Go(func() {
				for lease, err := m.RLock(ctx); err == nil; lease, err = m.RLock(ctx) {
					time.Sleep(time.Second)
					assert.NoError(t, lease.Unlock())
				}
			})
			time.Sleep(time.Second / 5)
		}
		begin := time.Now()
		held(t)(newLocker(t, lock.Options{Backend: b}).RWMutex("m").Lock(t.Context()))
		assert.Less(t, time.Since(begin), time.Second)
		cancel()
		readers.Wait()
	})
}

func TestLostWakeUpIsCoveredByRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		b.mute.Store(true)
		m := newLocker(t, lock.Options{Backend: b}).Mutex("m")
		lease := held(t)(m.Lock(t.Context()))
		next, begin := start(t.Context(), m.Lock), time.Now()
		require.NoError(t, lease.Unlock())
		held(t)(next.result())
		assert.Equal(t, time.Second, time.Since(begin))
	})
}

func TestLostRepliesAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		l := newLocker(t, lock.Options{Backend: b})
		s := l.Semaphore("s", 2)
		b.next(2, "Acquire", fault{loseReply: true})
		lease := held(t)(s.TryAcquire(t.Context(), 1))
		held(t)(s.TryAcquire(t.Context(), 1))
		b.next(1, "Release", fault{loseReply: true})
		assert.NoError(t, lease.Unlock())

		b.next(2, "CountDown", fault{loseReply: true})
		remaining, err := l.Latch("l", 5).CountDown(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 4, remaining)
	})
}

func TestFailedLockLeavesNothingHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		m := newLocker(t, lock.Options{Backend: b}).Mutex("m")
		isFree := func() { assert.NoError(t, held(t)(m.TryLock(t.Context())).Unlock()) }

		b.next(3, "Acquire", fault{loseReply: true})
		assert.ErrorIs(t, errOf(m.Lock(t.Context())), errNetwork)
		isFree()

		b.next(1, "Acquire", fault{slowReply: time.Second})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		assert.ErrorIs(t, errOf(m.Lock(ctx)), context.DeadlineExceeded)
		isFree()

		b.next(3, "Acquire", fault{slowReply: time.Second})
		assert.ErrorContains(t, errOf(m.With(lock.Terms{TTL: time.Second}).Lock(t.Context())), "lease was over")
		isFree()
	})
}

func TestHangingBackEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		m := newLocker(t, lock.Options{Backend: b, Timeout: time.Second}).Mutex("m")
		lease := held(t)(m.Lock(t.Context()))
		b.mute.Store(true)
		var waiters []*pending
		for range 100 {
			waiters = append(waiters, start(t.Context(), m.Lock))
		}
		b.always(fault{hang: true})
		begin := time.Now()
		for _, w := range waiters {
			assert.ErrorContains(t, errOf(w.result()), "back end failed")
		}
		assert.Less(t, time.Since(begin), 5*time.Second, "the whole line learns at once")

		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		begin = time.Now()
		assert.ErrorIs(t, errOf(m.Lock(ctx)), context.DeadlineExceeded)
		assert.Less(t, time.Since(begin), 100*time.Millisecond)

		assert.ErrorContains(t, lease.Unlock(), "back end failed")
		b.always(fault{})
		held(t)(m.Lock(t.Context())) // once the lease and the dead place have lapsed
	})
}

func TestLatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		latch := newLocker(t, lock.Options{Backend: b}).Latch("l", 2).WithTTL(time.Minute)
		remaining := func(n int, err error) int { require.NoError(t, err); return n }
		ctx, cancel := context.WithCancel(t.Context())
		impatient := start(ctx, waitFor(latch))
		waiters := make([]*pending, crowd())
		for i := range waiters {
			waiters[i] = start(t.Context(), waitFor(latch))
		}
		cancel()
		assert.ErrorIs(t, errOf(impatient.result()), context.Canceled)

		assert.Equal(t, 1, remaining(latch.CountDown(t.Context())))
		time.Sleep(time.Hour + time.Second)
		assert.Equal(t, 1, remaining(latch.Remaining(t.Context())), "waiters keep it alive")
		assert.True(t, waiters[0].waiting())

		b.calls.Store(0)
		assert.Zero(t, remaining(latch.CountDown(t.Context())))
		for _, w := range waiters {
			require.NoError(t, errOf(w.result()))
		}
		assert.EqualValues(t, 2, b.calls.Load())
		assert.NoError(t, latch.Wait(t.Context()))
		time.Sleep(time.Minute)
		assert.Equal(t, 2, remaining(latch.Remaining(t.Context())))
	})
}
