package cjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

const (
	objectBegin = "T_OBJ_BEGIN"
	objectEnd   = "T_OBJ_END"
	arrayBegin  = "T_ARR_BEGIN"
	arrayEnd    = "T_ARR_END"
	colon       = "T_COLON"
	comma       = "T_COMMA"
	stringToken = "T_STRING"
	endOfText   = "T_END"
)

var punctuation = [256]string{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ':': colon, ',': comma}

// scan moves to the next token.
func (d *decoder) scan() {
	d.Work(4)
	rest := d.text[d.next:]
	for rest != "" && (rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t' || rest[0] == '\r') {
		rest = rest[1:]
	}
	d.start = len(d.text) - len(rest)
	switch {
	case rest == "":
		d.accept(endOfText, 0, nil)
	case punctuation[rest[0]] != "":
		d.accept(punctuation[rest[0]], 1, nil)
	case rest[0] == '"':
		d.scanString(rest)
	case strings.HasPrefix(rest, "true"):
		d.accept("T_BOOLEAN", len("true"), lua.LTrue)
	case strings.HasPrefix(rest, "false"):
		d.accept("T_BOOLEAN", len("false"), lua.LFalse)
	case strings.HasPrefix(rest, "null"):
		d.accept("T_NULL", len("null"), vm.Null)
	default:
		d.scanNumber(rest)
	}
}

func (d *decoder) accept(kind string, width int, value lua.LValue) {
	d.kind, d.next, d.value = kind, d.start+width, value
}

// reject makes the token an error, so many bytes in.
func (d *decoder) reject(problem string, offset int) {
	d.start += offset
	d.accept(problem, 0, nil)
}

func (d *decoder) scanString(token string) {
	var unescaped []byte
	for i, copied := 1, 1; i < len(token); {
		switch token[i] {
		case '"':
			text := token[copied:i]
			if unescaped != nil {
				text = mem.String(append(unescaped, text...))
			}
			if strings.HasPrefix(token[i+1:], ":") {
				d.accept(stringToken, i+1, d.Name(text))
			} else {
				d.accept(stringToken, i+1, d.Substring(text))
			}
			return
		case '\\':
			char, width, problem := unescape(token[i:])
			if problem != "" {
				d.reject(problem, i)
				return
			}
			unescaped = utf8.AppendRune(append(unescaped, token[copied:i]...), char)
			i += width
			copied = i
		default:
			i++
		}
	}
	d.reject("unexpected end of string", len(token))
}

// unescape reads the escape that starts s.
func unescape(s string) (char rune, width int, problem string) {
	if !strings.HasPrefix(s, `\u`) {
		if i := strings.IndexAny(escapeLetters, s[1:min(2, len(s))]); i >= 0 {
			return rune(escaped[i]), 2, ""
		}
		return 0, 0, "invalid escape code"
	}
	char, width = codeUnit(s), len(`\u0000`)
	if utf16.IsSurrogate(char) {
		if char, width = utf16.DecodeRune(char, codeUnit(s[width:])), 2*width; char == utf8.RuneError {
			char = -1
		}
	}
	if char < 0 {
		return 0, 0, "invalid unicode escape code"
	}
	return char, width, ""
}

// codeUnit reads \uXXXX, or returns -1.
func codeUnit(s string) rune {
	if digits, ok := strings.CutPrefix(s, `\u`); ok && len(digits) >= 4 {
		if n, err := strconv.ParseUint(digits[:4], 16, 16); err == nil {
			return rune(n)
		}
	}
	return -1
}

// scanNumber takes the longest number that C's strtod would, unless the settings ask for JSON's.
func (d *decoder) scanNumber(token string) {
	digits := strings.TrimPrefix(token, "-")
	named := len(digits) >= 3 && (strings.EqualFold(digits[:3], "inf") || strings.EqualFold(digits[:3], "nan"))
	invalid := named || token[0] == '+' || len(digits) > 1 && digits[0] == '0' && strings.ContainsAny(digits[1:2], "0123456789xX")
	if token[0] != '-' && token[0]-'0' > 9 && (!invalid || d.decodeInvalid == 0) {
		d.reject("invalid token", 0)
		return
	}
	width := numeral.Prefix(token)
	if width == 0 || invalid && d.decodeInvalid == 0 {
		d.reject("invalid number", 0)
		return
	}
	f, _ := numeral.Parse(token[:width])
	d.accept("T_NUMBER", width, vm.Number(f))
}
