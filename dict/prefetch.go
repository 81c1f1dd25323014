package dict

import (
	"runtime"

	"github.com/marrow/marrow/internal/mem"
)

// Prefetch starts loading the buckets where searches for these hashes begin. Before a few dozen
// searches or insertions in a table that outgrows the cache, it makes their misses overlap.
func (t *Table[E]) Prefetch(hashes []uint64) {
	for _, hash := range hashes {
		a := t.arrayOf(position(hash))
		a.at(a.home(position(hash))).prefetch()
	}
}

// PrefetchBucket starts loading [Table.Bucket] i into the processor's cache.
func (t *Table[E]) PrefetchBucket(i int) {
	a, i := t.bucketOf(i)
	a.at(i).prefetch()
}

func (b *bucket[E]) prefetch() {
	if b != nil {
		mem.Prefetch(b)
		runtime.KeepAlive(b.tags) // which loads the first line
	}
}
