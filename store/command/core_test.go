package command_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// What the differential test cannot see: the passing of time, waiting, and marrow's own limits.

// coreStore returns a function that runs a line on a new store, and shows its reply.
func coreStore(t *testing.T, opts store.Options) func(line string) string {
	db, err := store.Open(opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return func(line string) string {
		reply, _ := command.Do(t.Context(), db, strings.Fields(line)...)
		return reply.String()
	}
}

func TestTTLsFollowTheStoresClock(t *testing.T) {
	do := coreStore(t, store.Options{Now: func() time.Time { return time.UnixMilli(1000) }})
	for _, c := range [][3]string{
		{"SET k v PX 1499", "TTL k", "1"},
		{"SET k v PX 1500", "TTL k", "2"},
		{"SET k v EX 100000000000", "PEXPIRETIME k", "100000000001000"}, // over 3000 years
		{"PEXPIRE k 9223372036854774807", "PEXPIRETIME k", "9223372036854775807"},
		{"PEXPIRE k 9223372036854774808", "PTTL k", "9223372036854774807"},
		{"GETEX k EX 100000000000", "TTL k", "100000000000"},
		{"PEXPIRE k -9223372036854775808", "TTL k", "-2"},
	} {
		do(c[0])
		assert.Equal(t, c[2], do(c[1]), c[0])
	}
}

func TestScanFreesExpiredKeysThatMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		do := coreStore(t, store.Options{LazyExpiry: true})
		do("MSETEX 2 a 1 b 2 PX 10")
		time.Sleep(time.Second)
		assert.Equal(t, `["0" []]`, do("SCAN 0 MATCH a TYPE list"))
		assert.Equal(t, "1", do("DBSIZE"))
	})
}

func TestBlockingCommandsWait(t *testing.T) {
	for _, c := range [][3]string{
		{"BLPOP none k %", "RPUSH k a b", `["k" "a"]`},
		{"BRPOP k %", "RPUSH k a b", `["k" "b"]`},
		{"BLMOVE k to RIGHT LEFT %", "RPUSH k a b", `"b"`},
		{"BRPOPLPUSH k to %", "RPUSH k a", `"a"`},
		{"BLMPOP % 1 k LEFT COUNT 5", "RPUSH k a b", `["k" ["a" "b"]]`},
		{"BZPOPMIN k %", "ZADD k 1 a 2 b", `["k" "a" 1]`},
		{"BZPOPMAX k %", "ZADD k 1 a 2 b", `["k" "b" 2]`},
		{"BZMPOP % 1 k MAX", "ZADD k 1 a 2 b", `["k" [["b" 2]]]`},
	} {
		synctest.Test(t, func(t *testing.T) {
			do, began := coreStore(t, store.Options{}), time.Now()
			assert.Equal(t, "(nil)", do(strings.Replace(c[0], "%", "0.0015", 1)))
			assert.Equal(t, 2*time.Millisecond, time.Since(began))

			time.AfterFunc(time.Hour, func() { do(c[1]) })
			assert.Equal(t, c[2], do(strings.Replace(c[0], "%", "1e15", 1)), "longer than a time.Duration")
		})
	}
}

func TestTooManyRepeatsAreRefused(t *testing.T) {
	do := coreStore(t, store.Options{})
	do("SADD set a")
	do("ZADD zset 1 a")
	for _, line := range []string{"SRANDMEMBER set", "ZRANDMEMBER zset"} {
		assert.Contains(t, do(line+" -16777217"), "at most 16777216")
		assert.Equal(t, "[]", do(line+":missing -16777217"))
	}
}

func TestDoAllocatesNothingOfItsOwn(t *testing.T) {
	db, ctx, key := newSite(t, store.Options{}).DB, t.Context(), strings.Clone("k")
	require.NoError(t, db.Set(key, "value", 0))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		_, _ = command.Do(ctx, db, "GET", key)
		_, _ = command.Do(ctx, db, "GETBIT", key, "1")
		_, _ = command.Do(ctx, db, "OBJECT", "ENCODING", key)
		_, _ = command.Do(ctx, db, "LRANGE", "missing", "0", "-1")
		_, _ = command.Do(ctx, db, "EXPIRE", "missing", "10")
	}))
}
