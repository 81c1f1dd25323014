package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serving starts marrow serve, and returns the first address that it prints and its exit code.
func serving(t *testing.T, args ...string) (addr string, code <-chan int) {
	t.Helper()
	r, w := io.Pipe()
	root, exited := newRootCommand(), make(chan int, 1)
	root.SetArgs(append([]string{"serve"}, args...))
	root.SetContext(t.Context())
	root.SetOut(w)
	go func() {
		exited <- execute(root)
		_ = w.Close()
	}()
	for lines := bufio.NewScanner(r); lines.Scan(); {
		if addr, ready := strings.CutPrefix(lines.Text(), "Ready to accept connections on "); ready {
			return addr, exited
		}
	}
	require.FailNow(t, "it never listened")
	return "", nil
}

// clientOf repeats no command, and outwaits a slow disk.
func clientOf(t *testing.T, addr, password string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, Password: password, MaxRetries: -1, ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestServeUntilShutdown(t *testing.T) {
	t.Setenv(passwordVariable, "overridden")
	file := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte("\ufeffsecret\r\n"), 0o600))
	addr, code := serving(t, "--listen", "127.0.0.1:0", "--password-file", file, "--maxmemory", "1mb", "--maxmemory-policy", "adaptive")

	client := clientOf(t, addr, "secret")
	config, err := client.ConfigGet(t.Context(), "maxmemory*").Result()
	require.NoError(t, err)
	assert.Subset(t, config, map[string]string{"maxmemory": "1048576", "maxmemory-policy": "adaptive"})

	status, _, stderr := marrow("", "serve", "--listen", addr)
	assert.Equal(t, exitFailure, status)
	assert.Contains(t, stderr, "address already in use")

	assert.NoError(t, client.Shutdown(t.Context()).Err())
	assert.Zero(t, <-code)
}

func TestServeOnASocketUntilASignal(t *testing.T) {
	t.Chdir(t.TempDir())
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: "s"})
	require.NoError(t, err)
	stale.SetUnlinkOnClose(false)
	require.NoError(t, stale.Close())
	require.NoError(t, os.WriteFile("file", nil, 0o600))

	addr, code := serving(t, "--unixsocket", "s")
	assert.Equal(t, "s", addr)
	for _, taken := range []string{"s", "file"} {
		status, _, _ := marrow("", "serve", "--unixsocket", taken)
		assert.Equal(t, exitFailure, status)
		assert.FileExists(t, taken)
	}
	self, err := os.FindProcess(os.Getpid())
	require.NoError(t, err)
	require.NoError(t, self.Signal(os.Interrupt))
	assert.Zero(t, <-code)
	assert.NoFileExists(t, "s")
}

func TestServeNamesTheBadFlag(t *testing.T) {
	for flag, value := range map[string]string{
		"--listen": "6379", "--maxmemory": "1,5gb", "--maxmemory-policy": "lru", "--maxclients": "0", "--password-file": os.DevNull,
	} {
		code, _, stderr := marrow("", "serve", flag, value)
		assert.Equal(t, exitUsage, code, flag)
		assert.Contains(t, stderr, flag+": ")
	}
}

func TestAddressesBeyondLoopbackNeedAPassword(t *testing.T) {
	for _, addr := range []string{":6379", "0.0.0.0:6379", "192.0.2.1:6379"} {
		flags := serveFlags{listen: []string{addr}}
		_, err := flags.addrs(false)
		assert.ErrorContains(t, err, "needs a password", addr)
		_, err = flags.addrs(true)
		assert.NoError(t, err, addr)
	}
}

func TestSizesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "100": 100, "1g": 1e9, "1gb": 1 << 30, "1GB": 1 << 30, "1Gi": 1 << 30, "512 MiB": 512 << 20, "1.5gb": 3 << 29,
	} {
		size, ok := parseSize(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, size, text)
	}
	for _, text := range []string{"", "gb", "-1", "0.5", "1e3", "1ib", "50%", "99999999999gb"} {
		_, ok := parseSize(text)
		assert.False(t, ok, text)
	}
}

func TestIPv4AddressIsNotOpenedToIPv6(t *testing.T) {
	addrs, err := serveFlags{listen: []string{"0.0.0.0:1", ":1", "[::]:1"}}.addrs(true)
	require.NoError(t, err)
	assert.Equal(t, []string{"tcp4", "tcp", "tcp"}, []string{network(addrs[0]), network(addrs[1]), network(addrs[2])})
}

func TestCollectorHurriesOnlyNearMaxMemory(t *testing.T) {
	const gb = 1 << 30
	assert.Equal(t, 100, gcPercent(gb, 0))
	assert.Equal(t, 100, gcPercent(gb/2, gb))
	assert.Equal(t, 70, gcPercent(gb/4*3, gb))
	assert.Equal(t, 25, gcPercent(gb, gb))
	assert.Equal(t, 25, gcPercent(3*gb, gb))
}
