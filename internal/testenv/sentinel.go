package testenv

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Sentinel is a primary with a replica, watched by three Sentinels.
type Sentinel struct {
	Name      string  // of the primary, as the Sentinels know it
	Nodes     []*Node // the first primary, then its replica
	Sentinels []*Node

	tb testing.TB
}

// Sentinel starts a [Sentinel] set-up that is ready to fail over. The options go to both data nodes.
func (e Engine) Sentinel(tb testing.TB, options ...string) *Sentinel {
	tb.Helper()
	primary := e.Node(tb, options...)
	replica := e.Node(tb, slices.Concat(options, []string{"--replicaof", "127.0.0.1", primary.Port})...)
	replica.awaitLink()
	s := &Sentinel{Name: "main", Nodes: []*Node{primary, replica}, tb: tb}
	for range 3 {
		n := e.launch(tb, redis.Options{}, s.configure)
		n.Do("SENTINEL", "DEBUG", "PUBLISH-PERIOD", 100, "INFO-PERIOD", 200, "PING-PERIOD", 200, "ASK-PERIOD", 100,
			"TILT-TRIGGER", 60000) // a loaded machine must not look like a clock that jumped
		s.Sentinels = append(s.Sentinels, n)
	}
	for _, n := range s.Sentinels {
		Await(tb, "the Sentinels to meet", func() bool {
			state := s.state(n)
			return state["num-other-sentinels"] == "2" && state["num-slaves"] == "1"
		})
	}
	// A Sentinel that has not heard of a promotion within four of these periods undoes it.
	doAll(s.Sentinels, "SENTINEL", "DEBUG", "PUBLISH-PERIOD", 1000)
	return s
}

// failoverTimeout is short, since a failover waits for all of it if a replica will not be reconfigured.
const failoverTimeout = "2000"

func (s *Sentinel) configure(n *Node) []string {
	file := filepath.Join(n.Dir, "sentinel.conf")
	text := fmt.Sprintf(`sentinel monitor %[1]s 127.0.0.1 %[2]s 2
sentinel down-after-milliseconds %[1]s %[3]s
sentinel failover-timeout %[1]s %[4]s
`, s.Name, s.Nodes[0].Port, patience, failoverTimeout)
	require.NoError(s.tb, os.WriteFile(file, []byte(text), 0o600))
	return []string{file, "--sentinel", "--bind", "127.0.0.1", "--port", n.Port, "--dir", n.Dir}
}

func (s *Sentinel) state(sentinel *Node) map[string]string {
	cmd := redis.NewMapStringStringCmd(context.Background(), "SENTINEL", "MASTER", s.Name)
	_ = sentinel.Client.Process(context.Background(), cmd)
	return cmd.Val()
}

// Options returns what a client needs to find the primary.
func (s *Sentinel) Options() *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: addrs(s.Sentinels), MasterName: s.Name}
}

// Primary waits until the running Sentinels all name one running node, and returns it.
func (s *Sentinel) Primary() *Node {
	s.tb.Helper()
	return s.awaitPrimary(nil)
}

// Crash kills the primary, and returns the next. Only from then on is a silent node soon taken for dead.
func (s *Sentinel) Crash() *Node {
	s.tb.Helper()
	s.Primary().Kill()
	doAll(s.Sentinels, "SENTINEL", "SET", s.Name, "down-after-milliseconds", 1000)
	return s.Primary()
}

// Failover has the Sentinels promote the replica while the primary runs, and returns the new primary.
func (s *Sentinel) Failover() *Node {
	s.tb.Helper()
	old, leader := s.Primary(), s.Sentinels[0]
	leader.Do("SENTINEL", "SET", s.Name, "failover-timeout", patience) // nobody tries again if this promotion is given up
	Await(s.tb, "a failover to start", func() bool {
		return leader.Client.Do(context.Background(), "SENTINEL", "FAILOVER", s.Name).Err() == nil
	})
	Await(s.tb, "the promotion", func() bool {
		addr, err := leader.Client.Do(context.Background(), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", s.Name).StringSlice()
		return err == nil && addr[1] != old.Port
	})
	leader.Do("SENTINEL", "SET", s.Name, "failover-timeout", failoverTimeout)
	return s.awaitPrimary(old)
}

func (s *Sentinel) awaitPrimary(except *Node) (primary *Node) {
	s.tb.Helper()
	Await(s.tb, "the Sentinels to agree on a primary", func() bool {
		for _, primary = range s.Nodes {
			dissents := func(n *Node) bool {
				state := s.state(n)
				return state["port"] != primary.Port || strings.Contains(state["flags"], "failover")
			}
			if primary != except && primary.Up() && !slices.ContainsFunc(running(s.Sentinels), dissents) {
				return true
			}
		}
		return false
	})
	return primary
}

func running(nodes []*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !n.Up() })
}
