package store_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestSortMatchesAStableSort(t *testing.T) {
	db, rng := open(t, store.Options{}), rand.New(rand.NewPCG(1, 0))
	for range 200 {
		items, weights := make([]string, 1+rng.IntN(1<<rng.IntN(11))), map[string]string{}
		for i := range items {
			items[i] = strconv.Itoa(rng.IntN(2000) - 1000)
			weights[items[i]] = []string{"", "-", "12345678"}[rng.IntN(3)] + strconv.Itoa(rng.IntN(1<<rng.IntN(12)))
			require.NoError(t, db.Set("w:"+items[i], weights[items[i]], 0))
		}
		must(db.Del("k"))
		must(db.RPush("k", items...))
		s := store.Sort{By: "w:*", Alpha: rng.IntN(2) == 0, Offset: rng.Int64N(5), Count: rng.Int64N(2) * rng.Int64N(40)}
		sign := 1
		if rng.IntN(2) == 0 {
			s.Order, sign = "desc", -1
		}
		slices.SortStableFunc(items, func(a, b string) int {
			if s.Alpha {
				return sign * strings.Compare(weights[a], weights[b])
			}
			return sign * cmp.Or(cmp.Compare(must(strconv.ParseInt(weights[a], 10, 64)), must(strconv.ParseInt(weights[b], 10, 64))), strings.Compare(a, b))
		})
		if items = items[min(int(s.Offset), len(items)):]; s.Count > 0 {
			items = items[:min(int(s.Count), len(items))]
		}
		require.Equal(t, items, must(db.Sort("k", s)), "%+v", s)
	}
}

func TestSortLocksOnlyItsKeysWithoutPatterns(t *testing.T) {
	db := open(t, store.Options{})
	must(db.ZAdd("k", store.Z{Score: 1, Member: "2"}, store.Z{Score: 2, Member: "1"}))
	require.NoError(t, db.Atomic([]string{"k", "out"}, func(tx *store.Tx) error {
		require.EqualValues(t, 2, must(tx.SortStore("k", "out", store.Sort{Get: []string{"#"}})))
		require.Equal(t, []string{"2", "1"}, must(tx.SortRO("k", store.Sort{By: "nosort"})))
		require.ErrorIs(t, errOf(tx.Sort("k", store.Sort{By: "w:*"})), store.ErrUndeclaredKey)
		return nil
	}))
	require.Equal(t, []string{"1", "2"}, must(db.LRange("out", 0, -1)))
}

func TestSortLimitsWhatPatternsMultiply(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.AllKeysLRU})
	must(db.RPush("k", slices.Repeat([]string{"1"}, 5000)...))
	require.NoError(t, db.Set("big:1", strings.Repeat("x", 500_000), 0))
	require.ErrorIs(t, errOf(db.SortStore("k", "out", store.Sort{Get: []string{"big:*"}, Count: 2000})), store.ErrOOM)
	require.ErrorIs(t, errOf(db.Sort("k", store.Sort{By: "big:*", Alpha: true})), store.ErrInvalidArgument)
	require.ErrorIs(t, errOf(db.Sort("k", store.Sort{Get: slices.Repeat([]string{"#"}, 5000)})), store.ErrInvalidArgument)
	require.EqualValues(t, 2, must(db.DBSize()))
}

func TestSortStoreEvictsNeitherOfItsKeys(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 3, Policy: store.AllKeysLRU})
	must(db.RPush("k", "1"))
	for i := range 50 {
		require.EqualValues(t, 1, must(db.SortStore("k", keyN(i), store.Sort{By: "w:*"})))
	}
	require.NoError(t, store.Audit(db))
}

func TestRepeatableSortOrdersOnlySets(t *testing.T) {
	db := open(t, store.Options{})
	must(db.SAdd("set", "b", "c", "a"))
	must(db.RPush("list", "b", "c", "a"))
	s := store.Sort{By: "nosort", Repeatable: true}
	require.Equal(t, []string{"a", "b", "c"}, must(db.Sort("set", s)))
	require.Equal(t, []string{"b", "c", "a"}, must(db.Sort("list", s)))
}
