package rdb

import (
	"github.com/marrow/marrow/object"
)

// Dump returns a value as the payload of DUMP, which has no key and no deadline.
// It fails with a [*RefusedError] if the version cannot hold the value, or that is an empty collection.
func Dump(value object.Value, version Version) ([]byte, error) {
	return AppendDump(nil, value, version)
}

// AppendDump is [Dump] that appends to dst. With an error it returns dst as it was.
func AppendDump(dst []byte, value object.Value, version Version) ([]byte, error) {
	e, err := newEncoder(version, KeepFilters)
	if err != nil {
		return dst, err
	}
	out, k, refused := e.appendValue(append(dst, 0), value)
	if isEmpty(value) {
		refused = "an empty collection"
	}
	if refused != "" {
		return dst, &RefusedError{Version: e.version, What: string(refused)}
	}
	out[len(dst)] = byte(k)
	return seal(out, len(dst), e.version), nil
}

// AppendDumpString is [AppendDump] for a string, in the [Latest] version.
func AppendDumpString(dst []byte, text string) []byte {
	return seal(appendText(append(dst, byte(kindString)), text), len(dst), Latest)
}

// seal ends the payload that starts at an offset.
func seal(dst []byte, start int, version Version) []byte {
	dst = le.AppendUint16(dst, uint16(version))
	return le.AppendUint64(dst, checksum(0, dst[start:]))
}
