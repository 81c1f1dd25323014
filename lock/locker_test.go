package lock_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/lock"
)

func TestBadInput(t *testing.T) {
	for field, o := range map[string]lock.Options{"TTL": {TTL: 30}, "MaxHold": {MaxHold: -1}, "Timeout": {Timeout: -time.Second}} {
		assert.ErrorContains(t, errOf(lock.New(o)), "Options."+field)
	}
	l, ctx := newLocker(t, lock.Options{}), t.Context()
	for i, err := range []error{
		errOf(l.Mutex("").Lock(ctx)),
		errOf(l.Mutex(strings.Repeat("n", lock.MaxNameLen+1)).Lock(ctx)),
		errOf(l.RWMutex("m").With(lock.Terms{TTL: -1}).RLock(ctx)),
		errOf(l.Semaphore("s", 2).With(lock.Terms{MaxHold: 5}).Acquire(ctx, 1)),
		errOf(l.Semaphore("s", 0).Acquire(ctx, 1)),
		errOf(l.Semaphore("s", 2).Acquire(ctx, 3)),
		errOf(l.Semaphore("s", 2).Acquire(ctx, 0)),
		l.Latch("l", -1).Wait(ctx),
		errOf(l.Latch("l", 1).WithTTL(0).CountDown(ctx)),
		held(t)(l.Mutex("m").Lock(ctx)).Extend(ctx, 0),
	} {
		assert.ErrorIs(t, err, lock.ErrInvalid, "case %d", i)
	}
}

func TestOneNameOneShape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, ctx := newLocker(t, lock.Options{}), t.Context()
		s := l.Semaphore("n", 1)
		held(t)(s.Acquire(ctx, 1))
		for range 2 { // the second time with waiters, who must not be harmed
			for _, err := range []error{
				errOf(l.Mutex("n").Lock(ctx)), errOf(l.ReentrantMutex("n").Lock(ctx)), errOf(l.RWMutex("n").TryRLock(ctx)),
				errOf(l.Semaphore("n", 2).Acquire(ctx, 1)), l.Latch("n", 1).Wait(ctx),
			} {
				assert.ErrorIs(t, err, lock.ErrMismatch)
				assert.ErrorContains(t, err, `"n" is a semaphore of 1, not a `)
			}
			assert.True(t, start(ctx, func(ctx context.Context) (*lock.Lease, error) { return s.Acquire(ctx, 1) }).waiting())
		}
	})
}

// The bubble fails this test if a goroutine outlives it.
func TestClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := newFlaky(t), context.Background()
		l := newLocker(t, lock.Options{Backend: b})
		lease := held(t)(l.Mutex("m").Lock(ctx))
		waiters := []*pending{start(ctx, l.Mutex("m").Lock), start(ctx, l.Mutex("m").Lock), start(ctx, waitFor(l.Latch("l", 1)))}
		b.next(1, "Extend", fault{hang: true})
		time.Sleep(ttl/3 + time.Millisecond)
		b.next(1, "Acquire", fault{slowReply: time.Second})
		waiters = append(waiters, start(ctx, l.Mutex("in flight").Lock))

		begin := time.Now()
		require.NoError(t, l.Close())
		assert.Zero(t, time.Since(begin))
		calls := b.calls.Load()
		for _, w := range waiters {
			assert.ErrorIs(t, errOf(w.result()), lock.ErrClosed)
		}
		assert.ErrorIs(t, context.Cause(lease.Context()), lock.ErrClosed)
		for _, err := range []error{lease.Extend(ctx, ttl), lease.Unlock(), errOf(l.Mutex("x").Lock(ctx)), l.Latch("l", 1).Wait(ctx)} {
			assert.ErrorIs(t, err, lock.ErrClosed)
		}
		assert.NoError(t, l.Close())

		other := newLocker(t, lock.Options{Backend: b.Local})
		held(t)(other.Mutex("m").TryLock(ctx))
		held(t)(other.Mutex("in flight").TryLock(ctx))
		time.Sleep(time.Hour)
		assert.Equal(t, calls, b.calls.Load())
	})
}

func TestCloseWithADeadBackEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFlaky(t)
		l := newLocker(t, lock.Options{Backend: b, Timeout: time.Second})
		for range 1000 {
			held(t)(l.RWMutex("m").RLock(t.Context()))
		}
		b.always(fault{hang: true})
		begin := time.Now()
		assert.ErrorContains(t, l.Close(), "back end failed")
		assert.Less(t, time.Since(begin), 4*time.Second)
	})
}

func TestClosingTheBackEndEndsItsUsers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLocal(t)
		m := newLocker(t, lock.Options{Backend: b}).Mutex("m")
		lease, waiter := held(t)(m.Lock(t.Context())), start(t.Context(), m.Lock)
		require.NoError(t, b.Close())
		assert.ErrorIs(t, errOf(waiter.result()), lock.ErrClosed)
		assert.Equal(t, ttl/3, lifeOf(t, lease))
	})
}

func TestIdleNamesAreFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, n := newLocker(t, lock.Options{}), 3*crowd()
		before := testenv.LiveHeap()
		var leases []*lock.Lease
		for i := range n {
			name := strconv.Itoa(i)
			leases = append(leases, held(t)(l.Mutex("unlocked"+name).Lock(t.Context())))
			held(t)(l.Mutex("lapsed" + name).With(lock.Terms{Fixed: true}).Lock(t.Context()))
			require.NoError(t, errOf(l.Latch("latch"+name, 2).WithTTL(ttl).CountDown(t.Context())))
		}
		full := testenv.LiveHeap() - before
		for _, lease := range leases {
			require.NoError(t, lease.Unlock())
		}
		time.Sleep(ttl + time.Second)
		assert.Less(t, testenv.LiveHeap()-before, full/100)
	})
}
