package explain

import (
	"bytes"
	"slices"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/ziplist"
)

func teachCascade(l *Lesson) error {
	// Find the longest value whose entry a one-byte prevlen can describe.
	var edge string
	for ziplist.New(edge+"x", "").Layout().Entries[1].Prevlen == 1 {
		edge += "x"
	}
	values := each([]string{"a", "b", "c"}, func(letter string) string { return strings.Repeat(letter, len(edge)) })
	large := strings.Repeat("N", len(edge)+1)

	cascadeInZiplist(l, values, large)
	cascadeInListpack(l.step("A listpack entry describes only itself"), values, large)
	cascadeAtScale(l.step("The cost grows with the list"), edge, large)
	l.Redis = "Both formats are Redis's, byte for byte. Like Redis since version 7, marrow keeps values in listpacks, " +
		"and reads ziplists only from old files."
	return nil
}

func cascadeInZiplist(l *Lesson, values []string, large string) {
	z := ziplist.New(values...)
	old := z.Layout()
	s := l.step("A ziplist entry describes its neighbour")
	s.show(inspect.Ziplist(z))
	s.Notice = english.Sprintf("Each entry starts with a prevlen, the size of the entry before it, so that the list can be walked backward. "+
		"These entries take %d bytes, the most that a one-byte prevlen can say.", old.Entries[1].PrevSize)

	s = l.step("One insertion rewrites every entry")
	s.watch(func() inspect.Picture { return inspect.Ziplist(z) }, func() { z.Insert(z.First(), large) })
	next := z.Layout().Entries[1]
	s.Notice = english.Sprintf("A new first entry takes %d bytes, so the next prevlen widens to %d bytes. "+
		"That puts its own entry over the limit, and so on: all %d old entries are rewritten.", next.PrevSize, next.Prevlen, z.Cascade())
	s.measure(cost("Entries rewritten", whole, z.Cascade()), cost("Bytes added", whole, z.Size()-old.Size))
}

func cascadeInListpack(s *Step, values []string, large string) {
	p := listpack.New(values...)
	old := p.Clone()
	s.watch(func() inspect.Picture { return inspect.Listpack(p) }, func() { p.Insert(p.First(), large) })
	s.Notice = "A listpack entry ends with a backlen, its own size, which serves as well for walking backward. " +
		"The same insertion shifts the old entries along and changes none of their bytes."
	s.measure(cost("Entries rewritten", whole, rewritten(&old, p)), cost("Bytes added", whole, p.Size()-old.Size()))
}

// rewritten counts the entries whose bytes differ after an insertion at the front.
func rewritten(before, after *listpack.List) (n int) {
	stored := func(l *listpack.List, e listpack.EntryLayout) []byte {
		return l.Bytes()[e.Offset:][:e.Head+e.Text+e.Backlen]
	}
	moved := after.Layout().Entries[1:]
	for i, e := range before.Layout().Entries {
		if !bytes.Equal(stored(before, e), stored(after, moved[i])) {
			n++
		}
	}
	return n
}

func cascadeAtScale(s *Step, edge, large string) {
	const entries, margin = 1000, 4
	column := func(name string, rewritten, added int, elapsed float64) {
		s.compare(name, cost("Entries rewritten", whole, rewritten), cost("Bytes added", whole, added), cost("Time to insert", nanos, elapsed))
	}
	for _, value := range []string{edge, edge[margin:]} {
		old := ziplist.New(slices.Repeat([]string{value}, entries)...)
		var z ziplist.List
		elapsed := timeOnce(func() func() {
			z = old.Clone()
			return func() { z.Insert(z.First(), large) }
		})
		column(english.Sprintf("ziplist, %d B", len(value)), z.Cascade(), z.Size()-old.Size(), elapsed)
	}
	old := listpack.New(slices.Repeat([]string{edge}, entries)...)
	var p listpack.List
	elapsed := timeOnce(func() func() {
		p = old.Clone()
		return func() { p.Insert(p.First(), large) }
	})
	column(english.Sprintf("listpack, %d B", len(edge)), rewritten(old, &p), p.Size()-old.Size(), elapsed)
	s.Notice = english.Sprintf("Here is that insertion before %d values of %d bytes. With values of %d the cascade stops at the first, "+
		"which makes it rare and hard to foresee. Both formats still shift all their bytes.", entries, len(edge), len(edge)-margin)
}
