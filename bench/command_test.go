package bench

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/command"
)

func BenchmarkDo(b *testing.B)   { benchmarkCommands(b, false) }
func BenchmarkConn(b *testing.B) { benchmarkCommands(b, true) }

func benchmarkCommands(b *testing.B, onConn bool) {
	m, r := newMarrowSide(b), newRedisSide(b)
	// The least heap that marrow serve keeps. With none, the garbage of building calls has the collector running all the time.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	rounds, length := pace(7, 10*time.Millisecond)
	for _, c := range commandCases() {
		if c.needsConn() != onConn {
			continue
		}
		compare(b, c.shape, []string{"marrow", "redis"}, func(b *testing.B) []figures {
			loadCase(c, m, r)
			turns := c.fit(r)
			runtime.GC()
			return interleave(rounds,
				func() figures {
					return figures{"ns/op": m.measure(c, length, false), "resp-ns/op": m.measure(c, length, true)}
				},
				func() figures { return figures{"ns/op": r.measure(b, c, 2*length, turns)} })
		})
	}
}

// fit shortens a slow case's batch, and returns how many turns make a pipeline of a few milliseconds at most.
func (c *commandCase) fit(r *redisSide) (turns int) {
	single := *c
	single.batch = 1
	took := min(r.pipeline(single, 1), r.pipeline(single, 1), r.pipeline(single, 1))
	calls := min(max(int(4*time.Millisecond/took), 1), 8*largestBatch)
	c.batch = min(c.batch, calls)
	return calls / c.batch
}

// untimed holds the commands of the data groups that have no case, and why.
var untimed = map[string]string{
	"object|freq":  "it needs an LFU policy, and is otherwise OBJECT IDLETIME",
	"script|kill":  "it needs a running script",
	"script|debug": "there is no debugger",
	"function":     "there are no functions",
	"fcall":        "there are no functions",
	"fcall_ro":     "there are no functions",
	"pfdebug":      "it is for testing a server",
	"pfselftest":   "it is for testing a server",
	"wait":         "there are no replicas",
	"waitaof":      "there are no replicas",
}

func TestEveryDataCommandHasACase(t *testing.T) {
	// Redis has the filters only as a module.
	otherGroups := []string{"connection", "server", "cluster", "bf", "cf"}
	m, timed, shapes := newMarrowSide(t), map[string]bool{}, map[string]bool{}
	for _, c := range commandCases() {
		assert.False(t, shapes[c.shape], "two cases are named %s", c.shape)
		timed[c.command], shapes[c.shape] = true, true
		for _, s := range c.steps {
			assert.Equal(t, s.timed, commandName(s.args) == c.command, "%s: Redis times all calls of one command", c.line)
		}
	}
	names := m.ask("COMMAND", "LIST").Strings()
	require.Greater(t, len(names), len(timed))
	for _, name := range names {
		parent, sub, _ := strings.Cut(name, "|")
		docs := m.ask("COMMAND", "DOCS", parent).At(1).Strings()
		group := docs[slices.Index(docs, "group")+1]
		if !slices.Contains(otherGroups, group) && !slices.Contains(containers, name) && sub != "help" {
			assert.NotEqual(t, timed[name], untimed[name]+untimed[parent] != "", "%s (%s) needs a case, or a reason", name, group)
		}
	}
}

func TestCasesAreSteadyAndAnsweredAlike(t *testing.T) {
	m, r := newMarrowSide(t), newRedisSide(t)
	for _, c := range commandCases() {
		if testing.Short() && c.scale != scales[0] {
			continue
		}
		t.Run(c.shape, func(t *testing.T) {
			loadCase(c, m, r)
			c.batch = min(c.batch, 2)
			var sizes [2]map[string]int64
			for i := range sizes {
				for calls, timed := range c.turn(&m.serial) {
					for _, args := range calls {
						require.NoError(t, m.run([][]string{args}, c.needsConn() || !timed, true))
						require.Equal(t, kindOf(r.ask(c, args)), kindOf(m.wire), args[0])
						require.False(t, timed && slices.Contains([]string{"$-1", "*-1"}, kindOf(m.wire)), "a null did no work")
					}
				}
				sizes[i] = m.sizes()
			}
			assert.Equal(t, sizes[0], sizes[1])
		})
	}
}

// kindOf returns the type of a RESP2 reply, with the length of an array or a null.
func kindOf(reply []byte) string {
	line, _, _ := bytes.Cut(reply, []byte("\r\n"))
	if line[0] == '*' || string(line) == "$-1" {
		return string(line)
	}
	return string(line[:1])
}

func (m *marrowSide) ask(args ...string) command.Reply {
	return must(m.conn.Do(context.Background(), args...))
}

// sizes returns the number of keys, and the length of each collection.
func (m *marrowSide) sizes() map[string]int64 {
	sizes := map[string]int64{"keys": m.ask("DBSIZE").Int()}
	for kind, length := range map[string]string{"list": "LLEN", "hash": "HLEN", "set": "SCARD", "zset": "ZCARD", "stream": "XLEN"} {
		for _, key := range m.ask("SCAN", "0", "COUNT", "1000000", "TYPE", kind).At(1).Strings() {
			sizes[key] = m.ask(length, key).Int()
		}
	}
	return sizes
}
