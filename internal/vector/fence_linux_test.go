package vector

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// fenced returns memory between two pages that fault when they are touched.
func fenced(t *testing.T) []byte {
	const size = 64 << 10 // a whole number of pages of any size
	all, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(all)) })
	inside := all[size : 2*size : 2*size]
	require.NoError(t, syscall.Mprotect(inside, syscall.PROT_READ|syscall.PROT_WRITE))
	return inside
}
