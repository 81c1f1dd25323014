package dict

import (
	"hash/maphash"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Hasher returns a hash function that suits a [Table]. It is picked for K once, so that no call has to.
func Hasher[K comparable](seed uint64) func(K) uint64 {
	for _, candidate := range []any{
		func(k string) uint64 { return xxh3.HashStringSeed(k, seed) },
		func(k int) uint64 { return mix(uint64(k), seed) },
		func(k int64) uint64 { return mix(uint64(k), seed) },
		func(k uint64) uint64 { return mix(k, seed) },
	} {
		if hash, ok := candidate.(func(K) uint64); ok {
			return hash
		}
	}
	random := maphash.MakeSeed()
	return func(k K) uint64 { return maphash.Comparable(random, k) }
}

// mix folds two wide multiplications, which spreads every bit of k over the result.
func mix(k, seed uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(k^seed, odd)
	hi, lo = bits.Mul64(hi^lo, odd)
	return hi ^ lo
}
