package command

import (
	"strconv"

	"github.com/marrow/marrow/internal/num"
)

// AppendRESP appends the reply as a server sends it in protocol 2 or 3.
func (r Reply) AppendRESP(dst []byte, protocol int) []byte {
	resp3 := protocol == 3
	switch r.kind {
	case KindNone:
		return dst
	case KindNull, KindNullArray:
		switch {
		case resp3:
			return append(dst, "_\r\n"...)
		case r.kind == KindNull:
			return append(dst, "$-1\r\n"...)
		}
		return append(dst, "*-1\r\n"...)
	case KindStatus:
		return appendLine(dst, '+', r.text)
	case KindError:
		return appendLine(dst, '-', r.text)
	case KindInt:
		return appendHeader(dst, ':', r.n)
	case KindBool:
		if resp3 {
			return appendLine(dst, '#', "ft"[r.n:r.n+1])
		}
		return appendHeader(dst, ':', r.n)
	case KindFloat:
		if resp3 {
			return append(num.AppendScore(append(dst, ','), r.Float()), '\r', '\n')
		}
		var buf [32]byte
		digits := num.AppendScore(buf[:0], r.Float())
		return append(append(appendHeader(dst, '$', int64(len(digits))), digits...), '\r', '\n')
	case KindVerbatim:
		if resp3 {
			dst = append(appendHeader(dst, '=', int64(len(r.text))+4), r.Format()...)
			return appendLine(dst, ':', r.text)
		}
	case KindBigNumber:
		if resp3 {
			return appendLine(dst, '(', r.text)
		}
	case KindArray, KindSet, KindMap, KindPush:
		return r.appendItems(dst, protocol)
	}
	return appendBulk(dst, r.text)
}

func (r Reply) appendItems(dst []byte, protocol int) []byte {
	n := r.Len()
	switch {
	case protocol != 3:
		dst = appendHeader(dst, '*', int64(n))
	case r.kind == KindMap:
		dst = appendHeader(dst, '%', int64(n/2))
	default:
		dst = appendHeader(dst, "*~%>"[r.kind-KindArray], int64(n))
	}
	if texts, ok := r.items.(bulkItems); ok {
		for _, text := range texts {
			dst = appendBulk(dst, text)
		}
		return dst
	}
	for i := range n {
		dst = r.items.at(i).AppendRESP(dst, protocol)
	}
	return dst
}

func appendLine(dst []byte, prefix byte, text string) []byte {
	return append(append(append(dst, prefix), text...), '\r', '\n')
}

func appendHeader(dst []byte, prefix byte, n int64) []byte {
	return append(strconv.AppendInt(append(dst, prefix), n, 10), '\r', '\n')
}

func appendBulk(dst []byte, text string) []byte {
	return append(append(appendHeader(dst, '$', int64(len(text))), text...), '\r', '\n')
}
