package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mermaid returns the picture as a flowchart, without the fence that Markdown needs round it.
func (p Picture) Mermaid() string {
	c := new(chart)
	c.printf("---\nconfig: {fontFamily: monospace, flowchart: {wrappingWidth: 1200, rankSpacing: 32, nodeSpacing: 24}}\n---\nflowchart TB")
	facts := mapped(p.Facts, func(f Fact) Cell { return Cell{Text: f.Name, Note: f.Value, Changed: f.Changed} })
	c.last = c.node(Plain, "<b>"+mermaidText(p.Title)+"</b>", mermaidCells(facts, " · "))
	for _, f := range p.Figures {
		if f.caption() != "" {
			c.below(c.node(Gap, mermaidText(f.caption())))
		}
		f.mermaid(c)
	}
	for tone, s := range light.tones {
		if style := fmt.Sprintf("fill:%s,stroke:%s", s.fill, s.edge); Tone(tone) == Gap {
			c.printf("classDef t%d %s", tone, style) // with no fill, it needs the page's own ink
		} else {
			c.printf("classDef t%d %s,color:%s", tone, style, light.ink)
		}
	}
	return c.out.String()
}

type chart struct {
	out  strings.Builder
	ids  int
	last string // the lowest thing so far
}

func (c *chart) printf(format string, args ...any) { fmt.Fprintf(&c.out, format+"\n", args...) }

func (c *chart) id() string {
	c.ids++
	return "n" + strconv.Itoa(c.ids)
}

// node adds a box of lines that are already escaped.
func (c *chart) node(tone Tone, lines ...string) (id string) {
	id = c.id()
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	c.printf(`  %s["%s"]:::t%d`, id, cmp.Or(strings.Join(lines, "<br>"), "#160;"), tone)
	return id
}

func (c *chart) cell(cell Cell) (id string) {
	return c.node(cell.paint(), mermaidText(cell.Text), mermaidText(cell.Note))
}

func (c *chart) below(id string) {
	c.printf("  %s ~~~ %s", c.last, id)
	c.last = id
}

// across lays out from left to right whatever draw adds.
func (c *chart) across(draw func()) {
	id := c.id()
	c.printf("  subgraph %s[\" \"]\n  direction LR", id)
	draw()
	c.printf("  end\n  style %s fill:none,stroke:none", id)
	c.below(id)
}

// mermaidText escapes s. Mermaid takes any line that has "direction TB" in it for that statement.
func mermaidText(s string) string {
	return strings.ReplaceAll(entities(printable(s), "#%d;"), "direction ", "direction#32;")
}

func mermaidCells(cells []Cell, between string) string {
	return strings.Join(mapped(cells, func(c Cell) string {
		text := mermaidText(cmp.Or(c.inline(), "·"))
		if c.Changed {
			return "<b>" + text + "</b>"
		}
		return text
	}), between)
}

func (f Strip) mermaid(c *chart) {
	const perLine = 5
	link := "---"
	if f.Linked {
		link = "<-->"
	}
	for line := range slices.Chunk(f.Groups, perLine) {
		c.across(func() {
			ids := mapped(line, func(g Group) string {
				tone := Plain
				lines := []string{mermaidText(g.Label)}
				for _, cell := range g.Cells {
					if cell.Text != "" && cell.Note != "" {
						cell.Text += " ·"
					}
					if lines = append(lines, mermaidCells([]Cell{cell}, "")); tone != changedTone && (tone != Data || cell.Changed) {
						tone = cell.paint()
					}
				}
				return c.node(tone, lines...)
			})
			c.printf("  %s", strings.Join(ids, " "+link+" "))
		})
	}
}

func (f Lanes) mermaid(c *chart) {
	c.across(func() {
		ids := mapped(f.Towers, func(t Tower) string { return c.cell(t.Cell) })
		for i, t := range f.Towers {
			for level, link := range t.Links {
				if to := f.target(i, level); to > i {
					link = Cell{Text: "L" + strconv.Itoa(level+1) + ":", Note: link.Text, Changed: link.Changed}
					c.printf(`  %s -->|"%s"| %s`, ids[i], mermaidCells([]Cell{link}, ""), ids[to])
				}
			}
		}
	})
}

func (f Tree) mermaid(c *chart) {
	c.across(func() {
		ids := mapped(f.Nodes, func(n Node) string { return c.cell(n.Cell) })
		for i, k := range f.family() {
			if k.parent >= 0 {
				c.printf("  %s --> %s", ids[k.parent], ids[i])
			}
		}
	})
}

func (f Slots) mermaid(c *chart) { c.preformatted(f) }
func (f Table) mermaid(c *chart) { c.preformatted(f) }
func (f Bars) mermaid(c *chart)  { c.preformatted(f) }
func (f Grid) mermaid(c *chart)  { c.preformatted(f) }

// preformatted adds a figure's text, for one that a flowchart has no shapes for.
func (c *chart) preformatted(f Figure) {
	page := newTextPage(TextOptions{})
	f.text(page)
	lines := strings.Split(strings.TrimSuffix(page.out.String(), "\n"), "\n")
	longest := slices.Max(mapped(lines, width))
	c.below(c.node(Plain, mapped(lines, func(line string) string {
		// Mermaid trims and centres each line, so all are padded alike, between marks of no width.
		const mark = "#8288;"
		line += spaces(longest - width(line))
		return mark + strings.NewReplacer("#32;", "#160;", " ", "#160;").Replace(mermaidText(line)) + mark
	})...))
}
