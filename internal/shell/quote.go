package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/marrow/marrow/internal/resp"
)

// plain escapes, as redis-cli would, whatever a terminal might obey or hide.
func plain(text string) string { return escape(text, isHidden) }

func isHidden(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }

// quote returns text in double quotes that [split] undoes. Unlike a reply, it keeps letters beyond ASCII.
func quote(text string) string {
	return `"` + escape(text, func(r rune) bool { return r == '"' || r == '\\' || isHidden(r) }) + `"`
}

func needsQuotes(text string) bool {
	return text == "" || strings.ContainsAny(text, ` "'`) || strings.ContainsFunc(text, isHidden)
}

// word returns text as the user could type it.
func word(text string) string {
	if needsQuotes(text) {
		return quote(text)
	}
	return text
}

func escape(text string, special func(rune) bool) string {
	var done, quoted []byte
	for i := strings.IndexFunc(text, special); i >= 0; i = strings.IndexFunc(text, special) {
		_, size := utf8.DecodeRuneInString(text[i:])
		quoted = resp.AppendQuoted(quoted[:0], text[i:i+size])
		done, text = append(append(done, text[:i]...), quoted[1:len(quoted)-1]...), text[i+size:]
	}
	return string(done) + text
}
