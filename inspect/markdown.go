package inspect

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Markdown returns the picture for a review or a README. Tables become
// GitHub's, and the other figures blocks of text, which read the same everywhere.
func (p Picture) Markdown() string {
	var blocks []string
	if title := markdownText(p.Title); title != "" {
		blocks = append(blocks, "**"+title+"**\n")
	}
	if len(p.Facts) > 0 {
		blocks = append(blocks, markdownTable(Table{
			Header: mapped(p.Facts, func(f Fact) string { return f.Name }),
			Rows:   [][]Cell{mapped(p.Facts, func(f Fact) Cell { return Cell{Text: f.Value, Changed: f.Changed} })},
		}))
	}
	for _, f := range p.Figures {
		if caption := markdownText(f.caption()); caption != "" {
			blocks = append(blocks, "*"+caption+"*\n")
		}
		if t, ok := f.(Table); ok && len(t.Header) > 0 {
			blocks = append(blocks, markdownTable(t))
			continue
		}
		page := newTextPage(TextOptions{Width: 88})
		if f.text(page); page.out.Len() > 0 {
			blocks = append(blocks, fenced(page.out.String()))
		}
	}
	return strings.Join(blocks, "\n")
}

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "text\n" + text + fence + "\n"
}

func markdownTable(t Table) string {
	rows, widths := t.grid()
	var b strings.Builder
	for r, row := range rows {
		for _, c := range row {
			text := markdownText(c.inline())
			if c.Changed && text != "" {
				text = "**" + text + "**"
			}
			b.WriteString("| " + text + " ")
		}
		b.WriteString("|\n")
		if r > 0 {
			continue
		}
		for _, right := range t.numeric(len(widths)) {
			if b.WriteString("|---"); right {
				b.WriteByte(':')
			}
		}
		b.WriteString("|\n")
	}
	return b.String()
}

// prose matches text in which Markdown finds no markup, and GitHub no address, mention or emoji.
var prose = regexp.MustCompile(`^([\pL\pN ,;'()%…→↑×]|\d[.\-]\d|[.:]( |$))*$`)

// markdownText returns s as it is if that is safe, and otherwise as code, in which nothing is linked.
func markdownText(s string) string {
	switch s = strings.TrimSpace(printable(s)); {
	case prose.MatchString(s):
		return s
	case !strings.ContainsAny(s, "`|"):
		return "`" + s + "`"
	}
	return "<code>" + entities(s, "&#%d;") + "</code>"
}

// entities writes each character that could be markup as its number.
func entities(s, format string) string {
	var b strings.Builder
	for i, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(",…·█│", r) || r == ' ' && i > 0 && s[i-1] != ' ' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, format, r)
		}
	}
	return b.String()
}
