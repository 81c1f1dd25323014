package inspect_test

import (
	"encoding/xml"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/inspect"
)

var hostile = []string{
	"", " ", "\x1b[2J\x1b]0;title\a", "\u009b31m", "a\nb\r\tc\x00", "\u202egnp.exe\u2066\u2028", "\xff\xc0\xed\xa0\x80\uffff",
	"世界、こんにちは", "👩‍👩‍👧 ❤️ 🇳🇿🇳 🏽", "\u0301e\u0301", "\u3164\u200b\u0600", "\u0d4e", "ᄀ",
	"a|b\\|c", "`x` ``` ````", "**b** _i_ [l](u) ![i](u) # h", "@ada #1 www.example.com :smile: $x$", "1. one", "a\\",
	"<script>alert(1)</script>", "</text></svg>]]>&amp;<!--", `"]; click n1 call x() %%{init: {}}%%`, "direction TB", "end", "#quot; fa:fa-car $$x$$",
	strings.Repeat("long 世", 60),
}

// everywhere returns a picture with s in each place that takes text.
func everywhere(s string) inspect.Picture {
	c := inspect.Cell{Text: s, Note: s, Tone: inspect.Data}
	cells := []inspect.Cell{c, {Text: s, Changed: true}, {Text: "x", Note: s, Tone: 200}}
	groups := []inspect.Group{{Label: s, Cells: cells}, {Label: s, Cells: cells[:1]}}
	return inspect.Picture{Title: s, Facts: []inspect.Fact{{Name: s, Value: s, Changed: true}}, Figures: []inspect.Figure{
		inspect.Strip{Caption: s, Groups: groups, Linked: true},
		inspect.Slots{Caption: s, Rows: groups},
		inspect.Table{Caption: s, Header: []string{s, s, s}, Rows: [][]inspect.Cell{cells, cells[:1]}},
		inspect.Lanes{Caption: s, Towers: []inspect.Tower{{Cell: c, Links: cells}, {Cell: c, Links: cells[:1]}, {Cell: c}}},
		inspect.Tree{Caption: s, Nodes: []inspect.Node{{Cell: c}, {Cell: c, Depth: 1}}},
		inspect.Bars{Caption: s, Bars: []inspect.Bar{{Cell: c, Value: 1}}},
		inspect.Grid{Caption: s, Rows: []inspect.GridRow{{Label: s}, {Label: s, Dots: []inspect.Dot{{Shade: 1, Changed: true}}}}},
	}}
}

var (
	colour       = regexp.MustCompile("\x1b\\[[0-9;]+m")
	mermaidLabel = regexp.MustCompile(`"([\pL\pN ,…│·█]|#\d+;|</?b>|<br>)+"`)
	mermaidLine  = regexp.MustCompile(`^(---|config: [{}a-zA-Z0-9:, ]+|flowchart TB|classDef t\d [a-z0-9:#,]+|  (direction LR|end|subgraph n\d+\[L\]|style n\d+ [a-z:,-]+|n\d+\[L\]:::t\d|n\d+( (~~~|---|<-->|-->(\|L\|)?) n\d+)*))$`)
	markdownCode = regexp.MustCompile("`[^`|]+`|<code>([\\pL\\pN ,…│·█]|&#\\d+;)+</code>")
)

// checkRenderings fails unless every rendering is well formed, and has only the markup that the renderer means.
func checkRenderings(t *testing.T, p inspect.Picture) {
	t.Helper()
	svg, markdown, mermaid := p.SVG(), p.Markdown(), p.Mermaid()
	for _, out := range []string{p.String(), colour.ReplaceAllString(p.Text(inspect.TextOptions{Color: true, Width: 1}), ""), svg, markdown, mermaid} {
		require.True(t, utf8.ValidString(out), out)
		require.False(t, strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }), "%q", out)
	}
	svgTexts(t, svg)
	for line := range strings.Lines(mermaid) {
		if line = strings.TrimSuffix(line, "\n"); !mermaidLine.MatchString(mermaidLabel.ReplaceAllString(line, "L")) ||
			strings.Contains(line, "direction ") && line != "  direction LR" {
			require.Fail(t, "stray Mermaid", line)
		}
	}
	checkMarkdown(t, markdown)
}

func checkMarkdown(t *testing.T, markdown string) {
	fence, columns := "", 0
	for line := range strings.Lines(markdown) {
		switch {
		case fence != "":
			if strings.Contains(line, fence) {
				require.Equal(t, fence+"\n", line)
				fence = ""
			}
			continue
		case strings.HasPrefix(line, "```"):
			fence = strings.TrimSuffix(line, "text\n")
		case strings.ContainsAny(markdownCode.ReplaceAllString(line, ""), "`<>[]&_~\\#@$!/"):
			require.Fail(t, "stray Markdown", line)
		}
		pipes := strings.Count(line, "|")
		require.True(t, columns == 0 || pipes == 0 || pipes == columns, line)
		columns = pipes
	}
	require.Empty(t, fence)
}

func svgTexts(t *testing.T, svg string) (texts []string) {
	for d := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := d.Token()
		switch token := token.(type) {
		case nil:
			require.ErrorIs(t, err, io.EOF, svg)
			return texts
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "style", "rect", "text", "path"}, token.Name.Local) {
				require.Fail(t, "stray element", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

// walls returns the columns at which a line has the upright of a box.
func walls(line string) (columns []int) {
	at := 0
	for chars := uniseg.NewGraphemes(line); chars.Next(); at += chars.Width() {
		if strings.ContainsAny(chars.Str(), "┌┬┐│└┴┘") {
			columns = append(columns, at)
		}
	}
	return columns
}

func FuzzTextStaysText(f *testing.F) {
	for _, s := range hostile {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		checkRenderings(t, everywhere(s))
		if !strings.ContainsAny(s, "┌┬┐│└┴┘") {
			checkAlignment(t, s)
		}
	})
}

func checkAlignment(t *testing.T, s string) {
	var want []int
	for line := range strings.Lines(inspect.Picture{Figures: everywhere(s).Figures[:1]}.Text(inspect.TextOptions{Width: 60})) {
		if strings.Contains(line, "┌") {
			want = walls(line)
			require.Less(t, want[len(want)-1], 60)
		} else if got := walls(line); got != nil {
			require.Equal(t, want, got, "%+q in %s", s, line)
		}
	}
}

func TestMixedScriptsStayAligned(t *testing.T) {
	rng, runes := rand.New(rand.NewPCG(5, 6)), []rune("a 世👩🏽🇳❤\ufe0f\u200d\u0301\u093eᄀ\u1161\u11a8각\u0e33\u0d4eﾞ⸻\x1b")
	for range 100 {
		mix := make([]rune, rng.IntN(1+rng.IntN(70)))
		for i := range mix {
			mix[i] = runes[rng.IntN(len(runes))]
		}
		checkAlignment(t, string(mix))
	}
}

func TestTextSurvivesEscaping(t *testing.T) {
	const title, shown = "<b>世界</b> & \"x\" | `y`\x1b\xff\u202e", "<b>世界</b> & \"x\" | `y`\\x1b\\xff\\u202e"
	p := inspect.Picture{Title: title}
	assert.Equal(t, shown+"\n", p.String())
	assert.Contains(t, svgTexts(t, p.SVG()), shown)
	assert.Equal(t, "**<code>"+shown+"</code>**\n", html.UnescapeString(p.Markdown()))
	assert.Contains(t, html.UnescapeString(strings.ReplaceAll(p.Mermaid(), "#", "&#")), shown)
}

func TestOddFigures(t *testing.T) {
	var bars []inspect.Bar
	var dots []inspect.Dot
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 0, 1e300} {
		bars, dots = append(bars, inspect.Bar{Value: x}), append(dots, inspect.Dot{Shade: x})
	}
	p := inspect.Picture{Figures: []inspect.Figure{
		inspect.Strip{}, inspect.Slots{}, inspect.Lanes{}, inspect.Tree{}, inspect.Table{}, inspect.Bars{}, &inspect.Grid{},
		inspect.Strip{Groups: make([]inspect.Group, 2)}, inspect.Slots{Rows: make([]inspect.Group, 2)},
		inspect.Lanes{Towers: []inspect.Tower{{}, {Links: make([]inspect.Cell, 40)}}},
		inspect.Tree{Nodes: []inspect.Node{{Depth: 5}, {Depth: -1}, {Depth: math.MaxInt}, {Depth: 1}}},
		inspect.Table{Header: []string{"a"}, Rows: [][]inspect.Cell{nil, make([]inspect.Cell, 3)}},
		inspect.Bars{Bars: bars}, inspect.Grid{Rows: []inspect.GridRow{{Dots: dots}}},
	}}
	checkRenderings(t, p)
	checkRenderings(t, inspect.Picture{})
	_, same := inspect.Diff(p, p)
	assert.Equal(t, p.SVG(), same.SVG())
	assert.NotRegexp(t, `NaN"|Inf"|"-\d`, p.SVG())
}

func TestTourRendersWithinItsWidth(t *testing.T) {
	for name, p := range tour(t) {
		checkRenderings(t, p)
		for line := range strings.Lines(p.Text(inspect.TextOptions{Width: 80})) {
			assert.LessOrEqual(t, uniseg.StringWidth(line), 80, "%s: %s", name, line)
		}
	}
}
