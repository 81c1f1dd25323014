package inspect

import (
	"slices"
	"strconv"
)

const seam = 2 // between boxes that belong together

func (f Strip) svg(p *svgPage) {
	const between, arrow = 10, 24
	for i, line := range f.lines(svgColumns) {
		if i > 0 {
			p.y += 8
		}
		if slices.ContainsFunc(line, func(g piece) bool { return g.Label != "" }) {
			p.y += 16
		}
		x, h := margin, boxHeight(notesIn(line))
		for k, g := range line {
			if g.joined {
				p.wire("M%d %dm4 -4l-4 4l4 4m-4 -4h%dm-4 -4l4 4l-4 4", x+3, p.y+h/2, arrow-6)
				x += arrow
			} else if k > 0 {
				x += between
			}
			p.small(x+1, p.y-5, g.Label)
			labelEnd := x + width(g.Label)*smallWidth
			for n, c := range g.Cells {
				w := boxWidth(c)
				if n == len(g.Cells)-1 {
					w = max(w, labelEnd-x)
				}
				p.cell(x, p.y, w, h, c)
				x += w + seam
			}
		}
		p.y += h
	}
}

func (f Slots) svg(p *svgPage) {
	labels, columns, each := f.measure(svgColumns, 2)
	left, w := margin+(labels+1)*smallWidth, each*columnWidth+2*padding
	for _, row := range f.Rows {
		h, room, w := boxHeight(hasNotes(row.Cells)), each, w
		if len(row.Cells) == 1 {
			room, w = each*columns, (w+seam)*columns-seam
		}
		p.small(left-(width(row.Label)+1)*smallWidth, p.y+h/2+4, row.Label)
		for i, c := range row.Cells {
			c.Text, c.Note = clip(c.Text, room), clip(c.Note, room*columnWidth/smallWidth)
			p.cell(left+i*(w+seam), p.y, w, h, c)
		}
		p.y += h + 4
	}
}

// svg draws towers in rows that wrap, with links running off the right and on from the left.
func (f Lanes) svg(p *svgPage) {
	const level, between, left = 22, 20, margin + 30
	widths := mapped(f.Towers, func(t Tower) int {
		return slices.Max(append(mapped(t.Links, boxWidth), boxWidth(t.Cell)))
	})
	height, notes := f.height(), slices.ContainsFunc(f.Towers, func(t Tower) bool { return t.Note != "" })
	for first := 0; first < len(f.Towers); {
		if first > 0 {
			p.y += 16
		}
		ground := p.y + height*level
		from := slices.Repeat([]int{-1}, height) // where each level's wire starts
		for l := range height {
			if p.small(margin, ground-l*level-8, "L"+strconv.Itoa(l+1)); first > 0 {
				from[l] = left - 6
			}
		}
		x, i := left+min(first, 1)*between/2, first
		for ; i < len(f.Towers) && (i == first || i == len(f.Towers)-1 || x+widths[i] <= svgColumns*columnWidth); i++ {
			links := f.Towers[i].Links
			if i == len(f.Towers)-1 {
				links = slices.Concat(links, slices.Repeat([]Cell{{Tone: Spare}}, height-len(links)))
			}
			for l, link := range links {
				y := ground - (l+1)*level
				if from[l] >= 0 {
					p.wire("M%d %dH%dm-4 -3l4 3l-4 3", from[l], y+level/2-1, x-1)
				}
				if link.Note = ""; link.Tone == Gap {
					link.Text = "⋯"
				}
				p.cell(x, y, widths[i], level-seam, link)
				from[l] = x + widths[i]
			}
			p.cell(x, ground, widths[i], boxHeight(notes), f.Towers[i].Cell)
			x += widths[i] + between
		}
		for l := 0; l < height && i < len(f.Towers); l++ {
			if from[l] >= 0 {
				p.wire("M%d %dH%d", from[l], ground-l*level-level/2-1, x-between/2)
			}
		}
		first, p.y = i, ground+boxHeight(notes)
	}
}

// svg grows the tree to the right, with a first child level with its parent.
func (f Tree) svg(p *svgPage) {
	const between, step = 30, 30
	family := f.family()
	ends, ys := make([]int, len(family)), make([]int, len(family))
	for i, k := range family {
		if i > 0 && k.parent != i-1 {
			p.y += step
		}
		x, c := margin, f.Nodes[i].Cell
		if k.parent >= 0 {
			x = ends[k.parent] + between
			p.wire("M%d %dh%dV%dH%dm-4 -3l4 3l-4 3", ends[k.parent], ys[k.parent]+12, between/2-3, p.y+12, x-1)
		}
		w := width(c.inline())*columnWidth + 2*padding
		p.box(x, p.y, w, boxHeight(false), c.paint())
		p.inline(x+padding, p.y+16, c)
		ends[i], ys[i] = x+w, p.y
	}
	if len(family) > 0 {
		p.y += boxHeight(false)
	}
}

func (p *svgPage) inline(x, y int, c Cell) {
	if c.Tone == Gap {
		p.small(x, y, c.inline())
		return
	}
	p.write(x, y, "", c.Text)
	p.small(x+(width(c.inline())-width(c.Note))*columnWidth, y, c.Note)
}

func (f Table) svg(p *svgPage) {
	const step, between = 24, 2 * columnWidth
	rows, widths := f.grid()
	right := f.numeric(len(widths))
	for r, row := range rows {
		x := margin
		for i, c := range row {
			w, indent := widths[i]*columnWidth+between, between/2
			if right[i] {
				indent += (widths[i] - width(c.inline())) * columnWidth
			}
			if c.paint() != Plain {
				p.box(x+1, p.y+2, w-2, step-4, c.paint())
			}
			if r == 0 && len(f.Header) > 0 {
				p.write(x+indent, p.y+16, `font-weight="bold"`, c.Text)
			} else {
				p.inline(x+indent, p.y+16, c)
			}
			x += w
		}
		p.y, p.right = p.y+step, max(p.right, x)
		p.printf(`<path class="rule" d="M%d %dH%d" stroke="%s"/>`, margin, p.y, x, light.card.edge)
	}
}

func (f Bars) svg(p *svgPage) {
	const longest, step = 380, 18
	texts, _, shares := f.measure()
	left := margin + (texts+1)*columnWidth
	for i, b := range f.Bars {
		w := steps(shares[i], longest)
		p.write(left-(width(b.Text)+1)*columnWidth, p.y+13, "", b.Text)
		p.solid(left, p.y+2, w, step-4, b.paint(), 85)
		p.small(left+w+6, p.y+13, b.note())
		p.y += step
	}
}

func (f Grid) svg(p *svgPage) {
	const step, shades = 11, 8
	left := margin + (f.labels()+1)*smallWidth
	for _, row := range f.Rows {
		if len(row.Dots) == 0 && row.Label == "" {
			p.y += step / 2
			continue
		}
		if len(row.Dots) == 0 {
			p.small(left, p.y+14, row.Label)
			p.y += lineHeight
			continue
		}
		p.small(left-(width(row.Label)+1)*smallWidth, p.y+9, row.Label)
		for i, d := range row.Dots {
			tone, percent := Data, 28+steps(d.Shade, shades)*72/shades
			switch empty := unit(d.Shade) == 0; {
			case empty && d.Changed:
				p.outline(left+i*step+1, p.y+2, step-3)
				continue
			case empty:
				tone, percent = Spare, 30
			case d.Changed:
				tone = changedTone
			}
			p.solid(left+i*step, p.y+1, step-1, step-1, tone, percent)
		}
		p.y += step + 1
	}
}
