package mem

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSizesMatchTheAllocator(t *testing.T) {
	for n := minBlock; n < 100_000; n += 1 + n/50 {
		require.Equal(t, cap(slices.Grow([]byte(nil), n)), Size(n), "%d bytes", n)

		word := SizeOf[*int]()
		usable := word * cap(slices.Grow([]*int(nil), n/word))
		require.Contains(t, []int{usable, usable + headerSize}, ScanSize(n/word*word), "%d bytes of pointers", n)
	}
}

func TestDirtyGivesWritableBytesOfItsOwn(t *testing.T) {
	for _, n := range []int{0, 1, 256, 257, 40_000} {
		a, b := Dirty(n), Dirty(n)
		for i := range n {
			a[i], b[i] = 1, 2
		}
		require.Equal(t, bytes.Repeat([]byte{1}, n), a)
	}
}
