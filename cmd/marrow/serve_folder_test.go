package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/persist"
)

// servingFolder starts marrow serve, and returns a client and the exit code.
func servingFolder(t *testing.T, dir string, args ...string) (*redis.Client, <-chan int) {
	addr, code := serving(t, append(args, "--dir", dir, "--listen", "127.0.0.1:0")...)
	return clientOf(t, addr, ""), code
}

func TestServeKeepsItsFolder(t *testing.T) {
	dir, ctx := filepath.Join(t.TempDir(), "new"), t.Context()
	for i, tc := range []struct {
		args     []string
		settings map[string]string
	}{
		{nil, map[string]string{"appendonly": "yes", "appendfsync": "always", "save": "", "dir": dir}},
		{[]string{"--appendfsync", "no", "--save", "60 5"}, map[string]string{"appendfsync": "no", "save": "60 5"}},
		{[]string{"--appendonly", "no"}, map[string]string{"appendonly": "no", "save": "3600 1 300 100 60 10000"}},
		{[]string{"--appendonly", "no", "--save", ""}, map[string]string{"save": ""}},
		{nil, map[string]string{"appendonly": "yes"}},
	} {
		client, code := servingFolder(t, dir, tc.args...)
		assert.Subset(t, client.ConfigGet(ctx, "*").Val(), tc.settings)
		assert.EqualValues(t, i+1, client.Incr(ctx, "starts").Val())
		require.NoError(t, client.Shutdown(ctx).Err())
		require.Zero(t, <-code)
	}
}

func TestServeFailsIfItsLastSaveDoes(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	client, code := servingFolder(t, dir, "--appendonly", "no")
	require.NoError(t, client.Set(ctx, "k", "v", 0).Err())
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "dump.rdb", "in the way"), 0o700))
	require.ErrorContains(t, client.Shutdown(ctx).Err(), "Errors trying to SHUTDOWN")
	client.Do(ctx, "SHUTDOWN", "FORCE")
	assert.Equal(t, exitFailure, <-code)
}

func TestServeSaysWhatToDoAboutAFolder(t *testing.T) {
	dir := t.TempDir()
	refused := func(nextStep string, args ...string) {
		t.Helper()
		code, stdout, stderr := marrow("", append([]string{"serve", "--listen", "127.0.0.1:0", "--dir", dir}, args...)...)
		assert.Equal(t, exitFailure, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, nextStep)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
	db, err := persist.Open(dir, persist.Options{SnapshotOnly: true})
	require.NoError(t, err)
	require.NoError(t, db.Set("k", strings.Repeat("v", 2<<20), 0))
	refused("stop the program that has it open")
	require.NoError(t, db.Close())
	refused("(--maxmemory, ", "--maxmemory", "1mb")

	stopped, stop := context.WithCancel(t.Context())
	stop()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs([]string{"serve", "--listen", "127.0.0.1:0", "--dir", dir})
	root.SetContext(stopped)
	root.SetOut(&out)
	root.SetErr(&out)
	assert.Zero(t, execute(root))
	assert.Equal(t, "Stopped while loading\n", out.String())

	require.NoError(t, os.Truncate(filepath.Join(dir, "dump.rdb"), 200))
	refused("run marrow check")

	const library = "REDIS0011\xf5\x10#!lua name=mine\n\xff\x00\x00\x00\x00\x00\x00\x00\x00"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), []byte(library), 0o600))
	refused("--skip-unsupported loads the rest")
	client, code := servingFolder(t, dir, "--skip-unsupported")
	require.NoError(t, client.Shutdown(t.Context()).Err())
	assert.Zero(t, <-code)
}

func TestServeChecksTheFlagsOfItsFolder(t *testing.T) {
	dir := "--dir=" + filepath.Join(t.TempDir(), "never")
	for _, args := range [][]string{
		{"--dir="}, {"--save=1 1"}, {"--appendonly=yes"}, {"--appendfsync=no"}, {"--skip-unsupported"},
		{"--save=1", dir}, {"--appendonly=off", dir}, {"--appendfsync=never", dir}, {"--appendfsync=always", "--appendonly=no", dir},
	} {
		code, _, stderr := marrow("", append([]string{"serve"}, args...)...)
		flag, _, _ := strings.Cut(args[0], "=")
		assert.Equal(t, exitUsage, code, args)
		assert.Contains(t, stderr, flag+": ")
	}
}
