package main

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/replica"
)

func TestServeFollowsUntilItCannot(t *testing.T) {
	primary, ctx := testenv.RedisEngine.Secure(t), t.Context()
	primary.Do("SET", "k", "first")
	args := []string{"--listen", "127.0.0.1:0", "--replicaof", primary.Addr, "--primary-user", primary.User, "--primary-ca-file", primary.CertFile}

	t.Setenv(primaryPasswordVariable, "not-this-one")
	code, _, stderr := marrow("", append([]string{"serve"}, args...)...)
	assert.Equal(t, exitFailure, code)
	assert.Contains(t, stderr, "WRONGPASS")
	assert.NotContains(t, stderr, "not-this-one")

	file := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte(primary.Password+"\r\n"), 0o600))
	args = append(args, "--primary-password-file", file)
	strict, strictCode := serving(t, args...)
	lenient, lenientCode := serving(t, append(args, "--skip-unsupported", "--count-in-wait")...)
	client := clientOf(t, lenient, "")
	assert.Equal(t, "first", client.Get(ctx, "k").Val())
	require.ErrorContains(t, client.Set(ctx, "k", "mine", 0).Err(), "READONLY")

	writer := primary.Client.Conn()
	defer func() { _ = writer.Close() }()
	require.NoError(t, writer.Set(ctx, "awaited", "v", 0).Err())
	assert.EqualValues(t, 1, writer.Do(ctx, "WAIT", 1, 50_000).Val())
	assert.Equal(t, "v", client.Get(ctx, "awaited").Val())

	primary.Do("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() return 1 end)")
	assert.Equal(t, exitFailure, <-strictCode, strict)
	primary.Do("SET", "k", "second")
	testenv.Await(t, "a write", func() bool { return client.Get(ctx, "k").Val() == "second" })
	require.NoError(t, client.Shutdown(ctx).Err())
	assert.Zero(t, <-lenientCode)
}

func TestServeLogsEachChangeOfItsLink(t *testing.T) {
	primary := testenv.RedisEngine.Node(t)
	r, err := replica.Open(t.Context(), &redis.UniversalOptions{Addrs: []string{primary.Addr}, ReadTimeout: time.Minute}, replica.Options{})
	require.NoError(t, err)
	defer func() { _ = r.Close() }()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer func() { _ = log.Close() }()
	logged := func(text string) bool {
		all, _ := os.ReadFile(log.Name())
		return strings.Contains(string(all), text)
	}
	var watcher sync.WaitGroup
	first := r.Status()
	watcher.Go(func() { logChanges(r, first, slog.New(slog.NewTextHandler(log, nil))) })
	primary.Do("CLIENT", "KILL", "TYPE", "replica")
	testenv.Await(t, "a brief drop to be logged", func() bool { return logged("partialSyncs=1") })
	require.NoError(t, r.Close())
	watcher.Wait()
}

func TestServeChecksTheFlagsOfItsPrimary(t *testing.T) {
	const of = "--replicaof=127.0.0.1:0" // refused too, so nothing is dialled
	missing := filepath.Join(t.TempDir(), "missing")
	for _, args := range [][]string{
		{of}, {"--replicaof="}, {"--replicaof=host"}, {"--replicaof=redis://user:secret@host:1"}, {"--replicaof=secret@127.0.0.1:1"},
		{"--primary-user=u"}, {"--primary-tls"}, {"--sentinel-master=m"}, {"--sentinel-user=u", of},
		{"--dir=" + missing, of}, {"--maxmemory=1gb", of},
	} {
		code, _, stderr := marrow("", append([]string{"serve"}, args...)...)
		flag, _, _ := strings.Cut(args[0], "=")
		assert.Equal(t, exitUsage, code, args)
		assert.Contains(t, stderr, flag+": ")
		assert.NotContains(t, stderr, "secret")
	}
}
