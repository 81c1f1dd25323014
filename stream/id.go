package stream

import (
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

// ID names an entry. Its text is "ms-seq". No entry has the zero ID, which is below all others.
type ID struct {
	Ms  uint64 // usually the time at which the entry was added, in Unix milliseconds
	Seq uint64
}

// MaxID returns the highest ID.
func MaxID() ID { return ID{math.MaxUint64, math.MaxUint64} }

// ParseID reads "ms-seq", or "ms" for "ms-0". It accepts what Redis does, such as leading zeros.
func ParseID(text string) (id ID, ok bool) {
	const maxLen = 127
	ms, seq, hasSeq := strings.Cut(text, "-")
	if id.Ms, ok = parsePart(ms); ok && hasSeq {
		id.Seq, ok = parsePart(seq)
	}
	if !ok || len(text) > maxLen {
		return ID{}, false
	}
	return id, true
}

func parsePart(text string) (n uint64, ok bool) {
	const alwaysFits = 19 // digits
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 || i == alwaysFits {
			return parseUnusual(text)
		}
		n = n*10 + uint64(digit)
	}
	return n, text != ""
}

// parseUnusual reads a number as C's strtoull does, unless it is plainly a negative int64.
func parseUnusual(text string) (uint64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n < 0 && text[1] != '0' {
		return 0, false
	}
	digits, negative := strings.CutPrefix(strings.TrimLeft(text, " \t\n\v\f\r"), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if negative {
		n = -n
	}
	return n, err == nil
}

// String returns "ms-seq".
func (id ID) String() string { return string(id.AppendTo(make([]byte, 0, 41))) }

// AppendTo appends the ID's text to dst.
func (id ID) AppendTo(dst []byte) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(dst, id.Ms, 10), '-'), id.Seq, 10)
}

// Compare orders two IDs, as [cmp.Compare] does.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Ms, other.Ms), cmp.Compare(id.Seq, other.Seq))
}

// Less reports whether id comes before other.
func (id ID) Less(other ID) bool { return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq }

// Next returns the ID just above id, unless it is the highest.
func (id ID) Next() (ID, bool) {
	if id.Seq++; id.Seq == 0 {
		id.Ms++
	}
	return id, id != ID{}
}

// Prev returns the ID just below id, unless it is zero.
func (id ID) Prev() (ID, bool) {
	if id.Seq--; id.Seq == math.MaxUint64 {
		id.Ms--
	}
	return id, id != MaxID()
}

// key is an ID as the trees hold it, which sorts as the ID does.
type key [16]byte

func (k *key) of(id ID) string {
	binary.BigEndian.PutUint64(k[:], id.Ms)
	binary.BigEndian.PutUint64(k[8:], id.Seq)
	return mem.String(k[:])
}
