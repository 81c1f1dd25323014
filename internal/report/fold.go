package report

import "strings"

// maxPart is the longest part of a key that can be a name rather than an id.
const maxPart = 64

// The sorts of byte.
const (
	digit = 1 << iota
	hexLetter
	letter // any other
	idMark // found in addresses and binary ids, and not in names

	wordByte = digit | hexLetter | letter
)

var sorts = func() (table [256]uint8) {
	for sort, members := range map[uint8]string{
		digit: "0123456789", hexLetter: "abcdefABCDEF", letter: "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ", idMark: "@\x7f",
	} {
		for _, b := range []byte(members) {
			table[b] = sort
		}
	}
	for b := range ' ' {
		table[b] = idMark
	}
	return table
}()

// appendFolded appends one part of a key with a * for each id that can be told by its looks:
// 42, user_42, a UUID, a hash, a token, an e-mail address.
func appendFolded(dst []byte, part string) []byte {
	if len(part) > maxPart {
		return append(dst, '*')
	}
	switch all := sortsOf(part); {
	case all&idMark != 0, all == digit && wordLen(part) == len(part):
		return append(dst, '*')
	case all&digit == 0:
		return append(dst, part...)
	}
	start := len(dst)
	for part != "" {
		n := 1
		if sorts[part[0]]&wordByte == 0 {
			dst = append(dst, part[0])
		} else {
			n = wordLen(part)
			dst = appendWord(dst, start, part[:n], part[n:])
		}
		part = part[n:]
	}
	return dst
}

// appendWord joins an id to one just before it, so that a UUID, a date or an IP address is a single *.
func appendWord(dst []byte, start int, word, rest string) []byte {
	all, n := sortsOf(word), len(dst)
	afterID := n-start >= 2 && dst[n-2] == '*' && strings.IndexByte("-._", dst[n-1]) >= 0
	stem := strings.TrimRight(word, "0123456789")
	switch {
	case all&letter == 0 && (all&digit != 0 && len(word) >= 4 || len(word) >= 8 || afterID && strings.HasPrefix(rest, "-")):
	case stem == "", len(word) >= 8 && sortsOf(stem)&digit != 0:
	case stem == word:
		return append(dst, word...)
	default:
		return append(append(dst, stem...), '*')
	}
	if afterID {
		return dst[:n-1]
	}
	return append(dst, '*')
}

func sortsOf(text string) (all uint8) {
	for i := range len(text) {
		all |= sorts[text[i]]
	}
	return all
}

func wordLen(text string) (n int) {
	for n < len(text) && sorts[text[n]]&wordByte != 0 {
		n++
	}
	return n
}
