package inspect

import (
	"cmp"
	"strconv"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/stream"
)

// Stream draws a stream's tree, its nodes, the start of the first node, and its consumer groups.
func Stream(s *stream.Stream) Picture {
	l := s.Excerpt(ends / 2)
	p := Picture{Title: "stream", Facts: []Fact{
		fact("entries", s.Len()), fact("nodes", len(l.Nodes)+l.Skipped), {Name: "last ID", Value: s.LastID().String()}, fact("groups", l.Groups),
	}}
	if len(l.Nodes) > 0 {
		nodes := mapped(l.Nodes, func(n stream.NodeLayout) Group {
			return group("base "+n.Base.String(), Cell{
				Text: number(n.Live) + " live, " + number(n.Deleted) + " deleted", Note: "listpack, " + number(n.Pack.Size) + " B", Tone: Data,
			})
		})
		p.Figures = []Figure{
			raxTree("The tree's keys are the nodes' base IDs, as 16 bytes", l.Tree, func(label string) string { return cmp.Or(hex([]byte(label)), "root") }),
			Strip{Caption: "Nodes", Groups: withGap(nodes, l.Skipped, group("", gap(l.Skipped)))},
			Strip{Caption: "The elements of the first node", Groups: streamRows(l.Nodes[0])},
		}
	}
	if l.Groups > 0 {
		p.Figures = append(p.Figures, consumerGroups(s, l.Groups))
	}
	return p
}

// elements reads the start of a node's listpack. Past the end of the excerpt it adds no cells.
type elements struct {
	due   []listpack.EntryLayout
	cells []Cell
	shown int
}

func (r *elements) take(note string, tone Tone) (n int64) {
	if len(r.due) == 0 {
		return 0
	}
	e := r.due[0]
	c := Cell{Text: e.Value, Note: note, Tone: tone}
	if e.Encoding[0] == 's' {
		c.Text = quote(e.Value, mostText)
	}
	r.due, r.cells, r.shown = r.due[1:], append(r.cells, c), r.shown+1
	n, _ = strconv.ParseInt(e.Value, 10, 64) // only the numbers among them are used
	return n
}

func (r *elements) repeat(n int64, notes ...string) {
	for ; n > 0 && len(r.due) > 0; n-- {
		for _, note := range notes {
			r.take(note, Data)
		}
	}
}

func (r *elements) group(label string) Group {
	g := Group{label, r.cells}
	r.cells = nil
	return g
}

func streamRows(n stream.NodeLayout) []Group {
	const deleted, sameFields = 1, 2
	r := elements{due: n.Pack.Entries}
	if n.Pack.Skipped > 0 {
		r.due = r.due[:len(r.due)/2]
	}
	r.take("live", Meta)
	r.take("deleted", Meta)
	fields := r.take("fields", Meta)
	r.repeat(fields, "field")
	r.take("end", Meta)
	rows := []Group{r.group("header")}
	for len(r.due) >= 3 && len(rows) <= ends {
		flags := r.take("flags", Meta)
		label := stream.ID{Ms: n.Base.Ms + uint64(r.take("+ms", Meta)), Seq: n.Base.Seq + uint64(r.take("+seq", Meta))}.String()
		if flags&deleted != 0 {
			label, r.cells[0].Tone = label+", deleted", Special
		}
		if flags&sameFields != 0 {
			r.repeat(fields, "value")
		} else {
			r.repeat(r.take("fields", Meta), "field", "value")
		}
		r.take("back", Link)
		rows = append(rows, r.group(label))
	}
	return append(rows, gapRow(len(n.Pack.Entries)+n.Pack.Skipped-r.shown)...)
}

func consumerGroups(s *stream.Stream, total int) Table {
	t := Table{Caption: "Consumer groups", Header: []string{"group", "last delivered", "consumers", "pending"}}
	for g := range s.Groups() {
		if len(t.Rows) == ends {
			t.Rows = append(t.Rows, []Cell{gap(total - ends)})
			break
		}
		info := g.Info()
		t.Rows = append(t.Rows, []Cell{
			{Text: quote(info.Name, mostKey), Tone: Data}, {Text: info.LastID.String()}, {Text: number(info.Consumers)}, {Text: number(info.Pending)},
		})
	}
	return t
}
