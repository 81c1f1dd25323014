package command_test

import (
	"strings"
	"testing"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// BenchmarkDo shows the cost of dispatch. The bench module times every command beside Redis.
func BenchmarkDo(b *testing.B) {
	for _, line := range []string{"GET k", "SET k v", "INCR n", "MGET k n none", "HSET h f v", "LRANGE l 0 -1"} {
		b.Run(line, func(b *testing.B) {
			s := newSite(b, store.Options{})
			s.visit("SET k v", "RPUSH l a b c d")
			b.ReportAllocs()
			for ctx, args := b.Context(), strings.Fields(line); b.Loop(); {
				if _, err := command.Do(ctx, s.DB, args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
