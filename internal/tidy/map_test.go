package tidy

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEmptyMapKeepsOnlyALittleMemory(t *testing.T) {
	var m Map[int, int]
	for _, n := range []int{1, mostKept + 1, mostKept + 2, 2} {
		for i := range n {
			m.Add(i, &i)
		}
		require.Len(t, maps.Collect(m.All()), n)
		for key, value := range m.All() {
			require.Same(t, value, m.Get(key))
			m.Delete(key)
			require.Nil(t, m.Get(key))
		}
		require.Zero(t, m.Len())
		require.Equal(t, 1 < n && n <= mostKept+1, m.entries != nil)
	}
}
