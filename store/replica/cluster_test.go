package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/slot"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/replica"
)

// followed is a Cluster and its replica. The steps of a test share one, since it takes seconds to start.
type followed struct {
	*testenv.Cluster
	valves
	t      *testing.T
	engine testenv.Engine
	r      *replica.Replica
}

func TestResharding(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var options []string
		if engine == testenv.ValkeyEngine {
			slow(t)
			options = []string{"--cluster-databases", "4"}
		}
		f := &followed{Cluster: engine.Cluster(t, 0, options...), t: t, engine: engine}
		for i := range 100 {
			f.do("SET", i, i)
		}
		f.r = open(t, f.fit(at(f.Nodes[1].Addr)), replica.Options{})
		require.EqualValues(t, 100, must(f.r.DBSize()), "one address gives the whole Cluster")
		require.Len(t, f.r.Links(), 3)
		f.lateSource()
		f.lateTarget()
		f.storesInTransit()
		f.splitSlot()
		f.atomicMove()
		if testing.Short() {
			return
		}
		if f.randomMoves(); engine == testenv.ValkeyEngine {
			f.strayWrite()
			f.severalDatabases()
		} else {
			f.strayStore()
			f.addAndRemove()
		}
	})
}

func (f *followed) do(args ...any) {
	f.t.Helper()
	require.NoError(f.t, f.Client.Do(f.t.Context(), args...).Err())
}

// ends returns a tag's slot, its owner, and another primary.
func (f *followed) ends(tag string) (number int, from, to *testenv.Node) {
	number = slot.Of(tag)
	from = f.Owner(number)
	return number, from, f.Nodes[(slices.Index(f.Nodes, from)+1)%3]
}

func (f *followed) requireEqual() {
	f.t.Helper()
	requireEqual(f.t, f.r, f.Primaries()...)
}

// watch fails the test if a reader ever finds fewer members in a set.
func (f *followed) watch(key string, least int64) (stop func()) {
	return inBackground(f.t, func() {
		if n, _ := f.r.SCard(key); n < least && !f.t.Failed() {
			f.t.Errorf("%s was seen with %d members", key, n)
		}
		time.Sleep(20 * time.Microsecond)
	})
}

// lateSource has the old owner's writes and deletes arrive after the new owner's.
func (f *followed) lateSource() {
	number, from, to := f.ends("a")
	f.do("SET", "{a}k", "1")
	catchUp(f.t, f.r)
	release := f.hold(from)
	f.do("APPEND", "{a}k", "2")
	f.do("SET", "{a}gone", "x")
	f.MoveSlot(number, to)
	f.do("APPEND", "{a}k", "3")
	f.do("DEL", "{a}gone")
	awaitValue(f.t, f.r, "{a}k", "123")
	release()
	f.requireEqual()
}

// lateTarget has the source's delete arrive before the target's copy.
func (f *followed) lateTarget() {
	number, _, to := f.ends("b")
	f.do("SADD", "{b}set", "x")
	move := f.BeginMove(number, to)
	catchUp(f.t, f.r)
	defer f.watch("{b}set", 1)()
	release := f.hold(to)
	move.Keys(10)
	time.Sleep(50 * time.Millisecond) // for the delete to arrive
	release()
	move.Finish()
	f.requireEqual()
}

// storesInTransit has a target write keys other than a command's first, while its copy of the first is hidden by the source's.
func (f *followed) storesInTransit() {
	number, from, to := f.ends("s")
	f.do("GEOADD", "{s}geo", 1, 1, "m")
	f.do("MSET", "{s}0", "v", "{s}3", "v", "{s}4", "v", "{s}5", "v")
	if f.engine == testenv.ValkeyEngine { // it answers TRYAGAIN if a destination is missing, while Redis overlooks a repeated one
		f.do("MSET", "{s}1", "v", "{s}2", "v")
	}
	move := f.BeginMove(number, to)
	catchUp(f.t, f.r)
	release := f.hold(from)
	move.Keys(10)
	asking := to.Client.Conn()
	for _, line := range []string{
		"GEORADIUS {s}geo 1 1 1 km STORE {s}0 STORE {s}1", "GEORADIUSBYMEMBER {s}geo m 1 km STOREDIST {s}0 STOREDIST {s}2",
		"SORT {s}geo ALPHA STORE {s}0 STORE {s}3", "ZUNIONSTORE {s}4 1 {s}geo", "COPY {s}geo {s}5 REPLACE", "SET {s}end v",
	} {
		var args []any
		for word := range strings.FieldsSeq(line) {
			args = append(args, word)
		}
		require.NoError(f.t, asking.Do(f.t.Context(), "ASKING").Err())
		require.NoError(f.t, asking.Do(f.t.Context(), args...).Err(), line)
	}
	awaitValue(f.t, f.r, "{s}end", "v")
	release()
	move.Finish()
	f.requireEqual()
}

// strayStore has Redis write a key of another shard's slot, which clients never see.
func (f *followed) strayStore() {
	_, owner, _ := f.ends("s")
	key := 0
	for f.Owner(slot.Of(strconv.Itoa(key))) == owner {
		key++
	}
	f.do("SET", key, "the owner's")
	f.do("GEOADD", "{s}geo", 1, 1, "m")
	catchUp(f.t, f.r)
	owner.Do("GEORADIUS", "{s}geo", 1, 1, 1, "km", "STORE", "{s}0", "STORE", key)
	catchUp(f.t, f.r)
	assertValue(f.t, f.r, strconv.Itoa(key), "the owner's")
	owner.Do("FLUSHALL")
}

// splitSlot flushes and resyncs each side of a move that is half done.
func (f *followed) splitSlot() {
	number, from, to := f.ends("c")
	for i := range 10 {
		f.do("RPUSH", fmt.Sprint("{c}", i), i)
	}
	move := f.BeginMove(number, to)
	move.Keys(4)
	f.do("SET", "{c}new", "made at the target")
	f.requireEqual()
	syncs := f.r.Status().FullSyncs
	for _, n := range []*testenv.Node{from, to} {
		forceResync(n)
		f.requireEqual()
	}
	require.Equal(f.t, syncs+2, f.r.Status().FullSyncs)
	f.do("SET", "{c}weight", 1) // at the target, so the source's SORT cannot see it
	stays := from.Client.ClusterGetKeysInSlot(f.t.Context(), number, 2).Val()
	from.Do("RPUSH", stays[0], "weight")
	from.Do("SORT", stays[0], "BY", "{c}*", "GET", "{c}*", "ALPHA", "STORE", stays[1])
	f.requireEqual()
	late := open(f.t, f.fit(f.Options()), replica.Options{})
	requireEqual(f.t, late, f.Primaries()...)
	require.NoError(f.t, late.Close())

	to.Do("FLUSHALL")
	f.requireEqual()
	move.Keys(3)
	from.Do("FLUSHDB")
	f.requireEqual()
	require.Len(f.t, must(f.r.Keys("{c}*")), 3)
	move.Finish()
}

// atomicMove cancels an import, and then lets one end while either side's stream is late.
func (f *followed) atomicMove() {
	number, from, to := f.ends("d")
	members := []any{"SADD", "{d}set"}
	for i := range 1000 { // they are sent in several commands
		members = append(members, fmt.Sprint("member", i))
	}
	f.do(members...)
	for i := range 100 {
		f.do("SET", fmt.Sprint("{d}", i), strings.Repeat("x", 10_000))
	}
	catchUp(f.t, f.r)
	defer f.watch("{d}set", 1000)()

	from.Do("CONFIG", "SET", "rdb-key-save-delay", 30_000)
	offset := func() int { return must(strconv.Atoi(to.Info("master_repl_offset"))) }
	before := offset()
	f.Migrate(number, to)
	testenv.Await(f.t, "some imported keys", func() bool { return offset() > before+10_000 })
	forceResync(to)
	for i := range 100 {
		f.do("DEL", fmt.Sprint("{d}", i))
	}
	catchUp(f.t, f.r)
	assert.Equal(f.t, []string{"{d}set"}, must(f.r.Keys("{d}*")), "the target's copies are not seen")
	if f.engine == testenv.ValkeyEngine {
		from.Client.Do(f.t.Context(), "CLUSTER", "CANCELSLOTMIGRATIONS") // on a loaded machine it may be over
	} else {
		to.Do("CLUSTER", "MIGRATION", "CANCEL", "ALL")
	}
	from.Do("CONFIG", "SET", "rdb-key-save-delay", 0)
	f.awaitTrims(number)
	f.requireEqual()

	_, from, to = f.ends("d")
	release := f.hold(from)
	f.do("SET", "{d}k", "1")
	f.moveAtomically(number, to)
	f.do("APPEND", "{d}k", "2")
	awaitValue(f.t, f.r, "{d}k", "12")
	release()
	f.requireEqual()
	f.moveAtomically(number, from)
	f.requireEqual()
	if f.engine == testenv.ValkeyEngine {
		f.do("SET", "{e}k", "v")
		f.Owner(slot.Of("e")).Do("CLUSTER", "FLUSHSLOT", slot.Of("e"))
		f.requireEqual()
	}
}

func (f *followed) moveAtomically(number int, to *testenv.Node) {
	f.Migrate(number, to)
	testenv.Await(f.t, "a migration to end", func() bool { return f.Owner(number) == to })
	f.awaitTrims(number)
}

// awaitTrims waits until only its owner has keys in a slot.
func (f *followed) awaitTrims(number int) {
	testenv.Await(f.t, "a slot to be trimmed", func() bool {
		return !slices.ContainsFunc(f.Primaries(), func(n *testenv.Node) bool {
			state := fmt.Sprint(n.Client.Do(f.t.Context(), "CLUSTER", "GETSLOTMIGRATIONS").Val())
			return strings.Count(state, " state ") != strings.Count(state, " state success")+strings.Count(state, " state failed")+strings.Count(state, " state cancelled") ||
				n != f.Owner(number) && n.Client.ClusterCountKeysInSlot(f.t.Context(), number).Val() > 0
		})
	})
}

// randomMoves sends slots to and fro under random writes, with one stream held up across each two moves.
func (f *followed) randomMoves() {
	tags, random := []string{"x", "y"}, rand.New(rand.NewPCG(*firstSeed, 2))
	writer := newScribbler(f.t, f.Client, tags...)
	if f.engine == testenv.ValkeyEngine {
		// The first is not redirected, and strands keys that break later moves. The second can grow a string and tell no replica.
		writer.avoids = []string{"msetex", "bitfield"}
	}
	for range max(*episodes/15, 1) {
		stop := writer.start(f.t)
		release := f.hold(f.Nodes[random.IntN(3)])
		for range 2 {
			number, from, to := f.ends(tags[random.IntN(len(tags))])
			if random.IntN(2) == 0 {
				to = f.Nodes[(slices.Index(f.Nodes, from)+2)%3]
			}
			if writer.await(f.t); random.IntN(2) == 0 {
				f.moveAtomically(number, to)
				continue
			}
			move := f.BeginMove(number, to)
			move.Keys(10)
			if writer.await(f.t); random.IntN(2) == 0 {
				forceResync([]*testenv.Node{from, to}[random.IntN(2)])
			}
			move.Finish()
		}
		release()
		writer.await(f.t)
		stop()
		f.requireEqual()
	}
}

// strayWrite has a shard write a key of its own and one of another shard's, which clients never see.
func (f *followed) strayWrite() {
	f.do("SET", "{n}k", "the owner's")
	_, _, other := f.ends("n")
	own := 0
	for f.Owner(slot.Of(strconv.Itoa(own))) != other {
		own++
	}
	other.Do("MSETEX", 2, own, "mine", "{n}k", "stray")
	catchUp(f.t, f.r)
	assertValue(f.t, f.r, strconv.Itoa(own), "mine")
	assertValue(f.t, f.r, "{n}k", "the owner's")
	other.Do("CLUSTER", "FLUSHSLOT", slot.Of("n"))
}

// severalDatabases has an import end in one database, and the target's next write go to another.
func (f *followed) severalDatabases() {
	number, _, to := f.ends("m")
	f.do("MSET", "{m}0", "v", "{m}2", "v")
	f.do("MOVE", "{m}2", 2)
	f.moveAtomically(number, to)
	f.do("SET", "{m}after", "v")
	f.requireEqual()
}

func (f *followed) addAndRemove() {
	number, from, _ := f.ends("z")
	f.do("SET", "{z}k", "1")
	added := f.AddPrimary()
	f.MoveSlot(number, added)
	f.do("APPEND", "{z}k", "2")
	require.NoError(f.t, f.r.CatchUp(patient(f.t)))
	assertValue(f.t, f.r, "{z}k", "12")
	require.Len(f.t, f.r.Links(), 4)

	f.MoveSlot(number, from)
	id := added.Client.ClusterMyID(f.t.Context()).Val()
	added.Kill()
	for _, n := range f.Primaries() {
		n.Client.ClusterForget(f.t.Context(), id) // it may have heard already
	}
	testenv.Await(f.t, "the link to be dropped", func() bool { return len(f.r.Links()) == 3 })
	f.requireEqual()
	assert.Equal(f.t, replica.Streaming, f.r.Status().State)
}

func TestClusterFailover(t *testing.T) {
	slow(t)
	eachEngine(t, clusterFailover)
}

func clusterFailover(t *testing.T, engine testenv.Engine) {
	c := engine.Cluster(t, 1)
	streams := new(valves)
	r := open(t, streams.fit(c.Options()), replica.Options{})
	writer := newScribbler(t, c.Client, "a", "b", "c") // one for each shard
	stop := writer.start(t)
	writer.await(t)

	old := c.Owner(0)
	c.Promote(c.Nodes[3-slices.Index(c.Nodes, old)])
	promoted := c.Owner(0)
	testenv.Await(t, "the link to move", func() bool {
		return slices.ContainsFunc(r.Links(), func(s replica.Status) bool { return s.Addr == promoted.Addr && s.State == replica.Streaming })
	})
	assert.Len(t, r.Links(), 3)
	assert.Positive(t, r.Status().PartialSyncs)

	c.Crash(slot.Count - 1)
	writer.await(t)
	stop()
	requireEqual(t, r, c.Primaries()...)
	assert.Len(t, r.Links(), 3)
	if engine == testenv.ValkeyEngine {
		moveToALateShard(t, c, r, streams)
	}
}

// moveToALateShard needs a source that has a replica. Valkey then fails a SETSLOT that the follower is slow to acknowledge.
func moveToALateShard(t *testing.T, c *testenv.Cluster, r *replica.Replica, streams *valves) {
	require.NoError(t, c.Client.Set(t.Context(), "{b}moved", "v", 0).Err())
	added := c.AddPrimary()
	move := c.BeginMove(slot.Of("b"), added)
	catchUp(t, r)
	release := streams.hold(added)
	move.Finish()
	release()
	requireEqual(t, r, c.Primaries()...)
}

func TestAClusterNeedsItsCommands(t *testing.T) {
	t.Parallel()
	n := testenv.RedisEngine.ClusterNode(t, "--cluster-announce-hostname", "localhost", "--cluster-preferred-endpoint-type", "hostname")
	n.Do("CLUSTER", "ADDSLOTSRANGE", 0, slot.Count-1)
	n.Do("ACL", "SETUSER", "follower", "on", ">secret", "+psync", "+replconf")
	opts := at(n.Addr)
	opts.Username, opts.Password = "follower", "secret"
	require.ErrorContains(t, errOf(replica.Open(patient(t), opts, replica.Options{})), "NOPERM")

	n.Do("ACL", "SETUSER", "follower", "+info", "+cluster|nodes", "+cluster|slots")
	r := open(t, opts, replica.Options{})
	assert.Equal(t, "localhost:"+n.Port, r.Status().Addr)
	require.ErrorIs(t, errOf(r.Get("k")), store.ErrNotFound)

	plain := &redis.UniversalOptions{Addrs: []string{testenv.RedisEngine.Node(t).Addr}, IsClusterMode: true}
	require.ErrorContains(t, errOf(replica.Open(patient(t), plain, replica.Options{})), "cluster support disabled")
}
