package bench

import (
	"container/list"
	"iter"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/sds"
	streams "github.com/marrow/marrow/stream"
	"github.com/marrow/marrow/ziplist"
)

func BenchmarkSDS(b *testing.B)       { benchmarkStructure(b, sdsImpls) }
func BenchmarkListpack(b *testing.B)  { benchmarkStructure(b, listpackImpls) }
func BenchmarkZiplist(b *testing.B)   { benchmarkStructure(b, ziplistImpls) }
func BenchmarkQuicklist(b *testing.B) { benchmarkStructure(b, quicklistImpls) }
func BenchmarkStream(b *testing.B)    { benchmarkStructure(b, streamImpls) }

// A baseline copies the strings that it keeps, as marrow's structures do.

var sdsImpls = []implementation{
	{"marrow", func(it items) operations {
		var s sds.String
		it.each(func(_ int, key string) { s.Append(key) })
		return operations{
			"overwrite": func(i int) int { return one(s.SetRange(it.index(i), it.other(i)) == nil) },
			"clone":     func(int) int { c := s.Clone(); return c.Len() },
		}
	}},
	{"slice", func(it items) operations {
		var s, kept []byte
		it.each(func(_ int, key string) { s = append(s, key...) })
		return operations{
			"overwrite": func(i int) int { return one(copy(s[it.index(i):], it.other(i)) > 0) },
			"clone":     func(int) int { kept = slices.Clone(s); return len(kept) },
		}
	}},
}

func totalLength(all iter.Seq[string]) (n int) {
	for s := range all {
		n += len(s)
	}
	return n
}

var packedBaseline = implementation{"slice", func(it items) operations {
	var l []string
	it.each(func(_ int, key string) { l = append(l, strings.Clone(key)) })
	return operations{
		"index": func(i int) int { return len(l[it.index(i)]) },
		"find":  func(i int) int { return one(slices.Contains(l, it.key(i))) },
		"insert+delete": func(i int) int {
			at := it.index(i)
			l = slices.Delete(slices.Insert(l, at, strings.Clone(it.other(i))), at, at+1)
			return len(l)
		},
		"walk": func(int) int { return totalLength(slices.Values(l)) },
	}
}}

var listpackImpls = []implementation{{"marrow", func(it items) operations {
	l := listpack.New()
	it.each(func(_ int, key string) { l.Append(key) })
	return operations{
		"index": func(i int) int { e, _ := l.Get(it.index(i)); return e.Len() },
		"find":  func(i int) int { return one(l.Find(l.First(), it.key(i), 1) != listpack.End) },
		"insert+delete": func(i int) int {
			at := l.Seek(it.index(i))
			l.Insert(at, it.other(i))
			l.Delete(at, 1)
			return it.n
		},
		"walk": func(int) (n int) {
			for e := range l.All() {
				n += e.Len()
			}
			return n
		},
	}
}}, packedBaseline}

var ziplistImpls = []implementation{{"marrow", func(it items) operations {
	l := ziplist.New()
	it.each(func(_ int, key string) { l.Append(key) })
	length := func(e ziplist.Entry) int { s, _ := e.View(); return len(s) }
	return operations{
		"index": func(i int) int { e, _ := l.Get(it.index(i)); return length(e) },
		"find":  func(i int) int { return one(l.Find(l.First(), it.key(i), 1) != ziplist.End) },
		"insert+delete": func(i int) int {
			at := l.Seek(it.index(i))
			l.Insert(at, it.other(i))
			l.Delete(at, 1)
			return it.n
		},
		"walk": func(int) (n int) {
			for e := range l.All() {
				n += length(e)
			}
			return n
		},
	}
}}, packedBaseline}

var quicklistImpls = []implementation{
	{"marrow", func(it items) operations {
		l := quicklist.New(-2, 0)
		it.each(func(_ int, key string) { l.PushBack(key) })
		return operations{
			"push+pop": func(i int) int { l.PushBack(it.other(i)); s, _ := l.PopFront(); return len(s) },
			"index":    func(i int) int { s, _ := l.Get(it.index(i)); return len(s) },
			"insert+delete": func(i int) int {
				l.Insert(it.index(i), it.other(i))
				return l.Delete(it.index(i), 1)
			},
			"walk": func(int) int { return totalLength(l.All()) },
		}
	}},
	{"container_list", func(it items) operations {
		l := list.New()
		it.each(func(_ int, key string) { l.PushBack(strings.Clone(key)) })
		at := func(index int) *list.Element {
			e, step := l.Front(), (*list.Element).Next
			if index > it.n/2 {
				e, step, index = l.Back(), (*list.Element).Prev, it.n-1-index
			}
			for range index {
				e = step(e)
			}
			return e
		}
		return operations{
			"push+pop": func(i int) int { l.PushBack(strings.Clone(it.other(i))); return len(l.Remove(l.Front()).(string)) },
			"index":    func(i int) int { return len(at(it.index(i)).Value.(string)) },
			"insert+delete": func(i int) int {
				l.InsertBefore(strings.Clone(it.other(i)), at(it.index(i)))
				return one(l.Remove(at(it.index(i))) != nil)
			},
			"walk": func(int) (n int) {
				for e := l.Front(); e != nil; e = e.Next() {
					n += len(e.Value.(string))
				}
				return n
			},
		}
	}},
}

func nthID(i int) streams.ID { return streams.ID{Ms: firstID + uint64(i)} }

var streamImpls = []implementation{
	{"marrow", func(it items) operations {
		s, first := streams.New(), 0
		it.each(func(i int, key string) { check(s.Add(nthID(i), "event", key)) })
		return operations{
			"add+trim": func(i int) int {
				check(s.Add(nthID(first+it.n), "event", it.other(i)))
				first++
				return s.Trim(streams.MaxLen(int64(it.n)))
			},
			"range=10": func(i int) int { return len(s.Range(nthID(first+it.index(i)), streams.MaxID(), 10)) },
			"walk": func(int) (n int) {
				for e := range s.All() {
					n += len(e.Values[1])
				}
				return n
			},
		}
	}},
	{"slice", func(it items) operations {
		var s, kept []streams.Entry
		add := func(i int, key string) {
			s = append(s, streams.Entry{ID: nthID(i), Values: []string{strings.Clone("event"), strings.Clone(key)}})
		}
		it.each(add)
		first := 0
		return operations{
			"add+trim": func(i int) int {
				add(first+it.n, it.other(i))
				s[0], s, first = streams.Entry{}, s[1:], first+1
				return 1
			},
			"range=10": func(i int) int {
				id := nthID(first + it.index(i))
				at := sort.Search(len(s), func(j int) bool { return !s[j].ID.Less(id) })
				kept = slices.Clone(s[at:min(at+10, len(s))])
				return len(kept)
			},
			"walk": func(int) (n int) {
				for _, e := range s {
					n += len(e.Values[1])
				}
				return n
			},
		}
	}},
}
