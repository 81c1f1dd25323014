package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote spells a name so that it is safe to show, and so that no two names look alike. Printable text stays
// as it is. Anything else goes in double quotes with \xNN escapes, which redis-cli and [strconv.Unquote] read.
func Quote(name string) string {
	plain := name != "" && name[0] != '"' && name[0] != ' ' && name[len(name)-1] != ' '
	quoted := []byte{'"'}
	for rest := name; rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', byte(c))
		case c != utf8.RuneError && unicode.IsPrint(c):
			quoted = append(quoted, rest[:size]...)
		default:
			plain = false
			for _, b := range []byte(rest[:size]) {
				quoted = fmt.Appendf(quoted, `\x%02x`, b)
			}
		}
		rest = rest[size:]
	}
	if plain {
		return name
	}
	return string(append(quoted, '"'))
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
