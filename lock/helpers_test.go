package lock_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/lock"
)

const ttl = 30 * time.Second

func newLocal(t *testing.T) *lock.Local {
	b := new(lock.Local)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	return b
}

func newLocker(t *testing.T, o lock.Options) *lock.Locker {
	l, err := lock.New(o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// held fails the test unless the lock was taken.
func held(t *testing.T) func(*lock.Lease, error) *lock.Lease {
	return func(lease *lock.Lease, err error) *lock.Lease {
		t.Helper()
		require.NoError(t, err)
		return lease
	}
}

func errOf[T any](_ T, err error) error { return err }

// A pending is a call of Lock in another goroutine.
type pending struct {
	done  chan struct{}
	lease *lock.Lease
	err   error
}

// start returns once the call has ended or blocked.
func start(ctx context.Context, take func(context.Context) (*lock.Lease, error)) *pending {
	p := &pending{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.lease, p.err = take(ctx)
	}()
	synctest.Wait()
	return p
}

func (p *pending) waiting() bool {
	synctest.Wait()
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

func (p *pending) result() (*lock.Lease, error) {
	<-p.done
	return p.lease, p.err
}

func waitFor(latch lock.Latch) func(context.Context) (*lock.Lease, error) {
	return func(ctx context.Context) (*lock.Lease, error) { return nil, latch.Wait(ctx) }
}

var errNetwork = errors.New("network down")

// A fault is what happens to one call.
type fault struct {
	fail, hang, loseReply bool
	deaf                  chan struct{} // hangs until this closes, whatever the context says
	slowReply             time.Duration
}

// flaky is a back end behind a bad network.
type flaky struct {
	*lock.Local
	calls atomic.Int64
	mute  atomic.Bool // loses wake-ups, and says to ask again each second

	mu   sync.Mutex
	plan func(op string) fault
}

func newFlaky(t *testing.T) *flaky { return &flaky{Local: newLocal(t)} }

func (f *flaky) set(plan func(op string) fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.plan = plan
}

// next gives a fault to the next n calls of an operation.
func (f *flaky) next(n int, only string, x fault) {
	f.set(func(op string) fault {
		if op != only || n == 0 {
			return fault{}
		}
		n--
		return x
	})
}

func (f *flaky) always(x fault) { f.set(func(string) fault { return x }) }

func through[T any](ctx context.Context, f *flaky, op string, call func() (T, error)) (zero T, err error) {
	f.calls.Add(1)
	var x fault
	f.mu.Lock()
	if f.plan != nil {
		x = f.plan(op)
	}
	f.mu.Unlock()
	switch {
	case x.deaf != nil:
		<-x.deaf
		return zero, errNetwork
	case x.hang:
		<-ctx.Done()
		return zero, ctx.Err()
	case x.fail:
		return zero, errNetwork
	}
	result, err := call()
	if x.slowReply > 0 {
		select {
		case <-time.After(x.slowReply):
		case <-ctx.Done():
			return zero, ctx.Err()
		}
	}
	if x.loseReply {
		return zero, errNetwork
	}
	return result, err
}

func (f *flaky) Acquire(ctx context.Context, c lock.Claim) (lock.Grant, error) {
	g, err := through(ctx, f, "Acquire", func() (lock.Grant, error) { return f.Local.Acquire(ctx, c) })
	if f.mute.Load() {
		g.RetryAfter = time.Second
	}
	return g, err
}

func (f *flaky) Extend(ctx context.Context, name, token string, ttl time.Duration) (time.Duration, error) {
	return through(ctx, f, "Extend", func() (time.Duration, error) { return f.Local.Extend(ctx, name, token, ttl) })
}

func (f *flaky) Release(ctx context.Context, name, token string) error {
	return errOf(through(ctx, f, "Release", func() (bool, error) { return true, f.Local.Release(ctx, name, token) }))
}

func (f *flaky) CountDown(ctx context.Context, a lock.Arrival) (lock.Tally, error) {
	return through(ctx, f, "CountDown", func() (lock.Tally, error) { return f.Local.CountDown(ctx, a) })
}

func (f *flaky) Watch(ctx context.Context, name string, wake func()) (func(), error) {
	if _, err := through(ctx, f, "Watch", func() (bool, error) { return true, nil }); err != nil {
		return nil, err
	}
	return f.Local.Watch(ctx, name, func() {
		if !f.mute.Load() {
			wake()
		}
	})
}
