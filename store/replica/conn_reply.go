package replica

import (
	"io"
	"slices"
	"strconv"
	"strings"
)

// words returns the strings and numbers of a reply in order, however they are nested. It leaves out nulls.
func (c *conn) words(args ...string) ([]string, error) {
	if err := c.send(args...); err != nil {
		return nil, err
	}
	return c.readWords(args[0])
}

// text returns a reply that is one string.
func (c *conn) text(args ...string) (string, error) {
	words, err := c.words(args...)
	if err != nil {
		return "", err
	}
	if len(words) != 1 {
		return "", &refusal{args[0], "a reply that is not one string"}
	}
	return words[0], nil
}

func (c *conn) readWords(name string) (words []string, err error) {
	const perWord = 16 // what one costs besides its bytes
	for left, room := int64(1), int64(maxInfo); left > 0; left-- {
		raw, err := c.in.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		kind, line := raw[0], strings.TrimRight(string(raw[1:]), "\r\n")
		size, err := strconv.ParseInt(line, 10, 32)
		switch room -= perWord + int64(len(line)); {
		case room < 0:
			return nil, &refusal{name, "a reply that is too long"}
		case kind == '+', kind == ':':
			words = append(words, line)
		case kind != '*' && kind != '$', err != nil, size > room:
			return nil, &refusal{name, line}
		case size < 0:
		case kind == '*':
			left += size
		default:
			var text strings.Builder
			if _, err := io.CopyN(&text, c.in, size+int64(len("\r\n"))); err != nil {
				return nil, err
			}
			words, room = append(words, text.String()[:size]), room-size
		}
	}
	return words, nil
}

// valueOf returns what follows a name among pairs of names and values, or "".
func valueOf(pairs []string, name string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if len(pair) == 2 && pair[0] == name {
			return pair[1]
		}
	}
	return ""
}
