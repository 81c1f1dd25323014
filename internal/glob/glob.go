// Package glob matches bytes against the patterns of Redis's KEYS and SCAN.
package glob

import "strings"

var special = [256]bool{'*': true, '?': true, '[': true, '\\': true}

// Match reports whether all of s matches pattern, in which
//
//	?        is any byte, and * any run of bytes
//	[a-cx]   is one byte of a class, and [^a-cx] one outside it
//	\x       is the byte x, in a class too
//
// Every pattern is valid. A class that is never closed ends with the pattern, a range may be
// written backwards, and a last backslash stands for itself. Three oddities of Redis are kept:
// the empty string matches only "", ranges order bytes as signed, as on x86-64, and
// nothing matches a pattern with over 1000 runs of stars before its last item.
//
// Match allocates nothing and takes O(len(pattern) * len(s)) time at worst.
func Match(pattern, s string) bool {
	if s == "" {
		return pattern == ""
	}
	// Most patterns open with plain bytes, which turn most strings away.
	for i := 0; i < len(s) && i < len(pattern); i++ {
		if c := pattern[i]; special[c] {
			return matchRest(pattern[i:], s[i:])
		} else if c != s[i] {
			return false
		}
	}
	return len(s) <= len(pattern) && onlyStars(pattern[len(s):])
}

func onlyStars(pattern string) bool { return strings.TrimLeft(pattern, "*") == "" }

func matchRest(pattern, s string) bool {
	// All other items take exactly one byte, so only the latest star ever needs another try.
	const mostStars = 1000
	p, i, stars := 0, 0, 0
	retryP, retryI := -1, 0
	for i < len(s) {
		if p < len(pattern) {
			if pattern[p] == '*' {
				if p++; p == len(pattern) {
					return true
				}
				if pattern[p] != '*' {
					if stars++; stars > mostStars {
						return false
					}
				}
				retryP, retryI = p, i
				continue
			}
			if c := pattern[p]; c == s[i] && c != '[' && c != '\\' { // most items are plain bytes
				p, i = p+1, i+1
				continue
			}
			if width, ok := matchItem(pattern[p:], s[i]); ok {
				p, i = p+width, i+1
				continue
			}
		}
		if retryP < 0 {
			return false
		}
		retryI++
		p, i = retryP, retryI
	}
	return onlyStars(pattern[p:])
}

// matchItem tests c against the item that opens pattern, and returns that item's width.
func matchItem(pattern string, c byte) (width int, ok bool) {
	switch first := pattern[0]; {
	case first == '[':
		return matchClass(pattern, c)
	case first == '\\' && len(pattern) > 1:
		return 2, pattern[1] == c
	default:
		return 1, first == c || first == '?'
	}
}

func matchClass(pattern string, c byte) (width int, ok bool) {
	rest, negated := strings.CutPrefix(pattern[1:], "^")
	found := false
	for rest != "" && rest[0] != ']' {
		from, to, n := rest[0], rest[0], 1
		if from == '\\' && len(rest) > 1 {
			from, to, n = rest[1], rest[1], 2
		} else if len(rest) > 2 && rest[1] == '-' {
			to, n = rest[2], 3 // even a ']'
		}
		found = found || between(int8(c), int8(from), int8(to))
		rest = rest[n:]
	}
	return len(pattern) - len(strings.TrimPrefix(rest, "]")), found != negated
}

func between(c, a, b int8) bool { return min(a, b) <= c && c <= max(a, b) }
