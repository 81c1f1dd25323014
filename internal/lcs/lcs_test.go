package lcs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// textbook returns the matched pairs of positions, last first, from a table of integers.
func textbook(a, b []byte) (pairs [][2]int) {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		for j := 1; i > 0 && j <= len(b); j++ {
			if table[i][j] = max(table[i-1][j], table[i][j-1]); a[i-1] == b[j-1] {
				table[i][j] = table[i-1][j-1] + 1
			}
		}
	}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			i, j = i-1, j-1
			pairs = append(pairs, [2]int{i, j})
		case table[i-1][j] > table[i][j-1]:
			i--
		default:
			j--
		}
	}
	return pairs
}

func TestMatchesTheTextbookTable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		alphabet := 1 << rng.IntN(9)
		text := func() []byte {
			b := make([]byte, []int{rng.IntN(8), rng.IntN(200), 64, 128}[rng.IntN(4)])
			for i := range b {
				b[i] = byte(rng.IntN(alphabet))
			}
			return b
		}
		a, b := text(), text()
		want, table := textbook(a, b), Solve(a, b)

		var got [][2]int
		for r := range table.Backward() {
			for n := r.Len - 1; n >= 0; n-- {
				got = append(got, [2]int{r.A + n, r.B + n})
			}
		}
		common := []byte{}
		for _, pair := range slices.Backward(want) {
			common = append(common, a[pair[0]])
		}
		require.Equal(t, want, got)
		require.Equal(t, common, table.Bytes())
		require.Len(t, want, Len(a, b))
	}
}

func TestFits(t *testing.T) {
	require.True(t, Fits(1<<13-1, 1<<14-1))
	require.False(t, Fits(1<<13, 1<<14-1))
	require.False(t, Fits(512<<20, 512<<20))
}
