package intset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/intset"
)

func evens(n, scale int64) (s intset.Set) {
	for i := range n {
		s.Add(2 * i * scale)
	}
	return s
}

func TestFilterKeepsRepeatsTogether(t *testing.T) {
	for _, scale := range []int64{1, 1 << 16, 1 << 32} {
		s := evens(3000, scale)
		var values []int64
		for i := range int64(6002) {
			values = append(values, (i-1)*scale, (i-1)*scale)
		}
		for _, keep := range []bool{true, false} {
			want := slices.DeleteFunc(slices.Clone(values), func(v int64) bool { return s.Contains(v) != keep })
			assert.True(t, slices.Equal(want, s.Filter(slices.Clone(values), keep)), "scale %d, keep %v", scale, keep)
		}
	}
}

func TestFilterEndsOnValuesOutOfOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, scale := range []int64{1, 1 << 16, 1 << 32} {
		s := evens(100, scale)
		for range 50 {
			values := make([]int64, 20)
			for i := range values {
				values[i] = (rng.Int64N(300) - 20) * scale
			}
			assert.Subset(t, values, s.Filter(slices.Clone(values), true))
		}
	}
}
