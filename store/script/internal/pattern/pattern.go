// Package pattern matches Lua 5.1 patterns, by backtracking that its caller can stop.
package pattern

import (
	"errors"
	"strings"
)

const (
	maxCaptures = 32
	maxDepth    = 5000 // choices that can be pending at once

	// Position is the End of a capture of the form "()".
	Position = -2
	// Unclosed is the End of a capture that lacks its ")".
	Unclosed = -1

	noMatch       = -1
	stepsPerCheck = 256
)

// A Span is a part of the subject.
type Span struct{ Start, End int }

// A Pacer hears of the work that a match takes. It may panic to end the match.
type Pacer interface{ Work(steps int) }

// A Matcher matches one pattern against one subject.
type Matcher struct {
	subject, pattern string
	pacer            Pacer
	steps, depth     int
	err              error

	count    int
	captures [maxCaptures]Span
}

// Reset prepares m for a pattern that has no anchor at its start.
func (m *Matcher) Reset(subject, pattern string, pacer Pacer) {
	m.subject, m.pattern, m.pacer, m.err = subject, pattern, pacer, nil
}

// Captures returns those of the last match.
func (m *Matcher) Captures() []Span { return m.captures[:m.count] }

// Find returns the first match that starts at from or, unless anchored, after it.
func (m *Matcher) Find(from int, anchored bool) (match Span, found bool, err error) {
	for start := from; start <= len(m.subject); start++ {
		m.count = 0
		end := m.try(start, 0)
		if m.err != nil {
			return Span{}, false, m.err
		}
		if end != noMatch {
			return Span{start, end}, true, nil
		}
		if anchored {
			break
		}
	}
	return Span{}, false, nil
}

func (m *Matcher) fail(message string) int {
	m.err = errors.New(message)
	return noMatch
}

func (m *Matcher) work(steps int) {
	if m.steps += steps; m.steps >= stepsPerCheck {
		m.pacer.Work(m.steps)
		m.steps = 0
	}
}

// try returns where the pattern from p on ends its match of the subject from s on.
func (m *Matcher) try(s, p int) int {
	if m.err != nil {
		return noMatch
	}
	if m.depth >= maxDepth {
		return m.fail("pattern too complex")
	}
	m.depth++
	for settled := false; !settled && s != noMatch && p < len(m.pattern); {
		s, p, settled = m.item(s, p)
	}
	m.depth--
	return s
}

// item matches the item at p, and returns the positions after it. One that involves
// a choice also matches the rest of the pattern, and reports that the match is settled.
func (m *Matcher) item(s, p int) (nextS, nextP int, settled bool) {
	m.work(1)
	switch rest := m.pattern[p:]; {
	case rest[0] == '(':
		return m.open(s, p), 0, true
	case rest[0] == ')':
		return m.close(s, p), 0, true
	case rest == "$":
		if s < len(m.subject) {
			s = noMatch
		}
		return s, 0, true
	case rest[0] != '%' || len(rest) == 1:
	case rest[1] == 'b':
		return m.balanced(s, rest[2:]), p + 4, false
	case rest[1] == 'f':
		s, width := m.frontier(s, rest[2:])
		return s, p + 2 + width, false
	case rest[1]-'0' <= 9:
		return m.backReference(s, int(rest[1])-'1'), p + 2, false
	}
	return m.repeat(s, p)
}

// repeat is item for a character class, with or without a quantifier.
func (m *Matcher) repeat(s, p int) (nextS, nextP int, settled bool) {
	class := m.class(m.pattern[p:])
	if class == "" {
		return noMatch, 0, true
	}
	p += len(class)
	var quantifier byte
	if p < len(m.pattern) {
		quantifier = m.pattern[p]
	}
	switch quantifier {
	case '?':
		return m.longest(class, s, s, min(s+1, len(m.subject)), p+1), 0, true
	case '*':
		return m.longest(class, s, s, len(m.subject), p+1), 0, true
	case '+':
		return m.longest(class, s, s+1, len(m.subject), p+1), 0, true
	case '-':
		return m.shortest(class, s, p+1), 0, true
	}
	if !m.accepts(class, s) {
		return noMatch, 0, true
	}
	return s + 1, p, false
}

func (m *Matcher) accepts(class string, s int) bool {
	if len(class) > 2 {
		m.work(len(class))
	}
	return s < len(m.subject) && inClass(class, m.subject[s])
}

// longest takes a run of class that ends between least and most, and gives it back until the rest matches.
func (m *Matcher) longest(class string, s, least, most, p int) int {
	start := s
	for s < most && m.accepts(class, s) {
		s++
	}
	m.work(s - start)
	for ; s >= least; s-- {
		if end := m.try(s, p); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *Matcher) shortest(class string, s, p int) int {
	for ; ; s++ {
		if end := m.try(s, p); end != noMatch || !m.accepts(class, s) {
			return end
		}
	}
}

func (m *Matcher) open(s, p int) int {
	if m.count == maxCaptures {
		return m.fail("too many captures")
	}
	m.captures[m.count] = Span{s, Unclosed}
	if p++; strings.HasPrefix(m.pattern[p:], ")") {
		m.captures[m.count].End = Position
		p++
	}
	m.count++
	end := m.try(s, p)
	if end == noMatch {
		m.count--
	}
	return end
}

func (m *Matcher) close(s, p int) int {
	for i := m.count - 1; i >= 0; i-- {
		if capture := &m.captures[i]; capture.End == Unclosed {
			capture.End = s
			end := m.try(s, p+1)
			if end == noMatch {
				capture.End = Unclosed
			}
			return end
		}
	}
	return m.fail("invalid pattern capture")
}
