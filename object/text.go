package object

import (
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/listpack"
)

// digits is room on the caller's stack for the text of an integer.
type digits [num.MaxIntLen]byte

func (d *digits) format(n int64) []byte { return strconv.AppendInt(d[:0], n, 10) }

// lend returns an entry's text, which is good until d is used again or the entry's list changes.
func (d *digits) lend(e listpack.Entry) string {
	if n, isInt := e.Int(); isInt {
		return mem.String(d.format(n))
	}
	text, _ := e.View()
	return text
}

// textBatch makes many short strings out of few allocations.
type textBatch struct {
	free  []byte
	chunk int // the size of the next allocation
}

func (t *textBatch) copy(e listpack.Entry) string {
	const maxChunk = 16 << 10
	text := new(digits).lend(e)
	if len(text) > len(t.free) {
		t.free = make([]byte, max(len(text), min(t.chunk, maxChunk)))
		t.chunk = 2 * len(t.free)
	}
	b := t.free[:copy(t.free, text)]
	t.free = t.free[len(b):]
	return mem.String(b)
}
