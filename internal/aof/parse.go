package aof

import (
	"bytes"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

// A verdict says what some bytes are.
type verdict uint8

const (
	whole  verdict = iota
	short          // the start of something sound
	broken         // not that either
)

const (
	maxAnnotation = 1023 // Redis takes the rest of a longer line for a command
	maxDecimals   = 18
	keptArgs      = 1 << 14
)

// A parser cuts bytes into commands. Unlike a parser of requests, it checks every byte of the
// framing, since that is all that guards a log without checksums.
type parser struct {
	b        []byte
	at       int
	begun    int   // where the latest command starts
	need     int64 // after short, the least len(b) that could do
	args     []string
	commands [][]string
}

func (p *parser) reset(b []byte) {
	if cap(p.args) > keptArgs {
		p.args, p.commands = nil, nil
	}
	p.b, p.at, p.begun, p.need = b, 0, 0, int64(len(b))+1
	p.args, p.commands = p.args[:0], p.commands[:0]
}

// all reads to the end of the bytes.
func (p *parser) all() verdict {
	for p.at < len(p.b) {
		if v := p.unit(); v != whole {
			return v
		}
	}
	return whole
}

// unit reads one command, or the commands between MULTI and EXEC.
func (p *parser) unit() verdict {
	for inside := false; ; {
		if inside && p.at < len(p.b) && p.b[p.at] == '#' {
			size, v := annotation(p.b[p.at:])
			if v != whole {
				return v
			}
			p.at += size
			continue
		}
		args, v := p.command()
		switch {
		case v != whole:
			return v
		case is(args, "MULTI"):
			if inside {
				return broken
			}
			inside = true
		case is(args, "EXEC"):
			if !inside {
				return broken
			}
			return whole
		default:
			if p.commands = append(p.commands, args); !inside {
				return whole
			}
		}
	}
}

func is(args []string, name string) bool { return len(args) == 1 && strings.EqualFold(args[0], name) }

func (p *parser) command() ([]string, verdict) {
	p.begun = p.at
	count, v := p.number('*')
	if v != whole {
		return nil, v
	}
	if count == 0 {
		return nil, broken
	}
	first := len(p.args)
	for range count {
		size, v := p.number('$')
		if v != whole {
			return nil, v
		}
		if size > int64(len(p.b)-p.at) {
			p.need = int64(p.at) + size + int64(len(crlf))
			return nil, short
		}
		end := p.at + int(size)
		p.args = append(p.args, mem.String(p.b[p.at:end]))
		if v := p.endLine(end); v != whole {
			return nil, v
		}
	}
	return slices.Clip(p.args[first:]), whole
}

// number reads a line such as "$12".
func (p *parser) number(mark byte) (n int64, v verdict) {
	line := p.b[p.at:]
	if len(line) == 0 {
		return 0, short
	}
	i := 1
	for ; i < len(line) && i <= maxDecimals && line[i]-'0' < 10; i++ {
		n = n*10 + int64(line[i]-'0')
	}
	if line[0] != mark || i == 1 && len(line) > 1 {
		return 0, broken
	}
	return n, p.endLine(p.at + i)
}

func (p *parser) endLine(at int) verdict {
	switch rest := p.b[at:]; {
	case hasPrefix(rest, crlf):
		p.at = at + len(crlf)
		return whole
	case len(rest) == 0 || len(rest) == 1 && rest[0] == '\r':
		return short
	}
	return broken
}

// annotation measures the line that starts b with '#'. A header, sound or not, is no annotation.
func annotation(b []byte) (size int, v verdict) {
	b = b[:min(len(b), maxAnnotation)]
	line, _, ended := bytes.Cut(b, []byte("\n"))
	isControl := func(c byte) bool { return c < ' ' && c != '\t' }
	switch {
	case slices.ContainsFunc(bytes.TrimSuffix(line, []byte("\r")), isControl):
		return 0, broken
	case !ended && len(b) < maxAnnotation:
		return 0, short
	case !ended || !hasPrefix(b, timestamp) && headerLike.Match(b[:len(line)+1]):
		return 0, broken
	}
	return len(line) + 1, whole
}
