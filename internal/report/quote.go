package report

import (
	"strings"
	"unicode/utf8"

	"github.com/marrow/marrow/internal/escape"
)

// quote spells a name so that it is safe to show, and so that no two names are spelled alike. Plain text stays as it is.
func quote(name string) string {
	if name == "" || name[0] == '"' || name[0] == ' ' || name[len(name)-1] == ' ' || strings.ContainsFunc(name, escape.Hidden) {
		return escape.Quote(name)
	}
	return name
}

// shorten cuts the middle out of valid UTF-8 of more than n characters.
func shorten(text string, n int) string {
	count := utf8.RuneCountInString(text)
	if count <= n {
		return text
	}
	var b strings.Builder
	i := 0
	for _, c := range text {
		if i < n*2/3 || i > count-n/3 {
			b.WriteRune(c)
		} else if i == n*2/3 {
			b.WriteRune('…')
		}
		i++
	}
	return b.String()
}
