package report

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/chart"
	"github.com/marrow/marrow/object"
)

var awkward = []string{
	"", " ", "\xff", "\xfe", "\ufffd", `\xff`, `"\xff"`, "a\tb\n", "\x1b[2J", "\u009b", "\u202e", "é",
	"</text></svg><script>alert()</script>", "]]>&amp;", "{{.}}", strings.Repeat("长", 500),
}

func TestNamesStayText(t *testing.T) {
	r := read(t, dump(t, func(put putter, _ *int) {
		for _, name := range awkward {
			put(name, object.NewString("v"), 0)
		}
	}))
	text, err := r.JSON()
	require.NoError(t, err)
	assert.NotContains(t, string(text), "null")
	var decoded Report
	require.NoError(t, json.Unmarshal(text, &decoded))
	var names []string
	for _, key := range decoded.Biggest {
		names = append(names, unquote(key.Name))
	}
	assert.ElementsMatch(t, awkward, names)

	page, err := r.HTML()
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<script")
	assert.Equal(t, 4, strings.Count(string(page), "&lt;script&gt;"), "as a prefix and as a key, in a chart and in a table")
	for _, out := range [][]byte{text, page, r.Text()} {
		assert.True(t, utf8.Valid(out))
		assert.False(t, strings.ContainsFunc(string(out), func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }))
	}
}

func TestInvisibleCharactersAreSpelledOut(t *testing.T) {
	for name, want := range map[string]string{"é": "é", "a\u3164": `"a\xe3\x85\xa4"`, "a\ufe0f": `"a\xef\xb8\x8f"`, "a\u200b": `"a\xe2\x80\x8b"`} {
		assert.Equal(t, want, quote(name))
	}
}

func FuzzQuote(f *testing.F) {
	for _, name := range awkward {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		assert.Equal(t, name, unquote(quote(name)))
		assert.LessOrEqual(t, utf8.RuneCountInString(shorten(quote(name), labelLen)), labelLen)
		assert.LessOrEqual(t, len(appendFolded(nil, name)), len(name))
	})
}

// Package chart is tested here, which saves linking a test program.
func TestChartsAreWellFormed(t *testing.T) {
	const label = "<b>&\x00\"]]>"
	axis := chart.Axis{Name: label, Format: func(float64) string { return label }}
	for _, c := range []interface{ SVG() ([]byte, error) }{
		chart.Bars{Title: label, Bars: []chart.Bar{{Label: label, Value: 2, Figure: label}}, Mark: chart.Bar{Label: label, Value: 1}},
		chart.Bars{Bars: []chart.Bar{{Label: label}}},
		chart.Lines{Title: label, X: axis, Y: axis, Lines: []chart.Line{{Name: label, Points: []chart.Point{{X: 1}}}}},
	} {
		svg, err := c.SVG()
		require.NoError(t, err)
		assert.NotContains(t, string(svg), "NaN")
		var doc struct {
			Texts []string `xml:"text"`
		}
		require.NoError(t, xml.Unmarshal(svg, &doc))
		require.NotEmpty(t, doc.Texts)
		for _, text := range doc.Texts {
			assert.Equal(t, `<b>&"]]>`, text)
		}
	}
	_, err := chart.Bars{}.SVG()
	assert.ErrorContains(t, err, "nothing to draw")
	_, err = chart.Bars{Bars: []chart.Bar{{Value: -1}}}.SVG()
	assert.ErrorContains(t, err, "negative")
}
