package testenv

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const (
	shards = 3
	slots  = 16384
)

// Cluster is a Cluster of three shards.
type Cluster struct {
	Nodes  []*Node // the three first primaries; then Nodes[i] is a replica of Nodes[i%3]
	Client *redis.ClusterClient

	tb      testing.TB
	ids     map[*Node]string
	engine  Engine
	options []string
}

// Cluster starts a [Cluster] with so many replicas a shard. That takes over two seconds, for which a
// new primary refuses to serve. The options go to every node.
func (e Engine) Cluster(tb testing.TB, replicas int, options ...string) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb, ids: map[*Node]string{}}
	c.engine, c.options = e, append([]string{"--cluster-node-timeout", patience}, options...)
	size := shards * (1 + replicas)
	for i := range size {
		n := e.ClusterNode(tb, c.options...)
		// Primaries get the highest epochs. A Valkey node may for ever dismiss as stale the news that another follows a lower one.
		n.Do("CLUSTER", "SET-CONFIG-EPOCH", 1+(i+size-shards)%size)
		if i < shards {
			n.Do("CLUSTER", "ADDSLOTSRANGE", i*slots/shards, (i+1)*slots/shards-1)
		}
		c.meet(n)
	}
	for i, n := range c.Nodes[shards:] {
		Await(tb, "a replica to meet its primary", func() bool {
			return n.Client.ClusterReplicate(tb.Context(), c.ids[c.Nodes[i%shards]]).Err() == nil
		})
	}
	for _, n := range c.Nodes[shards:] {
		n.awaitLink()
	}
	for _, n := range c.Nodes {
		Await(tb, "the replicas to be known", func() bool {
			return strings.Count(n.Client.ClusterNodes(tb.Context()).Val(), "slave") == shards*replicas
		})
	}
	c.AwaitHealth()
	c.Client = redis.NewClusterClient(c.Options().Cluster())
	tb.Cleanup(func() { _ = c.Client.Close() })
	return c
}

// ClusterNode starts a node in cluster mode that has no slots and knows no other.
func (e Engine) ClusterNode(tb testing.TB, options ...string) *Node {
	tb.Helper()
	return e.launch(tb, redis.Options{}, func(n *Node) []string {
		return append(n.serverArgs("--cluster-enabled", "yes", "--cluster-port", reservePort(tb),
			"--cluster-replica-validity-factor", "0", "--cluster-allow-replica-migration", "no",
			"--cluster-ping-interval", "200", "--repl-ping-replica-period", "1"), options...)
	})
}

func (c *Cluster) meet(n *Node) {
	c.tb.Helper()
	bus := n.Client.ConfigGet(c.tb.Context(), "cluster-port").Val()["cluster-port"]
	for _, other := range running(c.Nodes) {
		other.Do("CLUSTER", "MEET", "127.0.0.1", n.Port, bus)
	}
	c.ids[n] = n.Client.ClusterMyID(c.tb.Context()).Val()
	c.Nodes = append(c.Nodes, n)
}

// AddPrimary starts a primary that has no slots, and waits until the running nodes know it.
func (c *Cluster) AddPrimary() *Node {
	c.tb.Helper()
	n := c.engine.ClusterNode(c.tb, c.options...)
	c.meet(n)
	for _, other := range running(c.Nodes) {
		Await(c.tb, "a new node to be known", func() bool {
			return strings.Contains(other.Client.ClusterNodes(c.tb.Context()).Val(), c.ids[n])
		})
	}
	c.AwaitHealth()
	return n
}

// Migrate starts to move a slot atomically. [Cluster.Owner] tells when it has.
func (c *Cluster) Migrate(slot int, to *Node) {
	c.tb.Helper()
	node, args := to, []any{"CLUSTER", "MIGRATION", "IMPORT", slot, slot}
	if c.engine == ValkeyEngine {
		node, args = c.Owner(slot), []any{"CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", c.ids[to]}
	}
	Await(c.tb, "a migration to start", func() bool { return node.Client.Do(c.tb.Context(), args...).Err() == nil })
}

// Options returns what a client needs to connect.
func (c *Cluster) Options() *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: addrs(c.Nodes)}
}

// AwaitHealth waits until every running node serves.
func (c *Cluster) AwaitHealth() {
	c.tb.Helper()
	for _, n := range running(c.Nodes) {
		Await(c.tb, "the Cluster to serve", func() bool {
			return strings.Contains(n.Client.ClusterInfo(context.Background()).Val(), "cluster_state:ok")
		})
	}
}

// Slot returns the slot of a key.
func (c *Cluster) Slot(key string) int {
	c.tb.Helper()
	slot, err := running(c.Nodes)[0].Client.ClusterKeySlot(context.Background(), key).Result()
	require.NoError(c.tb, err)
	return int(slot)
}

// Owner waits until the running nodes all name one running primary for a slot, and returns it.
func (c *Cluster) Owner(slot int) (owner *Node) {
	c.tb.Helper()
	Await(c.tb, "the nodes to agree on a slot's owner", func() bool {
		nodes := running(c.Nodes)
		owner = c.ownerSeenBy(nodes[0], slot)
		return owner != nil && owner.Up() &&
			!slices.ContainsFunc(nodes[1:], func(n *Node) bool { return c.ownerSeenBy(n, slot) != owner })
	})
	return owner
}

func (c *Cluster) ownerSeenBy(n *Node, slot int) *Node {
	for _, span := range n.Client.ClusterSlots(context.Background()).Val() { //nolint:staticcheck // what go-redis routes by
		for _, owner := range c.Nodes {
			if span.Start <= slot && slot <= span.End && len(span.Nodes) > 0 && span.Nodes[0].ID == c.ids[owner] {
				return owner
			}
		}
	}
	return nil
}

// Primaries returns the running primaries.
func (c *Cluster) Primaries() []*Node {
	return slices.DeleteFunc(running(c.Nodes), func(n *Node) bool { return n.Info("role") != "master" })
}

// Promote makes a replica the primary of its shard, without loss of writes.
func (c *Cluster) Promote(replica *Node) {
	c.tb.Helper()
	replica.Do("CLUSTER", "FAILOVER")
	Await(c.tb, "a replica's promotion", func() bool { return replica.Info("role") == "master" })
}

// Crash kills the owner of a slot, and waits for the failover. Only meanwhile is a silent node soon taken for dead.
func (c *Cluster) Crash(slot int) {
	c.tb.Helper()
	c.Owner(slot).Kill()
	doAll(c.Nodes, "CONFIG", "SET", "cluster-node-timeout", 1500)
	c.Owner(slot)
	doAll(c.Nodes, "CONFIG", "SET", "cluster-node-timeout", patience)
	c.AwaitHealth()
}

// MoveSlot moves a slot and its keys to a primary, unless it is there.
func (c *Cluster) MoveSlot(slot int, to *Node) {
	c.tb.Helper()
	if c.Owner(slot) != to {
		c.BeginMove(slot, to).Finish()
	}
}

// Move is a slot on its way between two primaries, during which clients get ASK redirects.
type Move struct {
	From, To *Node

	cluster *Cluster
	slot    int
}

// BeginMove marks a slot as moving to another primary, and moves no key yet.
func (c *Cluster) BeginMove(slot int, to *Node) *Move {
	c.tb.Helper()
	from := c.Owner(slot)
	to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", c.ids[from])
	from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", c.ids[to])
	return &Move{From: from, To: to, cluster: c, slot: slot}
}

// Keys moves up to so many keys, and reports whether there were any.
func (m *Move) Keys(count int) bool {
	m.cluster.tb.Helper()
	keys, err := m.From.Client.ClusterGetKeysInSlot(context.Background(), m.slot, count).Result()
	require.NoError(m.cluster.tb, err)
	if len(keys) == 0 {
		return false
	}
	args := []any{"MIGRATE", "127.0.0.1", m.To.Port, "", 0, 60000, "KEYS"}
	for _, key := range keys {
		args = append(args, key)
	}
	m.From.Do(args...)
	return true
}

// Finish moves the remaining keys and hands the slot over.
func (m *Move) Finish() {
	m.cluster.tb.Helper()
	for more := true; more; {
		more = m.Keys(100)
	}
	for _, n := range append([]*Node{m.To, m.From}, m.cluster.Primaries()...) {
		n.Do("CLUSTER", "SETSLOT", m.slot, "NODE", m.cluster.ids[m.To])
	}
}
