package object_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/skiplist"
)

func TestZSetReadsAgreeWithASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	score := func() float64 {
		return []float64{math.Inf(-1), math.Inf(1), 0, float64(rng.IntN(40)) / 4, float64(rng.IntN(10))}[min(rng.IntN(20), 3+rng.IntN(2))]
	}
	for round := range 200 {
		z := object.NewZSet(object.Config{ZSetMaxListpackEntries: 1 + round%2*200, ZSetMaxListpackValue: 1000})
		for range rng.IntN(200) {
			_, err := z.Add(zsetMember(rng), score())
			require.NoError(t, err)
		}
		all, bands, most := z.AppendRange(nil, skiplist.Range{}), [][2]float64{{score(), score()}, {score(), score()}}, 1+rng.IntN(100)
		var want, got []object.Z
		for _, band := range bands {
			inside := slices.DeleteFunc(slices.Clone(all), func(m object.Z) bool { return m.Score < band[0] || m.Score >= band[1] })
			want = append(want, inside...)

			names := []string{"kept"}
			for _, m := range slices.Backward(inside) {
				names = append(names, m.Member)
			}
			r := skiplist.ByScore(skiplist.Incl(band[0]), skiplist.Excl(band[1])).Reverse()
			require.Equal(t, names, z.AppendMembers([]string{"kept"}, r))
		}
		z.WalkBands(bands, func(m object.Z) bool {
			got = append(got, m)
			return len(got) < most
		})
		require.Equal(t, want[:min(most, len(want))], got)
	}
}
