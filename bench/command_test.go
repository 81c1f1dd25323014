package bench

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// untimed holds the commands of the data families that have no case, and why.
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

// unbound holds the commands whose cases have no typed side, and why.
var unbound = map[string]string{
	"object|refcount": "it is always 1",
	"multi":           "Atomic is one call, which EXEC's case times",
	"discard":         "Atomic is one call, which EXEC's case times",
	"eval":            "a script is text",
	"eval_ro":         "a script is text",
	"evalsha":         "a script is text",
	"evalsha_ro":      "a script is text",
	"script|exists":   "a script is text",
	"script|load":     "a script is text",
	"script|flush":    "a script is text",
}

// miniature shares its keys as the large scale does.
var miniature = scale{name: "miniature", items: 200, value: 100, bitmap: 100, text: 20, nearby: 20, shared: true}

func TestEveryDataCommandHasACase(t *testing.T) {
	m, timed, shapes := newMarrowSide(t, store.Options{}), map[string]bool{}, map[string]bool{}
	for _, c := range commandCases(small) {
		assert.False(t, shapes[c.shape], "two cases are named %s", c.shape)
		assert.NotEqual(t, bindings[c.command] != nil, unbound[c.command] != "", "%s needs a typed binding, or a reason", c.shape)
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
		if !slices.Contains([]string{"connection", "server", "cluster"}, group) && !slices.Contains(containers, name) && sub != "help" {
			assert.NotEqual(t, timed[name], untimed[name]+untimed[parent] != "", "%s (%s) needs a case, or a reason", name, group)
		}
	}
}

func TestThresholdsAreJustPassed(t *testing.T) {
	m := newMarrowSide(t, store.Options{})
	form := func(key string, items int) string {
		m.ask("FLUSHALL")
		for args := range (scale{items: items}).build(key) {
			m.ask(args...)
		}
		switch key {
		case "hll":
			return fmt.Sprint(must(m.Get(key))[4])
		case "bloom":
			return fmt.Sprint(must(m.BFInfo(key)).Filters)
		case "cuckoo":
			return fmt.Sprint(must(m.CFInfo(key)).NumFilters)
		case "stream", "log":
			return fmt.Sprint(m.ask("XINFO", "STREAM", key).At(3).Int()) // its nodes
		}
		return must(m.ObjectEncoding(key))
	}
	for key, items := range thresholds {
		if key != "key:" && key != "bits" {
			assert.NotEqual(t, form(key, items*2/3), form(key, items), key)
		}
	}
}

func TestCasesAreSteadyAndAnsweredAlike(t *testing.T) {
	st := stage{marrow: newMarrowSide(t, store.Options{}), redis: newRedisSide(t)}
	m, r := st.marrow, st.redis
	for _, c := range slices.Concat(commandCases(small), commandCases(miniature)) {
		c, _ = st.load(c)
		c.batch = min(c.batch, 2)
		var sizes [2]map[string]int64
		for i := range sizes {
			for s, calls := range c.turn(&m.serial) {
				for _, args := range calls {
					m.text(c, s, [][]string{args}, new(stopwatch))
					if reply := m.replies[0]; reply.Kind() != command.KindNone {
						m.wire = reply.AppendRESP(nil, 2)
					}
					kind := kindOf(m.wire)
					require.False(t, s.timed && (kind == "$-1" || kind == "*-1"), "%s: a null did no work", c.shape)
					if c.inRedis() {
						require.Equal(t, kindOf(r.ask(c, args)), kind, "%s: %s", c.shape, args[0])
					}
				}
			}
			sizes[i] = m.sizes()
		}
		assert.Equal(t, sizes[0], sizes[1], c.shape)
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

func TestBindingsDoWhatTheTextDoes(t *testing.T) {
	opts := store.Options{Seed: 1, Now: func() time.Time { return time.UnixMilli(1_800_000_000_000) }}
	text, typed := stage{marrow: newMarrowSide(t, opts)}, stage{marrow: newMarrowSide(t, opts)}
	for _, c := range commandCases(small) {
		if bindings[c.command] == nil {
			continue
		}
		c, _ = text.load(c)
		typed.load(parseCase(c.family, c.line, small))
		c.batch = 1
		for s, calls := range c.turn(&text.marrow.serial) {
			text.marrow.text(c, s, calls, new(stopwatch))
			typed.marrow.typed(c, s, calls, new(stopwatch))
			if s.timed {
				assert.Equal(t, text.marrow.state(c), typed.marrow.state(c), c.shape)
				assertSameResult(t, c, text.marrow.replies[0], typed.marrow.bound[0].result)
			}
		}
	}
}

// state describes all that a case can change.
func (m *marrowSide) state(c commandCase) map[string]string {
	state := map[string]string{"others": fmt.Sprint(must(m.PubSubChannels("*")), must(m.PubSubShardChannels("*")),
		must(m.PubSubNumPat()), m.Stats().WatchedKeys, m.Stats().Keys)}
	for _, key := range must(m.Keys("*")) {
		at, _, err := m.PExpireTime(key)
		check(err)
		state[key] = fmt.Sprint(at, must(m.Dump(key)))
		if c.command == "spop" {
			state[key] = fmt.Sprint(must(m.SCard(key)))
		}
	}
	return state
}

// assertSameResult compares what a read leaves no trace of: a number, a string, or how many items came back.
func assertSameResult(t *testing.T, c commandCase, reply command.Reply, result any) {
	t.Helper()
	if result == nil {
		return
	}
	if strings.HasSuffix(c.command, "scan") || strings.HasSuffix(c.command, "mpop") || c.command == "blpop" || c.command == "brpop" {
		reply = reply.At(1) // after the cursor or the key
	}
	random := strings.Contains(c.command, "rand") || c.command == "spop"
	switch value := reflect.ValueOf(result).Elem(); got := value.Interface().(type) {
	case int64:
		assert.Equal(t, reply.Int(), got, c.shape)
	case string:
		assert.True(t, random || reply.Text() == got, c.shape)
	case []string:
		if !random {
			assert.ElementsMatch(t, reply.Strings(), got, c.shape)
		}
	}
	if value := reflect.ValueOf(result).Elem(); value.Kind() == reflect.Slice {
		items := 1
		if wire := kindOf(reply.AppendRESP(nil, 2)); wire[0] == '*' {
			items = int(words{wire[1:]}.int(0))
		}
		assert.Contains(t, []int{value.Len(), 2 * value.Len()}, items, c.shape) // RESP2 flattens pairs
	}
}
