package inspect

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// printable spells out, as Go does, whatever could command a terminal, reorder its
// neighbours, hide, or be illegal in XML. All text passes through it, and twice does no harm.
func printable(s string) string {
	if isPlain(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
			(b.Len() > 0 && !clingsToNext(s[:size]) || standsAlone(s[:size])):
			b.WriteString(s[:size])
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		s = s[size:]
	}
	return b.String()
}

// A mark at the start of a text would join what is drawn before it, and a prefix what is drawn after.
func standsAlone(char string) bool {
	return len(char) == 1 || uniseg.GraphemeClusterCount(" "+char+" ") == 3
}

func clingsToNext(char string) bool {
	return len(char) > 1 && uniseg.GraphemeClusterCount(char+" ") == 1
}

// width returns the terminal columns that s takes once it is printable.
func width(s string) int {
	if isPlain(s) {
		return len(s)
	}
	return uniseg.StringWidth(printable(s))
}

func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

// clip returns s, printable, in at most n columns. It drops the middle, since keys often differ only at the end.
func clip(s string, n int) string {
	if s = printable(s); width(s) <= n {
		return s
	}
	var head, tail strings.Builder
	before, after := 0, width(s)
	for chars := uniseg.NewGraphemes(s); chars.Next(); after -= chars.Width() {
		if before += chars.Width(); before <= (n-1)/2 {
			head.WriteString(chars.Str())
		} else if after <= n/2 {
			tail.WriteString(chars.Str())
		}
	}
	return head.String() + "…" + tail.String()
}

func spaces(n int) string { return repeat(" ", n) }

func repeat(s string, n int) string { return strings.Repeat(s, max(n, 0)) }
