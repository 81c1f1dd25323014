package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), exited
}

func TestServeUntilShutdown(t *testing.T) {
	t.Setenv(passwordVariable, "overridden")
	file := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte("secret\n"), 0o600))
	addr, code := serving(t, "--listen", "127.0.0.1:0", "--password-file", file, "--maxmemory", "1mb", "--maxmemory-policy", "adaptive")

	client := redis.NewClient(&redis.Options{Addr: addr, Password: "secret", MaxRetries: -1})
	defer func() { _ = client.Close() }()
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
		"--listen": "6379", "--maxmemory": "1.5gb", "--maxmemory-policy": "lru", "--maxclients": "0", "--password-file": os.DevNull,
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
