package dict

import (
	"hash/maphash"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Hasher returns a hash function that suits a [Table]. It is picked for K once, so that no call has to.
func Hasher[K comparable](seed uint64) func(K) uint64 {
	var hash any
	switch any((*K)(nil)).(type) {
	case *string:
		hash = func(k string) uint64 { return xxh3.HashStringSeed(k, seed) }
	case *int:
		hash = func(k int) uint64 { return mix(uint64(k), seed) }
	case *int64:
		hash = func(k int64) uint64 { return mix(uint64(k), seed) }
	case *uint64:
		hash = func(k uint64) uint64 { return mix(k, seed) }
	default:
		random := maphash.MakeSeed()
		return func(k K) uint64 { return maphash.Comparable(random, k) }
	}
	return hash.(func(K) uint64)
}

// mix folds two wide multiplications, which spreads every bit of k over the result.
func mix(k, seed uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(k^seed, odd)
	hi, lo = bits.Mul64(hi^lo, odd)
	return hi ^ lo
}
