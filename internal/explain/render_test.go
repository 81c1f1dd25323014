package explain

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/listpack"
)

func forEachLesson(t *testing.T, check func(*testing.T, *Lesson)) {
	for _, topic := range Topics {
		t.Run(topic.Name, func(t *testing.T) { check(t, lesson(t, topic.Name)) })
	}
}

func untimed(l *Lesson) string {
	steps := each(l.Steps, func(s *Step) *Step {
		c := *s
		c.Costs.Rows = slices.DeleteFunc(slices.Clone(s.Costs.Rows), func(c Cost) bool { return c.unit == nanos })
		return &c
	})
	return strings.Join((&Lesson{l.Topic, steps, l.Redis}).Text(inspect.TextOptions{}), "")
}

// A bubble fails if a goroutine outlives it.
func TestLessonsRepeatAndLeaveNothingRunning(t *testing.T) {
	forEachLesson(t, func(t *testing.T, first *Lesson) {
		synctest.Test(t, func(t *testing.T) {
			again, err := first.Run()
			require.NoError(t, err)
			assert.Equal(t, untimed(first), untimed(again))
		})
	})
}

func TestEveryFormHasEveryStep(t *testing.T) {
	outside := regexp.MustCompile(`(src|href)="[^d#]|url\(|@import`)
	forEachLesson(t, func(t *testing.T, l *Lesson) {
		page, err := l.HTML()
		require.NoError(t, err)
		screens, markdown, pictures := l.Text(inspect.TextOptions{}), l.Markdown(), 0
		require.Len(t, screens, len(l.Steps))
		for i, s := range l.Steps {
			require.NotEmpty(t, s.Notice, s.Title)
			assert.Contains(t, strings.Join(strings.Fields(screens[i]), " "), s.Notice)
			assert.Contains(t, markdown, s.Notice)
			assert.NotRegexp(t, `%!|NaN|Inf\b`, screens[i])
			for _, row := range s.Costs.Rows {
				assert.Len(t, row.values, max(len(s.Costs.Columns), 1), row.Name)
			}
			pictures += len(s.Panels)
		}
		assert.Contains(t, screens[len(screens)-1], l.Redis[:20])
		assert.Equal(t, len(l.Steps), strings.Count(string(page), "<section>"))
		assert.Equal(t, pictures, strings.Count(string(page), "<svg "))
		assert.Nil(t, outside.Find(page), "the page needs no other file")
	})
}

func TestValuesStayText(t *testing.T) {
	const value = "<img>\x1b[2J"
	l := new(Lesson)
	s := l.step("")
	s.Panels = []Panel{{value, inspect.Listpack(listpack.New(value))}}
	s.compare(value, cost(value, whole, 1))

	assert.NotContains(t, l.Text(inspect.TextOptions{})[0], "\x1b")
	assert.NotContains(t, l.Markdown(), "\x1b")
	page, err := l.HTML()
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<img>")
	assert.Contains(t, string(page), "&lt;img&gt;")
}
