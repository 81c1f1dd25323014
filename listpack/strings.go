package listpack

import (
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
)

// AppendStrings appends to dst the values from one position up to, but not including, another: of each
// stride entries, the first take. So 1 and 1 give them all, and 1 and 2 the fields of field-value pairs.
// The strings never change. They share one copy of that part of the list, which is far faster than a copy each.
func (l *List) AppendStrings(dst []string, from, to Pos, take, stride int) []string {
	start, end := l.offset(from), l.offset(to)
	if start >= end {
		return dst
	}
	var (
		b      = l.b[start:end]
		copied bool // only once there is text, which a list of numbers never has
		digits []byte
	)
	for at, column := 0, 0; at < len(b); column++ {
		if column == stride {
			column = 0
		}
		if column >= take {
			at = after(b, at)
			continue
		}
		if n := int(b[at] - tagStr6); copied && n < tagInt13-tagStr6 {
			dst, at = append(dst, mem.String(b[at+1:at+1+n])), at+n+2
			continue
		}
		e, next := decode(b, at)
		switch {
		case e.isInt:
			e.text, digits = formatInto(digits, e.n, len(b)-at)
		case !copied:
			b, at, copied = cloneBytes(b[at:]), 0, true
			e, next = decode(b, at)
		}
		dst, at = append(dst, e.text), next
	}
	return dst
}

// formatInto writes n in the spare room of digits. If there may be too little it starts
// another batch, of no more than the numbers in so many bytes of entries could need.
func formatInto(digits []byte, n int64, left int) (string, []byte) {
	const firstBatch, digitsPerByte = 64, 2
	if most := digitsPerByte * left; cap(digits)-len(digits) < min(most, num.MaxIntLen) {
		digits = make([]byte, 0, min(most, max(firstBatch, 4*cap(digits))))
	}
	longer := strconv.AppendInt(digits, n, 10)
	return mem.String(longer[len(digits):]), longer
}
