package shell

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/internal/resp"
)

// mostKeys is how many keys one Tab offers.
const mostKeys = 1000

// complete is a [liner.WordCompleter]. The position counts runes.
func (s *Session) complete(line string, pos int) (head string, choices []string, tail string) {
	runes := []rune(line)
	head, tail = string(runes[:pos]), string(runes[pos:])
	start := lastWordStart(head)
	head, typed := head[:start], head[start:]
	words, err := resp.Words(nil, []byte(head))
	if err != nil {
		return head + typed, nil, tail
	}
	_, words = cutRepeat(append(words, typed))
	keywords, keys := expected(words[:len(words)-1])
	if keys {
		choices = s.keysLike(typed)
	}
	if len(choices) == 0 {
		choices = keywordsLike(keywords, typed)
	}
	if len(choices) == 1 && !strings.HasPrefix(tail, " ") {
		choices[0] += " "
	}
	return head, choices, tail
}

// lastWordStart finds the word that text ends in, whose quote may still be open.
func lastWordStart(text string) (start int) {
	var open byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (open == '"' || open == '\'' && strings.HasPrefix(text[i:], `\'`)):
			i++
		case open != 0 && c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		case open == 0 && c == ' ':
			start = i + 1
		}
	}
	return start
}

// expected returns the keywords that may follow some words, and whether a key may.
func expected(words []string) (keywords []string, key bool) {
	c := theCatalog()
	if len(words) == 0 {
		return append(c.under(""), ownCommands...), false
	}
	switch name := strings.ToLower(words[0]); {
	case name == "inspect" && len(words) == 2:
		return []string{"text", "mermaid", "markdown", "svg"}, false
	case name == "inspect":
		return nil, len(words) == 1
	case name == "help" && len(words) == 1:
		return slices.Concat(c.under(""), ownCommands, c.groups()), false
	case name == "help" && len(words) == 2:
		return c.under(words[1]), false
	case len(words) == 1 && len(c.under(name)) > 0:
		return c.under(name), false
	case name == "config":
		return c.settings, false
	}
	for n := min(len(words), 2); n > 0; n-- {
		if m := c.named(words[:n]...); m != nil && len(words) == m.firstKey {
			return nil, true
		} else if m != nil {
			return m.options(), m.takesKey(len(words))
		}
	}
	return nil, false
}

// keywordsLike follows the letter case that the user has begun in.
func keywordsLike(keywords []string, typed string) (choices []string) {
	recase := strings.ToLower
	if typed != strings.ToLower(typed) {
		recase = strings.ToUpper
	}
	for _, keyword := range keywords {
		if keyword = recase(keyword); strings.HasPrefix(keyword, recase(typed)) {
			choices = append(choices, keyword)
		}
	}
	slices.Sort(choices)
	return slices.Compact(choices)
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// keysLike quotes all its choices or none, so that what they share can be filled in.
func (s *Session) keysLike(typed string) (choices []string) {
	// An escape may be half typed, so keys are compared in their quoted form.
	literal, inQuotes := typed, strings.HasPrefix(typed, `"`) || strings.HasPrefix(typed, "'")
	opening := strings.TrimSuffix(escape.Quote(typed), `"`)
	if inQuotes {
		literal, _, _ = strings.Cut(strings.TrimSuffix(typed[1:], typed[:1]), `\`)
		opening = `"` + typed[1:]
	}
	for key, err := range s.selected().KeysSeq(globEscapes.Replace(literal) + "*") {
		if err != nil || len(choices) > mostKeys {
			break
		} else if strings.HasPrefix(escape.Quote(key), opening) {
			choices = append(choices, key)
		}
	}
	slices.Sort(choices)
	choices = slices.Compact(choices)
	stem := typed
	if inQuotes || slices.ContainsFunc(choices, needsQuotes) {
		for i, key := range choices {
			choices[i], stem = escape.Quote(key), opening
		}
	}
	if len(choices) > mostKeys { // the keys that were not reached may share no more than what was typed
		choices[mostKeys] = stem + "..."
	}
	return choices
}
