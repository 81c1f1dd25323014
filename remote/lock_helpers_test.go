package remote_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/remote"
)

var mutexShape = lock.Shape{Kind: lock.KindMutex, Capacity: 1}

func closing[T interface{ Close() error }](t *testing.T, open func() (T, error)) T {
	t.Helper()
	thing, err := open()
	require.NoError(t, err)
	t.Cleanup(func() { _ = thing.Close() })
	return thing
}

func clientWith(t *testing.T, o *redis.UniversalOptions) redis.UniversalClient {
	o.ReadTimeout = time.Minute // or a stall makes go-redis send a command twice
	return closing(t, func() (redis.UniversalClient, error) { return redis.NewUniversalClient(o), nil })
}

func clientAt(t *testing.T, addr string) redis.UniversalClient {
	return clientWith(t, &redis.UniversalOptions{Addrs: []string{addr}})
}

func locksOn(t *testing.T, client redis.UniversalClient) *remote.Locks {
	return closing(t, func() (*remote.Locks, error) { return remote.NewLocks(client, remote.LockOptions{}) })
}

func lockerOn(t *testing.T, b lock.Backend) *lock.Locker {
	return closing(t, func() (*lock.Locker, error) {
		return lock.New(lock.Options{Backend: b, TTL: time.Hour, Timeout: time.Minute})
	})
}

func limitsOn(t *testing.T, client redis.UniversalClient) *remote.Limits {
	b, err := remote.NewLimits(client, remote.LimitOptions{})
	require.NoError(t, err)
	return b
}

func limiterOn(t *testing.T, b limit.Backend, o limit.Options) *limit.Limiter {
	o.Backend, o.Timeout = b, time.Minute
	return closing(t, func() (*limit.Limiter, error) { return limit.New(o) })
}

func newClaim(name string, shape lock.Shape) lock.Claim {
	return lock.Claim{Name: name, Shape: shape, Token: rand.Text(), Weight: 1, TTL: time.Hour}
}

// fenceFor returns 0 for a refusal.
func fenceFor(t *testing.T, b lock.Backend, c lock.Claim) int64 {
	t.Helper()
	g, err := b.Acquire(t.Context(), c)
	require.NoError(t, err)
	return g.Fence
}

// onCommand is a go-redis hook.
type onCommand func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error

func (onCommand) DialHook(next redis.DialHook) redis.DialHook { return next }

func (onCommand) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (f onCommand) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { return f(ctx, cmd, next) }
}

// serverClock stands in for TIME in a client's scripts. It starts ahead of the real one, by which keys expire.
type serverClock struct{ atomic.Int64 }

func (c *serverClock) step(d time.Duration) { c.Add(d.Microseconds()) }

func replaceClock(client redis.UniversalClient) *serverClock {
	c := new(serverClock)
	c.Store(time.Now().Add(12 * time.Hour).UnixMicro())
	client.AddHook(onCommand(func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
		if cmd.Name() != "eval" { // the server never sees the real script, so each EVALSHA is followed by an EVAL
			return next(ctx, cmd)
		}
		args := append([]any{}, cmd.Args()...)
		args[1] = strings.Replace(args[1].(string), "redis.call('TIME')", "{0, ARGV[#ARGV]}", 1)
		timed := redis.NewCmd(ctx, append(args, c.Load())...)
		err := next(ctx, timed)
		cmd.(*redis.Cmd).SetVal(timed.Val())
		return err
	}))
	return c
}

// A contest has Lockers take turns at a mutex, and checks that no two overlap and that fences rise.
type contest struct {
	t      *testing.T
	turns  atomic.Int64
	inside atomic.Int32
	fence  atomic.Int64
	stop   func()
}

func startContest(t *testing.T, name string, lockers ...*lock.Locker) *contest {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	c := &contest{t: t, stop: func() { cancel(); wg.Wait() }}
	t.Cleanup(c.stop)
	for _, l := range append(lockers, lockers...) {
		wg.Go(func() {
			for ctx.Err() == nil {
				if lease, err := l.Mutex(name).Lock(ctx); err == nil {
					c.hold(lease)
				}
			}
		})
	}
	return c
}

func (c *contest) hold(lease *lock.Lease) {
	assert.EqualValues(c.t, 1, c.inside.Add(1), "holders at once")
	assert.Greater(c.t, lease.Fence(), c.fence.Swap(lease.Fence()))
	time.Sleep(time.Millisecond)
	c.inside.Add(-1)
	assert.NotErrorIs(c.t, lease.Unlock(), lock.ErrNotHeld)
	c.turns.Add(1)
}

func (c *contest) goesOn() {
	c.t.Helper()
	goal := c.turns.Load() + 10
	testenv.Await(c.t, "more turns", func() bool { return c.turns.Load() >= goal })
}

func describe(values ...any) string { return fmt.Sprintln(values...) }
