package shell

import (
	"strings"

	"github.com/marrow/marrow/internal/escape"
)

func needsQuotes(text string) bool {
	return text == "" || strings.ContainsAny(text, ` "'`) || strings.ContainsFunc(text, escape.Hidden)
}

// word returns text as the user could type it.
func word(text string) string {
	if needsQuotes(text) {
		return escape.Quote(text)
	}
	return text
}
