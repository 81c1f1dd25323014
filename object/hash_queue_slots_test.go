package object

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlotsAreASliceThatGrowsByAPageAtMost(t *testing.T) {
	const page = slotsPerPage * 16
	var (
		s     slots
		model []queued
	)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int{1, 0, slotsPerPage, slotsPerPage + 1, slotsPerPage - 1, 9 * slotsPerPage, 5, 2*slotsPerPage + 1, 0} {
		for before := s.memoryUsage(); len(model) < length; before = s.memoryUsage() {
			model = append(model, queued{deadline: rng.Int64()})
			s.grow()
			*s.at(s.len - 1) = model[len(model)-1]
			require.True(t, s.memoryUsage()-before < page+1024)
		}
		for ; len(model) > length; model = model[:len(model)-1] {
			require.True(t, model[len(model)-1] == s.pop())
		}
		require.Equal(t, length, s.len)
		for i, want := range model {
			require.True(t, want == *s.at(i))
		}
		assert.LessOrEqual(t, s.memoryUsage(), min(length*16*5, length*16+2*page))
	}
}
