package inspect

import (
	"math"
	"reflect"
	"slices"
	"strconv"
)

// Diff returns copies of two pictures in which what differs is marked as changed. Figures of one
// kind are paired in order, and their groups, rows or nodes by likeness, so an insertion marks
// only itself and what it really altered. Labels and captions are not compared.
func Diff(before, after Picture) (Picture, Picture) {
	facts := [2][]item{before.detachFacts(), after.detachFacts()}
	markItems(facts[0], facts[1])

	before.Figures, after.Figures = slices.Clone(before.Figures), slices.Clone(after.Figures)
	unpaired := map[reflect.Type][][]item{}
	for i, f := range before.Figures {
		var items []item
		before.Figures[i], items = f.parts()
		kind := reflect.TypeOf(before.Figures[i])
		unpaired[kind] = append(unpaired[kind], items)
	}
	for i, f := range after.Figures {
		var items []item
		after.Figures[i], items = f.parts()
		// A figure with no counterpart stays unmarked: to highlight all of it would say nothing.
		if kind := reflect.TypeOf(after.Figures[i]); len(unpaired[kind]) > 0 {
			markItems(unpaired[kind][0], items)
			unpaired[kind] = unpaired[kind][1:]
		}
	}
	return before, after
}

// item is a group, row or node.
type item struct {
	name  string // helps to pair it
	spots []spot
}

// spot is the least thing that can be highlighted.
type spot struct {
	content string
	weight  int // what its being equal says about its item
	changed *bool
}

func (c *Cell) spot() spot {
	s := spot{c.Text + "\x00" + c.Note, 2, &c.Changed}
	switch c.Tone {
	case Data:
		s.weight = 16
	case Gap:
		s.content = "" // it counts what is not shown, which is no change to see
	case Spare:
		s.weight = 1
	default:
	}
	return s
}

// detach gives the owner of cells a copy of its own, and returns that as an item.
func detach(name string, cells *[]Cell) item {
	*cells = slices.Clone(*cells)
	it := item{name: name}
	for i := range *cells {
		it.spots = append(it.spots, (*cells)[i].spot())
	}
	return it
}

// detachEach is detach for a slice whose elements are an item each.
func detachEach[T any](all *[]T, itemOf func(*T) item) (items []item) {
	*all = slices.Clone(*all)
	for i := range *all {
		items = append(items, itemOf(&(*all)[i]))
	}
	return items
}

func (p *Picture) detachFacts() []item {
	return detachEach(&p.Facts, func(f *Fact) item { return item{f.Name, []spot{{f.Name + "\x00" + f.Value, 1, &f.Changed}}} })
}

func (f Strip) parts() (Figure, []item) {
	items := detachEach(&f.Groups, func(g *Group) item { return detach("", &g.Cells) })
	return f, items
}

func (f Slots) parts() (Figure, []item) {
	items := detachEach(&f.Rows, func(g *Group) item { return detach(g.Label, &g.Cells) })
	return f, items
}

func (f Table) parts() (Figure, []item) {
	items := detachEach(&f.Rows, func(row *[]Cell) item { return detach("", row) })
	return f, items
}

func (f Lanes) parts() (Figure, []item) {
	items := detachEach(&f.Towers, func(t *Tower) item {
		return item{t.Text, append([]spot{t.spot()}, detach("", &t.Links).spots...)}
	})
	return f, items
}

func (f Tree) parts() (Figure, []item) {
	items := detachEach(&f.Nodes, func(n *Node) item { return item{n.Text, []spot{n.spot()}} })
	return f, items
}

func (f Bars) parts() (Figure, []item) {
	items := detachEach(&f.Bars, func(b *Bar) item {
		return item{b.Text, []spot{{b.inline() + exactly(b.Value), 1, &b.Changed}}}
	})
	return f, items
}

func (f Grid) parts() (Figure, []item) {
	items := detachEach(&f.Rows, func(row *GridRow) item {
		row.Dots = slices.Clone(row.Dots)
		it := item{name: row.Label}
		for i := range row.Dots {
			it.spots = append(it.spots, spot{exactly(row.Dots[i].Shade), 0, &row.Dots[i].Changed})
		}
		return it
	})
	return f, items
}

func exactly(x float64) string { return strconv.FormatUint(math.Float64bits(x), 32) }

func likeness(a, b item) int {
	const named = 1 << 10
	score := 1 // two that share nothing are still better compared than both marked whole
	if a.name != "" && a.name == b.name {
		score += named
	}
	for i := range min(len(a.spots), len(b.spots)) {
		if a.spots[i].content == b.spots[i].content {
			score += a.spots[i].weight
		}
	}
	return score
}

// markItems pairs the items in order, for the greatest likeness in all, and marks the differences.
func markItems(a, b []item) {
	const most = 256 // pairing is quadratic, so a longer figure is taken in stretches
	for len(a) > most || len(b) > most {
		i, k := min(len(a), most), min(len(b), most)
		markItems(a[:i], b[:k])
		a, b = a[i:], b[k:]
	}
	best := make([][]int, len(a)+1) // for a[i:] and b[k:]
	for i := len(a); i >= 0; i-- {
		best[i] = make([]int, len(b)+1)
		for k := len(b) - 1; k >= 0 && i < len(a); k-- {
			best[i][k] = max(best[i+1][k], best[i][k+1], best[i+1][k+1]+likeness(a[i], b[k]))
		}
	}
	for i, k := 0, 0; i < len(a) || k < len(b); {
		switch {
		case i < len(a) && k < len(b) && best[i][k] == best[i+1][k+1]+likeness(a[i], b[k]):
			markSpots(a[i].spots, b[k].spots)
			markSpots(b[k].spots, a[i].spots)
			i, k = i+1, k+1
		case i < len(a) && best[i][k] == best[i+1][k]:
			markSpots(a[i].spots, nil)
			i++
		default:
			markSpots(b[k].spots, nil)
			k++
		}
	}
}

func markSpots(these, others []spot) {
	for i, s := range these {
		if s.content != "" && (i >= len(others) || s.content != others[i].content) {
			*s.changed = true
		}
	}
}
