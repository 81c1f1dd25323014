package persist_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

func BenchmarkReplay(b *testing.B) {
	const commands = 1_000_000
	dir, opts := b.TempDir(), persist.Options{RewriteRule: &persist.RewriteRule{}}
	db, err := persist.Open(dir, opts)
	require.NoError(b, err)
	require.NoError(b, db.Batch(func(db *store.DB) (err error) {
		for i := 0; i < commands && err == nil; i++ {
			err = db.Set(fmt.Sprintf("key:%012d", i), "0123456789abcdef0123456789abcdef", 0)
		}
		return err
	}))
	require.NoError(b, db.Close())
	for b.Loop() {
		db, err := persist.Open(dir, opts)
		require.NoError(b, err)
		require.NoError(b, db.Close())
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/commands, "ns/command")
}
