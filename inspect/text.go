package inspect

import (
	"cmp"
	"strings"
)

// TextOptions says what a terminal can do.
type TextOptions struct {
	// Width is the number of columns to fit. Zero means 100, and under 40 means 40.
	// Tables, trees and grids keep their own width.
	Width int
	// Color adds ANSI colours. Without it, what has changed is marked by * or underlined by ^.
	Color bool
}

const (
	usualWidth = 100
	leastWidth = 40
)

// String returns the picture as plain text.
func (p Picture) String() string { return p.Text(TextOptions{}) }

// Text returns the picture as lines for a terminal.
func (p Picture) Text(opts TextOptions) string {
	page := newTextPage(opts)
	if p.Title != "" {
		page.styled(bold, p.Title)
		page.end()
	}
	page.facts(p.Facts)
	for _, f := range p.Figures {
		if page.out.Len() > 0 {
			page.end()
		}
		for _, line := range wrap(f.caption(), page.room) {
			page.put(line)
			page.end()
		}
		f.text(page)
	}
	return page.out.String()
}

// Parameters of the terminal's "select graphic rendition".
const (
	bold      = "1"
	faint     = "2"
	highlight = "30;43"
)

var toneStyles = [...]string{Meta: "34", Data: "32", Link: "35", Special: "31", Spare: faint, Gap: faint}

type textPage struct {
	out    strings.Builder
	room   int
	color  bool
	column int
	owed   int // spaces, which are written only if something follows them
}

func newTextPage(opts TextOptions) *textPage {
	return &textPage{room: max(cmp.Or(opts.Width, usualWidth), leastWidth), color: opts.Color}
}

func (p *textPage) put(s string) { p.styled("", s) }

func (p *textPage) styled(style, s string) {
	s = printable(s)
	p.column += width(s)
	ink := strings.TrimRight(s, " ")
	if ink != "" {
		p.out.WriteString(spaces(p.owed))
		p.owed = 0
		if p.color && style != "" {
			p.out.WriteString("\x1b[" + style + "m" + ink + "\x1b[0m")
		} else {
			p.out.WriteString(ink)
		}
	}
	p.owed += len(s) - len(ink)
}

// tab moves right to a column.
func (p *textPage) tab(column int) { p.put(spaces(column - p.column)) }

func (p *textPage) end() {
	p.out.WriteByte('\n')
	p.column, p.owed = 0, 0
}

func (c Cell) style() string {
	if c.Changed {
		return highlight
	}
	return toneStyles[c.Tone.known()]
}

// star takes one column, in which it marks a change if colour cannot.
func (p *textPage) star(changed bool) {
	if changed && !p.color {
		p.put("*")
	} else {
		p.put(" ")
	}
}

// inline writes a star's column and a cell on one line.
func (p *textPage) inline(c Cell) {
	p.star(c.Changed)
	p.styled(c.style(), c.Text)
	if c.Text != "" && c.Note != "" {
		p.put(" ")
	}
	p.styled(faint, c.Note)
}

func (p *textPage) facts(facts []Fact) {
	const between = 3
	for _, f := range facts {
		if p.column > 0 && p.column+between+width(f.Name)+1+width(f.Value) >= p.room {
			p.end()
		} else if p.column > 0 {
			p.put(spaces(between))
		}
		p.styled(faint, f.Name+" ")
		if f.Changed && !p.color {
			p.put("*")
		}
		p.styled(Cell{Changed: f.Changed}.style(), f.Value)
	}
	if len(facts) > 0 {
		p.end()
	}
}

// wrap breaks a text at its spaces.
func wrap(s string, room int) (lines []string) {
	used := room
	for word := range strings.FieldsSeq(printable(s)) {
		if used += 1 + width(word); used > room {
			lines, used = append(lines, word), width(word)
		} else {
			lines[len(lines)-1] += " " + word
		}
	}
	return lines
}
