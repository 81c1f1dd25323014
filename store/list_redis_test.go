package store_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func TestListCommandsMatchRedis(t *testing.T) {
	for seed, c := range []struct{ fill, depth, long int }{
		{-2, 0, 900}, {-1, 1, 300}, {0, 0, 30}, {1, 2, 60}, {4, 1, 60}, {9, 0, 9000}, {-1, 0, 5000},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			cfg := object.DefaultConfig()
			cfg.ListMaxListpackSize, cfg.ListCompressDepth = c.fill, c.depth
			w := newTwin(t, uint64(seed), cfg)
			w.ok(w.db.Set("text", "v", 0)).like("SET", "text", "v")
			steps := listSteps(w)
			long := strings.Repeat("x", c.long)
			for i := range testenv.Rounds(900) {
				key, other := pick(w, "a", "a", "a", "a", "b", "b", "", "text"), pick(w, "a", "b", "text")
				pick(w, steps...)(key, other, pick(w, "", "7", "07", "-70000", "\xff\x00", long, long, long+"y"))
				w.is(w.db.ObjectEncoding(key)).like("OBJECT", "ENCODING", key)
				if i%20 == 0 {
					w.sameKey(other)
					w.is(w.db.LRange(key, 0, -1)).like("LRANGE", key, 0, -1)
				}
			}
		})
	}
}

func listSteps(w *twin) []func(k, other, v string) {
	db := w.db
	number := func() int64 {
		return pick(w, w.rng.Int64N(7)-3, w.rng.Int64N(7)-3, w.rng.Int64N(40)-20, pick[int64](w, math.MinInt64, math.MaxInt64))
	}
	end := func() string { return pick(w, "LEFT", "left", "RIGHT", "Right", "up") }
	return []func(k, other, v string){
		func(k, _, v string) { w.is(db.LPush(k, v)).like("LPUSH", k, v) },
		func(k, _, v string) { w.is(db.RPush(k, v)).like("RPUSH", k, v) },
		func(k, o, v string) { w.is(db.LPush(k, v, o, v, "7", v)).like("LPUSH", k, v, o, v, "7", v) },
		func(k, o, v string) { w.is(db.RPush(k, v, o, v, "7", v)).like("RPUSH", k, v, o, v, "7", v) },
		func(k, o, v string) { w.is(db.LPushX(k, v, o)).like("LPUSHX", k, v, o) },
		func(k, o, v string) { w.is(db.RPushX(k, v, o)).like("RPUSHX", k, v, o) },
		func(k, _, _ string) { w.is(db.LPop(k)).like("LPOP", k) },
		func(k, _, _ string) { w.is(db.RPop(k)).like("RPOP", k) },
		func(k, _, _ string) { n := number(); w.is(db.LPopCount(k, n)).like("LPOP", k, n) },
		func(k, _, _ string) { n := number(); w.is(db.RPopCount(k, n)).like("RPOP", k, n) },
		func(k, _, _ string) { w.is(db.LLen(k)).like("LLEN", k) },
		func(k, _, _ string) { i := number(); w.is(db.LIndex(k, i)).like("LINDEX", k, i) },
		func(k, _, _ string) { a, b := number(), number(); w.is(db.LRange(k, a, b)).like("LRANGE", k, a, b) },
		func(k, _, _ string) {
			a, b := pick(w, 0, 1, 2, number()), pick(w, -1, -2, -3, number())
			w.ok(db.LTrim(k, a, b)).like("LTRIM", k, a, b)
		},
		func(k, _, v string) { n := number(); w.is(db.LRem(k, n, v)).like("LREM", k, n, v) },
		func(k, _, v string) {
			i := number()
			if err := db.LSet(k, i, v); errors.Is(err, store.ErrIndexOutOfRange) {
				// Redis's LSET may convert the list before it refuses, which a failed command here never does.
				w.is("", store.ErrNotFound).like("LINDEX", k, i)
			} else {
				w.ok(err).like("LSET", k, i, v)
			}
		},
		func(k, o, v string) {
			op, pivot := pick(w, "BEFORE", "after", "before", "AFTER", "at"), pick(w, o, v, "7")
			w.is(db.LInsert(k, op, pivot, v)).like("LINSERT", k, op, pivot, v)
		},
		func(k, _, v string) { w.is(db.LInsertBefore(k, "7", v)).like("LINSERT", k, "BEFORE", "7", v) },
		func(k, _, v string) { w.is(db.LInsertAfter(k, "7", v)).like("LINSERT", k, "AFTER", "7", v) },
		func(k, o, _ string) { a, b := end(), end(); w.is(db.LMove(k, o, a, b)).like("LMOVE", k, o, a, b) },
		func(k, o, _ string) { w.is(db.RPopLPush(k, o)).like("RPOPLPUSH", k, o) },
		func(k, o, _ string) {
			from, n := end(), number()
			key, items, err := db.LMPop(from, n, k, o)
			w.is(append([]string{key}, items...), err).like("LMPOP", 2, k, o, from, "COUNT", n)
		},
		func(k, _, v string) {
			args, n := store.LPosArgs{Rank: number(), MaxLen: pick(w, 0, number())}, number()
			command := []any{"LPOS", k, v, "MAXLEN", args.MaxLen}
			if args.Rank != 0 {
				command = append(command, "RANK", args.Rank)
			}
			w.is(db.LPos(k, v, args)).like(command...)
			w.is(db.LPosCount(k, v, n, args)).like(append(command, "COUNT", n)...)
		},
		func(k, _, _ string) { w.is(db.Expire(k, time.Hour)).like("EXPIRE", k, 3600) },
	}
}
