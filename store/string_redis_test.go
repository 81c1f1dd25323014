package store_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func TestStringAndKeyCommandsMatchRedis(t *testing.T) {
	w := newTwin(t, 1, object.DefaultConfig())
	// The keys of one step are equally long: Redis leaves a string raw when it is renamed to a key short enough for embstr.
	keys := [][]string{{"a", "b", "\x00", "\xff"}, {""}, {strings.Repeat("k", 70), strings.Repeat("j", 70)}}
	value := func() string {
		return pick(w, "", "0", "7", "-12", "012", "1.5", " 1", "word", "9223372036854775807", "-9223372036854775808",
			strings.Repeat("v", 40), strings.Repeat("v", 41), strings.Repeat("long", 80))
	}
	small := func() int64 { return w.rng.Int64N(30) - 15 }
	amount := func() int64 { return pick(w, small(), small(), math.MaxInt64, math.MinInt64) }
	hours := func() time.Duration { return time.Duration(1+w.rng.IntN(1000)) * time.Hour }
	when := func() time.Time { return time.UnixMilli(pick[int64](w, 5, 4e12, 4e12+1e9, 4e12+2e9)) }
	db := w.db

	steps := []func(k, other, v string){
		func(k, _, v string) { w.ok(db.Set(k, v, 0)).like("SET", k, v) },
		func(k, _, v string) { d := hours(); w.ok(db.SetEx(k, v, d)).like("PSETEX", k, d.Milliseconds(), v) },
		func(k, _, v string) { w.is(db.SetNX(k, v, 0)).like("SETNX", k, v) },
		func(k, _, v string) { w.is(db.GetSet(k, v)).like("GETSET", k, v) },
		func(k, _, v string) { setArgsLikeRedis(w, k, v, value(), when()) },
		func(k, _, _ string) { w.is(db.GetDel(k)).like("GETDEL", k) },
		func(k, _, _ string) { w.is(db.GetEx(k, 0)).like("GETEX", k, "PERSIST") },
		func(k, _, _ string) { at := when(); w.is(db.GetExAt(k, at)).like("GETEX", k, "PXAT", at.UnixMilli()) },
		func(k, _, v string) { w.is(db.DelEx(k, store.IfEqual(v))).like("DELEX", k, "IFEQ", v) },
		func(k, _, v string) { w.is(db.DelEx(k, store.IfNotEqual(v))).like("DELEX", k, "IFNE", v) },
		func(k, _, _ string) {
			digest, err := db.Digest(k)
			w.is(fmt.Sprintf("%016x", digest), err).like("DIGEST", k)
			w.is(db.DelEx(k, store.IfNotDigest(digest))).like("DELEX", k, "IFDNE", fmt.Sprintf("%016x", digest))
			digest += w.rng.Uint64N(2)
			w.is(db.DelEx(k, store.IfDigest(digest))).like("DELEX", k, "IFDEQ", fmt.Sprintf("%016x", digest))
		},
		func(k, _, v string) { w.is(db.Append(k, v)).like("APPEND", k, v) },
		func(k, _, v string) {
			at := amount()
			w.is(db.SetRange(k, at, v)).like("SETRANGE", k, min(at, 1<<40), v)
		},
		func(k, _, _ string) { a, b := amount(), amount(); w.is(db.GetRange(k, a, b)).like("GETRANGE", k, a, b) },
		func(k, _, _ string) { w.is(db.StrLen(k)).like("STRLEN", k) },
		func(k, _, _ string) { n := amount(); w.is(db.IncrBy(k, n)).like("INCRBY", k, n) },
		func(k, _, _ string) { n := amount(); w.is(db.DecrBy(k, n)).like("DECRBY", k, n) },
		func(k, _, _ string) {
			f := pick(w, 0.1, 3, -2.5)
			sum, err := db.IncrByFloat(k, f)
			want, wantErr := w.redis.IncrByFloat(t.Context(), k, f).Result()
			require.Equal(t, wantErr == nil, err == nil, "%v, %v", wantErr, err)
			require.Equal(t, want, sum)
		},
		func(k, _, _ string) { incrEXLikeRedis(w, k, amount(), small(), when()) },
		func(k, other, _ string) { w.is(db.MGet(k, other, k)).like("MGET", k, other, k) },
		func(k, other, v string) { w.ok(db.MSet(k, v, other, "2")).like("MSET", k, v, other, "2") },
		func(k, other, v string) { w.is(db.MSetNX(k, v, other, "2")).like("MSETNX", k, v, other, "2") },
		func(k, other, v string) {
			w.is(db.MSetEX(store.MSetEXArgs{XX: true, KeepTTL: true}, k, v, other, "2")).like("MSETEX", 2, k, v, other, "2", "XX", "KEEPTTL")
		},
		func(k, other, _ string) { w.is(db.Del(k, other)).like("DEL", k, other) },
		func(k, other, _ string) { w.is(db.Exists(k, other, k)).like("EXISTS", k, other, k) },
		func(k, other, _ string) { w.is(db.Touch(k, other)).like("TOUCH", k, other) },
		func(k, _, _ string) { w.is(db.Persist(k)).like("PERSIST", k) },
		func(k, _, _ string) { w.is(db.Expire(k, -time.Second)).like("EXPIRE", k, -1) },
		func(k, _, _ string) {
			args := store.ExpireArgs{ExpireAt: when()}
			command := flags(w, []any{"PEXPIREAT", k, args.ExpireAt.UnixMilli()}, flag{"NX", &args.NX}, flag{"XX", &args.XX}, flag{"GT", &args.GT}, flag{"LT", &args.LT})
			w.is(db.ExpireArgs(k, args)).like(command...)
		},
		func(k, other, _ string) { w.ok(db.Rename(k, other)).like("RENAME", k, other) },
		func(k, other, _ string) { w.is(db.RenameNX(k, other)).like("RENAMENX", k, other) },
		func(k, other, _ string) {
			n := w.rng.IntN(2)
			w.is(db.Copy(k, other, n, true)).like("COPY", k, other, "DB", n, "REPLACE")
		},
		func(k, other, _ string) { w.is(db.Copy(k, other, 0, false)).like("COPY", k, other) },
		func(k, _, _ string) { n := w.rng.IntN(2); w.is(db.Move(k, n)).like("MOVE", k, n) },
		func(_, _, _ string) { w.ok(db.SwapDB(0, 1)).like("SWAPDB", 0, 1) },
		func(_, _, _ string) { p := pick(w, "*", "?", "", "[a-c]*"); w.is(db.Keys(p)).likeInAnyOrder("KEYS", p) },
		func(_, _, _ string) { w.is(db.DBSize()).like("DBSIZE") },
		func(k, _, _ string) {
			list := object.NewList(object.DefaultConfig())
			list.PushBack("item")
			require.NoError(t, db.Import(k, list, time.Time{}))
			require.NoError(t, w.redis.Del(t.Context(), k).Err())
			require.NoError(t, w.redis.RPush(t.Context(), k, "item").Err())
		},
	}
	for range testenv.Rounds(6000) {
		group := pick(w, keys...)
		k, other := pick(w, group...), pick(w, group...)
		pick(w, steps...)(k, other, value())
		for _, k := range []string{k, other} {
			w.is(db.Get(k)).like("GET", k)
			w.sameKey(k)
		}
	}
}

type flag struct {
	word string
	set  *bool
}

// flags turns each flag on by chance, in the store's arguments and in the command alike.
func flags(w *twin, command []any, choices ...flag) []any {
	for _, f := range choices {
		if *f.set = w.rng.IntN(4) == 0; *f.set {
			command = append(command, f.word)
		}
	}
	return command
}

func setArgsLikeRedis(w *twin, key, value, match string, at time.Time) {
	var args store.SetArgs
	command := []any{"SET", key, value}
	switch w.rng.IntN(5) {
	case 0:
		args.If, command = store.IfEqual(match), append(command, "IFEQ", match)
	case 1:
		args.If, command = store.IfNotEqual(match), append(command, "IFNE", match)
	}
	command = flags(w, command, flag{"NX", &args.NX}, flag{"XX", &args.XX}, flag{"KEEPTTL", &args.KeepTTL}, flag{"GET", &args.Get})
	if w.rng.IntN(3) == 0 {
		args.ExpireAt, command = at, append(command, "PXAT", at.UnixMilli())
	}
	result, err := w.db.SetArgs(key, value, args)
	reply := store.Maybe[string]{Value: "OK", OK: result.Stored}
	if args.Get {
		reply = result.Old
	}
	if err == nil && !reply.OK {
		err = store.ErrNotFound
	}
	w.is(reply.Value, err).like(command...)
}

func incrEXLikeRedis(w *twin, key string, by, bound int64, at time.Time) {
	args := store.IncrEXArgs[int64]{By: by}
	command := flags(w, []any{"INCREX", key, "BYINT", by}, flag{"SATURATE", &args.Saturate}, flag{"PERSIST", &args.Persist}, flag{"ENX", &args.ENX})
	if w.rng.IntN(2) == 0 {
		args.ExpireAt, command = at, append(command, "PXAT", at.UnixMilli())
	}
	if w.rng.IntN(2) == 0 {
		args.LBound, command = store.Some(bound), append(command, "LBOUND", bound)
	}
	if w.rng.IntN(2) == 0 {
		args.UBound, command = store.Some[int64](9), append(command, "UBOUND", 9)
	}
	w.is(w.db.IncrEXInt(key, args)).like(command...)
}
