package rdb

import (
	"encoding"
	"slices"
	"strings"

	"github.com/marrow/marrow/object"
)

// A moduleID is a module type's name, nine characters of six bits, and then ten bits of version.
type moduleID uint64

const (
	nameAlphabet      = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	moduleNameLen     = 9
	moduleVersionBits = 10
)

// The filters' bits are not RedisBloom's, so they have names of their own. Version 1 is
// the filter's MarshalBinary, cut into strings. A new layout needs a new version beside this one.
var (
	bloomModule  = newModuleID("marrow-bf", 1)
	cuckooModule = newModuleID("marrow-cf", 1)
)

// What comes next in a module's data.
const (
	moduleEnd = iota
	moduleSigned
	moduleUnsigned
	moduleFloat
	moduleDouble
	moduleString
)

func newModuleID(name string, version moduleID) (id moduleID) {
	for _, c := range name {
		id = id<<6 | moduleID(strings.IndexRune(nameAlphabet, c))
	}
	return id<<moduleVersionBits | version
}

func (id moduleID) name() string { return spell(uint64(id>>moduleVersionBits), moduleNameLen) }

// spell returns the n characters in the low bits of packed.
func spell(packed uint64, n int) string {
	name := make([]byte, n)
	for i := range slices.Backward(name) {
		name[i], packed = nameAlphabet[packed%64], packed/64
	}
	return string(name)
}

func isFilter(value object.Value) bool {
	switch value.(type) {
	case *object.Bloom, *object.Cuckoo:
		return true
	}
	return false
}

func (e Encoder) appendFilter(dst []byte, id moduleID, filter encoding.BinaryMarshaler) ([]byte, kind, refusal) {
	const pieceSize = 16 << 20
	if e.filters != KeepFilters {
		return dst, 0, "a Bloom or cuckoo filter in a form that other servers read"
	}
	data, _ := filter.MarshalBinary() // a filter's never fails
	dst = appendNumber(dst, uint64(id))
	for piece := range slices.Chunk(data, pieceSize) {
		dst = appendBlob(append(dst, moduleString), piece)
	}
	return append(dst, moduleEnd), kindModule, ""
}
