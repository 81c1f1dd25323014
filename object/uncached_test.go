package object

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/skiplist"
)

// Collections that outgrow the cache are read in batches, which smaller ones never are.
const uncached = cachedItems + 777

func paddedNames(from, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("m%05d", from+i)
	}
	return names
}

func filledZSet(names []string) (z ZSet) {
	members := make([]Z, len(names))
	for i, name := range names {
		members[i] = Z{1, name}
	}
	z.Fill(members)
	return z
}

func TestAlgebraBeyondTheCache(t *testing.T) {
	const shift = 1001
	left, right := paddedNames(0, uncached), paddedNames(shift, uncached)
	sets := make([]Set, 2)
	sets[0].Fill(Members{texts: left})
	sets[1].Fill(Members{texts: right})
	sorted := func(m Members) []string { return slices.Sorted(slices.Values(m.Strings())) }
	require.Equal(t, left[shift:], sorted(Intersection(sets)))
	require.Equal(t, left[:shift], sorted(Difference(sets)))
	require.Equal(t, paddedNames(0, uncached+shift), sorted(Union(sets)))

	inputs := []ZInput{{ZSet: filledZSet(left), Weight: 1}, {ZSet: filledZSet(right), Weight: 2}}
	common := ZIntersection(inputs, AggregateSum)
	require.Len(t, common, uncached-shift)
	require.Equal(t, Z{3, right[0]}, common[0])
	require.Equal(t, inputs[0].ZSet.AppendRange(nil, skiplist.ByRank(0, shift-1)), ZDifference(inputs))

	for limit, want := range map[int]int{0: uncached - shift, 100: 100, uncached: uncached - shift} {
		require.Equal(t, want, IntersectionLen(sets, limit))
		require.Equal(t, want, ZIntersectionLen(inputs, limit))
		require.Equal(t, want, ZIntersectionLen([]ZInput{{Set: &sets[0]}, inputs[1]}, limit))
	}
}

func TestLexRanksBeyondTheCache(t *testing.T) {
	names := paddedNames(0, uncached)
	z := filledZSet(names)
	for rank, name := range names {
		lo, hi := z.Ranks(skiplist.ByLex(skiplist.LexIncl(name), skiplist.LexIncl(name)))
		require.True(t, lo == rank && hi == rank+1, name)
	}
}

func TestPopTakesEitherEnd(t *testing.T) {
	for _, n := range []int{0, 5, 200} {
		names := paddedNames(0, n)
		z := filledZSet(names)
		for highest := false; len(names) > 0; highest = !highest {
			end := (len(names) - 1) * oneIf(highest)
			m, ok := z.Pop(highest)
			require.True(t, ok)
			require.Equal(t, Z{1, names[end]}, m)
			require.False(t, z.Contains(m.Member))
			names = slices.Delete(names, end, end+1)
		}
		for _, highest := range []bool{false, true} {
			m, ok := z.Pop(highest)
			require.False(t, ok)
			require.Zero(t, m)
		}
	}
}

func TestIntsetMembersOfEveryLength(t *testing.T) {
	var (
		s    Set
		want []string
	)
	for _, n := range []int64{math.MinInt64, -10, -9, 0, 9, 10, 99, 100, math.MaxInt64} {
		want = append(want, strconv.FormatInt(n, 10))
	}
	s.AddAll(want...)
	require.Equal(t, Intset, s.Encoding())
	require.Equal(t, want, s.AppendTo(nil))
}

func TestCountingAnIntersectionAllocatesNothing(t *testing.T) {
	names := paddedNames(0, uncached)
	inputs := []ZInput{{ZSet: filledZSet(names)}, {ZSet: filledZSet(names)}}
	require.Zero(t, testing.AllocsPerRun(1, func() { ZIntersectionLen(inputs, 0) }))
}
