package aof

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"strconv"
)

const (
	tag        = "#m1 "
	crlf       = "\r\n"
	saltDigits = 6
	sumDigits  = 8
	maxDigits  = 15 // of an offset or a length, which therefore add up within an int64
	maxHeader  = len(tag) + saltDigits + 2*maxDigits + 2*sumDigits + 4 + len(crlf)

	// Our SELECT and Redis's, up to the length of their argument.
	ourSelect   = "*2\r\n$6\r\nselect\r\n$"
	theirSelect = "*2\r\n$6\r\nSELECT\r\n$"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

// A header is the line before a unit.
type header struct {
	salt, sum      uint32
	offset, length int64
}

// newSalt never returns 0, which stands for a salt that is not known.
func newSalt() uint32 { return 1 + rand.Uint32N(1<<(4*saltDigits)-1) }

func (h header) appendTo(dst []byte) []byte {
	start := len(dst)
	dst = appendHex(append(dst, tag...), uint64(h.salt), saltDigits)
	dst = appendHex(append(dst, ' '), uint64(h.offset), hexDigits(h.offset))
	dst = appendHex(append(dst, ' '), uint64(h.length), hexDigits(h.length))
	dst = append(appendHex(append(dst, ' '), uint64(h.sum), sumDigits), ' ')
	return append(appendHex(dst, uint64(checksum(dst[start:])), sumDigits), crlf...)
}

func hexDigits(n int64) int { return (bits.Len64(uint64(n)|1) + 3) / 4 }

// appendHex converts eight digits at a time, since it runs under the log's mutex.
func appendHex(dst []byte, n uint64, digits int) []byte {
	if digits > 8 {
		dst, digits = appendHex(dst, n>>32, digits-8), 8
	}
	const ones = 0x0101010101010101
	n = uint64(uint32(n) << (32 - 4*digits))
	n = (n | n<<16) & 0x0000ffff0000ffff
	n = (n | n<<8) & 0x00ff00ff00ff00ff
	n = (n | n<<4) & (0x0f * ones)
	letters := (n + 6*ones) >> 4 & ones
	return binary.BigEndian.AppendUint64(dst, n+'0'*ones+letters*('a'-'0'-10))[:len(dst)+digits]
}

var hexValue = func() (values [256]byte) {
	for c := range values {
		values[c] = byte(bytes.IndexByte([]byte("0123456789abcdef"), byte(c)))
	}
	return values
}()

// parseHeader reads the header that starts b. Its size, without the line's end, is 0 if there is none.
func parseHeader(b []byte) (h header, size int) {
	if !hasPrefix(b, tag) {
		return h, 0
	}
	var fields [4]int64
	at := len(tag)
	for i := range fields {
		n, digits := parseHex(b[at:], maxDigits)
		if at += digits; digits == 0 || at == len(b) || b[at] != ' ' {
			return h, 0
		}
		fields[i] = n
		at++
	}
	if !sealed(b, at) {
		return h, 0
	}
	return header{salt: uint32(fields[0]), offset: fields[1], length: fields[2], sum: uint32(fields[3])}, at + sumDigits
}

func parseHex(b []byte, most int) (n int64, digits int) {
	b = b[:min(len(b), most)]
	for i, c := range b {
		value := hexValue[c]
		if value > 15 {
			return n, i
		}
		n = n<<4 | int64(value)
	}
	return n, len(b)
}

// sealed reports whether b[at:] starts with the CRC of b[:at].
func sealed(b []byte, at int) bool {
	sum, digits := parseHex(b[at:], sumDigits)
	return digits == sumDigits && uint32(sum) == checksum(b[:at])
}

var (
	// headerLike matches a header that is damaged in its tag or in the rest.
	headerLike = regexp.MustCompile(`(?s)^(#m\d|.{0,4}[^\n]{0,48} [0-9a-f]{8} [0-9a-f]{8}\r?\n)`)
	anyVersion = regexp.MustCompile(`^#m(\d+) [^\n]*([0-9a-f]{8})\r\n`)
)

// isNewer reports whether b starts with a sound header of another version.
func isNewer(b []byte) bool {
	match := anyVersion.FindSubmatchIndex(b)
	return match != nil && !hasPrefix(b, tag) && sealed(b, match[4])
}

func appendSelect(dst []byte, db int) []byte {
	number := strconv.Itoa(db)
	dst = strconv.AppendInt(append(dst, ourSelect...), int64(len(number)), 10)
	return append(append(append(dst, crlf...), number...), crlf...)
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}
