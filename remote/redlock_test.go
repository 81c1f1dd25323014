package remote_test

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/remote"
)

var unhurried = remote.RedlockOptions{Timeout: time.Minute, RestartDelay: time.Hour}

type servers []*testenv.Node

// startServers returns servers that have been used together, so that any quorum of them votes.
func startServers(t *testing.T, n int) servers {
	s := newServers(t, n)
	require.Positive(t, fenceFor(t, s.redlock(t), newClaim("first", mutexShape)))
	return s
}

func newServers(t *testing.T, n int) (s servers) {
	for i := range n {
		s = append(s, testenv.Engines[i%2].Node(t))
	}
	return s
}

// clients fail at once on a server that is down. Those at the given indexes are cut off from theirs.
func (s servers) clients(t *testing.T, cutOff ...int) (clients []redis.UniversalClient) {
	for i, node := range s {
		client := clientWith(t, &redis.UniversalOptions{Addrs: []string{node.Addr}, MaxRetries: -1, DialerRetries: 1})
		if slices.Contains(cutOff, i) {
			require.NoError(t, client.Close())
		}
		clients = append(clients, client)
	}
	return clients
}

func (s servers) redlock(t *testing.T, cutOff ...int) *remote.Redlock {
	return redlockOn(t, unhurried, s.clients(t, cutOff...)...)
}

func TestRedlockOutlivesAMinorityAndNotAMajority(t *testing.T) {
	t.Parallel()
	s := startServers(t, 5)
	locker := lockerOn(t, s.redlock(t))
	lease, err := locker.Mutex("kept").Lock(t.Context())
	require.NoError(t, err)
	c := startContest(t, "n", locker, lockerOn(t, s.redlock(t)), lockerOn(t, s.redlock(t)))
	c.goesOn()
	for _, node := range s[:2] {
		node.Kill()
		c.goesOn()
	}
	c.stop()
	assert.NoError(t, lease.Extend(t.Context(), time.Hour))

	s[2].Kill()
	assert.ErrorIs(t, lease.Extend(t.Context(), time.Hour), remote.ErrNoQuorum)
	_, err = s.redlock(t).Acquire(t.Context(), newClaim("new", mutexShape))
	assert.ErrorIs(t, err, remote.ErrNoQuorum)
	for _, node := range s[3:] {
		assert.Positive(t, fenceFor(t, locksOn(t, node.Client), newClaim("new", mutexShape)), "the failed attempt has given its votes back")
	}
}

func TestRedlockWaitsForASilentServerOnce(t *testing.T) {
	t.Parallel()
	s := startServers(t, 3)
	clients := s.clients(t)
	var calls atomic.Int32
	clients[0].AddHook(onCommand(func(ctx context.Context, _ redis.Cmder, _ redis.ProcessHook) error {
		if calls.Add(1) > 1 {
			<-ctx.Done()
		}
		return context.DeadlineExceeded
	}))
	b := redlockOn(t, remote.RedlockOptions{Timeout: time.Hour, TrustRestart: true}, clients...)
	c := newClaim("n", mutexShape)
	assert.Positive(t, fenceFor(t, b, c))
	assert.Zero(t, fenceFor(t, b, newClaim("n", mutexShape)))
	assert.NoError(t, b.Release(t.Context(), c.Name, c.Token))

	s[0].Pause()
	b = redlockOn(t, remote.RedlockOptions{RestartDelay: time.Hour}, s.clients(t)...)
	c = newClaim("default timeout", mutexShape)
	testenv.Await(t, "a grant", func() bool {
		g, _ := b.Acquire(t.Context(), c)
		return g.Valid == time.Hour-time.Hour/100
	})
}

func TestRedlockFencesRiseAcrossMajoritiesAndClocks(t *testing.T) {
	t.Parallel()
	s := startServers(t, 3)
	ahead := s.clients(t, 2)
	replaceClock(ahead[0])
	var last int64
	for _, b := range []*remote.Redlock{redlockOn(t, unhurried, ahead...), s.redlock(t, 0), s.redlock(t, 1)} {
		c := newClaim("n", mutexShape)
		fence := fenceFor(t, b, c)
		assert.Greater(t, fence, last)
		require.NoError(t, b.Release(t.Context(), c.Name, c.Token))
		last = fence
	}
}

func TestRedlockRenewalWinsMissingVotes(t *testing.T) {
	t.Parallel()
	s := startServers(t, 3)
	c := newClaim("n", mutexShape)
	assert.Positive(t, fenceFor(t, s.redlock(t, 2), c))
	g, err := s.redlock(t).Acquire(t.Context(), newClaim("n", mutexShape))
	require.NoError(t, err)
	assert.Greater(t, g.RetryAfter, 58*time.Minute, "a vote to spare is no reason to poll")

	_, err = s.redlock(t, 0).Extend(t.Context(), c.Name, c.Token, time.Hour)
	require.NoError(t, err)
	s[0].Restart()
	trusting := redlockOn(t, remote.RedlockOptions{Timeout: time.Minute, TrustRestart: true}, s.clients(t)...)
	assert.Zero(t, fenceFor(t, trusting, newClaim("n", mutexShape)))
}

func TestRedlockQuorumsOfSemaphoresAndLatches(t *testing.T) {
	t.Parallel()
	s := startServers(t, 4)
	acquire := func(name string, permits int, cutOff ...int) (int64, error) {
		g, err := s.redlock(t, cutOff...).Acquire(t.Context(), newClaim(name, lock.Shape{Kind: lock.KindSemaphore, Capacity: permits}))
		return g.Fence, err
	}
	for holder := range 4 {
		fence, err := acquire("two", 2, holder)
		require.NoError(t, err)
		assert.Equal(t, holder < 2, fence > 0, "holder %d", holder)
	}
	_, err := acquire("three", 3, 0)
	assert.ErrorIs(t, err, remote.ErrNoQuorum, "four holders could each miss another server")

	arrival := lock.Arrival{Name: "latch", Count: 2, Token: "a", TTL: time.Hour}
	_, err = s.redlock(t, 0).CountDown(t.Context(), arrival)
	assert.ErrorIs(t, err, remote.ErrNoQuorum)
	arrival.Token = ""
	tally, err := s.redlock(t, 1).CountDown(t.Context(), arrival)
	require.NoError(t, err)
	assert.Equal(t, 1, tally.Remaining)
}

func TestRedlockRefuses(t *testing.T) {
	t.Parallel()
	s := startServers(t, 3)
	clients := s.clients(t)
	for field, o := range map[string]remote.RedlockOptions{
		"Timeout": {Timeout: -1}, "Drift": {Drift: math.NaN()}, "RestartDelay": {RestartDelay: -1}, "TrustRestart": {RestartDelay: 1, TrustRestart: true},
	} {
		_, err := remote.NewRedlock(clients, o)
		assert.ErrorContains(t, err, field)
	}
	for text, clients := range map[string][]redis.UniversalClient{
		"at least 3": clients[:2], "0 and 2 are the same": {clients[0], clients[1], clients[0]}, "nil": {clients[0], clients[1], nil},
	} {
		_, err := remote.NewRedlock(clients, remote.RedlockOptions{})
		assert.ErrorContains(t, err, text)
	}

	alias := clientWith(t, &redis.UniversalOptions{Addrs: []string{testenv.NewProxy(t, s[0].Addr).Addr}, DB: 1})
	_, err := lockerOn(t, redlockOn(t, unhurried, clients[0], clients[1], alias)).Mutex("n").Lock(t.Context())
	assert.ErrorIs(t, err, lock.ErrInvalid)

	b := redlockOn(t, remote.RedlockOptions{}, clients...)
	_, err = b.Acquire(t.Context(), newClaim("too long", mutexShape))
	assert.ErrorIs(t, err, lock.ErrInvalid)
	_, err = b.Extend(t.Context(), "too long", "t", time.Minute+1)
	assert.ErrorContains(t, err, "RestartDelay")
	require.NoError(t, b.Close())
	assert.ErrorIs(t, b.Release(t.Context(), "n", "t"), lock.ErrClosed)
}
