package persist_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store/persist"
)

// commonWrites make each type, in its small and its large encodings, in a way that all three programs know.
// Every turn adds to what the turns before have made.
func commonWrites(turn int) []string {
	lines := []string{
		"SET text @", "INCRBY number 7", "APPEND long " + strings.Repeat("@-", 60), "SET later @ PXAT 410244480000@",
		"RPUSH list @ a b", "LPOP list", "SADD integers @", "SADD words w@", "ZADD scores @.5 m@", "HSET hash f@ v",
		"HSET expiring f@ v g@ v", "HPEXPIREAT expiring 410244480000@ FIELDS 1 f@", "PFADD visitors v@", "SETBIT bits 1@ 1",
		"XADD stream @-1 f v", "XADD stream @-2 f v", "XDEL stream @-1", "XGROUP CREATE stream g@ 0",
		"XREADGROUP GROUP g@ reader COUNT 2 STREAMS stream >", "SET gone @", "DEL gone",
		"MULTI", "INCR both", "SELECT 9", "INCR both", "EXEC", "SELECT 0", "EVAL redis.call('incr','a');redis.call('incr','b');return(1) 0",
	}
	for _, start := range []string{"RPUSH biglist", "SADD bigset", "ZADD bigzset", "HSET bighash"} {
		for i := range 300 {
			start += fmt.Sprintf(" %d @-%d-%s", i, i, strings.Repeat("x", i%80))
		}
		lines = append(lines, start)
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "@", strconv.Itoa(turn+1))
	}
	return lines
}

func serverAsker(t *testing.T, client *redis.Client) asker {
	conn := client.Conn()
	t.Cleanup(func() { _ = conn.Close() })
	return func(args ...string) ([]string, error) {
		boxed := make([]any, len(args))
		for i, arg := range args {
			boxed[i] = arg
		}
		reply, err := conn.Do(t.Context(), boxed...).Result()
		if errors.Is(err, redis.Nil) {
			err = nil
		}
		return serverLeaves(nil, reply), err
	}
}

func serverLeaves(leaves []string, reply any) []string {
	switch reply := reply.(type) {
	case nil:
		return append(leaves, "")
	case []any:
		for _, item := range reply {
			leaves = serverLeaves(leaves, item)
		}
		return leaves
	default:
		return append(leaves, fmt.Sprint(reply))
	}
}

// A relay passes one folder between programs. Each must find what the last one held, and then writes more.
type relay struct {
	*testing.T
	dir   string
	turn  int
	held  map[string]string
	extra func(asker) // more writes for each turn
}

func newRelay(t *testing.T) *relay {
	testenv.SkipIfShort(t)
	t.Parallel()
	return &relay{T: t, dir: t.TempDir(), held: map[string]string{}, extra: func(asker) {}}
}

// leg checks what a program has found, and writes with a job in the middle.
func (r *relay) leg(t *testing.T, ask asker, job func()) {
	s := surveyor{t: t, ask: ask}
	require.Equal(t, r.held, s.survey(), "turn %d", r.turn)
	r.extra(ask)
	require.NoError(t, ask.lines("SELECT 0"))
	job()
	require.NoError(t, ask.lines(commonWrites(r.turn)...))
	r.held, r.turn = s.survey(), r.turn+1
}

func (r *relay) marrow(opts persist.Options, rewrite bool) {
	opts.OnError = func(err error) { r.Log(err) }
	db, err := persist.Open(r.dir, opts)
	require.NoError(r, err, "turn %d", r.turn)
	defer func() { require.NoError(r, db.Close()) }()
	r.leg(r.T, askerOf(db.DB), func() {
		if rewrite {
			require.NoError(r, db.Rewrite())
		}
	})
}

// server ends with a command, or with a kill if that is empty.
func (r *relay) server(start func(testing.TB, ...string) *redis.Client, options string, rewrite bool, end string) {
	passed := r.Run(fmt.Sprint("turn ", r.turn), func(t *testing.T) {
		client := start(t, append(strings.Fields(options), "--dir", r.dir, "--rdbcompression", "yes", "--hz", "500")...)
		ask := serverAsker(t, client)
		r.leg(t, ask, func() {
			if !rewrite {
				return
			}
			require.NoError(t, ask.lines("BGREWRITEAOF"))
			require.Eventually(t, func() bool {
				return client.InfoMap(t.Context(), "persistence").Item("Persistence", "aof_rewrite_in_progress") == "0"
			}, time.Minute, time.Millisecond)
		})
		if end != "" {
			_ = ask.lines(end) // it gets no reply
		}
	})
	if !passed {
		r.FailNow()
	}
}

// accepted requires that one of Redis's checkers passes a file.
func (r *relay) accepted(tool string, path ...string) {
	path = append([]string{r.dir}, path...)
	out, err := exec.CommandContext(r.Context(), testenv.RedisTool(r, tool), filepath.Join(path...)).CombinedOutput()
	require.NoError(r, err, "%s", out)
}

func (r *relay) logAccepted() {
	r.accepted("redis-check-aof", "appendonlydir", "appendonly.aof.manifest")
}

const withLog = "--appendonly yes --appendfsync always"

func TestALogGoesBackAndForthWithRedis(t *testing.T) {
	r := newRelay(t)
	for _, rewrites := range [][2]bool{{false, false}, {true, false}, {false, true}} {
		r.marrow(persist.Options{}, rewrites[0])
		r.logAccepted()
		r.server(testenv.RedisWith, withLog, rewrites[1], map[bool]string{true: "SHUTDOWN"}[rewrites[0]])
	}
	r.server(testenv.RedisWith, withLog+" --aof-use-rdb-preamble no --aof-timestamp-enabled yes", true, "SHUTDOWN SAVE")
	r.marrow(persist.Options{}, false)
	r.logAccepted()
	r.server(testenv.RedisWith, withLog, false, "")
}

func TestASnapshotGoesBackAndForthWithRedis(t *testing.T) {
	r := newRelay(t)
	for range 2 {
		r.server(testenv.RedisWith, "", false, "SHUTDOWN SAVE")
		r.marrow(persist.Options{SnapshotOnly: true}, false)
		r.accepted("redis-check-rdb", "dump.rdb")
	}
	r.server(testenv.RedisWith, "", false, "SHUTDOWN SAVE")
	r.marrow(persist.Options{}, false) // adopts the snapshot
	r.logAccepted()
	r.server(testenv.RedisWith, withLog, false, "")
}

// Valkey reads no RDB file of Redis 8.8, so it gets a log whose base is its own, or a snapshot in its version.
func TestDataGoesBackAndForthWithValkey(t *testing.T) {
	r := newRelay(t)
	for _, rewrite := range []bool{false, true} {
		r.server(testenv.ValkeyWith, withLog, rewrite, "SHUTDOWN")
		r.marrow(persist.Options{}, false)
	}
	for range 2 {
		r.marrow(persist.Options{SnapshotOnly: true, RDBVersion: rdb.Valkey9}, false)
		r.server(testenv.ValkeyWith, "", false, "SHUTDOWN SAVE")
	}
	r.marrow(persist.Options{}, false)
}

// Each grammar writes in a database of its own, so that one folder carries them all.
func TestRandomDataGoesBackAndForthWithRedis(t *testing.T) {
	grammars := grammarsOf(t, redisGrammars)
	for seed := range uint64(*randomRuns) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r, rng := newRelay(t), rand.New(rand.NewPCG(seed, 0))
			r.extra = func(ask asker) {
				for i, g := range grammars {
					require.NoError(t, ask.lines("SELECT "+strconv.Itoa(3+i)))
					improvise(ask, g, rng, func() {})
				}
			}
			r.marrow(persist.Options{}, false)
			r.logAccepted()
			r.server(testenv.RedisWith, "--appendonly yes", true, "SHUTDOWN")
			r.marrow(persist.Options{}, true)
			r.logAccepted()
			r.server(testenv.RedisWith, "--appendonly yes", false, "SHUTDOWN")
		})
	}
}
