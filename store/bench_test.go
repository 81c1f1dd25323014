package store_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/marrow/marrow/store"
)

// BenchmarkStrings times the store alone. The bench module sets it beside its peers.
func BenchmarkStrings(b *testing.B) {
	value := strings.Repeat("v", 32)
	for _, n := range []int{10_000, 1_000_000} {
		// Keys in random order, laid end to end so that fetching the next one costs nothing.
		const keyLen, requests = 16, 1 << 22
		stream := func(distinct int) func(i int) string {
			var all strings.Builder
			for range requests {
				fmt.Fprintf(&all, "key:%012d", rand.IntN(distinct))
			}
			text := all.String()
			return func(i int) string { return text[i%requests*keyLen:][:keyLen] }
		}
		var resident, churning func(int) string
		run := func(name string, ttl time.Duration, op func(db *store.DB, i int)) {
			b.Run(fmt.Sprintf("%s/keys=%d", name, n), func(b *testing.B) {
				if resident == nil {
					resident, churning = stream(n), stream(100*n)
				}
				db := open(b, store.Options{MaxKeys: n, Policy: store.Adaptive})
				for i := range n {
					must(0, db.Set(fmt.Sprintf("key:%012d", i), value, ttl))
				}
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					op(db, i)
				}
			})
		}
		get := func(db *store.DB, i int) { must(db.Get(resident(i))) }
		run("Get", 0, get)
		run("GetTTL", time.Hour, get)
		run("Set", 0, func(db *store.DB, i int) { must(0, db.Set(resident(i), value, 0)) })
		run("GetThenSet", 0, func(db *store.DB, i int) { get(db, i); must(0, db.Set(resident(i), value, 0)) })
		run("SetEvicting", 0, func(db *store.DB, i int) { must(0, db.Set(churning(i), value, 0)) })
		run("MGet4", 0, func(db *store.DB, i int) {
			must(db.MGet(resident(4*i), resident(4*i+1), resident(4*i+2), resident(4*i+3)))
		})
		run("Atomic", 0, func(db *store.DB, i int) {
			key := resident(i)
			must(0, db.Atomic([]string{key}, func(tx *store.Tx) error { return tx.Set(key, value, 0) }))
		})
		run("AtomicAll", 0, func(db *store.DB, i int) {
			must(0, db.AtomicAll(func(tx *store.Tx) error { return tx.Set(resident(i), value, 0) }))
		})
		run("MSet2", 0, func(db *store.DB, i int) { must(0, db.MSet(resident(2*i), value, resident(2*i+1), value)) })
	}
}
