package skiplist

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWalkBlocksAndDeleteRanksClipTheirRanks(t *testing.T) {
	const n = 2*MaxBlockSize + 1
	edges := []int{math.MinInt, -1, 0, 1, MaxBlockSize - 1, MaxBlockSize, n - 1, n, n + 1, math.MaxInt}
	for _, lo := range edges {
		for _, hi := range edges {
			list, entries := fill(t, n, rising)
			from := min(max(lo, 0), n)
			want := entries[from:min(max(hi, from), n)]
			var read, removed []Entry
			list.WalkBlocks(lo, hi, func(block []Entry) bool {
				read = append(read, block...)
				return true
			})
			list.DeleteRanks(lo, hi, func(e Entry) { removed = append(removed, e) })
			require.True(t, slices.Equal(want, read) && slices.Equal(want, removed), "%d to %d", lo, hi)
			require.NoError(t, list.check())
		}
	}
}

func TestSmallMovesKeepTheOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	list, entries := fill(t, 3*MaxBlockSize, rising)
	for range 2000 {
		e := entries[rng.IntN(len(entries))]
		if rng.IntN(4) == 0 {
			e = (*list.nodes.At(rng.IntN(list.nodes.Len()))).entries[0]
		}
		require.True(t, list.SetScore(e, e.Score()+float64(rng.IntN(7)-3)))
		require.NoError(t, list.check())
	}
}

func TestFillAddsToWhatIsThere(t *testing.T) {
	list := New()
	for _, members := range [][]string{{"d", "b"}, {"c", "e", "a"}} {
		var entries []Entry
		for _, member := range members {
			e, err := NewEntry(member, 1)
			require.NoError(t, err)
			entries = append(entries, e)
		}
		list.Fill(entries)
		require.NoError(t, list.check())
	}
	require.Equal(t, []string{"a", "b", "c", "d", "e"}, list.Layout().Nodes[0].Members)
}
