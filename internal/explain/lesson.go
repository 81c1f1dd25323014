package explain

import (
	"slices"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/marrow/marrow/inspect"
)

// seed is for everything that would otherwise be random.
const seed = 1

// Lesson is what running a [Topic] showed.
type Lesson struct {
	Topic
	Steps []*Step
	Redis string // where marrow departs from Redis
}

// Step is one experiment.
type Step struct {
	Title  string
	Notice string // what to look for; it holds no timing
	Panels []Panel
	Costs  Costs
}

// Panel is a picture, with a label if it is one of several.
type Panel struct {
	Label   string
	Picture inspect.Picture
}

var english = message.NewPrinter(language.English) // groups digits

func (l *Lesson) step(title string) *Step {
	l.Steps = append(l.Steps, &Step{Title: title})
	return l.Steps[len(l.Steps)-1]
}

func (s *Step) show(p inspect.Picture) { s.Panels = append(s.Panels, Panel{Picture: p}) }

// showPair highlights nothing, for when nearly everything changes.
func (s *Step) showPair(before, after inspect.Picture) {
	s.Panels = append(s.Panels, Panel{"Before", before}, Panel{"After", after})
}

func (s *Step) showChange(before, after inspect.Picture) {
	marked, after := inspect.Diff(before, after)
	for i, f := range before.Figures {
		if grid, ok := f.(inspect.Grid); ok {
			marked.Figures[i] = grid // an empty dot that is highlighted looks like a full one
		}
	}
	s.showPair(marked, after)
}

// watch shows what act does to a picture.
func (s *Step) watch(draw func() inspect.Picture, act func()) {
	before := draw()
	act()
	s.showChange(before, draw())
}

func picture(title string, figures ...inspect.Figure) inspect.Picture {
	return inspect.Picture{Title: title, Figures: figures}
}

// only leaves a picture its figures of one kind, where the rest would distract.
func only[F inspect.Figure](p inspect.Picture) inspect.Picture {
	p.Figures = slices.DeleteFunc(slices.Clone(p.Figures), func(f inspect.Figure) bool {
		_, wanted := f.(F)
		return !wanted
	})
	return p
}

func cells(texts ...string) []inspect.Cell {
	row := make([]inspect.Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

func bar(text string, value float64, u unit) inspect.Bar {
	return inspect.Bar{Cell: inspect.Cell{Text: text, Note: u.format(value), Tone: inspect.Data}, Value: value}
}

// numbered returns prefix+"0", prefix+"1" and so on.
func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

func countIf[T any](all []T, is func(T) bool) (n int) {
	for _, v := range all {
		if is(v) {
			n++
		}
	}
	return n
}
