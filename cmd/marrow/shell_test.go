package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
)

// oldDump returns a file that was saved at the start of 2020, after some commands.
func oldDump(t *testing.T, commands ...string) (path string, contents []byte) {
	t.Helper()
	then := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	db, err := store.Open(store.Options{Now: func() time.Time { return then }})
	require.NoError(t, err)
	for _, line := range commands {
		_, err := command.Do(t.Context(), db, strings.Fields(line)...)
		require.NoError(t, err)
	}
	var file bytes.Buffer
	require.NoError(t, persist.WriteSnapshot(t.Context(), &file, db, rdb.WriteOptions{Aux: map[string]string{"ctime": strconv.FormatInt(then.Unix(), 10)}}))
	require.NoError(t, db.Close())
	path = filepath.Join(t.TempDir(), "old.rdb")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path, file.Bytes()
}

func TestShellOnAnOldDump(t *testing.T) {
	path, contents := oldDump(t, "SET token t EX 3600", "SET name Ada")
	code, stdout, stderr := marrow("GET token\nFLUSHALL\nSAVE", "shell", path)
	assert.Equal(t, exitFailure, code)
	assert.Contains(t, stdout, "\"t\"\nOK\n(error)")
	assert.Contains(t, stderr, "2 in database 0.\nThe clock runs from 2020-01-01 00:00:00 UTC")
	assert.Contains(t, stderr, "marrow: line 3 failed")
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, contents, after)

	code, stdout, stderr = marrow("KEYS *", "shell", "--now", "--raw", path)
	assert.Zero(t, code)
	assert.Equal(t, "name\n", stdout)
	assert.Contains(t, stderr, "expired: 1.")

	path, _ = oldDump(t, "HSETEX h EX 3600 FIELDS 1 f v")
	_, stdout, _ = marrow("HGET h f", "shell", path)
	assert.Equal(t, "\"v\"\n", stdout)

	path, _ = oldDump(t, "SET name Ada")
	_, stdout, stderr = marrow("EXPIREAT name 1700000000\nGET name", "shell", path)
	assert.Equal(t, "(integer) 1\n(nil)\n", stdout, "with no TTL to keep, the time is the real one")
	assert.NotContains(t, stderr, "clock")
}

func TestShellRefusesOtherFiles(t *testing.T) {
	path, contents := oldDump(t, "SET name Ada")
	for want, contents := range map[string][]byte{
		"not an RDB file": []byte("SET a 1\n"),
		"corrupt data":    contents[:len(contents)-12],
	} {
		require.NoError(t, os.WriteFile(path, contents, 0o600))
		code, stdout, stderr := marrow("PING", "shell", path)
		assert.Equal(t, exitFailure, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
	code, _, stderr := marrow("", "shell", t.TempDir())
	assert.Equal(t, exitFailure, code)
	assert.Contains(t, stderr, "not a regular file")
}

func TestShellKeepsTheKeysOfACopiedDump(t *testing.T) {
	for _, write := range []string{"SET k v EX 5", "HSETEX k EX 5 FIELDS 1 f v"} {
		path, contents := oldDump(t, write, "SET later v EX 100000")
		contents = bytes.Replace(contents, []byte("ctime"), []byte("other"), 1)
		clear(contents[len(contents)-8:]) // no checksum
		require.NoError(t, os.WriteFile(path, contents, 0o600))
		code, stdout, stderr := marrow("EXISTS k later", "shell", path)
		require.Zero(t, code, stderr)
		assert.Equal(t, "(integer) 2\n", stdout)
		assert.Contains(t, stderr, "from 2019-12-31 23:00:05 UTC, before any key expires")
	}
}

func TestTheSuggestedThresholdsHoldForLoading(t *testing.T) {
	var writes []string
	for key := range strings.SplitSeq("abcdefgh", "") {
		writes = append(writes, "HSET "+key+" f "+strings.Repeat("v", 100))
	}
	path, _ := oldDump(t, writes...)
	_, stdout, _ := marrow("", "report", path)
	flags := strings.Fields(regexp.MustCompile("--threshold.*").FindString(stdout))
	require.Equal(t, []string{"--threshold", "hash-max-listpack-value=128"}, flags, stdout)
	_, stdout, _ = marrow("OBJECT ENCODING h", append(flags, "shell", path)...)
	assert.Equal(t, "\"listpack\"\n", stdout)

	dir := filepath.Dir(path)
	require.NoError(t, os.Rename(path, filepath.Join(dir, "dump.rdb")))
	addr, code := serving(t, append(flags, "--listen", "127.0.0.1:0", "--dir", dir, "--appendonly", "no")...)
	client := clientOf(t, addr, "")
	assert.Equal(t, "listpack", client.ObjectEncoding(t.Context(), "h").Val())
	assert.NoError(t, client.Shutdown(t.Context()).Err())
	assert.Zero(t, <-code)

	for _, bad := range []string{"maxmemory=1", "hash-max-listpack-value", "hash-max-listpack-value=-1", "hash-typo=1"} {
		code, _, stderr := marrow("", "shell", "--threshold", bad)
		assert.Equal(t, exitUsage, code)
		assert.Contains(t, stderr, bad)
	}
}
