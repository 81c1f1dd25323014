package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/report"
	"github.com/marrow/marrow/internal/testenv"
)

// twoCarts has no checksum and no time.
const twoCarts = "REDIS0003\xfe\x00\x00\x0buser:1:cart\x01a\x00\x0buser:2:cart\x01b\xff"

func TestReportForms(t *testing.T) {
	code, stdout, stderr := marrow(twoCarts, "report", "-")
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, "standard input: 42 B, REDIS0003\n")
	assert.Contains(t, stdout, "not in Redis")
	assert.Contains(t, stdout, "By key prefix\n  MEMORY   SHARE  KEYS  PER KEY  PREFIX\n    76 B  100.0%     2     38 B  user:*:cart\n")

	dir := t.TempDir()
	page := filepath.Join(dir, "page.html")
	code, stdout, stderr = marrow(twoCarts, "report", "-", "--json", "--html", page, "--depth", "1", "--top", "1")
	require.Zero(t, code, stderr)
	var r report.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &r))
	assert.Equal(t, "user:*", r.Prefixes[0].Name)
	assert.Len(t, r.Biggest, 1)

	code, _, _ = marrow(twoCarts[:20], "report", "-", "--html", page)
	assert.Equal(t, exitFailure, code)
	html, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Contains(t, string(html), "<td>user:*</td>", "a failure leaves the old page")
	files, _ := os.ReadDir(dir)
	assert.Len(t, files, 1)
}

func TestReportNamesTheCause(t *testing.T) {
	for input, cause := range map[string]string{
		"":                            "is empty",
		twoCarts[:30]:                 "cut short",
		"REDIS":                       "cut short",
		"\x1f\x8b\x08\x00":            "compressed with gzip",
		"\x28\xb5\x2f\xfd":            "compressed with zstd",
		"*2\r\n$6\r\nSELECT\r\n":      "append-only file",
		"name,size\x1b[2J\n":          "not an RDB file",
		"hi\n":                        "not an RDB file",
		"REDIS0099":                   "known version",
		"REDIS0009\xff12345678":       "wrong checksum",
		"REDIS0003\x0b\x01k\x01x\xff": `damaged: rdb: at offset 14, key "k"`,
	} {
		code, stdout, stderr := marrow(input, "report", "-")
		assert.Equal(t, exitFailure, code, input)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, cause)
		assert.NotContains(t, stderr, "\x1b")
	}
	_, _, stderr := marrow("", "report", t.TempDir())
	assert.Contains(t, stderr, "is a folder")
	for _, flag := range []string{"--depth=0", "--top=0", "--top=10001", "--html=", "--html=--json"} {
		code, _, stderr := marrow(twoCarts, "report", "-", flag)
		assert.Equal(t, exitUsage, code, flag)
		assert.Contains(t, stderr, strings.Split(flag, "=")[0])
	}
}

func TestOutputNeverReplacesTheInput(t *testing.T) {
	dir := t.TempDir()
	input, link := filepath.Join(dir, "input"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(input, []byte(twoCarts), 0o600))
	require.NoError(t, os.Link(input, link))
	for command, flag := range map[string]string{"report": "--html", "replay": "--plot"} {
		for out, cause := range map[string]string{input: "is the input", link: "is the input", dir: "is a folder", filepath.Join(dir, "no", "x"): "cannot write"} {
			code, _, stderr := marrow("", command, input, flag, out)
			assert.NotZero(t, code)
			assert.Contains(t, stderr, cause)
		}
		f, err := os.Open(input)
		require.NoError(t, err)
		root := newRootCommand()
		root.SetArgs([]string{command, "-", flag, input})
		root.SetIn(f)
		assert.ErrorContains(t, root.Execute(), "is the input")
		require.NoError(t, f.Close())
	}
	content, _ := os.ReadFile(input)
	assert.Equal(t, twoCarts, string(content))
}

func TestReportOnRealServers(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *redis.Client{"Redis": testenv.Redis, "Valkey": testenv.Valkey} {
		t.Run(name, func(t *testing.T) {
			c, ctx := start(t), t.Context()
			c.Set(ctx, "session:\xff", "v", 2*time.Hour)
			c.HSet(ctx, "user:1", "bio", strings.Repeat("b", 100))
			require.NoError(t, c.Save(ctx).Err())
			code, stdout, stderr := marrow("", "report", filepath.Join(c.ConfigGet(ctx, "dir").Val()["dir"], "dump.rdb"))
			require.Zero(t, code, stderr)
			for _, want := range []string{" from " + name, "in 2 keys", "1 hour to 1 day", `"session:\xff"`, "hash hashtable", "hash-max-listpack-value 128"} {
				assert.Contains(t, stdout, want)
			}
		})
	}
}

func TestReplayPlot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hits.svg")
	_, rows := replay(t, cycle(20, 2), "-", "--plot", path, "-p", "noeviction")
	assert.Len(t, rows, 5, "1, 2, 4, 10 and 20 keys")
	svg, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, 5, strings.Count(string(svg), "<circle"))
	for _, label := range []string{"noeviction", "50%", "20", "standard input: 40 requests, 20 distinct keys"} {
		assert.Contains(t, string(svg), ">"+label+"</text>")
	}
	_, rows = replay(t, "a\n", "-", "--plot", path, "-c", "3")
	assert.Len(t, rows, 3)
}
