package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/store/server"
)

var (
	clientValue = text(0, usualSize.value)
	swapScript  = redis.NewScript(scripts["swap"])
)

var clientCalls = []struct {
	name string
	call func(context.Context, *redis.Client) error
}{
	{"GET", func(ctx context.Context, c *redis.Client) error { return c.Get(ctx, "string").Err() }},
	{"SET", func(ctx context.Context, c *redis.Client) error { return c.Set(ctx, "string", clientValue, 0).Err() }},
	{"HGETALL", func(ctx context.Context, c *redis.Client) error { return c.HGetAll(ctx, "hash").Err() }},
	{"LMOVE", func(ctx context.Context, c *redis.Client) error {
		return c.LMove(ctx, "list", "list", "LEFT", "RIGHT").Err()
	}},
	{"ZINCRBY", func(ctx context.Context, c *redis.Client) error { return c.ZIncrBy(ctx, "zset", 1, "member:5").Err() }},
	{"XADD", func(ctx context.Context, c *redis.Client) error {
		return c.XAdd(ctx, &redis.XAddArgs{Stream: "log", MaxLen: 100, Values: []string{"event", clientValue}}).Err()
	}},
	{"EVALSHA", func(ctx context.Context, c *redis.Client) error {
		return swapScript.Run(ctx, c, []string{"string"}, clientValue).Err()
	}},
	{"pipeline=100", func(ctx context.Context, c *redis.Client) error {
		pipe := c.Pipeline()
		for range 50 {
			pipe.Set(ctx, "string", clientValue, 0)
			pipe.Get(ctx, "string")
		}
		_, err := pipe.Exec(ctx)
		return err
	}},
}

// BenchmarkClient times go-redis over Dial, and over loopback TCP to miniredis and to Redis.
func BenchmarkClient(b *testing.B) {
	srv := server.New(openStore(b), server.Options{})
	b.Cleanup(func() { check(srv.Close()) })
	clients := []*redis.Client{
		connect(b, &redis.Options{Dialer: srv.Dial}),
		connect(b, &redis.Options{Addr: miniredis.RunT(b).Addr()}),
		startRedis(b, 1),
	}
	for _, client := range clients {
		for _, key := range []string{"string", "hash", "list", "zset"} {
			var args []any
			for _, arg := range slices.Collect(small.build(key))[0] {
				args = append(args, arg)
			}
			check(client.Do(b.Context(), args...).Err())
		}
	}
	rounds, length := pace(7, 80*time.Millisecond)
	for _, c := range clientCalls {
		for _, goroutines := range []int{1, 8} {
			compare(b, fmt.Sprintf("%s/goroutines=%d", c.name, goroutines), []string{"marrow", "miniredis", "redis"}, func(*testing.B) []figures {
				var contenders []func() figures
				for _, client := range clients {
					call := func() { check(c.call(context.Background(), client)) }
					repeat(goroutines, length/4, call) // opens the connections
					contenders = append(contenders, func() figures { return repeat(goroutines, length, call) })
				}
				return interleave(rounds, contenders...)
			})
		}
	}
}

// repeat calls from several goroutines for a while, and divides the time by all their calls.
func repeat(goroutines int, length time.Duration, call func()) figures {
	var wg sync.WaitGroup
	var calls atomic.Int64
	start := time.Now()
	for range goroutines {
		wg.Go(func() {
			var n int64
			for ; n == 0 || time.Since(start) < length; n++ {
				call()
			}
			calls.Add(n)
		})
	}
	wg.Wait()
	return figures{"ns/op": float64(time.Since(start)) / float64(calls.Load())}
}
