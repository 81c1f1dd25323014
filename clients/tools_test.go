package clients

import (
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// tool returns a store, and a function that runs one of Redis's programs against it.
func tool(t *testing.T, name string) (*store.DB, func(stdin string, args ...string) string) {
	program := testenv.RedisTool(t, name)
	db, srv := startPlain(t)
	host, port, err := net.SplitHostPort(serve(srv, loopback(t)))
	require.NoError(t, err)
	return db, func(stdin string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"-h", host, "-p", port}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
}

func TestRedisCLI(t *testing.T) {
	db, cli := tool(t, "redis-cli")
	var load strings.Builder
	var keys []string
	for i := range 5000 {
		keys = append(keys, "key:"+strconv.Itoa(i))
		load.WriteString("SET " + keys[i] + " v\r\n")
	}
	assert.Contains(t, cli(load.String(), "--pipe"), "errors: 0, replies: 5000")
	_, err := db.RPush("long", keys...)
	require.NoError(t, err)

	assert.Equal(t, "OK\nQUEUED\n1\n", cli("MULTI\nHSET h f \"a b\"\nEXEC\n"))
	assert.Equal(t, "1# \"f\" => \"a b\"\n", cli("", "-3", "--no-raw", "HGETALL", "h"))
	assert.ElementsMatch(t, keys[:10], strings.Fields(cli("", "--scan", "--pattern", "key:?")))
	assert.Len(t, strings.Fields(cli("", "--scan")), len(keys)+2)
	assert.Regexp(t, `Biggest +list found "long" has 5000 items`, cli("", "--bigkeys"))
	assert.Regexp(t, `Biggest +list found "long" has \d{5} bytes`, cli("", "--memkeys"))
}

func TestRedisBenchmark(t *testing.T) {
	db, benchmark := tool(t, "redis-benchmark")
	for _, pipeline := range []string{"1", "16"} {
		out := benchmark("", "-n", "160", "-c", "5", "-P", pipeline, "--csv")
		assert.Contains(t, out, `"XADD"`)
		assert.NotRegexp(t, "(?i)error|warning", out)
	}
	count, err := db.Get("counter:__rand_int__")
	require.NoError(t, err)
	assert.Equal(t, "320", count)
}
