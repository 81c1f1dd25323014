package difftest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A value is one RESP frame. It shares no code with the encoder that it checks.
type value struct {
	kind  byte   // the frame's first byte, or several
	text  string // a scalar's bytes, or "-1" in RESP2's nils
	null  bool
	items []value // a map's keys and values alternate
}

// several is the kind of a reply that is not exactly one frame, as SUBSCRIBE's may be.
const several = '&'

// parse decodes all the frames that one command brought.
func parse(data []byte) (value, error) {
	r := bufio.NewReader(bytes.NewReader(data))
	all := value{kind: several}
	for {
		if _, err := r.Peek(1); err != nil {
			break
		}
		v, err := readValue(r)
		if err != nil {
			return value{}, fmt.Errorf("bad RESP %.200q: %w", data, err)
		}
		all.items = append(all.items, v)
	}
	if len(all.items) == 1 {
		return all.items[0], nil
	}
	return all, nil
}

func readValue(r *bufio.Reader) (value, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return value{}, err
	}
	line, ok := strings.CutSuffix(line, "\r\n")
	if !ok || line == "" {
		return value{}, fmt.Errorf("malformed line %q", line)
	}
	v := value{kind: line[0], text: line[1:], null: line == "_" || line == "$-1" || line == "*-1"}
	if v.null || strings.IndexByte("+-:,#(", v.kind) >= 0 {
		return v, nil
	}
	n, err := strconv.ParseUint(v.text, 10, 30)
	if err != nil {
		return v, err
	}
	v.text = ""
	switch v.kind {
	case '$', '=', '!':
		v.text, err = readBlob(r, int(n))
	case '*', '~', '>':
		v.items, err = readItems(r, int(n))
	case '%':
		v.items, err = readItems(r, 2*int(n))
	default:
		err = fmt.Errorf("unknown type %q", v.kind)
	}
	return v, err
}

func readBlob(r *bufio.Reader, n int) (string, error) {
	var blob strings.Builder
	if _, err := io.CopyN(&blob, r, int64(n)+2); err != nil {
		return "", err
	}
	text, ok := strings.CutSuffix(blob.String(), "\r\n")
	if !ok {
		return "", fmt.Errorf("a string of %d bytes runs on", n)
	}
	return text, nil
}

func readItems(r *bufio.Reader, n int) (items []value, err error) {
	for range n {
		item, err := readValue(r)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (v value) failed() bool { return v.kind == '-' }

func (v value) is(status string) bool { return v.kind == '+' && v.text == status }

func (v value) aggregate() bool { return !v.null && strings.IndexByte("*~>%&", v.kind) >= 0 }

// texts returns the scalars in v, in order.
func (v value) texts() []string {
	if !v.aggregate() && !v.null {
		return []string{v.text}
	}
	var all []string
	for _, item := range v.items {
		all = append(all, item.texts()...)
	}
	return all
}

// String shows each frame as its type byte and its content.
func (v value) String() string {
	switch {
	case v.aggregate():
		return fmt.Sprintf("%c%v", v.kind, v.items)
	case v.null || v.kind != '$' && v.kind != '=':
		return string(v.kind) + v.text
	}
	return fmt.Sprintf("%c%q", v.kind, v.text)
}
