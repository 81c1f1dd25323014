package command_test

import (
	"strings"
	"testing"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// BenchmarkDo shows the cost of dispatch. The bench module times every command beside Redis.
func BenchmarkDo(b *testing.B) {
	for _, line := range []string{"GET k", "SET k v", "INCR n", "MGET k n none", "HSET h f v", "LRANGE l 0 -1", "SET k v EX 100"} {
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

func BenchmarkExec(b *testing.B) {
	conn, ctx := command.New(newSite(b, store.Options{}).DB).Conn(), b.Context()
	defer conn.Close()
	calls := [][]string{{"MULTI"}, {"INCR", "n"}, {"SET", "k", "v"}, {"EXEC"}}
	b.ReportAllocs()
	for b.Loop() {
		for _, args := range calls {
			if _, err := conn.Do(ctx, args...); err != nil {
				b.Fatal(err)
			}
		}
	}
}
