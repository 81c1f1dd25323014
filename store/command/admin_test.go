package command_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func TestServerAnswersAsOneWithNoReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v, start := s.visit(), time.Now()
		v.expect("WAIT 1 1500", "0", "WAITAOF 0 1 500", "[0 0]", "MULTI", "OK", "WAIT 1 0", "QUEUED", "EXEC", "[0]")
		require.Equal(t, 2*time.Second, time.Since(start))
		time.Sleep(7 * time.Microsecond)
		v.expect("TIME", `["946684802" "7"]`, "LASTSAVE", "946684800", "MODULE LIST", "[]", "ROLE", `["master" 0 []]`,
			"CLUSTER SLOTS", "(error) ERR This instance has cluster support disabled")

		waiter := s.visit()
		reply := waiter.start("WAIT 1 0")
		synctest.Wait()
		v.reports("Clients", "blocked_clients", "1")
		v.must("CLIENT UNBLOCK " + waiter.id + " ERROR")
		assert.Contains(t, <-reply, "UNBLOCKED")
	})
}

func TestShutdownOnlyCallsItsHook(t *testing.T) {
	assert.Contains(t, newSite(t, store.Options{}).visit().say("SHUTDOWN"), "turned off")

	calls := 0
	s := newSite(t, store.Options{}, command.Extension{Shutdown: func() { calls++ }})
	v := s.visit()
	v.expect("SHUTDOWN SAVE NOSAVE", "(error) ERR syntax error", "SHUTDOWN ABORT", "(error) ERR No shutdown in progress.")
	require.Zero(t, calls)
	v.say("SHUTDOWN nosave NOW")
	assert.Equal(t, 1, calls)
	assert.NoError(t, s.Set("k", "v", 0))
}

func TestEveryHelpNamesItsSubcommands(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	for _, name := range v.Pipeline(t.Context(), strings.Fields("COMMAND LIST FILTERBY PATTERN *|*")).Strings() {
		parent, sub, _ := strings.Cut(strings.ToUpper(name), "|")
		if parent == "CLUSTER" {
			continue // which refuses HELP too
		}
		lines := v.Pipeline(t.Context(), []string{parent, "HELP"}).Strings()
		assert.True(t, slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, sub) }), name)
	}
}

func TestCommandDescribesTheTable(t *testing.T) {
	v := newSite(t, store.Options{}, command.Extension{Groups: []command.Group{{Name: "hash", Specs: []command.Spec{{
		Name: "mine", Arity: -3, Flags: command.Write, Run: func(*command.Call) command.Reply { return command.OK() },
		Keys: []command.KeySpec{{Access: command.KeyRW, First: 1, Counted: true}},
	}}}}}).visit()
	v.expect(
		"COMMAND INFO MINE get|x", `[["mine" -3 [write movablekeys] 0 0 0 [@write @hash @slow] [] [["flags" [RW] `+
			`"begin_search" ["type" "index" "spec" ["index" 1]] "find_keys" ["type" "keynum" "spec" ["keynumidx" 0 "firstkey" 1 "keystep" 1]]]] []] (nil)]`,
		"COMMAND DOCS mine nothing", `["mine" ["summary" "Writes. Arguments: 2 or more." "group" "hash"]]`,
		"COMMAND GETKEYS mine 2 a b c", `["a" "b"]`,
		"COMMAND GETKEYS mine 9 a", "(error) ERR Invalid arguments specified for command",
		"COMMAND GETKEYS ping", "(error) ERR The command has no key arguments",
		"COMMAND LIST FILTERBY PATTERN CONFIG|*RE*", `["config|resetstat" "config|rewrite"]`,
		"COMMAND LIST FILTERBY MODULE x", "[]",
		"COMMAND LIST FILTERBY PATTERN", "(error) ERR syntax error",
		"COMMAND LIST FILTERBY PATTERN a b", "(error) ERR syntax error",
	)
	assert.Len(t, v.Pipeline(t.Context(), strings.Fields("COMMAND LIST FILTERBY ACLCAT transaction")).Strings(), 5)
	assert.EqualValues(t, v.Pipeline(t.Context(), []string{"COMMAND"}).Len(), v.Pipeline(t.Context(), []string{"COMMAND", "COUNT"}).Int())
}

func TestObjectFollowsThePolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}).visit("CONFIG SET maxmemory-policy allkeys-lrm", "SET k v")
		time.Sleep(3500 * time.Millisecond)
		v.expect("GET k", `"v"`, "OBJECT IDLETIME k", "3")
		v.must("CONFIG SET maxmemory-policy volatile-lfu lfu-log-factor 0", "SET new v", "GET new", "GET new")
		v.expect("OBJECT FREQ new", "7")
		assert.Contains(t, v.say("OBJECT IDLETIME k"), "idle time not tracked")
	})
}

func TestMemoryStatsAddUp(t *testing.T) {
	s := newSite(t, store.Options{})
	v := s.visit("DEBUG POPULATE 100 k 1000")
	stats := map[string]int64{}
	for pair := range slices.Chunk(slices.Collect(v.Pipeline(t.Context(), []string{"MEMORY", "STATS"}).All()), 2) {
		stats[pair[0].Text()] = pair[1].Int()
	}
	assert.Equal(t, s.Stats().UsedMemory, stats["overhead.total"]+stats["dataset.bytes"])
	assert.EqualValues(t, 100*1024, stats["dataset.bytes"])
	assert.Contains(t, v.say("MEMORY DOCTOR"), "100 keys, of which 100.00K")
}

func TestDigestSeesContentsButNotEncodings(t *testing.T) {
	digest := func(lines ...string) string { return newSite(t, store.Options{}).visit(lines...).say("DEBUG DIGEST") }
	assert.Equal(t, strings.Repeat("0", 40), digest())
	assert.Equal(t,
		digest("SADD s 1 2 3", "HSET h a 1 b 2", "ZADD z 1 a 2 b"),
		digest("CONFIG SET set-max-intset-entries 0 hash-max-listpack-entries 0 zset-max-listpack-entries 0", "ZADD z 2 b 1 a", "HSET h b 2 a 1", "SADD s 3 1 2"))
	seen := map[string]string{}
	for _, lines := range []string{
		"SET k a", "SET k b", "SET j a", "SET k a EX 99", "SELECT 1; SET k a", "SADD k a", "RPUSH k a b", "RPUSH k b a", "HSET k a b", "HSET k b a",
		"HSETEX k EX 99 FIELDS 1 a b", "ZADD k 1 a", "ZADD k 2 a", "XADD k 1-1 a b", "XADD k 1-2 a b", "BF.ADD k a", "CF.ADD k a",
	} {
		d := digest(strings.Split(lines, ";")...)
		assert.Empty(t, seen[d], lines)
		seen[d] = lines
	}
}

func TestDebugLooksWithoutTouching(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}).visit("CONFIG SET list-max-listpack-size 2", "RPUSH l a b c", "DEBUG SET-ACTIVE-EXPIRE 0", "SET k v PX 1")
		time.Sleep(5500 * time.Millisecond)
		v.must("DEBUG DIGEST-VALUE l k", "DEBUG OBJECT l", "DEBUG OBJECT k")
		assert.Regexp(t, "encoding:quicklist serializedlength:[0-9]+ lru:[0-9]+ lru_seconds_idle:5 ql_nodes:2 ql_avg_node:1.50 ", v.say("DEBUG OBJECT l"))
		v.expect("DBSIZE", "2", "DEBUG SET-ACTIVE-EXPIRE 1", "OK")
		time.Sleep(time.Second)
		v.expect("DBSIZE", "1")
	})
}

func TestDebugIsBounded(t *testing.T) {
	newSite(t, store.Options{}).visit().expect(
		"DEBUG SLEEP inf", "(error) ERR DEBUG SLEEP takes at most 10 seconds",
		"DEBUG SLEEP -inf", "OK",
		"DEBUG POPULATE 1 k 9223372036854775807", "(error) ERR DEBUG POPULATE would take more than 1 GiB",
		"DEBUG POPULATE 9223372036854775807", "(error) ERR DEBUG POPULATE would take more than 1 GiB",
		"DEBUG SEGFAULT", "(error) ERR unknown subcommand or wrong number of arguments for 'SEGFAULT'. Try DEBUG HELP.",
		"DEBUG OBJECT nothing", "(error) ERR no such key",
		"DEBUG PROTOCOL map", "[0 0 1 1 2 0]",
		"DEBUG PROTOCOL push", "(error) ERR RESP2 is not supported by this command",
	)
}

func TestTimeStandsStillInATransactionAndKeepsItsMicroseconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}).visit()
		for _, micros := range []string{"7", "1014"} {
			time.Sleep(7 * time.Microsecond)
			v.must("MULTI", "TIME", "DEBUG SLEEP 0.001", "TIME")
			now := `["946684800" "` + micros + `"]`
			v.expect("EXEC", "["+now+" OK "+now+"]")
		}
	})
}
