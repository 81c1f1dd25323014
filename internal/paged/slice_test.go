package paged

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
)

func TestSliceMatchesAPlainOneAndGrowsByAPageAtMost(t *testing.T) {
	page := mem.ScanSize(pageLen * 2 * mem.SizeOf[*int]())
	var (
		s     Slice[[2]*int]
		model [][2]*int
	)
	for _, length := range []int{1, 0, pageLen, pageLen + 1, pageLen - 1, 9 * pageLen, 5, 2*pageLen + 1, 0} {
		for before := s.MemoryUsage(); len(model) < length; before = s.MemoryUsage() {
			model = append(model, [2]*int{new(0)})
			s.Push(model[len(model)-1])
			require.Less(t, s.MemoryUsage()-before, page+1024)
		}
		for ; len(model) > length; model = model[:len(model)-1] {
			require.Same(t, model[len(model)-1][0], s.Pop()[0])
		}
		require.Equal(t, length, s.Len())
		for i, want := range model {
			require.Same(t, want[0], s.At(i)[0])
		}
		assert.LessOrEqual(t, s.MemoryUsage(), min(length*16*5, length*16+2*page))
	}
}
