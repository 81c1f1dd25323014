package lock_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/lock"
)

func BenchmarkUncontended(b *testing.B) {
	l, err := lock.New(lock.Options{})
	require.NoError(b, err)
	defer func() { require.NoError(b, l.Close()) }()
	b.ReportAllocs()
	for ctx := b.Context(); b.Loop(); {
		if lease, err := l.Mutex("invoice:00000042").Lock(ctx); err != nil || lease.Unlock() != nil {
			b.Fatal(err)
		}
	}
}
