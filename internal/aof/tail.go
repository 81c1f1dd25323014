package aof

import (
	"fmt"
	"io"
	"regexp"
)

// This file tells a torn tail from damage. Each search passes over the rest of the file once,
// and looks at a bounded number of bytes from each place.

const (
	timestamp = "#TS:"
	// redisOpening is how Redis starts to append to a file.
	redisOpening = `(#TS:\d+\r\n)?(\*1\r\n\$5\r\nMULTI\r\n)?\*2\r\n\$6\r\nSELECT\r\n`
	// copyGap is the least by which a unit in a value lies beyond the offset that it states.
	copyGap = int64(len("*1\r\n$1\r\nx\r\n"))
)

var (
	isRedisOpening = regexp.MustCompile(`^` + redisOpening).Match
	afterHeader    = regexp.MustCompile(`^(\*2\r\n\$6\r\nselect\r\n\$\d+\r\n\d+\r\n)?` + redisOpening)
	insideHeader   = regexp.MustCompile(`^(#m1[ 0-9a-f]*\r?|#m?)` + redisOpening)
	openingLike    = regexp.MustCompile(`(?s)^(#TS|.TS:|\*[12]\r|.{0,32}SELECT)`)
	commandLike    = regexp.MustCompile(`^\*\d+\r*\n\$\d+\r*\n`)
)

// abandoned reports whether Redis has appended where a unit's commands should be. It drops a
// torn command, but not the header and SELECT before it.
func (r *Reader) abandoned(body int64) bool {
	return afterHeader.Match(r.window.exactly(body, lookahead))
}

// abandonedHeader measures the part of a header that starts b if Redis has appended to it.
func abandonedHeader(b []byte) int {
	if match := insideHeader.FindSubmatchIndex(b[:min(len(b), 2*lookahead)]); match != nil {
		return match[3]
	}
	return 0
}

// judgeUnit decides about a sound header whose unit is short or fails its checksum.
func (r *Reader) judgeUnit(h header, at, body int64) error {
	end := body + h.length
	if r.end.salt == 0 {
		r.end.salt = h.salt
	}
	r.window.trimZeros(body)
	later := r.findUnit(at, false)
	if later < 0 {
		later = r.findCommands(end)
	}
	if later < 0 && r.window.size != end {
		// If bytes were removed, what Redis appended may now lie inside the unit.
		if r.parser.reset(r.window.exactly(body, h.length)); r.parser.all() == broken {
			later = r.findSelect(body + int64(r.parser.begun))
		}
	}
	r.end.Clean = end > r.size && r.window.size == r.size
	return r.conclude("a unit does not match its checksum", later)
}

// judge decides about bytes that are neither a header, an annotation nor whole commands.
func (r *Reader) judge(at int64) error {
	r.window.trimZeros(at)
	b := r.window.exactly(at, maxAnnotation)
	if isNewer(b) {
		return r.damage("a later version of marrow wrote the unit there")
	}
	wasHeader := headerLike.Match(b)
	var v verdict
	if hasPrefix(b, "#") {
		_, v = annotation(b)
	} else {
		v = r.parse(at)
	}
	later := r.findUnit(at, v == short)
	switch {
	case v == short: // without a checksum, a damaged length looks the same, but hides commands
		r.end.Clean = r.window.size == r.size && r.findCommands(at+1) < 0
		return r.conclude("a length runs past the end of the file", later)
	case wasHeader:
		if later < 0 {
			later = r.findSelect(at)
		}
		return r.conclude("the line that holds a unit's checksum is malformed", later)
	case r.end.Plain:
		return r.damage("a command is malformed")
	case later < 0:
		later = r.findCommands(at)
	}
	return r.conclude("no unit starts there", later)
}

// conclude ends the reading: in damage if there is a later unit, and otherwise before a torn tail.
func (r *Reader) conclude(fault string, later int64) error {
	if later >= 0 {
		return r.damage(fmt.Sprintf("%s, and the log goes on at offset %d", fault, later))
	}
	r.end.Torn = r.size - r.end.Offset
	return io.EOF
}

// findUnit looks for a header that was written to this file after the bytes at start. inValue
// means that those may be a command that was cut short. The header is enough, whatever became
// of its unit: it proves that the bytes before it were once whole.
func (r *Reader) findUnit(start int64, inValue bool) int64 {
	return r.window.find(start, '#', func(b []byte, at int64) bool {
		h, size := parseHeader(b)
		switch {
		case size == 0 || h.offset < r.end.Offset || h.offset == start && at == start:
			return false
		case r.end.salt != 0:
			return h.salt == r.end.salt
		}
		return !inValue || h.offset+copyGap > at
	})
}

// findCommands looks for commands without checksums, other than a last unit whose header is gone.
func (r *Reader) findCommands(start int64) int64 {
	isRedis := openingLike.Match(r.window.exactly(start, lookahead))
	found := r.window.find(start, '*', func(b []byte, _ int64) bool {
		return len(b) > 1 && b[1]-'0' < 10 && commandLike.Match(b)
	})
	if found > start && !isRedis && r.isRemnant(found) {
		return -1
	}
	return found
}

// isRemnant reports whether the rest of the file can be the end of a single unit.
func (r *Reader) isRemnant(start int64) bool {
	if r.window.size-start > windowSize {
		return false
	}
	p := &r.parser
	if p.reset(r.window.from(start, windowSize)); hasPrefix(p.b, ourSelect) {
		p.command()
	}
	for n := 0; p.at < len(p.b); n++ {
		switch args, v := p.command(); {
		case v != whole || n > 0 && is(args, "MULTI"):
			return false
		case is(args, "EXEC") || p.at == len(p.b):
			return p.at == len(p.b) && (n == 0 || is(args, "EXEC"))
		}
	}
	return true
}

func (r *Reader) findSelect(start int64) int64 {
	return r.window.find(start, '*', func(b []byte, _ int64) bool { return hasPrefix(b, theirSelect) })
}
