package inspect

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file has the arrangements that the renderers share. Widths are in terminal columns.

func (t Tone) known() Tone {
	if t > Gap {
		return Plain
	}
	return t
}

func (c Cell) width() int { return max(width(c.Text), width(c.Note)) }

// inline joins a cell's two lines.
func (c Cell) inline() string {
	if c.Text == "" || c.Note == "" {
		return c.Text + c.Note
	}
	return c.Text + " " + c.Note
}

// piece is a group, or as much of one as fits a line.
type piece struct {
	Group
	widths []int // of each cell's text
	joined bool  // an arrow leads to it
}

// boxMargin is what a cell takes besides its text: a wall and two spaces.
const boxMargin = 3

func (p *piece) width() int { return sum(p.widths) + boxMargin*len(p.widths) + 1 }

// lines wraps a strip.
func (f Strip) lines(room int) (lines [][]piece) {
	const arrow = 3
	used := room
	for i, g := range f.Groups {
		for k, p := range g.pieces(room - arrow) {
			need := p.width()
			if p.joined = f.Linked && i > 0 && k == 0; p.joined {
				need += arrow
			}
			if used += need; used > room {
				lines, used = append(lines, nil), need
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], p)
		}
	}
	return lines
}

func (g Group) pieces(room int) []piece {
	most := room - boxMargin - 1
	pieces := []piece{{Group: Group{Label: clip(g.Label, most)}}}
	if len(g.Cells) == 0 {
		g.Cells = []Cell{{}}
	}
	for _, c := range g.Cells {
		c.Text, c.Note = clip(c.Text, most), clip(c.Note, most)
		if p := pieces[len(pieces)-1]; p.width()+c.width()+boxMargin > room {
			pieces = append(pieces, piece{})
		}
		p := &pieces[len(pieces)-1]
		p.Cells, p.widths = append(p.Cells, c), append(p.widths, c.width())
	}
	first := &pieces[0]
	first.widths[len(first.widths)-1] += max(width(first.Label)+2-first.width(), 0)
	return pieces
}

func hasNotes(cells []Cell) bool {
	return slices.ContainsFunc(cells, func(c Cell) bool { return c.Note != "" })
}

func notesIn(line []piece) bool {
	return slices.ContainsFunc(line, func(p piece) bool { return hasNotes(p.Cells) })
}

// measure returns the width of the labels, the most cells in a row, and the width of a cell's text.
func (f Slots) measure(room, walls int) (labels, columns, each int) {
	const least = 5
	columns, each = 1, 1
	for _, row := range f.Rows {
		labels, columns = max(labels, width(row.Label)), max(columns, len(row.Cells))
	}
	for _, row := range f.Rows {
		for _, c := range row.Cells {
			if len(row.Cells) > 1 {
				each = max(each, c.width())
			} else {
				each = max(each, c.width()/columns+1)
			}
		}
	}
	return labels, columns, min(each, max((room-labels-2)/columns-walls, least))
}

func (f Lanes) height() (levels int) {
	for _, t := range f.Towers {
		levels = max(levels, len(t.Links))
	}
	return levels
}

// target returns the tower that a link of tower i leads to.
func (f Lanes) target(i, level int) int {
	for i++; i < len(f.Towers)-1 && len(f.Towers[i].Links) <= level; {
		i++
	}
	return min(i, len(f.Towers)-1)
}

// kin is a node's place in its tree.
type kin struct {
	parent int // -1 for a root
	depth  int
	last   bool // of its parent's children
}

func (f Tree) family() []kin {
	family := make([]kin, len(f.Nodes))
	var path []int
	for i, n := range f.Nodes {
		for len(path) > 0 && f.Nodes[path[len(path)-1]].Depth >= n.Depth {
			family[path[len(path)-1]].last = len(path) > 1 && f.Nodes[path[len(path)-2]].Depth >= n.Depth
			path = path[:len(path)-1]
		}
		if family[i] = (kin{-1, len(path), true}); len(path) > 0 {
			family[i].parent = path[len(path)-1]
		}
		path = append(path, i)
	}
	return family
}

// grid returns the header, if there is one, and the rows, all of one length, and each column's width.
func (f Table) grid() (rows [][]Cell, widths []int) {
	if len(f.Header) > 0 {
		rows = append(rows, mapped(f.Header, func(s string) Cell { return Cell{Text: s} }))
	}
	rows = append(rows, f.Rows...)
	for _, row := range rows {
		widths = append(widths, make([]int, max(len(row)-len(widths), 0))...)
		for i, c := range row {
			widths[i] = max(widths[i], width(c.inline()))
		}
	}
	for i, row := range rows {
		rows[i] = slices.Concat(row, make([]Cell, len(widths)-len(row)))
	}
	return rows, widths
}

// numeric reports, for each column, whether it reads better aligned to the right.
func (f Table) numeric(columns int) []bool {
	numeric := slices.Repeat([]bool{true}, columns)
	for _, row := range f.Rows {
		for i, c := range row {
			digits := strings.TrimLeft(c.Text, "+-")
			numeric[i] = numeric[i] && (digits == "" || digits[0] >= '0' && digits[0] <= '9')
		}
	}
	return numeric
}

func (b Bar) note() string { return cmp.Or(b.Note, strconv.FormatFloat(b.Value, 'f', -1, 64)) }

// measure returns the widths of the texts and the notes, and each bar's share of the longest.
func (f Bars) measure() (texts, notes int, shares []float64) {
	most := 0.0
	for _, b := range f.Bars {
		texts, notes = max(texts, width(b.Text)), max(notes, width(b.note()))
		if b.Value > most && !math.IsInf(b.Value, 1) {
			most = b.Value
		}
	}
	return texts, notes, mapped(f.Bars, func(b Bar) float64 { return unit(b.Value / most) })
}

// labels returns the width of the labels that have dots beside them.
func (f Grid) labels() (n int) {
	for _, row := range f.Rows {
		if len(row.Dots) > 0 {
			n = max(n, width(row.Label))
		}
	}
	return n
}

// unit brings any number, NaN too, between 0 and 1.
func unit(x float64) float64 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

// steps scales a share to a whole number up to n, which is 0 only for nothing.
func steps(share float64, n int) int { return int(math.Ceil(unit(share) * float64(n))) }

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func mapped[A, B any](from []A, fn func(A) B) []B {
	to := make([]B, len(from))
	for i, a := range from {
		to[i] = fn(a)
	}
	return to
}
