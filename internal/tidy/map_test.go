package tidy

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEmptyMapKeepsOnlyALittleMemory(t *testing.T) {
	var m Map[int, int]
	for _, n := range []int{mostKept, mostKept + 1, 1} {
		for i := range n {
			m.Put(i, &i)
		}
		require.Len(t, maps.Collect(m.All()), n)
		for key, value := range m.All() {
			require.Same(t, value, m.Get(key))
			m.Delete(key)
			require.Nil(t, m.Get(key))
		}
		require.Zero(t, m.Len())
		require.Equal(t, n <= mostKept, m.entries != nil)
	}
}
