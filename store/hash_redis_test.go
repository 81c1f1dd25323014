package store_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
)

// keyedScales are thresholds for hashes and sets, each with a number of distinct items that crosses them.
func keyedScales(t *testing.T, test func(w *twin, spread int)) {
	small := object.DefaultConfig()
	small.HashMaxListpackEntries, small.HashMaxListpackValue = 6, 20
	small.SetMaxIntsetEntries, small.SetMaxListpackEntries, small.SetMaxListpackValue = 8, 5, 10
	for name, scale := range map[string]struct {
		cfg    object.Config
		spread int
	}{"small": {small, 12}, "default": {object.DefaultConfig(), 700}} {
		t.Run(name, func(t *testing.T) { test(newTwin(t, 3, scale.cfg), scale.spread) })
	}
}

func commandOf(words []string, front ...any) []any {
	for _, word := range words {
		front = append(front, word)
	}
	return front
}

// severalOf returns a few items, and now and then up to spread of them.
func severalOf(w *twin, spread int, item func() string) []string {
	items := make([]string, 1+w.rng.IntN(pick(w, 1, 2, 3, 3, 3, 3, 3, spread/4, spread)))
	for i := range items {
		items[i] = item()
	}
	return items
}

// disturb does what commands of other groups might do to a key.
func disturb(w *twin, key string) {
	switch w.rng.IntN(6) {
	case 0:
		w.ok(w.db.Set(key, "text", 0)).like("SET", key, "text")
	case 1:
		w.is(w.db.Expire(key, time.Hour)).like("EXPIRE", key, 3600)
	default:
		w.is(w.db.Del(key)).like("DEL", key)
	}
}

// sameScan compares a scan that takes in a whole value.
func sameScan(w *twin, ours func(string, uint64, string, int64) ([]string, uint64, error),
	theirs func(context.Context, string, uint64, string, int64) *redis.ScanCmd, key, match string,
) {
	want, _, refusal := theirs(w.t.Context(), key, 0, match, 1e6).Result()
	got, next, err := ours(key, 0, match, 1e6)
	require.Equal(w.t, refusal == nil, err == nil)
	require.Equal(w.t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
	require.Zero(w.t, next)
}

func TestHashCommandsMatchRedis(t *testing.T) {
	keyedScales(t, func(w *twin, spread int) {
		db := w.db
		field := func() string {
			return pick(w, "", "f", "-") + strconv.Itoa(w.rng.IntN(pick(w, 3, spread)))
		}
		value := func() string {
			return pick(w, "", "0", "7", "-12", "012", "1.5", " 1", "\x00\xff", "9223372036854775807", "-9223372036854775808")
		}
		long := func() string { return strings.Repeat("v", pick(w, 20, 21, 64, 65, 254, 255, 300)) }
		hset := func(k string) {
			var pairs []string
			for _, f := range severalOf(w, spread, field) {
				pairs = append(pairs, f, value())
			}
			w.is(db.HSet(k, pairs...)).like(commandOf(pairs, "HSET", k)...)
		}
		steps := []func(k string){
			hset, hset, hset,
			func(k string) { disturb(w, k) },
			func(k string) {
				f, v := pick(w, field(), field(), long()), pick(w, value(), long())
				w.is(db.HSetNX(k, f, v)).like("HSETNX", k, f, v)
			},
			func(k string) { f, v := field(), long(); w.ok(errOf(db.HMSet(k, f, v))).like("HMSET", k, f, v) },
			func(k string) {
				f := field()
				w.is(db.HGet(k, f)).like("HGET", k, f)
				w.is(db.HExists(k, f)).like("HEXISTS", k, f)
				w.is(db.HStrLen(k, f)).like("HSTRLEN", k, f)
				w.is(db.HLen(k)).like("HLEN", k)
			},
			func(k string) {
				fs := severalOf(w, spread, field)
				w.is(db.HMGet(k, fs...)).like(commandOf(fs, "HMGET", k)...)
			},
			func(k string) {
				fs := severalOf(w, spread, field)
				w.is(db.HDel(k, fs...)).like(commandOf(fs, "HDEL", k)...)
			},
			func(k string) {
				fs := severalOf(w, spread, field)
				w.is(db.HGetDel(k, fs...)).like(commandOf(fs, "HGETDEL", k, "FIELDS", len(fs))...)
			},
			func(k string) {
				f, n := field(), pick[int64](w, 0, 1, -5, math.MaxInt64, math.MinInt64)
				w.is(db.HIncrBy(k, f, n)).like("HINCRBY", k, f, n)
			},
			func(k string) {
				f, n := field(), pick(w, 0, 0.1, -2.5, 1e30, math.Inf(1))
				sum, err := db.HIncrByFloat(k, f, n)
				want, refusal := w.redis.HIncrByFloat(w.t.Context(), k, f, n).Result()
				if refusal != nil {
					require.ErrorIs(w.t, err, errorFor(refusal))
				}
				require.Equal(w.t, want, sum)
				w.is(db.HGet(k, f)).like("HGET", k, f)
			},
			func(k string) {
				compare := outcome.likeInAnyOrder
				if encoding, _ := db.ObjectEncoding(k); encoding == "listpack" {
					compare = outcome.like
				}
				compare(w.is(db.HKeys(k)), "HKEYS", k)
				compare(w.is(db.HVals(k)), "HVALS", k)
			},
			func(k string) {
				w.is(db.HRandFieldWithValues(k, 1e6)).likeInAnyOrder("HRANDFIELD", k, 1e6, "WITHVALUES")
				n := pick[int64](w, 0, 1, 5, -1, -20)
				fields, err := db.HRandField(k, n)
				want, refusal := w.redis.HRandField(w.t.Context(), k, int(n)).Result()
				require.Equal(w.t, refusal == nil, err == nil)
				require.Len(w.t, fields, len(want))
			},
			func(k string) {
				sameScan(w, db.HScan, w.redis.HScan, k, pick(w, "*", "f*", "?", "*[1-3]"))
			},
		}
		for i := range testenv.Rounds(6000) / (2 + spread/100) {
			key := fmt.Sprint("h", w.rng.IntN(2))
			pick(w, steps...)(key)
			w.sameKey(key)
			if all, err := db.HGetAll(key); i%20 == 0 && err == nil {
				require.Equal(w.t, w.redis.HGetAll(w.t.Context(), key).Val(), all)
			}
		}
	})
}
