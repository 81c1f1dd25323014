package bench

import (
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

const loopback = "127.0.0.1"

func connect(tb testing.TB, opts *redis.Options) *redis.Client {
	client := redis.NewClient(opts)
	tb.Cleanup(func() { check(client.Close()) })
	return client
}

// startRedis runs Redis on loopback TCP, without the work that it can be told to leave out.
func startRedis(tb testing.TB, ioThreads int, more ...string) *redis.Client {
	port := freePort()
	return startServer(tb, port, testenv.RedisTool(tb, "redis-server"), append([]string{"--bind", loopback, "--port", port, "--dir", tb.TempDir(),
		"--save", "", "--appendonly", "no", "--latency-tracking", "no", "--io-threads", strconv.Itoa(ioThreads)}, more...)...)
}

// startMarrow builds the marrow program, and runs it on loopback TCP with its defaults.
func startMarrow(tb testing.TB, more ...string) *redis.Client {
	program := filepath.Join(tb.TempDir(), "marrow.exe")
	const module = "github.com/marrow/marrow"
	root := must(exec.CommandContext(tb.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output())
	out, err := exec.CommandContext(tb.Context(), "go", "-C", strings.TrimSpace(string(root)), "build", "-o", program, "./cmd/marrow").CombinedOutput()
	require.NoError(tb, err, "%s", out)
	port := freePort()
	return startServer(tb, port, program, append([]string{"serve", "--listen", net.JoinHostPort(loopback, port)}, more...)...)
}

func freePort() string {
	ln := must(net.Listen("tcp", net.JoinHostPort(loopback, "0")))
	defer func() { check(ln.Close()) }()
	return strconv.Itoa(ln.Addr().(*net.TCPAddr).Port)
}

// startServer runs a program for the length of the benchmark, and waits until it listens.
func startServer(tb testing.TB, port, program string, args ...string) *redis.Client {
	server, addr := exec.CommandContext(tb.Context(), program, args...), net.JoinHostPort(loopback, port)
	require.NoError(tb, server.Start())
	tb.Cleanup(func() { _ = server.Wait() })
	require.Eventually(tb, func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	}, 30*time.Second, 5*time.Millisecond, "%s did not start", program)

	client := connect(tb, &redis.Options{Addr: addr})
	pid := client.InfoMap(tb.Context(), "server").Item("Server", "process_id")
	require.Equal(tb, strconv.Itoa(server.Process.Pid), pid, "another server has taken the port")
	return client
}
