package pattern

import "strings"

// letterClasses has, for each byte, a bit for each of the classes %a to %z that it is in.
// definedClasses has the bits of the letters that name a class.
var letterClasses, definedClasses = func() (table [256]uint32, defined uint32) {
	for letter, ranges := range map[byte]string{
		'a': "AZaz", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'l': "az", 'p': "!/:@[`{~",
		's': "\t\r  ", 'u': "AZ", 'w': "09AZaz", 'x': "09AFaf", 'z': "\x00\x00",
	} {
		bit := uint32(1) << (letter - 'a')
		defined |= bit
		for ; ranges != ""; ranges = ranges[2:] {
			for c := ranges[0]; c <= ranges[1]; c++ {
				table[c] |= bit
			}
		}
	}
	return table, defined
}()

// class returns the character class that starts rest, or "" if it is malformed.
func (m *Matcher) class(rest string) string {
	switch rest[0] {
	case '%':
		if len(rest) == 1 {
			m.fail("malformed pattern (ends with '%')")
			return ""
		}
		return rest[:2]
	case '[':
		first := len(rest) - len(strings.TrimPrefix(rest[1:], "^")) // may be a plain ']'
		for i := first; i < len(rest); i++ {
			if rest[i] == '%' {
				i++
			} else if rest[i] == ']' && i > first {
				return rest[:i+1]
			}
		}
		m.fail("malformed pattern (missing ']')")
		return ""
	}
	return rest[:1]
}

func inClass(class string, c byte) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inEscape(class[1], c)
	case '[':
		members, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		return inSet(members, c) != negated
	}
	return class[0] == c
}

// inEscape matches what follows a '%'. A capital letter is the complement of its class.
func inEscape(name, c byte) bool {
	const lowerCase = 0x20
	bit := uint32(1) << (name | lowerCase - 'a')
	if bit&definedClasses == 0 {
		return name == c
	}
	return (letterClasses[c]&bit != 0) == (name&lowerCase != 0)
}

func inSet(members string, c byte) bool {
	for members != "" {
		width, found := 1, members[0] == c
		if len(members) > 1 && members[0] == '%' {
			width, found = 2, inEscape(members[1], c)
		} else if len(members) > 2 && members[1] == '-' {
			width, found = 3, members[0] <= c && c <= members[2]
		}
		if found {
			return true
		}
		members = members[width:]
	}
	return false
}

// balanced matches %bxy; pair starts with x and y.
func (m *Matcher) balanced(s int, pair string) int {
	if len(pair) < 2 {
		return m.fail("unbalanced pattern")
	}
	if s == len(m.subject) || m.subject[s] != pair[0] {
		return noMatch
	}
	for open := 1; s+1 < len(m.subject); s++ {
		m.work(1)
		switch m.subject[s+1] {
		case pair[1]:
			if open--; open == 0 {
				return s + 2
			}
		case pair[0]:
			open++
		}
	}
	return noMatch
}

// frontier matches %f[set], and returns the width of the set too.
func (m *Matcher) frontier(s int, rest string) (next, width int) {
	if !strings.HasPrefix(rest, "[") {
		return m.fail("missing '[' after '%f' in pattern"), 0
	}
	set := m.class(rest)
	m.work(len(set))
	var before, after byte
	if s > 0 {
		before = m.subject[s-1]
	}
	if s < len(m.subject) {
		after = m.subject[s]
	}
	if set == "" || inClass(set, before) || !inClass(set, after) {
		return noMatch, 0
	}
	return s, len(set)
}

func (m *Matcher) backReference(s, i int) int {
	if i < 0 || i >= m.count || m.captures[i].End == Unclosed {
		return m.fail("invalid capture index")
	}
	capture := m.captures[i]
	if capture.End == Position {
		return noMatch
	}
	text := m.subject[capture.Start:capture.End]
	if m.work(len(text) / 32); !strings.HasPrefix(m.subject[s:], text) {
		return noMatch
	}
	return s + len(text)
}
