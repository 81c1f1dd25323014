package resp

import (
	"encoding/hex"
	"strings"
)

// AppendQuoted escapes as redis-cli does: byte by byte, and not as Go's strings are. [Words] undoes it.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, b := range []byte(text) {
		switch i := strings.IndexByte("\\\"\n\r\t\a\b", b); {
		case i >= 0:
			dst = append(dst, '\\', `\"nrtab`[i])
		case b < ' ' || b > '~':
			dst = hex.AppendEncode(append(dst, `\x`...), []byte{b})
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
