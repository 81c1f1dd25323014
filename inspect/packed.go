package inspect

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/marrow/marrow/internal/excerpt"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/sds"
	"github.com/marrow/marrow/ziplist"
)

// SDS draws a string's header, bytes and spare room.
func SDS(s sds.String) Picture { return sdsPicture(s.Layout(), s.Bytes()) }

func sdsPicture(l sds.Layout, content []byte) Picture {
	p := Picture{Title: "sds", Facts: []Fact{fact("length", l.Len), fact("capacity", l.Cap), sizeFact("allocated", l.Allocated)}}
	if len(l.Header) == 0 {
		return p
	}
	n := len(l.Header) / 2
	header := []Cell{
		{Text: hex(l.Header[:n]), Note: "len " + number(l.Len), Tone: Meta},
		{Text: hex(l.Header[n : 2*n]), Note: "cap " + number(l.Cap), Tone: Meta},
		{Text: hex(l.Header[2*n:]), Note: l.Kind.String(), Tone: Meta},
	}
	if n == 0 {
		header = header[2:]
		header[0].Note += ", len " + number(l.Len)
	}
	p.Figures = []Figure{Strip{Groups: slices.Concat(
		[]Group{{"header", header}}, byteGroups(content),
		[]Group{group("end", Cell{Text: "00", Tone: Meta})}, spare(l.Cap-l.Len),
	)}}
	return p
}

// byteGroups shows both ends of a string, eight bytes to a cell.
func byteGroups(b []byte) (groups []Group) {
	const each, words = 8, 3
	total := (len(b) + each - 1) / each
	for i := range excerpt.Indexes(total, words) {
		word := b[i*each : min(i*each+each, len(b))]
		groups = append(groups, group("@"+number(i*each), Cell{Text: hex(word), Note: quote(mem.String(word), each), Tone: Data}))
	}
	skipped := excerpt.Skipped(total, words) * each
	return withGap(groups, skipped, group("", gap(skipped)))
}

// Intset draws a set's bytes.
func Intset(s *intset.Set) Picture {
	const header = 8
	b, each := s.Bytes(), s.Width()
	var members []Group
	for i := range excerpt.Indexes(s.Len(), ends) {
		n, _ := s.Get(i)
		members = append(members, group("#"+number(i), Cell{Text: hex(b[header+i*each:][:each]), Note: strconv.FormatInt(n, 10), Tone: Data}))
	}
	skipped := excerpt.Skipped(s.Len(), ends)
	return Picture{
		Title: "intset",
		Facts: []Fact{fact("members", s.Len()), sizeFact("width", each), sizeFact("size", len(b))},
		Figures: []Figure{Strip{Groups: slices.Concat(
			[]Group{group("header",
				Cell{Text: hex(b[:4]), Note: "width " + number(each), Tone: Meta},
				Cell{Text: hex(b[4:header]), Note: "count " + number(s.Len()), Tone: Meta})},
			withGap(members, skipped, group("", gap(skipped))), spare(cap(b)-len(b)),
		)}},
	}
}

// Listpack draws a list's bytes: each entry's tag, text and backlen.
func Listpack(l *listpack.List) Picture { return listpackPicture(l) }

// listpackPicture labels the entries with roles, in turn, if there are any.
func listpackPicture(list *listpack.List, roles ...string) Picture {
	n := ends
	if len(roles) > 0 {
		n -= ends % len(roles)
	}
	l, b := list.Excerpt(n), list.Bytes()
	entries := make([]Group, len(l.Entries))
	for i, e := range l.Entries {
		index := indexOf(i, len(entries), l.Skipped)
		name := "#" + number(index)
		if len(roles) > 0 {
			name = roles[index%len(roles)] + " " + number(index/len(roles))
		}
		at := b[e.Offset:]
		entries[i] = Group{name + " @" + number(e.Offset), append(
			entryCells(at[:e.Head], at[e.Head:][:e.Text], e.Encoding, e.Value),
			Cell{Text: hex(at[e.Head+e.Text:][:e.Backlen]), Note: "←" + number(e.Head+e.Text), Tone: Link},
		)}
	}
	return packedList("listpack", b, l.Capacity, entries, l.Skipped)
}

// Ziplist draws a list's bytes: each entry's prevlen, tag and text. A five-byte prevlen stands out.
func Ziplist(list *ziplist.List) Picture {
	l, b := list.Excerpt(ends), list.Bytes()
	entries := make([]Group, len(l.Entries))
	for i, e := range l.Entries {
		at := b[e.Offset:]
		prevlen := Cell{Text: hex(at[:e.Prevlen]), Note: "←" + number(e.PrevSize), Tone: Link}
		if e.Prevlen > 1 {
			prevlen.Tone = Special
		}
		at = at[e.Prevlen:]
		entries[i] = Group{
			fmt.Sprintf("#%s @%s", number(indexOf(i, len(entries), l.Skipped)), number(e.Offset)),
			append([]Cell{prevlen}, entryCells(at[:e.Head], at[e.Head:][:e.Text], e.Encoding, e.Value)...),
		}
	}
	p := packedList("ziplist", b, l.Capacity, entries, l.Skipped, Cell{Text: hex(b[4:8]), Note: "last @" + number(l.Tail), Tone: Meta})
	p.Facts = append(p.Facts, fact("last cascade", l.Cascade))
	return p
}

func entryCells(head, text []byte, encoding, value string) []Cell {
	if encoding[0] != 's' {
		return []Cell{{Text: hex(head), Note: encoding + " " + value, Tone: Data}}
	}
	tag := Cell{Text: hex(head), Note: encoding, Tone: Meta}
	if len(text) > mostBytes {
		tag.Note += " " + number(len(text))
	}
	if len(text) == 0 {
		return []Cell{tag}
	}
	return []Cell{tag, textCell(text)}
}

// packedList frames the entries of a listpack or, with its offset of the last one, a ziplist.
func packedList(title string, b []byte, capacity int, entries []Group, skipped int, offset ...Cell) Picture {
	total := len(entries) + skipped
	counted := Cell{Text: hex(b[4+4*len(offset):][:2]), Note: "count " + number(total), Tone: Meta}
	if counted.Text == "ff ff" {
		counted.Note = "too many"
	}
	header := slices.Concat([]Cell{{Text: hex(b[:4]), Note: "size " + number(len(b)), Tone: Meta}}, offset, []Cell{counted})
	return Picture{
		Title: title,
		Facts: []Fact{fact("entries", total), sizeFact("size", len(b))},
		Figures: []Figure{Strip{Groups: slices.Concat(
			[]Group{{"header", header}}, withGap(entries, skipped, group("", gap(skipped))),
			[]Group{group("end", Cell{Text: hex(b[len(b)-1:]), Tone: Meta})}, spare(capacity-len(b)),
		)}},
	}
}
