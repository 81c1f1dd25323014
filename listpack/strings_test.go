package listpack_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/listpack"
)

// runsOfValues returns values of every encoding, in runs that are of one size.
func runsOfValues(rng *rand.Rand, n int) (values []string) {
	for len(values) < n {
		value := strconv.FormatInt(int64(rng.Uint64())>>rng.IntN(64), 10)
		if rng.IntN(2) == 0 {
			value = strings.Repeat("t", []int{0, 1, 2, 63, 64, 125, 126, 5000}[rng.IntN(8)])
		}
		values = append(values, slices.Repeat([]string{value}, 1+rng.IntN(6))...)
	}
	return values[:n]
}

func TestAppendStringsCopiesTheColumnsOfARange(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		values := runsOfValues(rng, rng.IntN(30))
		index, n, stride := rng.IntN(len(values)+1), rng.IntN(len(values)+2), 1+rng.IntN(3)
		take, want := 1+rng.IntN(stride), []string{"kept"}
		for record := range slices.Chunk(values[index:min(index+n, len(values))], stride) {
			want = append(want, record[:min(take, len(record))]...)
		}
		l := listpack.New(values...)
		if index < len(values) && rng.IntN(2) == 0 {
			index -= len(values)
		}
		from, to := l.SeekRange(index, n)
		got := l.AppendStrings([]string{"kept"}, from, to, take, stride)
		clear(l.Bytes())
		require.Equal(t, want, got)
	}
}

func TestSeekAgreesWithSteppingThroughRuns(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		l := listpack.New(runsOfValues(rng, rng.IntN(20))...)
		for i, p := 0, l.First(); p != listpack.End; i, p = i+1, l.Next(p) {
			require.Equal(t, p, l.Seek(i))
		}
	}
}

func TestAHugeListGrowsInFewSteps(t *testing.T) {
	var l listpack.List
	item, moves := strings.Repeat("x", 16<<10), 0
	for range 256 {
		before := l.MemoryUsage()
		if l.Append(item); l.MemoryUsage() != before {
			moves++
		}
	}
	require.Less(t, moves, 32)
	require.Less(t, l.MemoryUsage(), l.Size()*13/10)
}
