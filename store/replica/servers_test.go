package replica_test

import (
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/replica"
	"github.com/marrow/marrow/store/server"
)

func TestTLSUsersAndDatabases(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		s := engine.Secure(t)
		s.Do("ACL", "SETUSER", "least", "on", ">word", "+psync", "+replconf", "+info")
		s.Do("ACL", "SETUSER", "reader", "on", ">word", "+replconf", "+@read")
		s.Do("HSETEX", "h", "EX", 3600, "FIELDS", 1, "f", "v")
		s.Do("MOVE", "h", 3)
		primary := s.Options()
		primary.Username, primary.Password, primary.DB, primary.ClientName = "least", "word", 3, "follower"
		r := open(t, primary, replica.Options{})
		assert.Equal(t, "v", must(r.HGet("h", "f")))
		require.NoError(t, r.CatchUp(patient(t)))
		require.NoError(t, r.DB.Close())
		assert.ErrorIs(t, r.Err(), store.ErrClosed)

		for want, login := range map[string][2]string{"WRONGPASS": {"least", "guess"}, "NOPERM": {"reader", "word"}, "NOAUTH": {}} {
			primary.Username, primary.Password = login[0], login[1]
			assert.ErrorContains(t, errOf(replica.Open(patient(t), primary, replica.Options{})), want)
		}
	})
}

func TestARangeFromANegativeOffsetIsAsThePrimaryStoredIt(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		n := engine.Node(t, "--zset-max-listpack-entries", "2")
		r := open(t, at(n.Addr), replica.Options{})
		n.Do("ZADD", "skiplist", 0, "a", 0, "b", 0, "c")
		n.Do("ZADD", "listpack", 0, "a", 0, "b")
		for _, source := range []string{"skiplist", "listpack"} {
			n.Do("SET", "stored", "old")
			n.Do("ZRANGESTORE", "stored", source, "-", "+", "BYLEX", "LIMIT", -1, 5)
			requireEqual(t, r, n)
		}
		before := r.Status().FullSyncs
		n.Do("ZRANGESTORE", "stored", "skiplist", "-inf", "+inf", "BYSCORE", "LIMIT", 1, -1)
		requireEqual(t, r, n)
		assert.Equal(t, before, r.Status().FullSyncs, "a negative count is in no doubt")
	})
}

func TestValkeyTakesAnyWordForFields(t *testing.T) {
	t.Parallel()
	n := testenv.ValkeyEngine.Node(t)
	r := open(t, at(n.Addr), replica.Options{})
	n.Do("HSETEX", "h", "EX", 3600, "FIELDS", 2, "a", 1, "b", 2)
	n.Do("HPERSIST", "h", "FEILDS", 1, "a")
	n.Do("HGETDEL", "h", "FEILDS", 1, "b")
	requireEqual(t, r, n)
}

func TestWaitCountsItOnlyIfAsked(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		n := engine.Node(t, "--shutdown-timeout", "3600")
		r, writer := open(t, at(n.Addr), replica.Options{}), n.Client.Conn()
		require.NoError(t, writer.Set(t.Context(), "k", "v", 0).Err())
		catchUp(t, r)
		assert.Equal(t, 0, must(writer.Do(t.Context(), "WAIT", 1, 200).Int()))
		open(t, at(n.Addr), replica.Options{CountInWait: true})
		assert.Equal(t, 1, must(writer.Do(t.Context(), "WAIT", 1, 50_000).Int()))

		n.Do("FAILOVER")
		time.Sleep(1200 * time.Millisecond) // for an acknowledgement, while no write can move the offset
		assert.Equal(t, "waiting-for-sync", n.Info("master_failover_state"), "neither can take over")
		n.Do("FAILOVER", "ABORT")

		// Not from the writer: Redis 8.8 crashes if SHUTDOWN blocks past the deadline of that connection's last WAIT.
		require.NoError(t, n.Client.Conn().Shutdown(t.Context()).Err(), "the primary must not wait for an offset that never comes")
		assert.Contains(t, n.Log(), "are in sync when shutting down")
		assert.Equal(t, "v", must(r.Get("k")))
	})
}

func TestItFollowsAReplicaThroughItsPromotionAndRestart(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		top := engine.Node(t)
		middle := engine.Node(t, "--replicaof", "127.0.0.1", top.Port)
		testenv.Await(t, "the link", func() bool { return middle.Info("master_link_status") == "up" })
		writer := top.Client.Conn()
		require.NoError(t, writer.Select(t.Context(), 4).Err())
		incr := func() int64 {
			require.NoError(t, writer.Incr(t.Context(), "n").Err())
			return must(strconv.ParseInt(top.Info("master_repl_offset"), 10, 64))
		}
		incr()
		require.NoError(t, writer.Do(t.Context(), "WAIT", 1, 0).Err())

		primary := at(middle.Addr)
		primary.DB = 4
		r := open(t, primary, replica.Options{})
		require.NoError(t, r.WaitOffset(patient(t), incr()))
		assert.Equal(t, "2", must(r.Get("n")), "no SELECT comes first")

		middle.Do("REPLICAOF", "NO", "ONE")
		middle.Do("SET", "k", "promoted")
		catchUp(t, r)
		s := r.Status()
		assert.Equal(t, []any{middle.Info("master_replid"), int64(1)}, []any{s.ID, s.FullSyncs})
		assert.Equal(t, keysOf(t, middle, lasting()), lasting().OfStore(t, r.DB))

		middle.Restart("--dbfilename", "none.rdb", "--replicaof", "no", "one")
		catchUp(t, r)
		assert.Zero(t, r.Stats().Keys)
	})
}

func TestSentinelNeverPromotesIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes five servers")
	}
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		s, listener := engine.Sentinel(t), must(net.Listen("tcp", "127.0.0.1:0"))
		port, sentinel := listener.Addr().(*net.TCPAddr).Port, redis.NewSentinelClient(&redis.Options{Addr: s.Sentinels[0].Addr})
		defer func() { require.NoError(t, sentinel.Close()) }()
		r := open(t, at(s.Nodes[0].Addr), replica.Options{AnnouncePort: port, CountInWait: true})
		srv := server.New(r.DB, server.Options{}) // even without its extension
		served := make(chan error, 1)
		go func() { served <- srv.Serve(listener) }()
		s.Nodes[1].Kill()
		testenv.Await(t, "Sentinel to know it as the only sound replica", func() bool {
			sound := slices.DeleteFunc(sentinel.Replicas(t.Context(), s.Name).Val(), func(state map[string]string) bool {
				return state["flags"] != "slave" || state["runid"] == ""
			})
			return len(sound) == 1 && sound[0]["port"] == strconv.Itoa(port)
		})
		assert.ErrorContains(t, sentinel.Failover(t.Context(), s.Name).Err(), "NOGOODSLAVE")
		require.NoError(t, srv.Close())
		assert.ErrorIs(t, <-served, server.ErrClosed)
	})
}

func TestServingIt(t *testing.T) {
	t.Parallel()
	n, ctx := testenv.RedisEngine.Node(t), patient(t)
	r := open(t, at(n.Addr), replica.Options{AnnouncePort: 7001})
	srv := server.New(r.DB, server.Options{}, r.Commands())
	defer func() { require.NoError(t, srv.Close()) }()
	client := redis.NewClient(&redis.Options{Dialer: srv.Dial, ReadTimeout: time.Minute})
	defer func() { require.NoError(t, client.Close()) }()

	assert.True(t, redis.IsReadOnlyError(client.Set(ctx, "k", "v", 0).Err()))
	assert.ErrorContains(t, client.Eval(ctx, "return redis.call('SET', 'k', 'v')", nil).Err(), "READONLY")
	assert.Contains(t, n.Info("slave0"), "port=7001")
	host, port, _ := net.SplitHostPort(n.Addr)
	assert.Equal(t, []any{"slave", host, must(strconv.ParseInt(port, 10, 64)), "connected"}, must(client.Do(ctx, "ROLE").Slice())[:4])
	assert.Subset(t, must(client.InfoMap(ctx, "replication").Result())["Replication"],
		map[string]string{"role": "slave", "master_port": port, "master_link_status": "up", "master_replid": n.Info("master_replid")})

	bare := must(command.Do(ctx, r.DB, "INFO", "replication")).Text()
	assert.Contains(t, bare, "role:slave\r\n")
	assert.Contains(t, bare, "slave_priority:0\r\n", "Sentinel passes over it even without the extension")

	require.NoError(t, client.ConfigSet(ctx, "notify-keyspace-events", "E$").Err())
	messages := client.Subscribe(ctx, "news", "__keyevent@0__:set")
	defer func() { require.NoError(t, messages.Close()) }()
	must(messages.Receive(ctx))
	must(messages.Receive(ctx))
	tracker := command.New(r.DB).Conn()
	defer tracker.Close()
	must(tracker.Do(ctx, "HELLO", "3"))
	must(tracker.Do(ctx, "CLIENT", "TRACKING", "ON"))
	must(tracker.Do(ctx, "GET", "k"))
	read := make(chan error)
	go func() { read <- client.XRead(ctx, &redis.XReadArgs{Streams: []string{"s", "0"}}).Err() }()
	testenv.Await(t, "XREAD to block", func() bool { return r.Stats().BlockedKeys == 1 })

	err := client.Watch(ctx, func(tx *redis.Tx) error {
		n.Do("SET", "k", "v")
		n.Do("PUBLISH", "news", "hello")
		n.Do("XADD", "s", "*", "f", "v")
		catchUp(t, r)
		return errOf(tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Get(ctx, "k").Err() }))
	}, "k")
	assert.ErrorIs(t, err, redis.TxFailedErr)
	assert.NoError(t, <-read)
	assert.Equal(t, "k", must(messages.ReceiveMessage(ctx)).Payload)
	assert.Equal(t, "hello", must(messages.ReceiveMessage(ctx)).Payload)
	assert.Contains(t, string(must(tracker.Receive(ctx)).AppendRESP(nil, 3)), "invalidate")
}
