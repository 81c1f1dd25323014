package bench

import (
	"net"
	"runtime/debug"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/replica"
)

// A follower is a replica that has had its full sync.
type follower struct {
	offset, keys func() int64
	synced       time.Duration
}

var followers = []func(testing.TB, *redis.Client) follower{marrowFollower, redisFollower}

func marrowFollower(tb testing.TB, primary *redis.Client) follower {
	debug.FreeOSMemory()
	start := time.Now()
	r := must(replica.Open(tb.Context(), &redis.UniversalOptions{Addrs: []string{primary.Options().Addr}}, replica.Options{}))
	tb.Cleanup(func() { check(r.Close()) })
	return follower{func() int64 { return r.Status().Offset }, func() int64 { return must(r.DBSize()) }, time.Since(start)}
}

// redisFollower loads straight from the socket, which is Redis's fastest way.
func redisFollower(tb testing.TB, primary *redis.Client) follower {
	server := startRedis(tb, 1, "--repl-diskless-load", "on-empty-db").WithTimeout(time.Minute)
	host, port, err := net.SplitHostPort(primary.Options().Addr)
	require.NoError(tb, err)
	start := time.Now()
	check(server.Do(tb.Context(), "REPLICAOF", host, port).Err())
	for replicationInfo(tb, server, "master_link_status") != "up" {
		time.Sleep(2 * time.Millisecond)
	}
	return follower{func() int64 { return offsetOf(tb, server) }, func() int64 { return must(server.DBSize(tb.Context()).Result()) }, time.Since(start)}
}

func replicationInfo(tb testing.TB, server *redis.Client, name string) string {
	return server.InfoMap(tb.Context(), "replication").Item("Replication", name)
}

func offsetOf(tb testing.TB, server *redis.Client) int64 {
	return must(strconv.ParseInt(replicationInfo(tb, server, "master_repl_offset"), 10, 64))
}

// await returns how long the follower took to reach where the primary is now.
func (f follower) await(tb testing.TB, primary *redis.Client) time.Duration {
	start := time.Now()
	for goal := offsetOf(tb, primary); f.offset() < goal; {
		time.Sleep(time.Millisecond)
	}
	return time.Since(start)
}

// withEachFollower lets the two take turns, with only one attached at a time.
func withEachFollower(b *testing.B, primary *redis.Client, measure func(testing.TB, follower) figures) []figures {
	var contenders []func() figures
	for _, start := range followers {
		contenders = append(contenders, func() (result figures) {
			within(b, func(tb testing.TB) {
				f := start(tb, primary)
				result = measure(tb, f)
				require.Equal(tb, must(primary.DBSize(tb.Context()).Result()), f.keys())
			})
			return result
		})
	}
	rounds, _ := pace(3, 0)
	return interleave(rounds, contenders...)
}

// BenchmarkFullSync times from the order to follow until a million keys can be read, with the primary's share.
func BenchmarkFullSync(b *testing.B) {
	primary := sync.OnceValue(func() *redis.Client {
		return redisOn(b, saved(b, stringData(1e6)), 1, "--repl-diskless-sync-delay", "0")
	})
	for _, mode := range []struct{ name, diskless string }{{"disk", "no"}, {"diskless", "yes"}} {
		compare(b, mode.name+"/keys=1M", []string{"marrow", "redis"}, func(b *testing.B) []figures {
			check(primary().ConfigSet(b.Context(), "repl-diskless-sync", mode.diskless).Err())
			return withEachFollower(b, primary(), func(_ testing.TB, f follower) figures {
				return figures{"ms": f.synced.Seconds() * 1e3}
			})
		})
	}
}

// BenchmarkFollow reports how far a replica trails when a load ends, and what the primary served meanwhile.
func BenchmarkFollow(b *testing.B) {
	primary := startRedis(b, 1, "--repl-diskless-sync-delay", "0")
	for _, test := range []string{"SET", "LPUSH", "HSET", "ZADD"} {
		compare(b, test, []string{"marrow", "redis"}, func(b *testing.B) []figures {
			return withEachFollower(b, primary, func(tb testing.TB, f follower) figures {
				check(primary.Publish(tb.Context(), "start", "").Err())
				f.await(tb, primary)
				result := loadTest{name: test, pipeline: 32, requests: 320_000, options: []string{"-r", "1000000"}}.send(tb, primary)
				result = figures{"req/s": result["req/s"], "trail-ms": f.await(tb, primary).Seconds() * 1e3}
				require.Equal(tb, must(primary.DBSize(tb.Context()).Result()), f.keys())
				check(primary.FlushAll(tb.Context()).Err())
				f.await(tb, primary)
				return result
			})
		})
	}
}
