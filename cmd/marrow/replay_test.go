package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

func marrow(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	code = execute(root)
	return code, out.String(), errOut.String()
}

// replay returns the title and the cells of a successful run, whose table must be aligned.
func replay(t *testing.T, stdin string, args ...string) (title string, rows [][]string) {
	t.Helper()
	code, stdout, stderr := marrow(stdin, append([]string{"replay"}, args...)...)
	require.Empty(t, stderr, "there is no terminal to show progress on")
	require.Zero(t, code)
	lines := strings.Split(strings.TrimSuffix(stdout, "\n"), "\n")
	for _, line := range lines[3:] {
		require.Len(t, line, len(lines[2]), stdout)
		rows = append(rows, strings.Fields(line))
	}
	return lines[0], rows
}

// cycle returns a trace that goes round n keys.
func cycle(n, rounds int) string {
	var round strings.Builder
	for i := range n {
		fmt.Fprintln(&round, "key", i)
	}
	return strings.Repeat(round.String(), rounds)
}

func TestReplayDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.txt")
	require.NoError(t, os.WriteFile(path, []byte(cycle(500, 2)), 0o600))
	title, rows := replay(t, "", path)
	assert.Equal(t, path+": 1,000 requests, 500 distinct keys, 32-byte values", title)
	require.Len(t, rows, 9)
	assert.Equal(t, []string{"5", "adaptive"}, rows[0][:2])
	assert.Equal(t, []string{"25", "allkeys-lru"}, rows[4][:2])
	assert.Equal(t, []string{"100", "allkeys-lfu"}, rows[8][:2])
}

func TestReplayHitRatios(t *testing.T) {
	_, rows := replay(t, cycle(10, 4), "-", "-c", "2, 100%", "-c", "1000000000", "-p", "NoEviction")
	assert.Equal(t, []string{"2", "noeviction", "15.00%"}, rows[0][:3])
	assert.Equal(t, []string{"10", "noeviction", "75.00%"}, rows[1][:3])
	assert.Equal(t, []string{"1,000,000,000", "noeviction", "75.00%"}, rows[2][:3])

	// Only a policy that evicts can hit on b and c.
	_, rows = replay(t, "a\na\nb\nb\nc\nc", "-", "-c", "1", "-p", "allkeys-random,VOLATILE-LRU,volatile-ttl")
	for i := range 3 {
		assert.Equal(t, "50.00%", rows[i][2], rows[i][1])
	}
}

func TestTrialMeasuresTheStore(t *testing.T) {
	w, err := readWorkload(strings.NewReader(cycle(10_000, 2)))
	require.NoError(t, err)
	replayed := 0
	o, err := trial{store.Adaptive, 5000, strings.Repeat("v", 100)}.run(w, func(n int) { replayed += n })
	require.NoError(t, err)
	assert.Equal(t, 20_000, replayed)
	assert.EqualValues(t, replayed, o.hits+o.misses)
	assert.InEpsilon(t, o.stats.UsedMemory, o.heap, 0.1)
}

func TestReplayRealTrace(t *testing.T) {
	testenv.SkipIfShort(t)
	title, rows := replay(t, "", testenv.Data(t, "traces/web07.txt.gz"), "-c", "5%", "-p", "allkeys-lru")
	assert.Contains(t, title, "76,118 requests, 20,484 distinct keys")
	ratio, err := strconv.ParseFloat(strings.TrimSuffix(rows[0][2], "%"), 64)
	require.NoError(t, err)
	assert.InDelta(t, 50.56, ratio, 1, "the hit ratio of exact LRU")
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		args, stdin string
		code        int
		message     string
	}{
		{"repaly", "", exitUsage, "Did you mean"},
		{"replay", "", exitUsage, "one trace"},
		{"replay a b", "", exitUsage, "got 2"},
		{"replay - --size 1", "", exitUsage, "unknown flag"},
		{"replay - -c 10,000", "", exitUsage, `--capacity: "000"`},
		{"replay - --capacity=", "", exitUsage, "--capacity needs a value"},
		{"replay - -p lru", "", exitUsage, "allkeys-lru"},
		{"replay - --value-size -1", "", exitUsage, "--value-size"},
		{"replay missing.txt", "", exitFailure, "missing.txt"},
		{"replay -", "\n", exitFailure, "standard input: the trace has no keys"},
		{"replay -", "a\n\x00", exitFailure, "line 2: binary"},
	} {
		code, stdout, stderr := marrow(c.stdin, strings.Fields(c.args)...)
		assert.Equal(t, c.code, code, c.args)
		assert.Empty(t, stdout, c.args)
		assert.Contains(t, stderr, c.message)
	}
}

func TestUnwritableOutput(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	root := newRootCommand()
	root.SetArgs([]string{"replay", "-"})
	root.SetIn(strings.NewReader("a"))
	root.SetOut(w)
	root.SetErr(io.Discard)
	assert.Equal(t, exitFailure, execute(root))
}

func TestCapacity(t *testing.T) {
	for text, want := range map[string]int{"7": 7, "0.57%": 57, "0.019%": 1, "0.001%": 1, "5 %": 500, "100%": 10_000} {
		c, err := parseCapacity(text)
		assert.NoError(t, err)
		assert.Equal(t, want, c.of(10_000), text)
	}
	for _, text := range []string{"", "%", "0", "-1", "0.5", "0%", "101%", "NaN%", "10k", "99999999999999999999"} {
		_, err := parseCapacity(text)
		assert.Error(t, err, text)
	}
}
