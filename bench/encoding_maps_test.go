package bench

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/armon/go-radix"
	"github.com/tidwall/btree"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/skiplist"
)

func BenchmarkIntset(b *testing.B)   { benchmarkStructure(b, intsetImpls) }
func BenchmarkDict(b *testing.B)     { benchmarkStructure(b, dictImpls) }
func BenchmarkSkiplist(b *testing.B) { benchmarkStructure(b, skiplistImpls) }
func BenchmarkRax(b *testing.B)      { benchmarkStructure(b, raxImpls) }
func BenchmarkObject(b *testing.B)   { benchmarkStructure(b, objectImpls) }

func has[V any](_ V, ok bool) int { return one(ok) }

func total(all iter.Seq[int64]) (sum int) {
	for v := range all {
		sum += int(v)
	}
	return sum
}

func keyLengths[V any](all iter.Seq2[string, V]) (n int) {
	for key := range all {
		n += len(key)
	}
	return n
}

// The sets of integers hold the first even numbers.
var intsetImpls = []implementation{
	{"marrow", func(it items) operations {
		s := intset.New()
		it.each(func(i int, _ string) { s.Add(int64(2 * i)) })
		return operations{
			"contains":   func(i int) int { return one(s.Contains(int64(scatter(i, 2*it.n)))) },
			"add+remove": func(i int) int { v := int64(2*it.index(i) + 1); s.Add(v); return one(s.Remove(v)) },
			"walk":       func(int) int { return total(s.All()) },
		}
	}},
	{"slice", func(it items) operations {
		var s []int64
		add := func(v int64) {
			if at, ok := slices.BinarySearch(s, v); !ok {
				s = slices.Insert(s, at, v)
			}
		}
		it.each(func(i int, _ string) { add(int64(2 * i)) })
		return operations{
			"contains": func(i int) int { return has(slices.BinarySearch(s, int64(scatter(i, 2*it.n)))) },
			"add+remove": func(i int) int {
				v := int64(2*it.index(i) + 1)
				add(v)
				at, ok := slices.BinarySearch(s, v)
				s = slices.Delete(s, at, at+1)
				return one(ok)
			},
			"walk": func(int) int { return total(slices.Values(s)) },
		}
	}},
	{"map", func(it items) operations {
		s := map[int64]struct{}{}
		it.each(func(i int, _ string) { s[int64(2*i)] = struct{}{} })
		return operations{
			"contains":   func(i int) int { _, ok := s[int64(scatter(i, 2*it.n))]; return one(ok) },
			"add+remove": func(i int) int { v := int64(2*it.index(i) + 1); s[v] = struct{}{}; delete(s, v); return 1 },
			"walk":       func(int) int { return total(maps.Keys(s)) },
		}
	}},
}

// Neither of these copies its keys.
var dictImpls = []implementation{
	{"marrow", func(it items) operations {
		d := dict.New[string, int]()
		it.each(func(i int, key string) { d.Set(key, i) })
		return operations{
			"get":        func(i int) int { v, _ := d.Get(it.key(i)); return v },
			"miss":       func(i int) int { return has(d.Get(it.other(i))) },
			"set+delete": func(i int) int { d.Set(it.other(i), i); d.Delete(it.other(i)); return d.Len() },
			"walk":       func(int) int { return keyLengths(d.All()) },
		}
	}},
	{"map", func(it items) operations {
		d := map[string]int{}
		it.each(func(i int, key string) { d[key] = i })
		return operations{
			"get":        func(i int) int { return d[it.key(i)] },
			"miss":       func(i int) int { _, ok := d[it.other(i)]; return one(ok) },
			"set+delete": func(i int) int { d[it.other(i)] = i; delete(d, it.other(i)); return len(d) },
			"walk":       func(int) int { return keyLengths(maps.All(d)) },
		}
	}},
}

var skiplistImpls = []implementation{
	{"marrow", func(it items) operations {
		l := skiplist.New()
		it.each(func(i int, key string) { must(l.Insert(key, scoreOf(uint32(i)))) })
		return operations{
			"find":    func(i int) int { i = it.index(i); return has(l.Find(it.in.at(i), scoreOf(uint32(i)))) },
			"at-rank": func(i int) int { e, _ := l.At(it.index(i)); return int(e.Score()) },
			"insert+delete": func(i int) int {
				return one(l.Delete(must(l.Insert(it.other(i), scoreOf(uint32(it.n+i))))))
			},
			"walk": func(int) int { return keyLengths(l.All()) },
		}
	}},
	{"tidwall_btree", func(it items) operations {
		less := func(a, b object.Z) bool { return a.Score < b.Score || a.Score == b.Score && a.Member < b.Member }
		t := btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
		it.each(func(i int, key string) { t.Set(object.Z{Member: strings.Clone(key), Score: scoreOf(uint32(i))}) })
		return operations{
			"find": func(i int) int {
				i = it.index(i)
				return has(t.Get(object.Z{Member: it.in.at(i), Score: scoreOf(uint32(i))}))
			},
			"at-rank": func(i int) int { z, _ := t.GetAt(it.index(i)); return int(z.Score) },
			"insert+delete": func(i int) int {
				z := object.Z{Member: strings.Clone(it.other(i)), Score: scoreOf(uint32(it.n + i))}
				t.Set(z)
				return has(t.Delete(z))
			},
			"walk": func(int) (n int) {
				t.Scan(func(z object.Z) bool { n += len(z.Member); return true })
				return n
			},
		}
	}},
}

var raxImpls = []implementation{
	{"marrow", func(it items) operations {
		t := rax.New[int]()
		it.each(func(i int, key string) { t.Set(key, i) })
		return operations{
			"get":        func(i int) int { v, _ := t.Get(it.key(i)); return v },
			"set+delete": func(i int) int { t.Set(it.other(i), i); return one(t.Delete(it.other(i))) },
			"walk":       func(int) int { return keyLengths(t.All()) },
		}
	}},
	{"go_radix", func(it items) operations {
		t := radix.New()
		it.each(func(i int, key string) { t.Insert(strings.Clone(key), i) })
		return operations{
			"get":        func(i int) int { v, _ := t.Get(it.key(i)); return v.(int) },
			"set+delete": func(i int) int { t.Insert(strings.Clone(it.other(i)), i); return has(t.Delete(it.other(i))) },
			"walk": func(int) (n int) {
				t.Walk(func(key string, _ any) bool { n += len(key); return false })
				return n
			},
		}
	}},
	{"tidwall_btree", func(it items) operations {
		var t btree.Map[string, int]
		it.each(func(i int, key string) { t.Set(strings.Clone(key), i) })
		return operations{
			"get":        func(i int) int { v, _ := t.Get(it.key(i)); return v },
			"set+delete": func(i int) int { t.Set(strings.Clone(it.other(i)), i); return has(t.Delete(it.other(i))) },
			"walk":       func(int) int { return keyLengths(t.Scan) },
		}
	}},
}

// Each of these is a hash, a set and a list of the same items. The suite of package zset times sorted sets.
var objectImpls = []implementation{
	{"marrow", func(it items) operations {
		cfg := object.DefaultConfig()
		h, s, l := object.NewHash(cfg), object.NewSet(cfg), object.NewList(cfg)
		it.each(func(_ int, key string) { h.Set(key, key); s.Add(key); l.PushBack(key) })
		return operations{
			"hash:get":        func(i int) int { v, _ := h.Get(it.key(i)); return len(v) },
			"hash:set+delete": func(i int) int { h.Set(it.other(i), "value"); h.Delete(it.other(i)); return h.Len() },
			"set:contains":    func(i int) int { return one(s.Contains(it.key(i))) },
			"set:add+remove":  func(i int) int { s.Add(it.other(i)); s.Remove(it.other(i)); return s.Len() },
			"list:push+pop":   func(i int) int { l.PushBack(it.other(i)); v, _ := l.PopFront(); return len(v) },
			"walk":            func(int) int { return keyLengths(h.All()) + totalLength(s.All()) + totalLength(l.All()) },
		}
	}},
	{"builtin", func(it items) operations {
		h, s, l, own := map[string]string{}, map[string]struct{}{}, []string(nil), strings.Clone
		it.each(func(_ int, key string) { h[own(key)], s[own(key)], l = own(key), struct{}{}, append(l, own(key)) })
		return operations{
			"hash:get":        func(i int) int { return len(h[it.key(i)]) },
			"hash:set+delete": func(i int) int { h[own(it.other(i))] = own("value"); delete(h, it.other(i)); return len(h) },
			"set:contains":    func(i int) int { _, ok := s[it.key(i)]; return one(ok) },
			"set:add+remove":  func(i int) int { s[own(it.other(i))] = struct{}{}; delete(s, it.other(i)); return len(s) },
			"list:push+pop":   func(i int) int { v := l[0]; l = append(l[1:], own(it.other(i))); return len(v) },
			"walk": func(int) int {
				return keyLengths(maps.All(h)) + totalLength(maps.Keys(s)) + totalLength(slices.Values(l))
			},
		}
	}},
}
