package trace

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const gzipMagic = "\x1f\x8b"

// All but the first serve only to name a file that would otherwise be refused as binary data.
var formats = []struct{ name, magic string }{
	{"gzip", gzipMagic},
	{"zstd", "\x28\xb5\x2f\xfd"},
	{"xz", "\xfd7zXZ\x00"},
	{"bzip2", "BZh91AY&SY"},
	{"lz4", "\x04\x22\x4d\x18"},
	{"zip", "PK\x03\x04"},
	{"7z", "7z\xbc\xaf\x27\x1c"},
}

// unpack returns r, decompressed if it is gzip.
func unpack(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	peeked, err := buffered.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch format := Compression(string(peeked)); format {
	case "":
		return buffered, nil
	case "gzip":
		z, err := gzip.NewReader(buffered)
		return gzipReader{z}, explain(err)
	default:
		return nil, fmt.Errorf("%s data: %w", format, ErrCompression)
	}
}

// Compression names the format of compressed data from its first ten bytes, or returns "".
func Compression(head string) string {
	if len(head) > 3 && strings.HasPrefix(head, "BZh") {
		head = "BZh9" + head[4:] // the digit is a block size
	}
	for _, format := range formats {
		if strings.HasPrefix(head, format.magic) {
			return format.name
		}
	}
	return ""
}

// A gzipReader reports failures in this package's words.
type gzipReader struct{ z *gzip.Reader }

func (r gzipReader) Read(p []byte) (int, error) {
	n, err := r.z.Read(p)
	return n, explain(err)
}

func explain(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	case corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("%w (%w)", ErrCorrupt, err)
	}
	return err
}
