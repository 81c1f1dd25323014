package remote_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/remote"
)

// playLocks makes seeded calls, and returns what they answered. No lease ends close to a call.
func playLocks(t *testing.T, b lock.Backend, sleep func(time.Duration)) (answers []string) {
	r := rand.New(rand.NewPCG(1, 2))
	shapes := []lock.Shape{{Kind: lock.KindSemaphore, Capacity: 5}, {Kind: lock.KindRWMutex, Capacity: lock.MaxCapacity}}
	claims := make([]lock.Claim, 8)
	for step := range 1500 {
		c, ttl := &claims[r.IntN(len(claims))], time.Duration(r.IntN(40))*time.Second+time.Second/2
		if c.Token == "" {
			*c = lock.Claim{Name: "n", Shape: shapes[step/300%2], Token: strconv.Itoa(step), TTL: ttl}
			c.Weight, c.Patience = []int{1, 1, 2, c.Shape.Capacity}[r.IntN(4)], time.Duration(r.IntN(2))*time.Hour
		}
		var g lock.Grant
		var err error
		switch r.IntN(6) {
		case 0:
			sleep(time.Duration(r.IntN(8)) * time.Second)
		case 1:
			g.Valid, err = b.Extend(t.Context(), c.Name, c.Token, ttl)
		case 2:
			err, c.Token = b.Release(t.Context(), c.Name, c.Token), ""
		default:
			g, err = b.Acquire(t.Context(), *c)
		}
		answers = append(answers, describe(step, g.Fence > 0, g.Valid, g.Free, err))
	}
	return answers
}

func TestLocksMatchLocal(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	var want []string
	synctest.Test(t, func(t *testing.T) {
		want = playLocks(t, closing(t, func() (*lock.Local, error) { return new(lock.Local), nil }), time.Sleep)
	})
	assert.Equal(t, want, playLocks(t, locksOn(t, client), replaceClock(client).step))
}

func TestFencesRise(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	clock := replaceClock(client)
	var last int64
	rises := func(b lock.Backend, when string) {
		c := newClaim("n", mutexShape)
		fence := fenceFor(t, b, c)
		assert.Greater(t, fence, last, when)
		require.NoError(t, b.Release(t.Context(), c.Name, c.Token))
		last = fence
	}
	rises(closing(t, func() (*lock.Local, error) { return new(lock.Local), nil }), "at first")
	rises(locksOn(t, client), "after the local back end")
	rises(locksOn(t, client), "in the same microsecond")
	clock.step(-time.Hour)
	rises(locksOn(t, client), "after the clock has stepped back")
	assert.Greater(t, client.PExpireTime(t.Context(), "marrow:lock:{n}").Val(), time.Duration(last), "the key outlasts its fence")

	clock.step(2 * time.Hour)
	client.FlushAll(t.Context())
	b := locksOn(t, client)
	rises(b, "after the key is gone")
	clock.step(-time.Hour)
	client.FlushAll(t.Context())
	rises(b, "after both, for a process that has seen a fence")
}

func TestEveryKeyExpires(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	b, err := remote.NewLocks(client, remote.LockOptions{Prefix: "app:"})
	require.NoError(t, err)
	life := func(name string) time.Duration { return client.PTTL(t.Context(), "app:lock:{"+name+"}").Val() }

	c := newClaim("held", mutexShape)
	fenceFor(t, b, c)
	assert.InDelta(t, time.Hour, life("held"), float64(time.Minute))
	require.NoError(t, b.Release(t.Context(), c.Name, c.Token))
	assert.ErrorIs(t, b.Release(t.Context(), "unknown", c.Token), lock.ErrNotHeld)
	for _, name := range []string{"held", "unknown"} {
		assert.Positive(t, life(name))
		assert.Less(t, life(name), 11*time.Second)
	}

	c = newClaim("for ever", mutexShape)
	c.TTL = 1<<63 - 1
	fenceFor(t, b, c)
	assert.Zero(t, fenceFor(t, b, newClaim(c.Name, mutexShape)))
	_, err = b.CountDown(t.Context(), lock.Arrival{Name: "latch", Count: 1, Token: "a", TTL: time.Hour})
	require.NoError(t, err)
	for _, algorithm := range algorithms {
		l := limiterOn(t, limitsOn(t, client), limit.Options{Algorithm: algorithm, Limit: 1, Per: time.Hour})
		require.NoError(t, l.Wait(t.Context(), "k"))
	}
	assert.Contains(t, client.Info(t.Context(), "keyspace").Val(), "keys=7,expires=7")
}

func TestLapsedLeasesGoInBatches(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	clock, b := replaceClock(client), locksOn(t, client)
	shape := lock.Shape{Kind: lock.KindRWMutex, Capacity: lock.MaxCapacity}
	for range 250 {
		fenceFor(t, b, newClaim("n", shape))
	}
	clock.step(2 * time.Hour)
	client.ConfigResetStat(t.Context())
	writer := newClaim("n", shape)
	writer.Weight = lock.MaxCapacity
	assert.Positive(t, fenceFor(t, b, writer))
	assert.Contains(t, client.Info(t.Context(), "commandstats").Val(), "cmdstat_eval:calls=3,")
	assert.EqualValues(t, 3, client.ZCard(t.Context(), "marrow:lock:{n}").Val(), "the header and one lease")
}

func TestRepeatedAndLateCalls(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, testenv.RedisEngine.Node(t).Addr)
	b := locksOn(t, clientAt(t, proxy.Addr))
	late := newClaim("n", mutexShape)
	assert.ErrorIs(t, b.Release(t.Context(), late.Name, late.Token), lock.ErrNotHeld)
	assert.Zero(t, fenceFor(t, b, late), "a claim that its own release has overtaken")

	c := newClaim("n", mutexShape)
	proxy.LoseReply()
	assert.Positive(t, fenceFor(t, b, c))
	proxy.LoseReply()
	assert.NoError(t, b.Release(t.Context(), c.Name, c.Token), "go-redis repeats it")
	assert.Positive(t, fenceFor(t, b, newClaim("n", mutexShape)))

	proxy.Blackhole()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := b.Acquire(ctx, c)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	require.NoError(t, b.Close())
	_, err = b.Acquire(t.Context(), c)
	assert.ErrorIs(t, err, lock.ErrClosed)
}

func TestWakeUps(t *testing.T) {
	t.Parallel()
	node := testenv.RedisEngine.Node(t)
	proxy := testenv.NewProxy(t, node.Addr)
	b := locksOn(t, node.Client)
	woken := make(chan struct{}, 1000)
	_, err := locksOn(t, clientAt(t, proxy.Addr)).Watch(t.Context(), "n", func() { woken <- struct{}{} })
	require.NoError(t, err)
	wakes := func(why string) {
		testenv.Await(t, "a wake-up "+why, func() bool { return len(woken) > 0 })
		<-woken
	}
	wakes("once the subscription stands")

	holder, first, second := newClaim("n", mutexShape), newClaim("n", mutexShape), newClaim("n", mutexShape)
	first.Patience, first.TTL, second.Patience = time.Hour, time.Minute, time.Hour
	fenceFor(t, b, holder)
	fenceFor(t, b, first)
	g, err := b.Acquire(t.Context(), second)
	require.NoError(t, err)
	assert.Greater(t, g.RetryAfter, 58*time.Minute, "there is no polling")
	require.NoError(t, b.Release(t.Context(), "n", holder.Token))
	wakes("at a release")
	assert.Positive(t, fenceFor(t, b, first))
	wakes("for a lease that ends sooner than the others would ask")
	proxy.Drop()
	wakes("after a gap")
}

func TestServersThatEvictOrAreFull(t *testing.T) {
	t.Parallel()
	client := testenv.RedisWith(t, "--maxmemory", "1gb", "--maxmemory-policy", "volatile-lru")
	locker := lockerOn(t, locksOn(t, client))
	limiter := limiterOn(t, limitsOn(t, client), limit.Options{Limit: 9, Per: time.Hour})
	_, err := locker.Mutex("n").Lock(t.Context())
	assert.ErrorIs(t, err, remote.ErrEviction)
	assert.ErrorIs(t, locker.Latch("l", 1).Wait(t.Context()), remote.ErrEviction)
	assert.ErrorIs(t, limiter.Wait(t.Context(), "k"), remote.ErrEviction)

	locks, err := remote.NewLocks(client, remote.LockOptions{AllowEviction: true})
	require.NoError(t, err)
	assert.Positive(t, fenceFor(t, locks, newClaim("other", mutexShape)))
	limits, err := remote.NewLimits(client, remote.LimitOptions{AllowEviction: true})
	require.NoError(t, err)
	assert.NoError(t, limiterOn(t, limits, limit.Options{Limit: 1, Per: time.Hour}).Wait(t.Context(), "k"))

	client.ConfigSet(t.Context(), "maxmemory-policy", "noeviction")
	lease, err := locker.Mutex("n").Lock(t.Context())
	require.NoError(t, err)
	client.ConfigSet(t.Context(), "maxmemory", "1")
	assert.ErrorIs(t, limiter.Wait(t.Context(), "k"), limit.ErrFull)
	_, err = locks.Acquire(t.Context(), newClaim("new", mutexShape))
	assert.True(t, redis.IsOOMError(err), "%v", err)
	assert.NoError(t, errors.Join(lease.Extend(t.Context(), time.Hour), lease.Unlock()), "holders go on")
}

func TestLocksForARestrictedUser(t *testing.T) {
	t.Parallel()
	node := testenv.RedisEngine.Node(t)
	node.Do("ACL", "SETUSER", "app", "on", ">secret", "~marrow:*", "&marrow:*",
		"+@scripting", "+@sortedset", "+@keyspace", "+@pubsub", "+@connection", "+@fast", "+info")
	user := &redis.UniversalOptions{Addrs: []string{node.Addr}, Username: "app", Password: "secret"}
	c := startContest(t, "n", lockersAt(t, user)...)
	c.goesOn()
	c.stop()
	assert.Empty(t, node.Client.ACLLog(t.Context(), 10).Val(), "nothing was denied")

	node.Do("ACL", "SETUSER", "app", "-info", "resetchannels")
	startContest(t, "without INFO or channels", lockersAt(t, user)...).goesOn()
}

func TestHoldersNeverOverlapWhileLinksDrop(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, testenv.ValkeyEngine.Node(t).Addr)
	c := startContest(t, "n", lockersAt(t, &redis.UniversalOptions{Addrs: []string{proxy.Addr}})...)
	for range 4 {
		proxy.Drop()
		c.goesOn()
		proxy.LoseReply()
		c.goesOn()
	}
}

// lockersAt returns Lockers that share nothing but the servers.
func lockersAt(t *testing.T, o *redis.UniversalOptions) (lockers []*lock.Locker) {
	for range 3 {
		lockers = append(lockers, lockerOn(t, locksOn(t, clientWith(t, o))))
	}
	return lockers
}

func TestLocksAndLimitsOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("a Cluster is slow to start")
	}
	t.Parallel()
	cluster := testenv.RedisEngine.Cluster(t, 0)
	t.Run("conformance", func(t *testing.T) { conforms(t, cluster.Client) })

	b := locksOn(t, cluster.Client)
	for i := range 30 {
		fenceFor(t, b, newClaim("{same}"+strings.Repeat("}", i), mutexShape))
	}
	for _, node := range cluster.Nodes {
		assert.NotEmpty(t, node.Client.Keys(t.Context(), "*same*").Val(), "braces in a name do not choose its slot")
	}

	c := startContest(t, "n", lockersAt(t, cluster.Options())...)
	limiter := limiterOn(t, limitsOn(t, cluster.Client), limit.Options{Algorithm: limit.SlidingWindow, Limit: 100, Per: time.Hour})
	left := 100
	bothGoOn := func() {
		c.goesOn()
		d, err := limiter.Allow(t.Context(), "n")
		require.NoError(t, err)
		left--
		assert.Equal(t, left, d.Remaining)
	}
	bothGoOn()
	slot := cluster.Slot("n")
	for _, to := range cluster.Nodes {
		if cluster.Owner(slot) == to {
			continue
		}
		move := cluster.BeginMove(slot, to)
		for bothGoOn(); move.Keys(1); {
			bothGoOn()
		}
		move.Finish()
		bothGoOn()
	}
}

func TestLocksThroughAFailover(t *testing.T) {
	if testing.Short() {
		t.Skip("a failover is slow")
	}
	t.Parallel()
	s := testenv.RedisEngine.Sentinel(t)
	lockers := lockersAt(t, s.Options())
	kept, err := lockers[0].Mutex("kept").Lock(t.Context())
	require.NoError(t, err)
	testenv.Await(t, "the lease to reach the replica", func() bool { return s.Nodes[1].Client.DBSize(t.Context()).Val() == 1 })
	s.Failover()
	s.Nodes[0].Kill()

	testenv.Await(t, "a renewal", func() bool { return kept.Extend(t.Context(), time.Hour) == nil })
	_, err = lockers[1].Mutex("kept").TryLock(t.Context())
	assert.ErrorIs(t, err, lock.ErrBusy)
	require.NoError(t, kept.Unlock())
	c := startContest(t, "kept", lockers...)
	c.goesOn()
	assert.Greater(t, c.fence.Load(), kept.Fence())
}

func TestARestartLosesALeaseButNotTheOrderOfFences(t *testing.T) {
	t.Parallel()
	node := testenv.RedisEngine.Node(t)
	lockers := lockersAt(t, &redis.UniversalOptions{Addrs: []string{node.Addr}})
	old, err := lockers[0].Mutex("n").Lock(t.Context())
	require.NoError(t, err)
	node.Restart()
	next, err := lockers[1].Mutex("n").TryLock(t.Context())
	require.NoError(t, err)
	assert.Greater(t, next.Fence(), old.Fence())
	assert.ErrorIs(t, old.Extend(t.Context(), time.Hour), lock.ErrNotHeld)
	assert.ErrorIs(t, context.Cause(old.Context()), lock.ErrLost)
}
