package listpack_test

import (
	"fmt"
	"testing"

	"github.com/marrow/marrow/listpack"
)

// pairs returns a hash of n fields, where n is a power of two, and the fields.
func pairs(n int) (*listpack.List, []string) {
	l, fields := listpack.New(), make([]string, n)
	for i := range fields {
		fields[i] = fmt.Sprint("field:", i)
		l.Append(fields[i], fmt.Sprint("value:", i*i))
	}
	return l, fields
}

func BenchmarkSearch(b *testing.B) {
	for _, n := range []int{4, 8, 16, 128, 512} {
		l, fields := pairs(n)
		b.Run(fmt.Sprint("Find/", n), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				l.Find(l.First(), fields[i*37&(n-1)], 2)
			}
		})
		b.Run(fmt.Sprint("Lookup/", n), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				l.Lookup(fields[i*37&(n-1)], 2)
			}
		})
		b.Run(fmt.Sprint("Lookup/absent/", n), func(b *testing.B) {
			for b.Loop() {
				l.Lookup("field:no", 2)
			}
		})
	}
}

func BenchmarkReplace(b *testing.B) {
	l, _ := pairs(8)
	p := l.Seek(5)
	for b.Loop() {
		l.Replace(p, "another")
	}
}

func BenchmarkAppendDelete(b *testing.B) {
	l, _ := pairs(8)
	for b.Loop() {
		l.Append("another")
		l.Delete(l.Last(), 1)
	}
}

func BenchmarkAll(b *testing.B) {
	l, _ := pairs(128)
	for b.Loop() {
		l.All()(func(listpack.Entry) bool { return true })
	}
}
