package listpack

import "github.com/marrow/marrow/internal/excerpt"

// Layout describes a list's bytes, for drawing.
type Layout struct {
	Size, Capacity int
	Entries        []EntryLayout
	Skipped        int // entries that an excerpt leaves out of the middle
}

// EntryLayout describes one entry. Head, Text and Backlen are the sizes of its parts, in order.
// An integer lies wholly in the head.
type EntryLayout struct {
	Offset              int
	Head, Text, Backlen int
	Encoding            string // uint7, int13, int16, int24, int32, int64, str6, str12 or str32
	Value               string
}

// Layout returns a description that shares nothing with the list.
func (l *List) Layout() Layout { return l.Excerpt(excerpt.Whole) }

// Excerpt is [List.Layout] for only the first and last n entries, with values cut to 64 bytes.
func (l *List) Excerpt(n int) Layout {
	total := l.Len()
	layout := Layout{Size: l.Size(), Capacity: cap(l.b), Skipped: excerpt.Skipped(total, n)}
	for p := range excerpt.Walk(total, n, l.First(), l.Last(), l.Next, l.Prev) {
		e := l.At(p)
		_, head := e.head()
		names, value := strNames, e.text
		if e.isInt {
			names, value = intNames, e.String()
		}
		layout.Entries = append(layout.Entries, EntryLayout{
			Offset: int(p), Head: head, Text: len(e.text), Backlen: e.Size() - head - len(e.text),
			Encoding: names[head], Value: excerpt.Text(value, n),
		})
	}
	return layout
}

// The encodings, by the size of their head.
var (
	strNames = []string{1: "str6", 2: "str12", 5: "str32"}
	intNames = []string{1: "uint7", 2: "int13", 3: "int16", 4: "int24", 5: "int32", 9: "int64"}
)
