package record

import (
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

// Move copies the record, or the box and key of a boxed value, so that the span of memory that it lay in can
// be freed. It returns the bytes copied. The old record is never written to again, so lent strings stay good.
func (e *Entry) Move() (bytes int) {
	if isBoxed(e.word) {
		b := *e.box()
		if mem.SharesSpan(len(b.key)) {
			b.key, bytes = strings.Clone(b.key), len(b.key)
		}
		e.data = mem.Erase(&b)
		return bytes + mem.SizeOf[box]()
	}
	if e.data, bytes = e.data.Move(e.Size()); bytes > 0 {
		e.word &^= lentBit
	}
	return bytes
}
