package resp

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

const (
	spaces   = " \t\r\n\v\f"
	wordEnds = " \t\r\n" // Redis skips \v and \f between words, but keeps them within one
)

func (p *Parser) inline() (done bool, err error) {
	end, err := p.find('\n', errInlineLine)
	if end < 0 {
		return false, err
	}
	line := bytes.TrimSuffix(p.buf[p.next:end], []byte{'\r'})
	p.next = end + 1
	if isHTTPRequestLine(line) {
		return false, ErrHTTP
	}
	p.args, err = Words(p.args, line)
	return err == nil, err
}

// Words appends the words of an inline line to dst. They are unquoted in place, and point into line.
func Words(dst []string, line []byte) (_ []string, err error) {
	if bytes.IndexByte(line, 0) >= 0 {
		return dst, errZeroByte
	}
	for {
		if line = bytes.TrimLeft(line, spaces); len(line) == 0 {
			return dst, nil
		}
		var word []byte
		if word, line, err = cutWord(line); err != nil {
			return dst, err
		}
		dst = append(dst, mem.String(word))
	}
}

// cutWord unquotes line's first word in place. A quote may open anywhere, but its closing ends the word.
func cutWord(line []byte) (word, rest []byte, err error) {
	i := bytes.IndexAny(line, wordEnds+`"'`)
	if i < 0 {
		return line, nil, nil
	}
	word, quote, rest := line[:i], line[i], line[i+1:]
	if quote != '"' && quote != '\'' {
		return word, rest, nil
	}
	for len(rest) > 0 && rest[0] != quote {
		c, width := unescape(rest, quote)
		word, rest = append(word, c), rest[width:]
	}
	if len(rest) == 0 || len(rest) > 1 && strings.IndexByte(spaces, rest[1]) < 0 {
		return nil, nil, errQuotes
	}
	return word, rest[1:], nil
}

// unescape returns the first byte that quoted text stands for, and how much text that takes.
func unescape(text []byte, quote byte) (c byte, width int) {
	if text[0] != '\\' || len(text) == 1 || quote == '\'' && text[1] != '\'' {
		return text[0], 1
	}
	if text[1] == 'x' && len(text) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}

// isHTTPRequestLine recognizes "METHOD target HTTP/1.1". A web page can make a browser
// send one to a loopback port, and the lines of its body would then run as commands.
func isHTTPRequestLine(line []byte) bool {
	version := line[max(len(line)-len(" HTTP/1.1"), 0):]
	return bytes.HasPrefix(version, []byte(" HTTP/")) && bytes.Count(line, []byte{' '}) == 2
}

// isHTTPWord recognizes the two command names that Redis takes for HTTP, and "Host:x", which needs no space.
func isHTTPWord(name string) bool {
	return len(name) == 4 && name[1]|0x20 == 'o' && strings.EqualFold(name, "post") ||
		len(name) >= 5 && name[4] == ':' && strings.EqualFold(name[:4], "host")
}
