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
			require.True(t, s.MemoryUsage()-before < page+1024)
		}
		for ; len(model) > length; model = model[:len(model)-1] {
			require.True(t, model[len(model)-1] == s.Pop())
		}
		require.Equal(t, length, s.Len())
		for i, want := range model {
			require.True(t, want == *s.At(i))
		}
		assert.LessOrEqual(t, s.MemoryUsage(), min(length*16*5, length*16+2*page))
	}
}
