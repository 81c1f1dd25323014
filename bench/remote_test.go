package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/remote"
)

const remoteKeys count = 10_000

// BenchmarkRemoteHit reads keys that each client holds locally, under a TTL, beside a GET over loopback.
func BenchmarkRemoteHit(b *testing.B) {
	for _, call := range []string{"Get", "Load"} {
		for _, procs := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
			shape := fmt.Sprintf("%s/keys=%v/procs=%d", call, remoteKeys, procs)
			compare(b, shape, []string{"marrow", "rueidis", "go_redis"}, func(b *testing.B) []figures { return raceRemoteHits(b, call, procs) })
		}
	}
}

func raceRemoteHits(b *testing.B, call string, procs int) []figures {
	b.ReportAllocs()
	ctx, client, value := context.Background(), startRedis(b, 1), text(0, usualSize.value)
	ours := must(remote.NewCache(client, remote.CacheOptions[string]{
		Name: "bench", Timeout: time.Minute, MaxStale: time.Minute, Local: cache.Options[string, string]{MaxEntries: 2 * int(remoteKeys)},
	}))
	defer func() { check(ours.Close()) }()
	check(ours.Ready(ctx))
	theirs := must(rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{client.Options().Addr}, ForceSingleClient: true}))
	defer theirs.Close()

	load := func(context.Context, string) (string, error) { return value, nil } //nolint:unparam // the signature of a loader
	ourHit := func(key string) bool { _, found, _ := ours.Get(ctx, key); return found }
	if call == "Load" {
		ourHit = func(key string) bool { _, err := ours.Load(ctx, key, load); return err == nil }
	}
	theirHit := func(key string) bool {
		reply := theirs.DoCache(ctx, theirs.B().Get().Key(key).Cache(), time.Hour)
		_, err := reply.ToString()
		return err == nil && reply.IsCacheHit()
	}
	all, values, pipe := shuffled(0, int(remoteKeys), usualSize.key, 1), map[string]string{}, client.Pipeline()
	var names []string
	for i := range all.len() {
		names, values[all.at(i)] = append(names, all.at(i)), value
		pipe.Set(ctx, all.at(i), value, time.Hour)
	}
	must(pipe.Exec(ctx))
	must(ours.LoadMany(ctx, names, func(context.Context, []string) (map[string]string, error) { return values, nil }))
	for _, key := range names {
		theirHit(key)
	}

	rng := rand.New(rand.NewPCG(1, 1))
	timed := func(calls int, hit func(string) bool) func() figures {
		keys := newStream(calls, usualSize.key, func(int) uint32 { return rng.Uint32N(uint32(remoteKeys)) })
		return func() figures {
			f := timeCalls(keys, procs, hit)
			require.Zero(b, f["refused%"], "a read missed")
			delete(f, "refused%")
			return f
		}
	}
	rounds, _ := pace(5, 0)
	runtime.GC()
	return interleave(rounds, timed(1<<17, ourHit), timed(1<<17, theirHit),
		timed(1<<10, func(key string) bool { return client.Get(ctx, key).Err() == nil }))
}
