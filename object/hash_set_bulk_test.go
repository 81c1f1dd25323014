package object_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
)

// membersFrom returns so many members, numbered from first on, in sorted order.
func membersFrom(first, n int) []string {
	members := make([]string, n)
	for i := range members {
		members[i] = "m" + strconv.Itoa(100_000+first+i)
	}
	return members
}

func TestSetAlgebraAroundTheSizesOfABatchAndOfTheCache(t *testing.T) {
	for _, n := range []int{2, 32, 130, 192, 194, 4096, 5000} {
		inputs := func() []object.Set {
			sets := make([]object.Set, 2)
			sets[0].AddAll(membersFrom(0, n)...)
			sets[1].AddAll(membersFrom(n/2, n)...)
			return sets
		}
		check := func(want []string, got object.Members) {
			var stored object.Set
			stored.Fill(got)
			require.Equal(t, want, slices.Sorted(stored.All()))
			require.Equal(t, want, slices.Sorted(slices.Values(got.Strings())))
			require.True(t, stored.Contains(want[0]))
		}
		check(membersFrom(0, n+n/2), object.Union(inputs()))
		check(membersFrom(n/2, n/2), object.Intersection(inputs()))
		check(membersFrom(0, n/2), object.Difference(inputs()))
		sets := inputs()
		for _, limit := range []int{1, 33, n / 2, n} {
			require.Equal(t, min(limit, n/2), object.IntersectionLen(sets, limit))
		}
	}
}

func TestAClonedTableHasItsOwnDeadlines(t *testing.T) {
	const n = 600
	var h object.Hash
	fields := membersFrom(0, n)
	for i, field := range fields {
		h.Set(field, "v")
		h.SetDeadline(field, int64(i%2*i))
	}
	clone, before := h.Clone(), maps.Collect(h.All())
	for i, field := range fields {
		h.SetDeadline(field, int64(2*n-i))
	}
	require.Equal(t, n, h.Expire(3*n, n, nil))

	require.Equal(t, before, maps.Collect(clone.All()))
	for i, field := range fields {
		old, ok := clone.Persist(field)
		require.True(t, ok)
		require.Equal(t, int64(i%2*i), old)
	}
	for _, field := range membersFrom(n, 2*n) { // growing hashes the shared items again
		require.True(t, clone.Add(field, "new"))
	}
	require.False(t, clone.Add(fields[0], "new"))
	size, _, _ := clone.ValueLen(fields[0])
	require.Equal(t, len("v"), size)
}

func TestASampleHasNoRepeatsHoweverManyItDraws(t *testing.T) {
	for _, size := range []int{1, 12, 128, 400} {
		var s object.Set
		s.AddAll(membersFrom(0, size)...)
		for n := 1; n <= 70; n++ {
			drawn := slices.Sorted(s.Sample(n, nil))
			require.Len(t, drawn, min(n, size))
			require.Len(t, slices.Compact(drawn), min(n, size))
		}
	}
}
