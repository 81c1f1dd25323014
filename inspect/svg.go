package inspect

import (
	"fmt"
	"html"
	"strings"
)

// Sizes are in pixels. Text is monospaced, so that it can be measured without a font.
const (
	columnWidth = 8  // a little over that of a character
	smallWidth  = 7  // the same for small text
	lineHeight  = 18 // of text
	margin      = 16 // round the picture
	padding     = 7  // on each side of the text in a box
	svgColumns  = 112
)

// SVG returns the picture as an element that can be a file or part of a page. It needs no other
// file, has no script and no id, brings its own background, and follows a light or a dark scheme.
func (p Picture) SVG() string {
	page := &svgPage{y: margin}
	if p.Title != "" {
		page.write(margin, page.y+13, `font-weight="bold"`, p.Title)
		page.y += lineHeight + 4
	}
	page.facts(p.Facts)
	for _, f := range p.Figures {
		if page.y > margin {
			page.y += 12
		}
		for _, line := range wrap(f.caption(), svgColumns) {
			page.small(margin, page.y+11, line)
			page.y += lineHeight
		}
		f.svg(page)
	}
	w, h := page.right+margin, page.y+margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="marrow-picture" role="img" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="13" fill="%s">`+"\n"+
		"<title>%s</title>\n<style>%s</style>\n"+`<rect class="card" x=".5" y=".5" width="%d" height="%d" rx="8" fill="%s" stroke="%s"/>`+"\n%s</svg>\n",
		w, h, light.ink, xmlText(p.Title), styleSheet(), w-1, h-1, light.card.fill, light.card.edge, &page.out)
}

// styleSheet has the dark colours. The light ones are attributes, which outlast a viewer that drops styles.
func styleSheet() string {
	rules := []string{
		".card{fill:" + dark.card.fill + ";stroke:" + dark.card.edge + "}",
		".faint{fill:" + dark.faint + "}", ".wire{stroke:" + dark.faint + "}", ".rule{stroke:" + dark.card.edge + "}",
	}
	for tone, s := range dark.tones {
		rules = append(rules, fmt.Sprintf(".t%d{fill:%s;stroke:%s}", tone, s.fill, s.edge), fmt.Sprintf(".s%d{fill:%s}", tone, s.edge))
	}
	return ".marrow-picture{max-width:100%;height:auto}.marrow-picture text{white-space:pre}" +
		"@media(prefers-color-scheme:dark){.marrow-picture{fill:" + dark.ink + "}.marrow-picture " + strings.Join(rules, ".marrow-picture ") + "}"
}

func xmlText(s string) string { return html.EscapeString(printable(s)) }

type svgPage struct {
	out      strings.Builder
	y, right int // the extent so far
}

func (p *svgPage) printf(format string, args ...any) { fmt.Fprintf(&p.out, format+"\n", args...) }

func (p *svgPage) element(x, y int, attributes, s string) {
	if s != "" {
		p.printf(`<text x="%d" y="%d"%s>%s</text>`, x, y, strings.TrimRight(" "+attributes, " "), xmlText(s))
	}
}

func (p *svgPage) write(x, y int, attributes, s string) {
	p.element(x, y, attributes, s)
	p.right = max(p.right, x+width(s)*columnWidth)
}

var smallText = `class="faint" font-size="11" fill="` + light.faint + `"`

const centred = `text-anchor="middle"`

func (p *svgPage) small(x, y int, s string) {
	p.element(x, y, smallText, s)
	p.right = max(p.right, x+width(s)*smallWidth)
}

// box paints the ground of a cell.
func (p *svgPage) box(x, y, w, h int, tone Tone) {
	p.right = max(p.right, x+w)
	style := ""
	switch tone {
	case Gap:
		return
	case Spare:
		style = ` stroke-dasharray="3 3"`
	case changedTone:
		style = ` stroke-width="2"`
	default:
	}
	s := light.tones[tone]
	p.printf(`<rect class="t%d" x="%d" y="%d" width="%d" height="%d" rx="3" fill="%s" stroke="%s"%s/>`, tone, x, y, w, h, s.fill, s.edge, style)
}

// solid paints a bar or a dot in a tone's stronger colour.
func (p *svgPage) solid(x, y, w, h int, tone Tone, percent int) {
	p.right = max(p.right, x+w)
	p.printf(`<rect class="s%d" x="%d" y="%d" width="%d" height="%d" rx="2" fill="%s" opacity="%d.%02d"/>`,
		tone, x, y, w, h, light.tones[tone].edge, percent/100, percent%100)
}

// outline highlights a dot that is empty.
func (p *svgPage) outline(x, y, size int) {
	p.right = max(p.right, x+size)
	p.printf(`<rect x="%d" y="%d" width="%d" height="%[3]d" rx="2" fill="none" stroke="%s"/>`, x, y, size, light.tones[changedTone].edge)
}

func boxWidth(c Cell) int {
	return max(width(c.Text)*columnWidth, width(c.Note)*smallWidth) + 2*padding
}

func boxHeight(notes bool) int {
	if notes {
		return 38
	}
	return 24
}

func (p *svgPage) cell(x, y, w, h int, c Cell) {
	p.box(x, y, w, h, c.paint())
	style := centred
	if c.Tone == Gap || c.Tone == Spare {
		style += " " + smallText
	}
	if c.Note == "" {
		p.element(x+w/2, y+h/2+4, style, c.Text)
		return
	}
	p.element(x+w/2, y+16, style, c.Text)
	p.element(x+w/2, y+31, centred+" "+smallText, c.Note)
}

// wire draws a path that leads somewhere.
func (p *svgPage) wire(format string, args ...any) {
	p.printf(`<path class="wire" d="%s" fill="none" stroke="%s"/>`, fmt.Sprintf(format, args...), light.faint)
}

func (p *svgPage) facts(facts []Fact) {
	const between = 20
	x := margin
	for _, f := range facts {
		name, value := (width(f.Name)+1)*smallWidth, width(f.Value)*columnWidth
		if x > margin && x+name+value > svgColumns*smallWidth {
			x, p.y = margin, p.y+lineHeight+2
		}
		if p.small(x, p.y+13, f.Name); f.Changed {
			p.box(x+name-4, p.y, value+7, lineHeight, changedTone)
		}
		p.write(x+name, p.y+13, "", f.Value)
		x += name + value + between
	}
	if len(facts) > 0 {
		p.y += lineHeight
	}
}
