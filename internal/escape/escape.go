// Package escape makes any bytes safe to show, with the escapes that redis-cli and [strconv.Unquote] read.
package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/marrow/marrow/internal/resp"
)

// Text escapes whatever a terminal might obey, line ends included.
func Text(text string) string { return where(text, isUnsafe) }

// Quote puts text in double quotes, with all that is [Hidden] escaped. Letters beyond ASCII stay.
func Quote(text string) string {
	return `"` + where(text, func(r rune) bool { return r == '"' || r == '\\' || Hidden(r) }) + `"`
}

// Hidden reports whether a reader might not see r. Invalid UTF-8 counts.
func Hidden(r rune) bool {
	return isUnsafe(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func isUnsafe(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }

func where(text string, special func(rune) bool) string {
	var done, quoted []byte
	for i := strings.IndexFunc(text, special); i >= 0; i = strings.IndexFunc(text, special) {
		_, size := utf8.DecodeRuneInString(text[i:])
		quoted = resp.AppendQuoted(quoted[:0], text[i:i+size])
		done, text = append(append(done, text[:i]...), quoted[1:len(quoted)-1]...), text[i+size:]
	}
	return string(done) + text
}
