package lock_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/lock"
)

// lifeOf returns how long from now a lease lasts, and checks that it is lost.
func lifeOf(t *testing.T, lease *lock.Lease) time.Duration {
	begin := time.Now()
	<-lease.Context().Done()
	assert.ErrorIs(t, context.Cause(lease.Context()), lock.ErrLost)
	return time.Since(begin)
}

func TestWatchdogOutlivesTheAcquiringContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type key struct{}
		m := newLocker(t, lock.Options{}).Mutex("m")
		ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), key{}, "v"), time.Second)
		defer cancel()
		lease := held(t)(m.Lock(ctx))
		time.Sleep(time.Hour)
		assert.NoError(t, lease.Context().Err())
		assert.Equal(t, "v", lease.Context().Value(key{}))
		assert.Equal(t, "m", lease.Name())
		assert.ErrorIs(t, errOf(m.TryLock(t.Context())), lock.ErrBusy)

		require.NoError(t, lease.Unlock())
		assert.ErrorIs(t, context.Cause(lease.Context()), lock.ErrUnlocked)
		next := held(t)(m.TryLock(t.Context()))
		assert.ErrorIs(t, lease.Unlock(), lock.ErrNotHeld)
		assert.NotEqual(t, lease.Token(), next.Token())
		assert.NoError(t, next.Unlock())
		assert.ErrorIs(t, context.Cause(next.Context()), lock.ErrUnlocked, "also when first asked for afterwards")
	})
}

func TestLapsedHolderCannotTouchTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, begin := newLocker(t, lock.Options{}).Mutex("m"), time.Now()
		a := held(t)(m.With(lock.Terms{TTL: 10 * time.Second, Fixed: true}).Lock(t.Context()))
		told := a.Context().Done()
		b := held(t)(m.Lock(t.Context()))
		assert.Equal(t, 10*time.Second, time.Since(begin))
		select {
		case <-told:
		default:
			t.Error("the next holder got in before the first was told")
		}
		assert.Greater(t, b.Fence(), a.Fence())
		assert.ErrorIs(t, a.Extend(t.Context(), time.Hour), lock.ErrNotHeld)
		assert.ErrorIs(t, a.Unlock(), lock.ErrNotHeld)
		assert.ErrorIs(t, errOf(m.TryLock(t.Context())), lock.ErrBusy)
		assert.NoError(t, b.Unlock())
	})
}

func TestExtendAndMaxHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newLocker(t, lock.Options{MaxHold: 95 * time.Second}).Mutex("m")
		fixed := m.With(lock.Terms{TTL: time.Second, Fixed: true})

		lease := held(t)(fixed.Lock(t.Context()))
		require.NoError(t, lease.Extend(t.Context(), 10*time.Second))
		require.NoError(t, lease.Extend(t.Context(), time.Second))
		assert.Equal(t, 9900*time.Millisecond, lifeOf(t, lease))

		lease = held(t)(fixed.Lock(t.Context()))
		require.NoError(t, lease.Extend(t.Context(), math.MaxInt64))
		assert.Equal(t, 94050*time.Millisecond, lifeOf(t, lease))

		forgotten, begin := held(t)(m.Lock(t.Context())), time.Now()
		assert.InDelta(t, 95*time.Second, lifeOf(t, forgotten), float64(ttl/100))
		held(t)(m.Lock(t.Context()))
		assert.Equal(t, 95*time.Second, time.Since(begin))
	})
}

func TestLongestLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newLocker(t, lock.Options{TTL: math.MaxInt64, Timeout: math.MaxInt64}).Mutex("m")
		time.Sleep(time.Hour)
		lease := held(t)(m.Lock(t.Context()))
		next := start(t.Context(), m.Lock)
		time.Sleep(1e5 * time.Hour)
		assert.True(t, next.waiting())
		assert.NoError(t, lease.Unlock())
		held(t)(next.result())
	})
}

func TestHolderIsToldInTime(t *testing.T) {
	for name, x := range map[string]fault{"fails": {fail: true}, "hangs": {hang: true}, "loses replies": {loseReply: true}, "ignores its context": {}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newFlaky(t)
				m := newLocker(t, lock.Options{Backend: b}).Mutex("m")
				if x == (fault{}) {
					x.deaf = make(chan struct{})
					defer close(x.deaf)
				}
				b.next(1, "Acquire", fault{slowReply: time.Second})
				lease := held(t)(m.Lock(t.Context()))
				b.always(x)
				assert.Equal(t, ttl-ttl/100-time.Second, lifeOf(t, lease), "counted from before the request")
				if x.fail {
					assert.ErrorIs(t, context.Cause(lease.Context()), errNetwork)
				}
				b.always(fault{})
				assert.ErrorIs(t, lease.Unlock(), lock.ErrNotHeld)
				held(t)(m.TryLock(t.Context()))
			})
		})
	}
}

func TestRenewalIsCountedFromBeforeItWasSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		lease := held(t)(newLocker(t, lock.Options{Backend: b}).Mutex("m").Lock(t.Context()))
		b.always(fault{slowReply: time.Second})
		time.Sleep(ttl / 2)
		b.always(fault{fail: true})
		assert.Equal(t, ttl/3+ttl-ttl/100-ttl/2, lifeOf(t, lease))
	})
}

func TestLockGoneFromTheBackEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLocal(t)
		m := newLocker(t, lock.Options{Backend: b}).Mutex("m")
		stolen := func() *lock.Lease {
			lease := held(t)(m.Lock(t.Context()))
			require.NoError(t, b.Release(t.Context(), "m", lease.Token()))
			return lease
		}
		assert.Equal(t, ttl/3, lifeOf(t, stolen()))
		assert.ErrorIs(t, stolen().Unlock(), lock.ErrNotHeld)
		lease := stolen()
		assert.ErrorIs(t, lease.Extend(t.Context(), ttl), lock.ErrNotHeld)
		assert.Zero(t, lifeOf(t, lease))
	})
}

func TestLeaseSurvivesAnOutage(t *testing.T) {
	for _, x := range []fault{{fail: true}, {hang: true}, {loseReply: true}} {
		synctest.Test(t, func(t *testing.T) {
			b := newFlaky(t)
			lease := held(t)(newLocker(t, lock.Options{Backend: b}).Mutex("m").Lock(t.Context()))
			b.always(x)
			time.Sleep(ttl * 8 / 10)
			b.always(fault{})
			time.Sleep(10 * ttl)
			assert.NoError(t, lease.Unlock())
		})
	}
}

func TestFencesRiseAcrossLockers(t *testing.T) {
	last := time.Now().UnixNano() - 1 // what an earlier process could have reached
	for range 3 {
		l := newLocker(t, lock.Options{})
		fence := held(t)(l.Mutex("m").Lock(t.Context())).Fence()
		assert.Greater(t, fence, last)
		last = fence
		require.NoError(t, l.Close())
	}
}

func TestReentry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLocker(t, lock.Options{})
		m := l.ReentrantMutex("m")
		outer := held(t)(m.Lock(t.Context()))
		waiter := start(t.Context(), m.Lock)

		between := held(t)(l.ReentrantMutex("other").Lock(outer.Context()))
		assert.NotEqual(t, outer.Token(), between.Token())
		inner := held(t)(m.Lock(between.Context()))
		third := held(t)(m.TryLock(inner.Context()))
		assert.Equal(t, outer.Fence(), third.Fence())
		assert.ErrorIs(t, errOf(m.TryLock(t.Context())), lock.ErrBusy)

		require.NoError(t, inner.Unlock())
		assert.ErrorIs(t, inner.Unlock(), lock.ErrNotHeld, "this must not count as another's")
		require.NoError(t, outer.Unlock())
		assert.ErrorIs(t, errOf(m.TryLock(context.WithoutCancel(outer.Context()))), lock.ErrBusy)
		time.Sleep(10 * ttl)
		assert.True(t, waiter.waiting())
		assert.NoError(t, third.Context().Err())
		require.NoError(t, third.Unlock())
		held(t)(waiter.result())
	})
}

func TestReentriesAreLostTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newLocker(t, lock.Options{}).ReentrantMutex("m").With(lock.Terms{Fixed: true})
		outer := held(t)(m.Lock(t.Context()))
		inner := held(t)(m.Lock(outer.Context()))
		assert.Equal(t, ttl-ttl/100, lifeOf(t, inner))
		assert.Zero(t, lifeOf(t, outer))
		assert.ErrorIs(t, errOf(m.Lock(outer.Context())), context.Canceled)
		assert.ErrorIs(t, inner.Unlock(), lock.ErrNotHeld)
		assert.ErrorIs(t, outer.Unlock(), lock.ErrNotHeld)
	})
}
