package inspect

import (
	"slices"
	"strconv"
	"strings"
)

func (f Strip) text(p *textPage) {
	for _, line := range f.lines(p.room) {
		row := func(arrow string, draw func(piece)) {
			for _, piece := range line {
				if piece.joined {
					p.styled(toneStyles[Link], arrow)
				}
				end := p.column + piece.width()
				draw(piece)
				p.tab(end)
			}
			p.end()
		}
		if slices.ContainsFunc(line, func(g piece) bool { return g.Label != "" }) {
			row("   ", func(g piece) { p.styled(faint, " "+g.Label) })
		}
		row("   ", func(g piece) { p.border(g, "┌", "┬", "┐", false) })
		row(" ⇄ ", func(g piece) { p.boxes(g, func(c Cell) { p.styled(c.style(), c.Text) }) })
		if notesIn(line) {
			row("   ", func(g piece) { p.boxes(g, func(c Cell) { p.put(c.Note) }) })
		}
		row("   ", func(g piece) { p.border(g, "└", "┴", "┘", !p.color) })
	}
}

func (p *textPage) border(g piece, left, middle, right string, marks bool) {
	rules := make([]string, len(g.Cells))
	for i, c := range g.Cells {
		if rules[i] = repeat("─", g.widths[i]+2); marks && c.Changed {
			rules[i] = repeat("^", g.widths[i]+2)
		}
	}
	p.styled(faint, left+strings.Join(rules, middle)+right)
}

func (p *textPage) boxes(g piece, fill func(Cell)) {
	for i, c := range g.Cells {
		p.styled(faint, "│ ")
		end := p.column + g.widths[i] + 1
		fill(c)
		p.tab(end)
	}
	p.styled(faint, "│")
}

func (f Slots) text(p *textPage) {
	const walls = 2 // a wall and a star
	labels, columns, each := f.measure(p.room, walls)
	for _, row := range f.Rows {
		room := each
		if len(row.Cells) == 1 {
			room = columns*(each+walls) - walls
		}
		line := func(label string, fill func(Cell)) {
			p.put(spaces(labels-width(label)) + label + " ")
			for _, c := range row.Cells {
				end := p.column + room + walls
				p.styled(faint, "│")
				fill(c)
				p.tab(end)
			}
			p.styled(faint, "│")
			p.end()
		}
		line(printable(row.Label), func(c Cell) {
			p.star(c.Changed)
			p.styled(c.style(), clip(c.Text, room))
		})
		if hasNotes(row.Cells) {
			line("", func(c Cell) { p.styled(faint, " "+clip(c.Note, room)) })
		}
	}
}

func (f Lanes) text(p *textPage) {
	starts := []int{len("L32 ")}
	for i, t := range f.Towers {
		need := t.width() + 2
		for _, link := range t.Links {
			need = max(need, width(link.Text)+len("o-*->"))
		}
		starts = append(starts, starts[i]+need)
	}
	if starts[len(f.Towers)] > p.room {
		f.textDown(p)
		return
	}
	for level := f.height() - 1; level >= 0; level-- {
		p.styled(faint, "L"+strconv.Itoa(level+1))
		for i, t := range f.Towers {
			if i == len(f.Towers)-1 {
				p.tab(starts[i])
				p.styled(faint, "┤")
			} else if level < len(t.Links) {
				p.tab(starts[i])
				p.arrow(t.Links[level], starts[f.target(i, level)]-starts[i])
			}
		}
		p.end()
	}
	for i, t := range f.Towers {
		p.tab(starts[i] - 1)
		p.inline(Cell{Text: t.Text, Tone: t.Tone, Changed: t.Changed})
	}
	p.end()
	if slices.ContainsFunc(f.Towers, func(t Tower) bool { return t.Note != "" }) {
		for i, t := range f.Towers {
			p.tab(starts[i])
			p.styled(faint, t.Note)
		}
		p.end()
	}
}

func (p *textPage) arrow(link Cell, length int) {
	text := printable(link.Text)
	if link.Changed && !p.color {
		text = "*" + text
	}
	shaft := length - width(text) - 2
	p.put("●")
	p.styled(faint, repeat("─", shaft/2))
	p.styled(link.style(), text)
	p.styled(faint, repeat("─", shaft-shaft/2)+"→")
}

// textDown draws a tower on each line, for lanes that are too long to lie across the page.
func (f Lanes) textDown(p *textPage) {
	each, height := len("L32 "), f.height()
	for _, t := range f.Towers {
		for _, link := range t.Links {
			each = max(each, width(link.Text)+len("o* "))
		}
	}
	for level := height; level > 0; level-- {
		p.tab((height - level) * each)
		p.styled(faint, "L"+strconv.Itoa(level))
	}
	p.end()
	for i, t := range f.Towers {
		for level := height - 1; level >= 0; level-- {
			switch p.tab((height - 1 - level) * each); {
			case i == len(f.Towers)-1:
				p.styled(faint, "┴")
			case level >= len(t.Links):
				p.styled(faint, "│")
			case t.Tone == Gap:
				p.styled(faint, "┆")
			default:
				p.put("●")
				p.inline(Cell{Text: t.Links[level].Text, Tone: t.Links[level].Tone, Changed: t.Links[level].Changed})
			}
		}
		p.tab(height * each)
		p.inline(Cell{Text: t.Text, Tone: t.Tone, Changed: t.Changed})
		p.styled(faint, "   "+t.Note)
		p.end()
	}
}

func (f Tree) text(p *textPage) {
	indents := make([]string, len(f.Nodes)) // of each node's children
	for i, k := range f.family() {
		if k.parent >= 0 {
			branch, under := "├─", "│  "
			if k.last {
				branch, under = "└─", "   "
			}
			p.styled(faint, " "+indents[k.parent]+branch)
			indents[i] = indents[k.parent] + under
		}
		p.inline(f.Nodes[i].Cell)
		p.end()
	}
}

func (f Table) text(p *textPage) {
	const between = 2
	rows, widths := f.grid()
	right := f.numeric(len(widths))
	for r, row := range rows {
		at := 0
		for i, c := range row {
			if p.tab(at); right[i] {
				p.tab(at + widths[i] - width(c.inline()))
			}
			p.inline(c)
			at += widths[i] + 1 + between
		}
		if p.end(); r == 0 && len(f.Header) > 0 {
			p.styled(faint, repeat("─", at-between+1))
			p.end()
		}
	}
}

func (f Bars) text(p *textPage) {
	const eighths = 8
	texts, notes, shares := f.measure()
	longest := min(max(p.room-texts-notes-3, 8), 48)
	for i, b := range f.Bars {
		p.put(spaces(texts-width(b.Text)) + printable(b.Text))
		p.star(b.Changed)
		n, style := steps(shares[i], longest*eighths), b.style()
		if b.Changed {
			style = "33"
		}
		p.styled(style, repeat("█", n/eighths)+[eighths]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[n%eighths])
		p.put(" " + printable(b.note()))
		p.end()
	}
}

func (f Grid) text(p *textPage) {
	shades := [...]string{"·", "░", "▒", "▓", "█"}
	labels := f.labels()
	for _, row := range f.Rows {
		p.styled(faint, spaces(labels-width(row.Label))+printable(row.Label)+" ")
		for _, d := range row.Dots {
			style := toneStyles[Data]
			if d.Changed {
				style = "33"
			} else if unit(d.Shade) == 0 {
				style = faint
			}
			p.styled(style, shades[steps(d.Shade, len(shades)-1)])
		}
		p.end()
		if !p.color && slices.ContainsFunc(row.Dots, func(d Dot) bool { return d.Changed }) {
			for i, d := range row.Dots {
				if d.Changed {
					p.tab(labels + 1 + i)
					p.put("^")
				}
			}
			p.end()
		}
	}
}
