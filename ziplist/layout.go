package ziplist

import (
	"strconv"

	"github.com/marrow/marrow/internal/excerpt"
)

// Layout describes a list's bytes, for drawing.
type Layout struct {
	Size, Capacity int
	Tail           int // the header's offset of the last entry
	Cascade        int // see [List.Cascade]
	Entries        []EntryLayout
	Skipped        int // entries that an excerpt leaves out of the middle
}

// EntryLayout describes one entry. Prevlen, Head and Text are the sizes of its parts, in order.
// An integer lies wholly in the head.
type EntryLayout struct {
	Offset              int
	Prevlen, Head, Text int
	PrevSize            int    // the number that the prevlen holds
	Encoding            string // uint4, int8, int16, int24, int32, int64, str6, str14 or str32
	Value               string
}

// Layout returns a description that shares nothing with the list.
func (l *List) Layout() Layout { return l.Excerpt(excerpt.Whole) }

// Excerpt is [List.Layout] for only the first and last n entries, with values cut to 64 bytes.
func (l *List) Excerpt(n int) Layout {
	total := l.Len()
	layout := Layout{Size: l.Size(), Capacity: cap(l.b), Tail: max(int(l.Last()), headerSize), Cascade: l.widened, Skipped: excerpt.Skipped(total, n)}
	for p := range excerpt.Walk(total, n, l.First(), l.Last(), l.Next, l.Prev) {
		s, e := measure(l.b[p:]), l.At(p)
		value, isText := e.View()
		if !isText {
			value = e.String()
		}
		layout.Entries = append(layout.Entries, EntryLayout{
			Offset: int(p), Prevlen: s.prevlen, Head: s.head + s.data - len(e.text), Text: len(e.text),
			PrevSize: readPrevlen(l.b[p:]), Encoding: encodingName(s, e.isInt), Value: excerpt.Text(value, n),
		})
	}
	return layout
}

func encodingName(s shape, isInt bool) string {
	switch {
	case !isInt:
		return [...]string{1: "str6", 2: "str14", 5: "str32"}[s.head]
	case s.data == 0:
		return "uint4"
	}
	return "int" + strconv.Itoa(8*s.data)
}
