package aof

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marrow/marrow/internal/resp"
)

const blanks = " \t\r\n"

// splitWords splits a line of a manifest, which is quoted as an inline request is.
func splitWords(line string) ([]string, error) {
	words, err := resp.Words(nil, []byte(line))
	if err != nil {
		return nil, errors.New("it has unbalanced quotes or a zero byte")
	}
	return words, nil
}

func quoteWord(word string) string {
	special := func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`"'\`, c) }
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	quoted := []byte{'"'}
	for _, c := range []byte(word) {
		if c != ' ' && special(rune(c)) {
			quoted = fmt.Appendf(quoted, `\x%02x`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
