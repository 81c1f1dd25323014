package command

import (
	"io"
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

// spillSize is how much of a reply gathers before it is written.
const spillSize = 128 << 10

// AppendRESP appends the reply as a server sends it in protocol 2 or 3.
func (r Reply) AppendRESP(dst []byte, protocol int) []byte {
	e := encoder{resp3: protocol == 3}
	return e.reply(dst, r)
}

// StreamRESP is [Reply.AppendRESP] in bounded memory, however large the reply. Each time that dst
// passes 128 KiB, it is written to w and begun again. The caller writes what is returned.
func (r Reply) StreamRESP(w io.Writer, dst []byte, protocol int) ([]byte, error) {
	e := encoder{w: w, resp3: protocol == 3}
	dst = e.spill(e.reply(dst, r))
	return dst, e.err
}

// Size returns about how many bytes the reply takes, in memory or encoded: its strings, and 16 for each item.
func (r Reply) Size() int64 {
	n := r.Len()
	size := int64(len(r.ownText())) + 16*int64(n)
	for i := range n {
		size += r.form.items.at(r.text, i).Size()
	}
	return size
}

type encoder struct {
	w     io.Writer // nil to keep everything in dst
	err   error
	resp3 bool
}

func (e *encoder) reply(dst []byte, r Reply) []byte {
	switch r.Kind() {
	case KindNone:
		return dst
	case KindStatus:
		return e.line(append(dst, '+'), r.text)
	case KindError:
		return e.line(append(dst, '-'), r.text)
	case KindInt:
		return appendHeader(dst, ':', r.n)
	case KindBulk:
		return e.bulk(dst, r.text)
	case KindArray, KindSet, KindMap, KindPush:
		return e.items(dst, r)
	}
	if e.resp3 {
		return e.newer(dst, r)
	}
	return e.nearest(dst, r)
}

// newer encodes the types that RESP3 added.
func (e *encoder) newer(dst []byte, r Reply) []byte {
	switch r.Kind() {
	case KindBool:
		return append(dst, '#', "ft"[r.n], '\r', '\n')
	case KindFloat:
		return append(appendFloat(append(dst, ','), r), '\r', '\n')
	case KindVerbatim:
		dst = append(appendHeader(dst, '=', int64(len(r.text))+4), r.Format()...)
		return e.line(append(dst, ':'), r.text)
	case KindBigNumber:
		return e.line(append(dst, '('), r.text)
	}
	return append(dst, "_\r\n"...)
}

// nearest encodes those types as RESP2 has them.
func (e *encoder) nearest(dst []byte, r Reply) []byte {
	switch r.Kind() {
	case KindNull:
		return append(dst, "$-1\r\n"...)
	case KindNullArray:
		return append(dst, "*-1\r\n"...)
	case KindBool:
		return appendHeader(dst, ':', r.n)
	case KindFloat:
		var buf [32]byte
		return appendShort(dst, appendFloat(buf[:0], r))
	}
	return e.bulk(dst, r.text)
}

func (e *encoder) items(dst []byte, r Reply) []byte {
	n := r.Len()
	switch {
	case !e.resp3:
		dst = appendHeader(dst, '*', int64(n))
	case r.Kind() == KindMap:
		dst = appendHeader(dst, '%', int64(n/2))
	default:
		dst = appendHeader(dst, "*~%>"[r.Kind()-KindArray], int64(n))
	}
	switch items := r.form.items.(type) {
	case bulkItems:
		return e.bulks(dst, mem.Viewed[string](r.text))
	case messageItems:
		return e.messages(dst, mem.Viewed[store.XMessage](r.text))
	default:
		for i := 0; i < n && e.err == nil; i++ {
			dst = e.spill(e.reply(dst, items.at(r.text, i)))
		}
	}
	return dst
}

func (e *encoder) bulks(dst []byte, texts []string) []byte {
	for i := 0; i < len(texts) && e.err == nil; i++ {
		dst = e.spill(e.bulk(dst, texts[i]))
	}
	return dst
}

func (e *encoder) bulk(dst []byte, text string) []byte {
	switch n := len(text); { // most are short, and a call would cost them as much as the copy
	case n < 10:
		dst = append(dst, '$', '0'+byte(n), '\r', '\n')
	case n < 100:
		dst = append(dst, '$', '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	default:
		return e.line(appendHeader(dst, '$', int64(n)), text)
	}
	return append(append(dst, text...), '\r', '\n')
}

func (e *encoder) line(dst []byte, text string) []byte {
	if len(text) >= spillSize && e.w != nil {
		dst = e.write(dst)
		e.write(mem.Bytes(text))
		text = ""
	}
	return append(append(dst, text...), '\r', '\n')
}

func (e *encoder) spill(dst []byte) []byte {
	if len(dst) < spillSize {
		return dst
	}
	return e.write(dst)
}

// write returns what is left to write of b.
func (e *encoder) write(b []byte) []byte {
	if e.w == nil {
		return b
	}
	if e.err == nil {
		_, e.err = e.w.Write(b)
	}
	return b[:0]
}

// appendFloat prefers the reply's own digits, which may be more than a float64 holds.
func appendFloat(dst []byte, r Reply) []byte {
	if r.text != "" {
		return append(dst, r.text...)
	}
	return num.AppendScore(dst, r.Float())
}

// appendShort appends a bulk string that is too short to need a spill.
func appendShort(dst, text []byte) []byte {
	return append(append(appendHeader(dst, '$', int64(len(text))), text...), '\r', '\n')
}

func appendHeader(dst []byte, prefix byte, n int64) []byte {
	switch {
	case uint64(n) < 10:
		return append(dst, prefix, '0'+byte(n), '\r', '\n')
	case uint64(n) < 100:
		return append(dst, prefix, '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	}
	return append(strconv.AppendInt(append(dst, prefix), n, 10), '\r', '\n')
}
