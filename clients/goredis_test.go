package clients

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// withGoRedis runs a test in both protocols, in memory and over TCP.
func withGoRedis(t *testing.T, test func(t *testing.T, db *store.DB, client *redis.Client)) {
	for _, protocol := range []int{2, 3} {
		for _, via := range []string{"memory", "tcp"} {
			t.Run(fmt.Sprintf("resp%d/%s", protocol, via), func(t *testing.T) {
				db, srv := startPlain(t)
				opts := &redis.Options{Protocol: protocol, ClientName: "app", Dialer: srv.Dial}
				if via == "tcp" {
					opts.Addr, opts.Dialer = serve(srv, loopback(t)), nil
				}
				test(t, db, goRedis(t, opts))
			})
		}
	}
}

func TestGoRedisConnects(t *testing.T) {
	withGoRedis(t, func(t *testing.T, _ *store.DB, client *redis.Client) {
		info := value(t, client.ClientInfo(t.Context()))
		assert.Equal(t, "app", info.Name)
		assert.Contains(t, info.LibName, "go-redis")
		assert.Equal(t, client.Options().Protocol, info.Resp)
		assert.Contains(t, value(t, client.InfoMap(t.Context()))["Server"], "redis_version")
		assert.True(t, value(t, client.Command(t.Context()))["get"].ReadOnly)
	})
}

func TestGoRedisReadsEachType(t *testing.T) {
	withGoRedis(t, func(t *testing.T, db *store.DB, client *redis.Client) {
		ctx := t.Context()
		require.NoError(t, db.Set("s", "\x00\r\n", time.Hour))
		assert.Equal(t, "\x00\r\n", value(t, client.Get(ctx, "s")))
		assert.Equal(t, time.Hour, value(t, client.TTL(ctx, "s")).Round(time.Minute))
		assert.ErrorIs(t, client.Get(ctx, "none").Err(), redis.Nil)

		client.HSet(ctx, "h", "f", "v")
		assert.Equal(t, map[string]string{"f": "v"}, value(t, client.HGetAll(ctx, "h")))
		client.SAdd(ctx, "set", 2, 1)
		assert.Equal(t, []string{"1", "2"}, value(t, client.SMembers(ctx, "set")))
		client.ZAdd(ctx, "z", redis.Z{Score: 1.5, Member: "m"})
		assert.Equal(t, []redis.Z{{Score: 1.5, Member: "m"}}, value(t, client.ZRangeWithScores(ctx, "z", 0, -1)))

		id := value(t, client.XAdd(ctx, &redis.XAddArgs{Stream: "x", Values: []string{"f", "v"}}))
		value(t, client.XGroupCreate(ctx, "x", "g", "0"))
		read := value(t, client.XReadGroup(ctx, &redis.XReadGroupArgs{Group: "g", Consumer: "c", Streams: []string{"x", ">"}}))
		assert.Equal(t, id, read[0].Messages[0].ID)
		assert.EqualValues(t, 1, value(t, client.XInfoStream(ctx, "x")).Groups)
	})
}

func TestConnectionOutlastsBadCommands(t *testing.T) {
	withGoRedis(t, func(t *testing.T, _ *store.DB, client *redis.Client) {
		ctx, conn := t.Context(), client.Conn()
		id := value(t, conn.ClientID(ctx))
		assert.NoError(t, conn.Do(ctx, "COMMAND", "DOCS").Err())
		assert.ErrorContains(t, conn.Do(ctx, "NO\r\nSUCH").Err(), "ERR unknown command")
		assert.ErrorContains(t, conn.Do(ctx, "GET").Err(), "ERR wrong number of arguments")
		assert.Equal(t, id, value(t, conn.ClientID(ctx)))
		assert.NoError(t, conn.Close())
	})
}

func TestGoRedisPipeline(t *testing.T) {
	withGoRedis(t, func(t *testing.T, _ *store.DB, client *redis.Client) {
		const count = 50_000 // more than either end's buffers hold
		pipeline := client.Pipeline()
		for range count {
			pipeline.Incr(t.Context(), "n")
		}
		cmds, err := pipeline.Exec(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, count, cmds[count-1].(*redis.IntCmd).Val())
	})
}

func TestGoRedisWatchSeesGoWrites(t *testing.T) {
	withGoRedis(t, func(t *testing.T, db *store.DB, client *redis.Client) {
		ctx := t.Context()
		incr := func(meanwhile func()) error {
			return client.Watch(ctx, func(tx *redis.Tx) error {
				meanwhile()
				_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Incr(ctx, "n").Err() })
				return err
			}, "n")
		}
		assert.ErrorIs(t, incr(func() { assert.NoError(t, db.Set("n", "10", 0)) }), redis.TxFailedErr)
		assert.NoError(t, incr(func() {}))
		assert.Equal(t, "11", value(t, client.Get(ctx, "n")))
	})
}

func TestGoRedisPubSub(t *testing.T) {
	withGoRedis(t, func(t *testing.T, db *store.DB, client *redis.Client) {
		ctx := t.Context()
		value(t, client.ConfigSet(ctx, "notify-keyspace-events", "E$"))
		sub := client.PSubscribe(ctx, "news.*", "__keyevent@0__:*")
		defer func() { assert.NoError(t, sub.Close()) }()
		for range 2 {
			_, err := sub.Receive(ctx)
			require.NoError(t, err)
		}
		for i := range 100 {
			assert.EqualValues(t, 1, value(t, client.Publish(ctx, "news.go", i)))
		}
		require.NoError(t, db.Set("100", "v", 0))
		require.NoError(t, sub.Ping(ctx))
		for i := range 101 {
			message, err := sub.ReceiveMessage(ctx)
			require.NoError(t, err)
			assert.Equal(t, strconv.Itoa(i), message.Payload)
		}
	})
}

func TestGoRedisScriptSellsEachItemOnce(t *testing.T) {
	sell := redis.NewScript(`
		if tonumber(redis.call("GET", KEYS[1])) <= 0 then return 0 end
		redis.call("DECR", KEYS[1])
		return redis.call("RPUSH", KEYS[2], ARGV[1])`)
	withGoRedis(t, func(t *testing.T, _ *store.DB, client *redis.Client) {
		ctx := t.Context()
		client.Set(ctx, "stock", 10, 0)
		var buyers sync.WaitGroup
		for buyer := range 30 {
			buyers.Go(func() { assert.NoError(t, sell.Run(ctx, client, []string{"stock", "orders"}, buyer).Err()) })
		}
		buyers.Wait()
		assert.EqualValues(t, 10, value(t, client.LLen(ctx, "orders")))
	})
}

func TestGoRedisBlocksInFakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, srv := startPlain(t)
		ctx, client := t.Context(), goRedis(t, &redis.Options{Dialer: srv.Dial})
		go func() {
			time.Sleep(time.Minute)
			assert.NoError(t, client.LPush(ctx, "q", "from a client").Err())
			time.Sleep(time.Minute)
			_, err := db.LPush("q", "from Go")
			assert.NoError(t, err)
		}()
		value(t, client.Set(ctx, "brief", "v", time.Hour))
		assert.Equal(t, []string{"q", "from a client"}, value(t, client.BRPop(ctx, 0, "q")))
		assert.Equal(t, []string{"q", "from Go"}, value(t, client.BRPop(ctx, 0, "q")))
		assert.ErrorIs(t, client.BRPop(ctx, time.Hour, "q").Err(), redis.Nil)
		value(t, client.Set(ctx, "lasting", "v", 0))
		assert.EqualValues(t, 1, value(t, client.Unlink(ctx, "brief", "lasting")))
	})
}
