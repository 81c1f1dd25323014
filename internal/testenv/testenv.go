// Package testenv gives tests what lies outside the repository: real servers and public data.
// Where one is missing the test is skipped, or fails under CI=true.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Data returns the path of a file or folder below $MARROW_DATA.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	return filepath.Join(need(tb, "MARROW_DATA", "the folder of public test data"), name)
}

// Redis starts the Redis 8.8 server that $MARROW_REDIS names, for the length of the test.
func Redis(tb testing.TB) *redis.Client {
	tb.Helper()
	return RedisWith(tb)
}

// RedisWith is [Redis] with more or other options, such as a folder to load.
func RedisWith(tb testing.TB, options ...string) *redis.Client {
	tb.Helper()
	return start(tb, need(tb, "MARROW_REDIS", "a Redis 8.8 redis-server program"), options)
}

// Valkey starts the Valkey 9.1 server that $MARROW_VALKEY names, for the length of the test.
func Valkey(tb testing.TB) *redis.Client {
	tb.Helper()
	return ValkeyWith(tb)
}

// ValkeyWith is [Valkey] with more or other options.
func ValkeyWith(tb testing.TB, options ...string) *redis.Client {
	tb.Helper()
	return start(tb, need(tb, "MARROW_VALKEY", "a Valkey 9.1 valkey-server program"), options)
}

// LiveHeap returns the bytes of heap that survive a collection.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools and finalizers take a second cycle
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// AwaitGoroutines waits until no more than n run. A timer's, or one that has just finished, is counted for a moment.
func AwaitGoroutines(tb testing.TB, n int) {
	tb.Helper()
	Await(tb, "goroutines to end", func() bool { return runtime.NumGoroutine() <= n })
}

// SkipIfShort is for a test that needs its full size, and has nothing for the race detector, which runs with -short, to find.
func SkipIfShort(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it needs its full size")
	}
}

// Rounds returns n, or a quarter of it under -short.
func Rounds(n int) int {
	if testing.Short() {
		return (n + 3) / 4
	}
	return n
}

func need(tb testing.TB, variable, what string) string {
	tb.Helper()
	value := os.Getenv(variable)
	if value == "" {
		stop := tb.Skipf
		if os.Getenv("CI") == "true" {
			stop = tb.Fatalf
		}
		stop("set %s to %s", variable, what)
	}
	return value
}

// start listens on a Unix socket only, so tests never contend for a port.
func start(tb testing.TB, program string, options []string) *redis.Client {
	tb.Helper()
	dir, err := os.MkdirTemp("", "marrow") //nolint:usetesting // tb.TempDir can outgrow a socket path
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })

	socket := filepath.Join(dir, "s")
	server := exec.CommandContext(tb.Context(), program, "--port", "0", "--unixsocket", socket, "--dir", dir,
		"--save", "", "--rdbcompression", "no", "--enable-debug-command", "yes")
	server.Args = append(server.Args, options...)
	require.NoError(tb, server.Start())
	tb.Cleanup(func() { _ = server.Wait() })
	require.Eventually(tb, func() bool {
		_, err := os.Stat(socket)
		return err == nil
	}, 30*time.Second, 5*time.Millisecond, "%s did not start", program)

	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, Protocol: 2, ReadTimeout: time.Minute})
	tb.Cleanup(func() { _ = client.Close() })
	for redis.IsLoadingError(client.Ping(tb.Context()).Err()) {
		time.Sleep(5 * time.Millisecond)
	}
	require.NoError(tb, client.Ping(tb.Context()).Err())
	return client
}
