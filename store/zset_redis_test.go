package store_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// zTwin draws sorted-set commands for a twin.
type zTwin struct {
	*twin
	members int // how many distinct ones to draw from
}

func TestZSetCommandsMatchRedis(t *testing.T) {
	small, never := object.DefaultConfig(), object.DefaultConfig()
	small.ZSetMaxListpackEntries, small.ZSetMaxListpackValue, small.SetMaxListpackEntries = 6, 8, 4
	never.ZSetMaxListpackEntries = 0
	for name, c := range map[string]struct {
		cfg     object.Config
		members int
	}{"small": {small, 12}, "skiplist": {never, 30}, "default": {object.DefaultConfig(), 300}} {
		t.Run(name, func(t *testing.T) {
			w := zTwin{newTwin(t, uint64(c.members), c.cfg), c.members}
			for range testenv.Rounds(500) {
				key := w.key()
				if pick(w.twin, w.add, w.add, w.add, w.read, w.byRank, w.byScore, w.byLex, w.remove, w.algebra, w.other)(key); key != "set" {
					w.sameContents(key)
				}
			}
		})
	}
}

func (w zTwin) sameContents(key string) {
	w.scores(w.db.ZRangeWithScores(key, 0, -1)).like("ZRANGE", key, 0, -1, "WITHSCORES")
	w.sameKey(key)
}

func (w zTwin) key() string {
	if w.rng.IntN(12) == 0 {
		return pick(w.twin, "set", "set", "text")
	}
	return pick(w.twin, "a", "b", "c")
}

func (w zTwin) member() string {
	if w.rng.IntN(40*w.members) == 0 {
		return strings.Repeat("x", pick(w.twin, 8, 9, 64, 65))
	}
	n := w.rng.IntN(w.members)
	return []string{strconv.Itoa(n - 3), fmt.Sprint("m", n), strings.Repeat("\x00", n%4)}[n%5/2]
}

func (w zTwin) score() float64 {
	if w.rng.IntN(8) == 0 {
		return pick(w.twin, math.Inf(1), math.Inf(-1), 0, 0.1, 1e-7, 1e300)
	}
	return float64(w.rng.IntN(20)-5) / 2
}

func (w zTwin) rank() int64 {
	return pick(w.twin, w.rng.Int64N(10), -w.rng.Int64N(10), w.rng.Int64N(int64(w.members)), math.MaxInt64, math.MinInt64)
}

// scoreOutcome is an outcome that holds scores.
type scoreOutcome struct{ outcome }

func (w zTwin) scores(members []store.Z, err error) scoreOutcome {
	var words []any
	for _, m := range members {
		words = append(words, m.Member, m.Score)
	}
	return scoreOutcome{w.is(words, err)}
}

// like compares as numbers all words that are, since Redis and Go print floats differently.
func (o scoreOutcome) like(command ...any) {
	o.w.t.Helper()
	o.compare(command, func(words []string) {
		for i, word := range words {
			if f, err := strconv.ParseFloat(word, 64); err == nil {
				words[i] = fmt.Sprint(f)
			}
		}
	})
}

func (w zTwin) add(key string) {
	var args store.ZAddArgs
	command, incr := []any{"ZADD", key}, false
	if w.rng.IntN(2) == 0 {
		command = flags(w.twin, command, flag{"NX", &args.NX}, flag{"XX", &args.XX}, flag{"LT", &args.LT},
			flag{"GT", &args.GT}, flag{"CH", &args.Ch}, flag{"INCR", &incr})
	}
	for range pick(w.twin, 1, 1, 3, 1+w.rng.IntN(w.members*2/3)) {
		m := store.Z{Score: w.score(), Member: w.member()}
		args.Members, command = append(args.Members, m), append(command, m.Score, m.Member)
	}
	if incr {
		scoreOutcome{w.is(w.db.ZAddArgsIncr(key, args))}.like(command...)
	} else {
		w.is(w.db.ZAddArgs(key, args)).like(command...)
	}
	m := store.Z{Score: pick(w.twin, w.score(), w.score(), w.score(), math.NaN()), Member: w.member()}
	switch w.rng.IntN(8) {
	case 0:
		w.is(w.db.ZAddNX(key, m)).like("ZADD", key, "NX", m.Score, m.Member)
	case 1:
		w.is(w.db.ZAddXX(key, m)).like("ZADD", key, "XX", m.Score, m.Member)
	case 2:
		w.is(w.db.ZAddLT(key, m)).like("ZADD", key, "LT", m.Score, m.Member)
	case 3:
		w.is(w.db.ZAddGT(key, m)).like("ZADD", key, "GT", m.Score, m.Member)
	case 4, 5:
		scoreOutcome{w.is(w.db.ZIncrBy(key, m.Score, m.Member))}.like("ZINCRBY", key, m.Score, m.Member)
	}
}

func (w zTwin) read(key string) {
	m, other := w.member(), w.member()
	w.is(w.db.ZCard(key)).like("ZCARD", key)
	w.is(w.db.ZRank(key, m)).like("ZRANK", key, m)
	w.is(w.db.ZRevRank(key, m)).like("ZREVRANK", key, m)
	scoreOutcome{w.is(w.db.ZScore(key, m))}.like("ZSCORE", key, m)
	scoreOutcome{w.is(w.db.ZMScore(key, m, other))}.like("ZMSCORE", key, m, other)
	scoreOutcome{w.is(w.db.ZRankWithScore(key, m))}.like("ZRANK", key, m, "WITHSCORE")
	scoreOutcome{w.is(w.db.ZRevRankWithScore(key, m))}.like("ZREVRANK", key, m, "WITHSCORE")
	w.is(w.db.ZRandMember(key, 1000)).likeInAnyOrder("ZRANDMEMBER", key, 1000)
}

func (w zTwin) byRank(key string) {
	start, stop := w.rank(), w.rank()
	w.is(w.db.ZRange(key, start, stop)).like("ZRANGE", key, start, stop)
	w.is(w.db.ZRevRange(key, start, stop)).like("ZREVRANGE", key, start, stop)
	w.scores(w.db.ZRevRangeWithScores(key, start, stop)).like("ZRANGE", key, start, stop, "REV", "WITHSCORES")
	w.is(w.db.ZRangeStore("d", key, store.ByRank(start, stop))).like("ZRANGESTORE", "d", key, start, stop)
	w.sameContents("d")
}

func (w zTwin) scoreBound() (store.ScoreBound, string) {
	score := w.score()
	if w.rng.IntN(50) == 0 {
		score = math.NaN()
	}
	if w.rng.IntN(2) == 0 {
		return store.Excl(score), fmt.Sprint("(", score)
	}
	return store.Incl(score), fmt.Sprint(score)
}

func (w zTwin) limit() (offset, count int64) {
	return w.rng.Int64N(5) - 1, pick[int64](w.twin, -1, 1, 3, 200)
}

func (w zTwin) byScore(key string) {
	low, from := w.scoreBound()
	high, to := w.scoreBound()
	offset, count := w.limit()
	by := store.ZRangeBy{Min: low, Max: high, Offset: offset, Count: count}
	w.is(w.db.ZCount(key, low, high)).like("ZCOUNT", key, from, to)
	w.is(w.db.ZRangeByScore(key, store.ZRangeBy{Min: low})).like("ZRANGEBYSCORE", key, from, "+inf")
	w.is(w.db.ZRevRangeByScore(key, store.ZRangeBy{Max: high})).like("ZREVRANGEBYSCORE", key, to, "-inf")
	w.scores(w.db.ZRangeByScoreWithScores(key, by)).like("ZRANGEBYSCORE", key, from, to, "WITHSCORES", "LIMIT", offset, count)
	w.scores(w.db.ZRevRangeByScoreWithScores(key, by)).like("ZREVRANGEBYSCORE", key, to, from, "WITHSCORES", "LIMIT", offset, count)
	w.is(w.db.ZRangeStore("d", key, store.ByScore(low, high).Reverse().Limit(1, count-1))).
		like("ZRANGESTORE", "d", key, to, from, "BYSCORE", "REV", "LIMIT", 1, count-1)
	w.sameContents("d")
	if w.rng.IntN(4) == 0 {
		w.is(w.db.ZRemRangeByScore(key, low, high)).like("ZREMRANGEBYSCORE", key, from, to)
	}
}

func (w zTwin) lexBound() (store.LexBound, string) {
	switch m := w.member(); w.rng.IntN(6) {
	case 0:
		return store.LexMin(), "-"
	case 1:
		return store.LexMax(), "+"
	case 2, 3:
		return store.LexExcl(m), "(" + m
	default:
		return store.LexIncl(m), "[" + m
	}
}

func (w zTwin) byLex(source string) {
	const key = "tied"
	w.is(w.db.ZUnionStore(key, store.ZStore{Keys: []string{source}, Aggregate: store.AggregateCount})).
		like("ZUNIONSTORE", key, 1, source, "AGGREGATE", "COUNT")
	low, from := w.lexBound()
	high, to := w.lexBound()
	offset, count := w.limit()
	by := store.ZLexRangeBy{Min: low, Max: high, Offset: offset, Count: count}
	w.is(w.db.ZLexCount(key, low, high)).like("ZLEXCOUNT", key, from, to)
	w.is(w.db.ZRangeByLex(key, by)).like("ZRANGEBYLEX", key, from, to, "LIMIT", offset, count)
	w.is(w.db.ZRevRangeByLex(key, by)).like("ZREVRANGEBYLEX", key, to, from, "LIMIT", offset, count)
	w.is(w.db.ZRemRangeByLex(key, low, high)).like("ZREMRANGEBYLEX", key, from, to)
	w.sameContents(key)
}

func (w zTwin) remove(key string) {
	switch count := w.rng.Int64N(5) - 1; w.rng.IntN(5) {
	case 0:
		m, other := w.member(), w.member()
		w.is(w.db.ZRem(key, m, other, m)).like("ZREM", key, m, other, m)
	case 1:
		start, stop := w.rank(), w.rank()
		w.is(w.db.ZRemRangeByRank(key, start, stop)).like("ZREMRANGEBYRANK", key, start, stop)
	case 2:
		w.scores(w.db.ZPopMin(key)).like("ZPOPMIN", key)
	case 3:
		w.scores(w.db.ZPopMax(key, count)).like("ZPOPMAX", key, count)
	default:
		end, first := pick(w.twin, store.ZMin, store.ZMax, "max", "middle"), pick(w.twin, "none", "d")
		from, popped, err := w.db.ZMPop(end, count, first, key)
		o := w.scores(popped, err)
		o.words = append([]string{from}, o.words...)
		o.like("ZMPOP", 2, first, key, string(end), "COUNT", count)
	}
}

func (w zTwin) algebra(key string) {
	s := store.ZStore{Aggregate: pick(w.twin, "", store.AggregateMin, "max", store.AggregateCount)}
	keys, options := []any{1 + w.rng.IntN(3)}, []any{"WEIGHTS"}
	for range keys[0].(int) {
		k, weight := pick(w.twin, w.key(), w.key(), w.key(), "set", "d"), w.score()
		s.Keys, keys = append(s.Keys, k), append(keys, k)
		s.Weights, options = append(s.Weights, weight), append(options, weight)
	}
	if w.rng.IntN(2) == 0 {
		s.Weights, options = nil, nil
	}
	if s.Aggregate != "" {
		options = append(options, "AGGREGATE", string(s.Aggregate))
	}
	command := func(head []any, tail ...any) []any { return append(append(head, keys...), tail...) }
	w.is(w.db.ZUnion(s)).like(command([]any{"ZUNION"}, options...)...)
	w.is(w.db.ZInter(s)).like(command([]any{"ZINTER"}, options...)...)
	w.is(w.db.ZDiff(s.Keys...)).like(command([]any{"ZDIFF"})...)
	limit := w.rng.Int64N(3)
	w.is(w.db.ZInterCard(limit, s.Keys...)).like(command([]any{"ZINTERCARD"}, "LIMIT", limit)...)
	if key == "set" {
		return
	}
	switch w.rng.IntN(3) {
	case 0:
		w.is(w.db.ZUnionStore(key, s)).like(command([]any{"ZUNIONSTORE", key}, options...)...)
	case 1:
		w.is(w.db.ZInterStore(key, s)).like(command([]any{"ZINTERSTORE", key}, options...)...)
	default:
		w.is(w.db.ZDiffStore(key, s.Keys...)).like(command([]any{"ZDIFFSTORE", key})...)
	}
}

// other keeps up the keys of other types, and gives out deadlines.
func (w zTwin) other(key string) {
	set := object.NewSet(object.DefaultConfig())
	require.NoError(w.t, w.redis.Del(w.t.Context(), "set").Err())
	for range 1 + w.rng.IntN(pick(w.twin, 2, w.members)) {
		m := w.member()
		set.Add(m)
		require.NoError(w.t, w.redis.SAdd(w.t.Context(), "set", m).Err())
	}
	require.NoError(w.t, w.db.Import("set", set, time.Time{}))
	w.ok(w.db.Set("text", "v", 0)).like("SET", "text", "v")
	_, err := w.db.Expire(key, 1000*time.Hour)
	require.NoError(w.t, err)
	require.NoError(w.t, w.redis.Expire(w.t.Context(), key, 1000*time.Hour).Err())
}
