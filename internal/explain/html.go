package explain

import (
	"bytes"
	_ "embed" // for the page
	"html/template"

	"github.com/marrow/marrow/inspect"
)

//go:embed page.html
var page string

// HTML returns the lesson as one page that needs no other file.
func (l *Lesson) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"svg":  func(p inspect.Picture) template.HTML { return template.HTML(p.SVG()) }, // which escapes its text
		"next": func(i int) int { return i + 1 },
	}).Parse(page)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, l)
	return out.Bytes(), err
}
