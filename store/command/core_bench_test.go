package command_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// coreSizes are the items in each collection: few, the most for a listpack, and many.
var coreSizes = []int{8, 128, 10_000}

// coreData returns the commands that build the keys of coreCycles. The two
// collections of each kind share half of their members.
func coreData(n int) (calls [][]string) {
	calls = [][]string{{"SET", "str", strings.Repeat("x", 8*n)}, {"SET", "counter", "1000"}, {"SET", "price", "10.5"}}
	for i := range n {
		calls = append(calls, []string{"RPUSH", "list", fmt.Sprint("item:", i)}, []string{"SET", fmt.Sprint("key:", i), "value"})
		for k, name := range []string{"a", "b"} {
			id := i + k*n/2
			member := fmt.Sprint("member:", id)
			calls = append(calls,
				[]string{"SADD", "set" + name, member}, []string{"SADD", "ints" + name, fmt.Sprint(id * 7)},
				[]string{"ZADD", "zset" + name, fmt.Sprint(float64(id*37%n) / 4), member}, []string{"ZADD", "lex" + name, "0", member})
		}
	}
	return calls
}

// coreCycles holds runs of commands that leave the data as they found it.
var coreCycles = []string{
	"GET str", "SET key:1 value", "SET key:1 value EX 100", "SET key:1 value XX GET", "SETNX key:1 value", "GETSET key:1 value",
	"GETEX str EX 100; PERSIST str", "EXPIRE key:1 100; TTL key:1", "STRLEN str", "GETRANGE str 2 30", "SETRANGE str 2 xx", "DIGEST str",
	"SET new value; APPEND new more; DEL new", "INCR counter; DECRBY counter 1", "INCRBYFLOAT price 0.1", "INCREX counter UBOUND 999999999",
	"INCREX price BYFLOAT 0.25", "MGET key:1 key:2 key:3 key:4", "MSET key:1 a key:2 b key:3 c key:4 d", "MSETEX 2 key:1 a key:2 b EX 100",
	"EXISTS str", "EXISTS key:1 key:2", "DEL none nothing", "TYPE str", "RENAME seta other; RENAME other seta", "RENAME str other; RENAME other str",
	"COPY seta new REPLACE", "COPY zseta new REPLACE", "COPY list new REPLACE", "KEYS key:1*", "SCAN 0", "RANDOMKEY", "DBSIZE",

	"LPUSH list x; LPOP list", "RPUSH list a b c d; RPOP list 4", "RPUSH list x; BRPOP list 0", "RPUSH list x; LMPOP 1 list RIGHT",
	"LLEN list", "LINDEX list 5", "LSET list 5 item:5", "LRANGE list 0 9", "LRANGE list 0 -1", "LPOS list none", "LTRIM list 0 -1",
	"LINSERT list BEFORE item:7 x; LREM list 0 x", "LMOVE list list LEFT RIGHT", "RPOPLPUSH list other; LMOVE other list LEFT RIGHT",

	"SADD seta x; SREM seta x", "SADD intsa 3; SREM intsa 3", "SCARD seta", "SISMEMBER seta member:5", "SMISMEMBER seta member:5 x y",
	"SMEMBERS seta", "SMEMBERS intsa", "SRANDMEMBER seta", "SRANDMEMBER seta 5", "SRANDMEMBER intsa -5", "SSCAN seta 0",
	"SMOVE seta other member:1; SMOVE other seta member:1", "COPY seta new; SPOP new; SPOP new 5; DEL new",
	"SINTER seta setb", "SINTER intsa intsb", "SINTERCARD 2 seta setb", "SINTERCARD 2 intsa intsb", "SINTERSTORE new seta setb",
	"SINTERSTORE new intsa intsb", "SUNION seta setb", "SUNION intsa intsb", "SUNIONSTORE new seta setb", "SUNIONSTORE new intsa intsb",
	"SDIFF seta setb", "SDIFFSTORE new seta setb", "SDIFFSTORE new intsa intsb",

	"ZREM zseta member:5; ZADD zseta 1.5 member:5", "ZINCRBY zseta 1 member:5; ZINCRBY zseta -1 member:5", "ZCARD zseta", "ZSCORE zseta member:5",
	"ZMSCORE zseta member:5 x", "ZRANK zseta member:5", "ZCOUNT zseta 1 (9", "ZLEXCOUNT lexa [member:2 +", "ZRANGE zseta 0 9",
	"ZRANGE zseta 0 -1 WITHSCORES", "ZREVRANGE zseta 0 9 WITHSCORES", "ZRANGEBYSCORE zseta 1 +inf LIMIT 0 10", "ZRANGEBYLEX lexa [member:2 + LIMIT 0 10",
	"ZRANDMEMBER zseta", "ZRANDMEMBER zseta 5 WITHSCORES", "ZSCAN zseta 0", "ZPOPMIN zseta; ZADD zseta -1 low", "BZPOPMIN zseta 0; ZADD zseta -1 low",
	"ZMPOP 1 zseta MIN; ZADD zseta -1 low", "ZREMRANGEBYSCORE zseta -inf 0; ZADD zseta -1 low", "ZRANGESTORE new zseta 0 -1",
	"ZUNION 2 zseta zsetb WITHSCORES", "ZUNIONSTORE new 2 zseta zsetb", "ZINTER 2 zseta zsetb", "ZINTERSTORE new 2 zseta zsetb",
	"ZINTERCARD 2 zseta zsetb", "ZDIFF 2 zseta zsetb", "ZDIFFSTORE new 2 zseta zsetb",
}

func callsOf(cycle string) (calls [][]string) {
	for call := range strings.SplitSeq(cycle, ";") {
		calls = append(calls, strings.Fields(call))
	}
	return calls
}

func runCalls(tb testing.TB, db *store.DB, calls [][]string) {
	ctx := tb.Context()
	for _, args := range calls {
		if _, err := command.Do(ctx, db, args...); err != nil {
			tb.Fatal(args, err)
		}
	}
}

func BenchmarkCore(b *testing.B) {
	for _, n := range coreSizes {
		data := coreData(n)
		for _, cycle := range coreCycles {
			b.Run(fmt.Sprint(n, "/", cycle), func(b *testing.B) {
				db, err := store.Open(store.Options{})
				require.NoError(b, err)
				b.Cleanup(func() { require.NoError(b, db.Close()) })
				runCalls(b, db, data)
				b.ReportAllocs()
				for calls := callsOf(cycle); b.Loop(); {
					runCalls(b, db, calls)
				}
			})
		}
	}
}
