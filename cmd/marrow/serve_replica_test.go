package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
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
	lenient, lenientCode := serving(t, append(args, "--skip-unsupported")...)
	client := redis.NewClient(&redis.Options{Addr: lenient, MaxRetries: -1})
	defer func() { _ = client.Close() }()
	assert.Equal(t, "first", client.Get(ctx, "k").Val())
	require.ErrorContains(t, client.Set(ctx, "k", "mine", 0).Err(), "READONLY")

	primary.Do("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() return 1 end)")
	assert.Equal(t, exitFailure, <-strictCode, strict)
	primary.Do("SET", "k", "second")
	testenv.Await(t, "a write", func() bool { return client.Get(ctx, "k").Val() == "second" })
	require.NoError(t, client.Shutdown(ctx).Err())
	assert.Zero(t, <-lenientCode)
}

func TestServeChecksTheFlagsOfItsPrimary(t *testing.T) {
	const of = "--replicaof=127.0.0.1:0" // refused too, so nothing is dialled
	missing := filepath.Join(t.TempDir(), "missing")
	for _, args := range [][]string{
		{of}, {"--replicaof="}, {"--replicaof=host"}, {"--replicaof=redis://user:secret@host:1"},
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
