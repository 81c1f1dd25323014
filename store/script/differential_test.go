package script_test

// Each file testdata/NAME.lua is a corpus, and NAME.replies is what Redis 8.8 answers.
// A case is a line, with the indented lines that follow it:
//
//	return 1          a script, run on an empty store
//	= 1, "a"          a script that returns these values as text
//	> SCRIPT|KILL     a command
//
// After changing a corpus, run: go test ./store/script -run TestRedis -record

import (
	"bufio"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

var record = flag.Bool("record", false, "write Redis's replies to testdata")

const showValues = `return (function(...) local t = {} for i = 1, select("#", ...) do ` +
	`local v = select(i, ...) t[i] = type(v) == "string" and v or "<" .. tostring(v) .. ">" end return t end)(%s)`

func readCases(tb testing.TB, path string) (cases [][]string) {
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	for line := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(string(text)), "\n  ", "\r"), "\n") {
		switch line = strings.ReplaceAll(line, "\r", "\n"); line[:2] {
		case "--":
		case "> ":
			cases = append(cases, strings.Split(line[2:], "|"))
		case "= ":
			line = fmt.Sprintf(showValues, line[2:])
			fallthrough
		default:
			cases = append(cases, []string{"EVAL", line, "1", "key", "one", "two"})
		}
	}
	return cases
}

// A server gives the bytes of its reply to a command.
type server func(args ...string) string

// answer returns a line with the reply in RESP2, and in RESP3 if that differs.
func (s server) answer(args []string) string {
	var replies [2]string
	for i, protocol := range []string{"2", "3"} {
		s("HELLO", protocol)
		s("FLUSHALL")
		replies[i] = s(args...)
	}
	if replies[0] == replies[1] {
		return fmt.Sprintf("%+q", replies[0])
	}
	return fmt.Sprintf("%+q %+q", replies[0], replies[1])
}

func eachCorpus(t *testing.T, test func(t *testing.T, cases [][]string, transcript string)) {
	paths, err := filepath.Glob("testdata/*.lua")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, readCases(t, path), strings.TrimSuffix(path, "lua")+"replies") })
	}
}

func (s server) replay(t *testing.T, cases [][]string, transcript string) {
	text, err := os.ReadFile(transcript)
	require.NoError(t, err)
	want := strings.Split(strings.TrimSpace(string(text)), "\n")
	require.Len(t, want, len(cases))
	for i, args := range cases {
		assert.Equal(t, want[i], s.answer(args), "%q", args)
	}
}

func TestCorpusGetsRedisReplies(t *testing.T) {
	eachCorpus(t, func(t *testing.T, cases [][]string, transcript string) {
		c := newClient(t, script.Options{})
		server(func(args ...string) string {
			return string(c.Pipeline(t.Context(), args).AppendRESP(nil, c.Protocol()))
		}).replay(t, cases, transcript)
	})
}

func TestRedisGivesTheRecordedReplies(t *testing.T) {
	testenv.SkipIfShort(t)
	eachCorpus(t, func(t *testing.T, cases [][]string, transcript string) {
		redis := startRedis(t)
		if *record {
			var lines strings.Builder
			for _, args := range cases {
				lines.WriteString(redis.answer(args) + "\n")
			}
			require.NoError(t, os.WriteFile(transcript, []byte(lines.String()), 0o644))
			return
		}
		redis.replay(t, cases, transcript)
	})
}

func startRedis(t *testing.T) server {
	conn, err := net.Dial("unix", testenv.Redis(t).Options().Addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	lines := bufio.NewReader(conn)
	return func(args ...string) (reply string) {
		const end = "$9\r\n<the end>\r\n"
		_, err := conn.Write(append(command.Strings(args...).AppendRESP(nil, 2), "*2\r\n$4\r\nECHO\r\n"+end...))
		for err == nil && !strings.HasSuffix(reply, end) {
			var line string
			line, err = lines.ReadString('\n')
			reply += line
		}
		require.NoError(t, err)
		return strings.TrimSuffix(reply, end)
	}
}
