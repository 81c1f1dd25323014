package object

import (
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"
)

// A textIndex finds the place of a string in a slice that its user keeps.
// Unlike a map, it holds no pointer for the collector to follow.
type textIndex []uint32 // open addressing, at most half full: a place plus one, or 0

var indexSeed = rand.Uint64()

// newTextIndex returns an index for up to n strings.
func newTextIndex(n int) textIndex { return make(textIndex, 2<<bits.Len(uint(n))) }

// slot returns the slot that names text, or else the empty one that would. At returns the string at a place.
func (x textIndex) slot(text string, at func(place uint32) string) *uint32 {
	for i := xxh3.HashStringSeed(text, indexSeed); ; i++ {
		if slot := &x[i&uint64(len(x)-1)]; *slot == 0 || at(*slot-1) == text {
			return slot
		}
	}
}

// newUnionIndex is for inputs of these lengths. They may be one set named many times, so it need not fit them all.
func newUnionIndex(total, largest int) textIndex { return newTextIndex(min(total, 4*largest)) }

// reserve makes room for more strings, in an index of the first n places.
func (x *textIndex) reserve(n, more int, at func(place uint32) string) {
	if n+more <= len(*x)/2 {
		return
	}
	*x = newTextIndex(2*n + more)
	for place := range uint32(n) {
		*x.slot(at(place), at) = place + 1
	}
}
