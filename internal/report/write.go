package report

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"text/tabwriter"

	"github.com/marrow/marrow/internal/chart"
)

// maxBars keeps a chart to about a screen. The table below it has every row.
const maxBars = 25

//go:embed page.html
var page string

// Text returns the report as tables for a terminal.
func (r *Report) Text() []byte {
	var b bytes.Buffer
	lines := func(indent string, lines []string) {
		for _, line := range lines {
			fmt.Fprintln(&b, strings.TrimRight(indent+line, " "))
		}
	}
	fmt.Fprint(&b, r.File, ": ")
	lines("", r.summary())
	lines("", r.Notes)
	for _, s := range r.sections() {
		fmt.Fprintf(&b, "\n%s\n", s.Title)
		if len(s.Rows) > 0 {
			table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
			for i, row := range append([][]string{s.Header}, s.Rows...) {
				line := strings.Join(row[:len(row)-1], "\t") + "\t  " + row[len(row)-1]
				if i == 0 {
					line = strings.ToUpper(line)
				}
				_, _ = fmt.Fprintln(table, line) // a Buffer takes everything
			}
			_ = table.Flush()
		}
		lines("  ", s.Notes)
		lines("    ", s.Code)
	}
	return b.Bytes()
}

// JSON returns the report with exact figures and whole names.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	return append(text, '\n'), err
}

// HTML returns one page, with charts, that runs no script and fetches nothing.
func (r *Report) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{"chart": section.chart}).Parse(page)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, struct {
		File           string
		Summary, Notes []string
		Sections       []section
	}{r.File, r.summary(), r.Notes, r.sections()})
	return b.Bytes(), err
}

// chart is empty unless there is something to compare.
func (s section) chart() (template.HTML, error) {
	if len(s.bars) < 2 {
		return "", nil
	}
	svg, err := chart.Bars{Bars: s.bars[:min(len(s.bars), maxBars)]}.SVG()
	return template.HTML(svg), err // package chart escapes labels
}
