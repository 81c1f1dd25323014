package inspect

import (
	"slices"
	"strconv"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/zset"
)

// Quicklist draws a list's nodes, with the first and last item of those that are not compressed.
func Quicklist(l *quicklist.List) Picture { return quicklistPicture(l.Excerpt(ends), l.Len()) }

func quicklistPicture(l quicklist.Layout, items int) Picture {
	nodes := make([]Group, len(l.Nodes))
	for i, n := range l.Nodes {
		kind, c := "listpack", Cell{Text: quote(n.First, mostText), Note: count(n.Len, "item") + ", " + number(n.Size) + " B", Tone: Data}
		if n.Plain {
			kind = "plain"
		}
		switch {
		case n.Compressed:
			c.Text, c.Tone = "LZF, "+number(n.StoredSize)+" B", Special
		case n.Len == 2:
			c.Text += " " + quote(n.Last, mostText)
		case n.Len > 2:
			c.Text += " … " + quote(n.Last, mostText)
		}
		nodes[i] = group("#"+number(indexOf(i, len(nodes), l.Skipped))+" "+kind, c)
	}
	fill := count(l.Fill.MaxSize(), "byte")
	if l.Fill >= 0 {
		fill = count(l.Fill.MaxLen(), "item")
	}
	return Picture{
		Title:   "quicklist",
		Facts:   []Fact{fact("items", items), fact("nodes", len(nodes)+l.Skipped), {Name: "fill", Value: fill}, fact("compress depth", l.CompressDepth)},
		Figures: []Figure{Strip{Groups: withGap(nodes, l.Skipped, group("", gap(l.Skipped))), Linked: true}},
	}
}

// Skiplist draws a list's nodes, with the span of each link.
func Skiplist(l *skiplist.List) Picture { return skiplistPicture(l.Excerpt(ends)) }

func skiplistPicture(l skiplist.Layout) Picture {
	links := func(spans []int) []Cell {
		return mapped(spans, func(span int) Cell { return Cell{Text: number(span), Tone: Link} })
	}
	towers := mapped(l.Nodes, func(n skiplist.NodeLayout) Tower { return Tower{block(n), links(n.Spans)} })
	hidden := Tower{gap(l.Skipped), slices.Repeat([]Cell{{Tone: Gap}}, skippedHeight(l))}
	return Picture{
		Title: "skiplist",
		Facts: []Fact{fact("entries", l.Len), fact("nodes", len(l.Nodes)+l.Skipped), fact("levels", len(l.Head)), fact("block size", l.BlockSize)},
		Figures: []Figure{Lanes{Caption: "A link's span counts the entries that it passes", Towers: slices.Concat(
			[]Tower{{Cell{Text: "head", Tone: Meta}, links(l.Head)}}, withGap(towers, l.Skipped, hidden), []Tower{{Cell: Cell{Text: "end", Tone: Meta}}},
		)}},
	}
}

func block(n skiplist.NodeLayout) Cell {
	score := func(i int) string { return strconv.FormatFloat(n.Scores[i], 'g', 15, 64) }
	c := Cell{Text: bare(n.Members[0], mostText), Note: score(0), Tone: Data}
	if last := len(n.Members) - 1; last > 0 {
		c.Text += " … " + bare(n.Members[last], mostText)
		c.Note += " … " + score(last)
	}
	return c
}

// skippedHeight returns the height of the tallest node that is left out: some link before the gap leads into it.
func skippedHeight(l skiplist.Layout) (height int) {
	half, end := len(l.Nodes)/2, l.Len
	for _, n := range l.Nodes[half:] {
		end -= len(n.Members)
	}
	reach, rank := slices.Clone(l.Head), 0
	for _, n := range l.Nodes[:half] {
		for level, span := range n.Spans {
			reach[level] = rank + span
		}
		rank += len(n.Members)
	}
	for height < len(reach) && reach[height] < end {
		height++
	}
	return height
}

// ZSet draws a sorted set's skip list and its hash table.
func ZSet(s *zset.Set) Picture { return zsetPicture(s.Excerpt(ends)) }

func zsetPicture(l zset.Layout) Picture {
	p := skiplistPicture(l.List)
	table := tablePicture(l.Table, func(slot dict.Slot) Cell { return Cell{Text: bare(l.Members[slot], mostKey)} })
	p.Title = "zset"
	p.Facts = append(p.Facts, table.Facts[1:]...) // both count the entries
	p.Figures = append(p.Figures, table.Figures...)
	return p
}

// Rax draws a tree's nodes. A key is the labels on the path to a node that is marked as one.
func Rax[V any](t *rax.Tree[V]) Picture {
	return Picture{
		Title:   "rax",
		Facts:   []Fact{fact("keys", t.Len())},
		Figures: []Figure{raxTree("", t.Excerpt(ends), func(label string) string { return quote(label, mostKey) })},
	}
}

func raxTree(caption string, l rax.Layout, show func(label string) string) Tree {
	return Tree{caption, mapped(l.Nodes, func(n rax.NodeLayout) Node {
		switch {
		case n.Skipped > 0:
			return Node{gap(n.Skipped), n.Depth}
		case n.IsKey:
			return Node{Cell{Text: show(n.Label), Note: "key", Tone: Data}, n.Depth}
		}
		return Node{Cell{Text: show(n.Label), Tone: Meta}, n.Depth}
	})}
}
