package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/script"
)

var workloads = []struct{ name, source, keysAndArgs string }{
	{"Return", `return 1`, "0"},
	{"GetSet", `local old = redis.call("GET", KEYS[1]) redis.call("SET", KEYS[1], ARGV[1]) return old`, "1 key value"},
	{"Unlock", `redis.call("SET", KEYS[1], ARGV[1])
		if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) else return 0 end`, "1 lock token"},
	{"RateLimit", `local rate, burst, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
		local state = redis.call("HMGET", KEYS[1], "tokens", "at")
		local tokens = math.min(burst, (tonumber(state[1]) or burst) + math.max(0, now - (tonumber(state[2]) or now)) * rate)
		local allowed = tokens >= 1
		if allowed then tokens = tokens - 1 end
		redis.call("HSET", KEYS[1], "tokens", tokens, "at", now)
		redis.call("EXPIRE", KEYS[1], math.ceil(burst / rate))
		return {allowed and 1 or 0, tokens}`, "1 bucket 10 1000000 1700000000"},
	{"Queue", `local task = ARGV[1] .. ARGV[2]
		if redis.call("EXISTS", task) == 1 then return 0 end
		redis.call("HSET", task, "msg", ARGV[3], "state", "pending")
		redis.call("LPUSH", KEYS[1], ARGV[2])
		local id = redis.call("RPOPLPUSH", KEYS[1], KEYS[2])
		redis.call("ZADD", KEYS[3], 1700000000, id)
		local message = redis.call("HGET", ARGV[1] .. id, "msg")
		redis.call("DEL", task, KEYS[2], KEYS[3])
		return message`, "3 pending active leases task: 8f14e45f payload"},
	{"JSON", `local t = cjson.decode(ARGV[1]) t.visits = t.visits + 1 return cjson.encode(t)`,
		`0 {"name":"Ada","visits":41,"tags":["a","b","c"],"address":{"city":"London"}}`},
	{"Loop", `local t, sum = {}, 0 for i = 1, 100 do t[i] = i * 2 end for _, v in ipairs(t) do sum = sum + v end return sum`, "0"},
}

func BenchmarkEvalSHA(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			c, ctx := newClient(b, script.Options{}), b.Context()
			sha := c.Pipeline(ctx, []string{"SCRIPT", "LOAD", w.source}).Text()
			args := strings.Fields("EVALSHA " + sha + " " + w.keysAndArgs)
			require.NoError(b, c.Pipeline(ctx, args).Err())
			b.ReportAllocs()
			for b.Loop() {
				c.Pipeline(ctx, args)
			}
		})
	}
}

// BenchmarkRedis reports the time that Redis spends inside the same calls.
func BenchmarkRedis(b *testing.B) {
	redis, ctx := testenv.Redis(b), b.Context()
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			call := []any{"EVALSHA", redis.ScriptLoad(ctx, w.source).Val()}
			for arg := range strings.FieldsSeq(w.keysAndArgs) {
				call = append(call, arg)
			}
			require.NoError(b, redis.ConfigResetStat(ctx).Err())
			for b.Loop() {
				pipe := redis.Pipeline()
				for range 100 {
					pipe.Do(ctx, call...)
				}
				_, _ = pipe.Exec(ctx) // a null reply is an error here
			}
			var calls, micros float64
			stats := redis.InfoMap(ctx, "commandstats").Item("Commandstats", "cmdstat_evalsha")
			_, err := fmt.Sscanf(stats, "calls=%f,usec=%f", &calls, &micros)
			require.NoError(b, err)
			b.ReportMetric(1000*micros/calls, "ns/op")
		})
	}
}
