package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow/marrow/inspect"
)

const redisTitle = "Compared with Redis"

// Heading names the lesson.
func (t Topic) Heading() string { return t.Name + ": " + t.Summary }

// Text returns a screen for each step. The first has the heading, and the last the comparison with Redis.
func (l *Lesson) Text(opts inspect.TextOptions) []string {
	screens := make([]string, len(l.Steps))
	for i, s := range l.Steps {
		var parts []inspect.Picture
		if i == 0 {
			parts = append(parts, paragraph(l.Heading(), legend(opts)))
		}
		parts = append(parts, paragraph(fmt.Sprintf("Step %d of %d. %s", i+1, len(l.Steps), s.Title), s.Notice))
		parts = append(parts, s.pictures()...)
		if i == len(l.Steps)-1 {
			parts = append(parts, paragraph(redisTitle, l.Redis))
		}
		screens[i] = strings.Join(each(parts, func(p inspect.Picture) string { return p.Text(opts) }), "\n")
	}
	return screens
}

func legend(opts inspect.TextOptions) string {
	if opts.Color {
		return "What a step changes is highlighted."
	}
	return "What a step changes is marked by * or ^."
}

// paragraph is a figure with nothing but its caption, which is wrapped to the terminal.
func paragraph(title, text string) inspect.Picture {
	return picture(title, inspect.Strip{Caption: text})
}

// pictures returns the panels with their labels in their titles, and then the costs.
func (s *Step) pictures() []inspect.Picture {
	pictures := each(s.Panels, func(p Panel) inspect.Picture {
		p.Picture.Title = strings.Join(slices.DeleteFunc([]string{p.Label, p.Picture.Title}, func(s string) bool { return s == "" }), ": ")
		return p.Picture
	})
	if s.Costs.Rows != nil {
		pictures = append(pictures, s.Costs.picture())
	}
	return pictures
}

// Markdown returns the whole lesson, to paste into a review.
func (l *Lesson) Markdown() string {
	parts := []string{"# " + l.Heading() + "\n"}
	for i, s := range l.Steps {
		parts = append(parts, fmt.Sprintf("## %d. %s\n\n%s\n", i+1, s.Title, s.Notice))
		parts = append(parts, each(s.pictures(), inspect.Picture.Markdown)...)
	}
	return strings.Join(append(parts, "## "+redisTitle+"\n\n"+l.Redis+"\n"), "\n")
}
