package store_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// fillZSet stores n members, which tie in threes, and returns them in order.
func fillZSet(db *store.DB, key string, n int) []store.Z {
	members := make([]store.Z, n)
	for i := range members {
		members[i] = store.Z{Score: float64(i / 3), Member: fmt.Sprintf("member:%09d", i)}
	}
	must(db.ZAdd(key, members...))
	return members
}

func TestZSetFailuresChangeNothing(t *testing.T) {
	db := open(t, store.Options{})
	top, nan := store.Z{Score: math.Inf(1), Member: "top"}, math.NaN()
	must(db.ZAdd("z", top))
	require.NoError(t, db.Set("text", "v", 0))
	keys := []string{"z"}
	for want, errs := range map[error][]error{
		store.ErrNotFloat: {
			errOf(db.ZAdd("z", store.Z{Member: "new"}, store.Z{Score: nan})),
			errOf(db.ZIncrBy("z", nan, "top")),
			errOf(db.ZRemRangeByScore("z", store.Incl(nan), store.ScoreBound{})),
			errOf(db.ZRangeStore("z", "z", store.ByScore(store.Incl(0), store.Excl(nan)))),
			errOf(db.ZUnionStore("z", store.ZStore{Keys: keys, Weights: []float64{nan}})),
		},
		store.ErrNotFinite: {errOf(db.ZIncrBy("z", math.Inf(-1), "top"))},
		store.ErrWrongType: {errOf(db.ZDiffStore("z", "none", "text")), errOf(db.ZAdd("text", top))},
		store.ErrNotFound:  {errOf(db.ZScore("z", "new")), errOf(db.ZRank("none", "top"))},
		store.ErrInvalidArgument: {
			errOf(db.ZAdd("z")),
			errOf(db.ZRem("z")),
			errOf(db.ZMScore("z")),
			errOf(db.ZPopMin("z", 1, 1)),
			errOf(db.ZInterStore("z", store.ZStore{})),
			errOf(db.ZInterStore("z", store.ZStore{Keys: keys, Weights: []float64{1, 2}})),
			errOf(db.ZInterStore("z", store.ZStore{Keys: keys, Aggregate: "mean"})),
			errOf(db.ZInterCard(-1, "z")),
			errOf(db.ZRandMember("z", math.MinInt64)),
			errOf(db.ZRandMember("z", -1<<24-1)),
		},
	} {
		for i, err := range errs {
			assert.ErrorIs(t, err, want, "case %d", i)
		}
	}
	assert.Equal(t, []store.Z{top}, must(db.ZRangeWithScores("z", 0, -1)))
	assert.NoError(t, store.Audit(db))
}

func TestZSetOnAFullStore(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 1})
	members := fillZSet(db, "z", 300)
	assert.ErrorIs(t, errOf(db.ZAdd("other", members[0])), store.ErrOOM)
	assert.ErrorIs(t, errOf(db.ZDiffStore("other", "z")), store.ErrOOM)
	assert.Equal(t, members, must(db.ZPopMin("z", math.MaxInt64)))
	assert.Zero(t, must(db.DBSize()))
	assert.NoError(t, store.Audit(db))
}

func TestZDiffOfManySmallSets(t *testing.T) {
	db := open(t, store.Options{})
	members, keys := fillZSet(db, "z", 4000), []string{"z"}
	for i, m := range members[:2000] {
		if keys = append(keys, keyN(i)); i%2 == 0 {
			must(db.SAdd(keyN(i), m.Member, "stranger"))
		} else {
			must(db.ZAdd(keyN(i), m))
		}
	}
	assert.Equal(t, members[2000:], must(db.ZDiffWithScores(keys...)))
}

func TestZRandMember(t *testing.T) {
	db := open(t, store.Options{})
	for _, n := range []int{5, 200} {
		key := strconv.Itoa(n)
		members := fillZSet(db, key, n)
		assert.ElementsMatch(t, members, must(db.ZRandMemberWithScores(key, math.MaxInt64)))
		picks := must(db.ZRandMemberWithScores(key, -300))
		assert.Len(t, picks, 300)
		assert.Subset(t, members, picks)
		assert.Empty(t, must(db.ZRandMember(key, 0)))
	}
	assert.Empty(t, must(db.ZRandMember("none", -3)))
}

func TestZScanSeqSurvivesShrinking(t *testing.T) {
	db := open(t, store.Options{})
	for _, n := range []int{100, 1000} {
		var want, got []store.Z
		for i, m := range fillZSet(db, "z", n) {
			if i%10 == 7 {
				want = append(want, m)
			}
		}
		for m, err := range db.ZScanSeq("z", "*7") {
			require.NoError(t, err)
			got = append(got, m)
			for digit := range 8 {
				must(db.ZRem("z", m.Member[:len(m.Member)-1]+strconv.Itoa(digit)))
			}
		}
		assert.ElementsMatch(t, want, got)
	}
}

func TestZRangeSeq(t *testing.T) {
	db := open(t, store.Options{})
	tens := store.ByScore(store.Incl(10), store.Excl(200))
	for _, r := range []store.Range{{}, tens, tens.Reverse(), tens.Limit(5, 256), store.ByRank(3, 300).Reverse(), store.ByRank(1, 0)} {
		for name, change := range map[string]func(store.Z){
			"reading":  func(store.Z) {},
			"removing": func(m store.Z) { must(db.ZRem("z", m.Member)) },
		} {
			fillZSet(db, "z", 700)
			want := must(db.ZRangeArgsWithScores("z", r))
			var got []store.Z
			for m, err := range db.ZRangeSeq("z", r) {
				require.NoError(t, err)
				got = append(got, m)
				change(m)
			}
			assert.True(t, slices.Equal(want, got), "%s %+v", name, r)
		}
	}

	seen := 0
	for m := range db.ZRangeSeq("z", store.Range{}) {
		must(db.ZIncrBy("z", 1000, m.Member)) // back into the loop's path
		seen++
	}
	assert.Equal(t, 700, seen)
}

func TestZSetUnderConcurrentUse(t *testing.T) {
	const workers, rounds = 4, 300
	db := open(t, store.Options{})
	parallel(workers, func(int) {
		for i := range rounds {
			must(db.ZIncrBy("z", 1, strconv.Itoa(i)))
			must(db.ZRevRangeWithScores("z", 0, 9))
			must(db.ZInterCard(5, "z", "z"))
		}
	})
	assert.EqualValues(t, rounds, must(db.ZCount("z", store.Incl(workers), store.Incl(workers))))
	assert.NoError(t, store.Audit(db))
}

func ExampleDB_ZAdd() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.ZAdd("board", store.Z{Score: 10, Member: "ada"}, store.Z{Score: 20, Member: "bob"}, store.Z{Score: 15, Member: "cy"})
	_, _ = db.ZIncrBy("board", 25, "ada")
	fmt.Println(db.ZRevRangeWithScores("board", 0, 1))
	fmt.Println(db.ZRangeByScore("board", store.ZRangeBy{Min: store.Excl(15)}))
	fmt.Println(db.ZRangeArgs("board", store.ByScore(store.Incl(0), store.Excl(35)).Reverse().Limit(0, 1)))
	// Output:
	// [{35 ada} {20 bob}] <nil>
	// [bob ada] <nil>
	// [bob] <nil>
}

func ExampleDB_ZUnionWithScores() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.ZAdd("today", store.Z{Score: 4, Member: "go"})
	_, _ = db.ZAdd("yesterday", store.Z{Score: 6, Member: "go"}, store.Z{Score: 10, Member: "c"})
	fmt.Println(db.ZUnionWithScores(store.ZStore{Keys: []string{"today", "yesterday"}, Weights: []float64{1, 0.5}}))
	// Output: [{5 c} {7 go}] <nil>
}

func BenchmarkZSet(b *testing.B) {
	for _, n := range []int{16, 128, 10_000} {
		db := open(b, store.Options{})
		members := fillZSet(db, "z", n)
		fillZSet(db, "half", n/2)
		both := store.ZStore{Keys: []string{"z", "half"}}
		for _, c := range []struct {
			name string
			run  func(m store.Z, score float64)
		}{
			{"ZScore", func(m store.Z, _ float64) { must(db.ZScore("z", m.Member)) }},
			{"ZRank", func(m store.Z, _ float64) { must(db.ZRank("z", m.Member)) }},
			{"ZCount", func(m store.Z, _ float64) { must(db.ZCount("z", store.Incl(m.Score), store.Excl(m.Score+2))) }},
			{"Top10", func(store.Z, float64) { must(db.ZRevRangeWithScores("z", 0, 9)) }},
			{"ZAdd", func(m store.Z, score float64) { must(db.ZAdd("z", store.Z{Score: score, Member: m.Member})) }},
			{"ZIncrBy", func(m store.Z, _ float64) { must(db.ZIncrBy("z", 1.1, m.Member)) }},
			{"PopAndAdd", func(store.Z, float64) { must(db.ZAdd("z", must(db.ZPopMin("z"))...)) }},
			{"ZUnionStore", func(store.Z, float64) { must(db.ZUnionStore("out", both)) }},
			{"ZInterStore", func(store.Z, float64) { must(db.ZInterStore("out", both)) }},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for i := uint(0); b.Loop(); i++ {
					c.run(members[i*7919%uint(n)], float64(i%1009))
				}
			})
		}
	}
}

func TestAUnionIsInOrderOfScoreAndThenName(t *testing.T) {
	scores := []float64{math.Inf(-1), -2.5, math.Copysign(0, -1), 0, 1e-300, 1, 1 + 1e-15, math.Inf(1)}
	for _, n := range []int{10, 1000} {
		db := open(t, store.Options{})
		for i := range n {
			_, err := db.ZAdd([]string{"a", "b"}[i%2], store.Z{Score: scores[i/2*3%len(scores)], Member: strconv.Itoa(i)})
			require.NoError(t, err)
		}
		union, err := db.ZUnionWithScores(store.ZStore{Keys: []string{"a", "b"}})
		require.NoError(t, err)
		require.Len(t, union, n)
		for i, m := range union[1:] {
			require.True(t, union[i].Score < m.Score || union[i].Score == m.Score && union[i].Member < m.Member, "%v, %v", union[i], m)
		}
	}
}
