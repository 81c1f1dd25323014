package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// cacheFleet is instances that read and write a source at random.
type cacheFleet struct {
	t         *testing.T
	instances []*cacheInstance
	rows      [48]struct {
		sync.Mutex // writers of a row take turns, as Set needs
		version    atomic.Int64
	}
	steps atomic.Int64
	seed  uint64
}

func newCacheFleet(t *testing.T, conn func() *redis.UniversalOptions) *cacheFleet {
	f := &cacheFleet{t: t}
	for range 3 {
		f.instances = append(f.instances, cacheOpen(t, conn(), cacheOptions{Timeout: time.Second, MaxStale: 3 * time.Second}))
	}
	return f
}

func (f *cacheFleet) read(_ context.Context, key string) (string, error) {
	row, _ := strconv.Atoi(key)
	version := f.rows[row].version.Load()
	time.Sleep(rand.N(2 * time.Millisecond))
	return fmt.Sprint(version), nil
}

func (f *cacheFleet) step(in *cacheInstance, rng *rand.Rand) {
	ctx, i := f.t.Context(), rng.IntN(len(f.rows))
	key, row := strconv.Itoa(i), &f.rows[i]
	switch choice := rng.IntN(10); choice {
	case 0, 1:
		row.Lock()
		defer row.Unlock()
		if version := row.version.Add(1); choice == 0 {
			_ = in.Set(ctx, key, fmt.Sprint(version))
		} else {
			_ = in.Delete(ctx, key)
		}
	case 2:
		_, _, err := in.Get(ctx, key)
		assert.NoError(f.t, err)
	case 3:
		_, err := in.LoadMany(ctx, []string{key, strconv.Itoa(rng.IntN(len(f.rows)))}, func(ctx context.Context, keys []string) (map[string]string, error) {
			values := map[string]string{}
			for _, key := range keys {
				values[key], _ = f.read(ctx, key)
			}
			return values, nil
		})
		assert.NoError(f.t, err)
	default:
		_, err := in.Load(ctx, key, f.read)
		assert.NoError(f.t, err)
	}
}

// work waits until the fleet has done some more.
func (f *cacheFleet) work() {
	goal := f.steps.Load() + 150
	testenv.Await(f.t, "work", func() bool { return f.steps.Load() >= goal })
}

// endure runs a fault under load. The load stops with the fault, so that no later write hides a stale entry.
func (f *cacheFleet) endure(name string, fault func()) {
	f.t.Helper()
	func() {
		var workers sync.WaitGroup
		var stop atomic.Bool
		defer func() { stop.Store(true); workers.Wait() }()
		for i := range 2 * len(f.instances) {
			f.seed++
			in, rng := f.instances[i/2], rand.New(rand.NewPCG(f.seed, 0))
			workers.Go(func() {
				for ; !stop.Load(); time.Sleep(time.Millisecond) {
					f.step(in, rng)
					f.steps.Add(1)
				}
			})
		}
		f.work()
		fault()
	}()
	testenv.Await(f.t, "every instance to agree with the source after "+name, f.agrees)
}

// agrees holds once every instance has every row's last version in its local level, under a live subscription. Entries last an hour.
func (f *cacheFleet) agrees() bool {
	for _, in := range f.instances {
		if s := in.Stats(); !s.Live || s.Pending > 0 || in.failing.Load() != nil {
			return false
		}
		for i := range f.rows {
			key, want := strconv.Itoa(i), fmt.Sprint(f.rows[i].version.Load())
			if in.load(key, want) != want || !in.local.Contains(key) {
				return false
			}
		}
	}
	return true
}

func TestCacheEndsFreshOnOneServer(t *testing.T) {
	t.Parallel()
	for _, engine := range testenv.Engines {
		server := engine.Node(t)
		var proxies []*testenv.Proxy
		f := newCacheFleet(t, func() *redis.UniversalOptions {
			proxies = append(proxies, testenv.NewProxy(t, server.Addr))
			return cacheAt(proxies[len(proxies)-1].Addr)
		})
		f.endure("broken links", func() {
			for i, fault := range []func(*testenv.Proxy){(*testenv.Proxy).Drop, (*testenv.Proxy).LoseReply, (*testenv.Proxy).Refuse} {
				fault(proxies[i])
				f.work()
				proxies[i].Heal()
			}
		})
		f.endure("a restart from an old snapshot", func() {
			server.Do("SAVE")
			f.work()
			server.Restart()
		})
	}
}

func TestCacheEndsFreshUnderSentinel(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("a failover takes seconds")
	}
	s := testenv.RedisEngine.Sentinel(t)
	f := newCacheFleet(t, s.Options)
	f.endure("a failover that loses writes", func() {
		primary := s.Primary()
		s.Nodes[1].Do("CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong") // the replica cannot come back
		primary.Do("CLIENT", "KILL", "TYPE", "replica")
		f.work()
		require.NotEqual(t, "up", s.Nodes[1].Info("master_link_status"))
		s.Crash()
	})
}

func TestCacheEndsFreshOnACluster(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("a Cluster takes seconds to form")
	}
	c := testenv.ValkeyEngine.Cluster(t, 1)
	for _, node := range c.Nodes {
		cacheUser(node, cacheRules+" +cluster|slots +command +asking +readonly")
	}
	f := newCacheFleet(t, func() *redis.UniversalOptions {
		conn := cacheAsUser(c.Options())
		conn.RouteRandomly = true // which must not reach a replica
		return conn
	})
	f.endure("slots have moved", func() {
		for i := range 4 {
			slot, to := c.Slot(fmt.Sprint("c#", i)), c.Primaries()[0]
			if c.Owner(slot) == to {
				to = c.Primaries()[1]
			}
			move := c.BeginMove(slot, to)
			move.Keys(1)
			f.work()
			move.Finish()
		}
	})
	f.endure("a primary's death", func() { c.Crash(0) })
	in := f.instances[0]
	testenv.Await(t, "a Clear", func() bool { return in.Clear(t.Context()) == nil })
	for _, node := range c.Primaries() {
		assert.Zero(t, node.Client.DBSize(t.Context()).Val())
	}
}
