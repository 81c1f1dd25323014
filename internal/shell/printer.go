package shell

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/store/command"
)

// A printer writes replies as redis-cli does. It stops short if its context ends.
type printer struct {
	ctx                  context.Context
	out                  *bufio.Writer
	resp3, raw, terminal bool
}

func (p *printer) reply(r command.Reply) {
	switch {
	case r.Kind() == command.KindNone:
		return
	case p.raw:
		p.bare(r)
	case r.Kind() == command.KindVerbatim: // under RESP2, redis-cli knows these commands by name
		p.lines(r.Text())
	default:
		p.value(r, 0)
	}
	p.write("\n")
}

// write leaves any error in the buffer, for the next Flush.
func (p *printer) write(texts ...string) {
	for _, text := range texts {
		_, _ = p.out.WriteString(text)
	}
}

// kind returns the type that the reply would be sent as.
func (p *printer) kind(r command.Reply) command.Kind {
	if !p.resp3 {
		switch r.Kind() {
		case command.KindBool:
			return command.KindInt
		case command.KindFloat, command.KindBigNumber, command.KindVerbatim:
			return command.KindBulk
		case command.KindSet, command.KindMap, command.KindPush:
			return command.KindArray
		}
	}
	return r.Kind()
}

// value writes no final line end. Its lines after the first are indented.
func (p *printer) value(r command.Reply, indent int) {
	switch p.kind(r) {
	case command.KindNull, command.KindNullArray:
		p.write("(nil)")
	case command.KindStatus:
		p.write(escape.Text(r.Text()))
	case command.KindError:
		p.write("(error) ", escape.Text(r.Text()))
	case command.KindInt:
		p.write("(integer) ", r.Text())
	case command.KindFloat:
		p.write("(double) ", escape.Text(r.Text()))
	case command.KindBigNumber:
		p.write("(big number) ", escape.Text(r.Text()))
	case command.KindBool:
		p.write("(", strconv.FormatBool(r.Int() != 0), ")")
	case command.KindVerbatim:
		p.lines(r.Text())
	case command.KindArray:
		p.items(r, indent, "array", ')')
	case command.KindSet:
		p.items(r, indent, "set", '~')
	case command.KindMap:
		p.items(r, indent, "hash", '#')
	case command.KindPush:
		p.items(r, indent, "push", ')')
	default:
		p.quoted(r.Text())
	}
}

// width returns how many of a reply's items share a number.
func (p *printer) width(r command.Reply) int {
	if p.kind(r) == command.KindMap {
		return 2
	}
	return 1
}

func (p *printer) items(r command.Reply, indent int, name string, mark rune) {
	width := p.width(r)
	count := r.Len() / width
	if count == 0 {
		p.write("(empty ", name, ")")
	}
	digits := len(strconv.Itoa(count))
	inner := indent + digits + 2
	for i := 0; i < count && (i == 0 || p.ctx.Err() == nil); i++ {
		if i > 0 {
			p.newLine(indent)
		}
		_, _ = fmt.Fprintf(p.out, "%*d%c ", digits, i+1, mark)
		p.value(r.At(i*width), inner)
		if width == 2 {
			value := r.At(2*i + 1)
			if p.write(" => "); p.isTall(value) {
				p.newLine(inner)
			}
			p.value(value, inner)
		}
	}
}

func (p *printer) newLine(indent int) { p.write("\n", strings.Repeat(" ", indent)) }

// isTall reports whether a value takes more than one line.
func (p *printer) isTall(r command.Reply) bool {
	width := p.width(r)
	return r.Len() > width || r.Len() == width && p.isTall(r.At(width-1))
}

// quoted works in pieces, since escapes can make a large value four times larger.
func (p *printer) quoted(text string) {
	const piece = 4 << 10
	p.write(`"`)
	for chunk := range slices.Chunk(mem.Bytes(text), piece) {
		quoted := resp.AppendQuoted(p.out.AvailableBuffer(), mem.String(chunk))
		if _, _ = p.out.Write(quoted[1 : len(quoted)-1]); len(chunk) == piece && p.ctx.Err() != nil {
			return
		}
	}
	p.write(`"`)
}

// lines writes text that keeps its line ends, but for a last one.
func (p *printer) lines(text string) {
	separator := ""
	for line := range strings.Lines(text) {
		p.write(separator, escape.Text(strings.TrimRight(line, "\r\n")))
		separator = "\n"
	}
}

// bare writes one value a line, with no quotes or numbers. Only a terminal is kept from its bytes.
func (p *printer) bare(r command.Reply) {
	for i := 0; i < r.Len() && p.ctx.Err() == nil; i++ {
		if i%p.width(r) != 0 {
			p.write(" ")
		} else if i > 0 {
			p.write("\n")
		}
		p.bare(r.At(i))
	}
	switch {
	case p.kind(r) == command.KindBool:
		p.value(r, 0)
	case p.terminal:
		p.lines(r.Text())
	default:
		p.write(r.Text())
	}
}
