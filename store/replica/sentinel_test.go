package replica_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/replica"
	"github.com/marrow/marrow/store/server"
)

func awaitPrimary(t *testing.T, r *replica.Replica, n *testenv.Node) {
	t.Helper()
	testenv.Await(t, "the link to move", func() bool {
		s := r.Status()
		return s.Addr == n.Addr && s.State == replica.Streaming
	})
}

// served returns a replica that its primary lists at a port where it answers, so that Sentinel treats it as any other.
func served(t *testing.T, opts *redis.UniversalOptions) (*replica.Replica, int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	r := open(t, opts, replica.Options{AnnouncePort: port})
	srv := server.New(r.DB, server.Options{}, r.Commands())
	go func() { _ = srv.Serve(listener) }()
	t.Cleanup(func() { _ = srv.Close() })
	return r, port
}

func TestSentinelFailovers(t *testing.T) {
	slow(t)
	eachEngine(t, sentinelFailovers)
}

func sentinelFailovers(t *testing.T, engine testenv.Engine) {
	s, ctx := engine.Sentinel(t, "--repl-ping-replica-period", "3600"), t.Context()
	quiet := open(t, new(valves).fit(s.Options()), replica.Options{})
	listed, port := served(t, new(valves).fit(s.Options()))
	followers := []*replica.Replica{quiet, listed}
	assert.ErrorContains(t, errOf(replica.Open(ctx, at(s.Sentinels[0].Addr), replica.Options{})), "give the name of the primary")
	testenv.Await(t, "Sentinel to watch the one that is served", func() bool {
		return strings.Contains(fmt.Sprint(s.Sentinels[0].Client.Do(ctx, "SENTINEL", "REPLICAS", s.Name).Val()), "slave-priority 0")
	})

	// The old primary stays up, and goes on taking writes for a while.
	old := s.Primary()
	writer := newScribbler(t, old.Client, "a")
	for range 500 {
		writer.write()
	}
	primary := s.Failover()
	for _, r := range followers {
		awaitPrimary(t, r, primary)
		requireEqual(t, r, primary)
	}
	testenv.Await(t, "the old primary to follow", func() bool { return old.Info("master_link_status") == "up" })
	for _, n := range s.Sentinels {
		testenv.Await(t, "Sentinel to see that", func() bool {
			return strings.Contains(fmt.Sprint(n.Client.Do(ctx, "SENTINEL", "REPLICAS", s.Name).Val()), "master-link-status ok master-host 127.0.0.1 master-port "+primary.Port+" slave-priority 100")
		})
	}

	// Only the followers get the last writes, which would make them the best candidates.
	old.Do("CONFIG", "SET", "masterauth", "wrong", "masteruser", "nobody")
	old.Do("CLIENT", "KILL", "TYPE", "master")
	writer.client = primary.Client
	for range 200 {
		writer.write()
	}
	primary.Do("SET", "lost", "1")
	for _, r := range followers {
		catchUp(t, r)
		assertValue(t, r, "lost", "1")
	}
	require.Equal(t, old, s.Crash())
	old.Do("SET", "after", "1")
	for _, r := range followers {
		requireEqual(t, r, old)
		require.ErrorIs(t, errOf(r.Get("lost")), store.ErrNotFound)
	}
	for _, n := range s.Sentinels {
		for line := range strings.Lines(n.Log()) {
			if strings.Contains(line, "+selected-slave") {
				assert.NotContains(t, line, fmt.Sprint("slave 127.0.0.1:", port, " "))
				assert.NotContains(t, line, "slave 127.0.0.1:0 ")
			}
		}
	}
}

// council is three Sentinels and two primaries in memory.
type council struct {
	servers map[string]*fake
	down    atomic.Pointer[[]string]
}

func newCouncil() *council {
	c := &council{servers: map[string]*fake{}}
	for _, name := range []string{"old", "new", "s1", "s2", "s3"} {
		c.servers[name+":1"] = newFake()
	}
	c.servers["new:1"].answers = []string{"+CONTINUE " + secondID + "\r\n" + wire("SET k new")}
	c.down.Store(new([]string))
	for _, name := range []string{"s1", "s2", "s3"} {
		c.says(name, "old", 1)
	}
	return c
}

func (c *council) says(sentinel, primary string, epoch int) {
	f := c.servers[sentinel+":1"]
	f.with(func() {
		f.replies["sentinel master"] = wire(fmt.Sprint("name main config-epoch ", epoch))
		f.replies["sentinel get-master-addr-by-name"] = wire(primary + " 1")
		f.replies["sentinel sentinels"] = "*0\r\n"
	})
}

func (c *council) options() *redis.UniversalOptions {
	return &redis.UniversalOptions{
		Addrs: []string{"s1:1", "s2:1", "s3:1"}, MasterName: "main",
		Password: "for-data", SentinelUsername: "watcher", SentinelPassword: "for-sentinels",
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			near, err := c.servers[addr].options().Dialer(ctx, network, addr)
			return cut{near, func() bool { return slices.Contains(*c.down.Load(), addr) }}, err
		},
	}
}

type cut struct {
	net.Conn
	down func() bool
}

func (c cut) Write(p []byte) (int, error) {
	if c.down() {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(p)
}

func TestTheNewestSentinelIsBelieved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCouncil()
		r := open(t, c.options(), replica.Options{})
		after := func(want string) {
			t.Helper()
			time.Sleep(5 * time.Second)
			assert.Equal(t, want, r.Status().Addr)
		}
		assert.Equal(t, "AUTH watcher for-sentinels", c.servers["s1:1"].last("AUTH"))
		assert.Equal(t, "AUTH for-data", c.servers["old:1"].last("AUTH"))

		// No message announces it, and one Sentinel is cut off with the old primary, which still answers.
		c.says("s2", "new", 2)
		c.says("s3", "new", 2)
		after("new:1")
		assertValue(t, r, "k", "new")
		assert.Equal(t, "PSYNC "+firstID+" 101", c.servers["new:1"].last("PSYNC"))

		c.down.Store(&[]string{"s2:1", "s3:1"})
		after("new:1")
		c.down.Store(&[]string{"s1:1", "s2:1", "s3:1"})
		after("new:1")
		assert.Equal(t, replica.Streaming, r.Status().State)
		require.ErrorContains(t, r.Status().LastError, "Sentinels")

		// The name is set up anew.
		c.down.Store(new([]string))
		for _, name := range []string{"s1", "s2", "s3"} {
			c.says(name, "old", 0)
		}
		after("old:1")
	})
}

func TestASentinelThatWasNotGivenIsFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCouncil()
		c.servers["s1:1"].replies["sentinel sentinels"] = "*1\r\n" + wire("ip s2 port 1 flags sentinel")
		opts := c.options()
		opts.Addrs = opts.Addrs[:1]
		r := open(t, opts, replica.Options{})
		c.down.Store(&[]string{"s1:1"})
		time.Sleep(5 * time.Second)
		c.says("s2", "new", 2)
		time.Sleep(5 * time.Second)
		assertValue(t, r, "k", "new")
	})
}

func TestOpenNamesAPrimaryThatNoSentinelKnows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCouncil()
		for _, f := range c.servers {
			f.replies["sentinel get-master-addr-by-name"] = "*-1\r\n"
		}
		require.ErrorContains(t, errOf(replica.Open(t.Context(), c.options(), replica.Options{})), "no primary of that name")
	})
}
