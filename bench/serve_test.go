package bench

import (
	"bytes"
	"encoding/csv"
	"net"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// defaultTests are those that redis-benchmark runs when it is given none.
var defaultTests = strings.Fields(`PING_INLINE PING_MBULK SET GET INCR LPUSH RPUSH LPOP RPOP SADD HSET SPOP ZADD ZPOPMIN
	LRANGE_100 LRANGE_300 LRANGE_500 LRANGE_600 MSET XADD`)

// fillers gives the test that leaves another its data in a default run.
var fillers = map[string]string{"GET": "SET", "LPOP": "LPUSH", "RPOP": "RPUSH", "SPOP": "SADD", "ZPOPMIN": "ZADD"}

// ioThreads is what Redis gets when it runs with I/O threads.
var ioThreads = min(max(runtime.NumCPU()/2, 2), 8)

func BenchmarkServe(b *testing.B)          { benchmarkServe(b, 1) }
func BenchmarkServePipelined(b *testing.B) { benchmarkServe(b, 16) }

// benchmarkServe runs Redis with and without I/O threads, and keeps the faster for each test.
func benchmarkServe(b *testing.B, pipeline int) {
	plain, threaded, marrow := startRedis(b, 1), startRedis(b, ioThreads), startMarrow(b)
	rounds, length := pace(3, 200*time.Millisecond)
	for _, test := range defaultTests {
		compare(b, test, []string{"marrow", "redis"}, func(b *testing.B) []figures {
			l := loadTest{name: test, pipeline: pipeline, requests: 2000 * pipeline}
			l.requests = max(int(l.run(b, plain)["req/s"]*length.Seconds()), 2000)
			results := interleave(rounds,
				func() figures { return l.run(b, marrow) },
				func() figures { return l.run(b, plain) },
				func() figures { return l.run(b, threaded) })
			if results[2]["req/s"] > results[1]["req/s"] {
				results[1], results[2]["io-threads"] = results[2], float64(ioThreads)
			}
			return results
		})
	}
}

// A loadTest is one of redis-benchmark's tests, with 50 clients.
type loadTest struct {
	name               string
	pipeline, requests int
	options            []string // more, or other, options of redis-benchmark
}

// run starts from an empty server.
func (l loadTest) run(tb testing.TB, server *redis.Client) figures {
	check(server.FlushAll(tb.Context()).Err())
	if filler, ok := fillers[l.name]; ok {
		loadTest{name: filler, pipeline: 100, requests: l.requests}.send(tb, server)
	}
	return l.send(tb, server)
}

func (l loadTest) send(tb testing.TB, server *redis.Client) figures {
	host, port, err := net.SplitHostPort(server.Options().Addr)
	require.NoError(tb, err)
	var out, complaints bytes.Buffer
	tool := exec.CommandContext(tb.Context(), testenv.RedisTool(tb, "redis-benchmark"), "-h", host, "-p", port,
		"--csv", "-c", "50", "-t", l.name, "-P", strconv.Itoa(l.pipeline), "-n", strconv.Itoa(l.requests))
	tool.Args = append(tool.Args, l.options...)
	tool.Stdout, tool.Stderr = &out, &complaints
	require.NoError(tb, tool.Run(), "%s", &complaints)

	rows := must(csv.NewReader(&out).ReadAll())
	require.Greater(tb, len(rows), 1, "redis-benchmark has no test %s", l.name)
	column := func(name string) float64 { // LRANGE's row follows that of its own LPUSH
		return must(strconv.ParseFloat(rows[len(rows)-1][slices.Index(rows[0], name)], 64))
	}
	return figures{"req/s": column("rps"), "p99-ms": column("p99_latency_ms")}
}
