package resp

import (
	"bytes"
	"weak"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
)

// A Parser cuts a stream of bytes into requests.
type Parser struct {
	buf   []byte
	spare weak.Pointer[[]byte]

	// The request in progress.
	start   int      // where it begins
	next    int      // where its next line begins
	scanned int      // how far that line is known to have no end
	missing int      // arguments to come; 0 until the count is read
	awaited int64    // its length up to the end of the argument that is incomplete
	args    []string // those that are complete
}

// Next returns the next request's arguments, or none if it needs more input. They point into
// the buffer, and last until the next call of Next or [Parser.Space]. An error is final.
func (p *Parser) Next(limits *Limits) ([]string, error) {
	for p.start < len(p.buf) {
		var done bool
		var err error
		if p.buf[p.start] == '*' {
			done, err = p.multibulk(limits)
		} else {
			done, err = p.inline()
		}
		end := len(p.buf)
		if done {
			end = p.next
		}
		if err == nil && p.exceeds(end, limits) {
			err = ErrTooLarge
		}
		if err != nil || !done {
			return nil, err
		}
		args := p.args
		p.begin(p.next)
		if len(args) == 0 {
			continue
		}
		if isHTTPWord(args[0]) {
			return nil, ErrHTTP
		}
		return args, nil
	}
	return nil, nil
}

func (p *Parser) begin(at int) {
	p.start, p.next, p.scanned = at, at, at
	p.missing, p.awaited, p.args = 0, 0, p.args[:0]
}

func (p *Parser) exceeds(end int, limits *Limits) bool {
	return int64(end-p.start)+int64(len(p.args))*argOverhead > limits.Request
}

func (p *Parser) multibulk(limits *Limits) (done bool, err error) {
	if p.missing == 0 {
		count, next, err := p.header('*', errCountLine, errCount)
		switch {
		case next == 0:
			return false, err
		case count > maxArgs:
			return false, errCount
		case count > strangerArgs && limits.Stranger:
			return false, errCountStranger
		}
		p.next, p.missing = next, int(max(count, 0))
	}
	if p.awaited > int64(len(p.buf)-p.start) {
		return false, nil
	}
	for ; p.missing > 0; p.missing-- {
		size, from, err := p.header('$', errBulkLine, errBulk)
		switch {
		case from == 0:
			return false, err
		case size < 0 || size > limits.Bulk:
			return false, errBulk
		case size > strangerBulk && limits.Stranger:
			return false, errBulkStranger
		case size > int64(len(p.buf)-from-2):
			p.awaited = int64(from-p.start+2) + min(size, 1<<62)
			return false, nil
		}
		to := from + int(size)
		p.args = append(p.args, mem.String(p.buf[from:to]))
		p.next = to + 2 // Redis does not look at these two bytes either
	}
	return true, nil
}

// header reads a line such as "$12", and says where it ends: 0 if it is incomplete or wrong.
func (p *Parser) header(mark byte, tooLong, invalid ProtocolError) (n int64, next int, err error) {
	if line := p.buf[p.next:]; len(line) > 4 && line[0] == mark && line[1]-'1' < 9 {
		n = int64(line[1] - '0')
		if line[2] == '\r' {
			return n, p.next + 4, nil
		}
		if line[2]-'0' < 10 && line[3] == '\r' {
			return n*10 + int64(line[2]-'0'), p.next + 5, nil
		}
	}
	end, err := p.find('\r', tooLong)
	if end < 0 || end+1 == len(p.buf) {
		return 0, 0, err
	}
	if got := p.buf[p.next]; got != mark {
		if got == '\r' || got == '\n' {
			got = ' '
		}
		return 0, 0, ProtocolError("expected '$', got '" + string([]byte{got}) + "'")
	}
	n, ok := num.ParseInt(mem.String(p.buf[p.next+1 : end]))
	if !ok {
		return 0, 0, invalid
	}
	return n, end + 2, nil
}

// find returns where the next line ends, or -1. It passes over no byte twice.
func (p *Parser) find(end byte, tooLong ProtocolError) (int, error) {
	from, to := max(p.next, p.scanned), min(len(p.buf), p.next+MaxLine+1)
	if i := bytes.IndexByte(p.buf[from:to], end); i >= 0 {
		p.scanned = from + i
		return p.scanned, nil
	}
	p.scanned = to
	if to-p.next > MaxLine {
		return -1, tooLong
	}
	return -1, nil
}
