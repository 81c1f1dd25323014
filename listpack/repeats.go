package listpack

import (
	"hash/maphash"
	"math/bits"
)

// repeatSeed keeps a list from being made to collide.
var repeatSeed = maphash.MakeSeed()

// HasRepeats reports whether a key occurs twice, among records of stride entries as in [List.Lookup]. It takes O(n) time.
func (l *List) HasRepeats(stride int) bool {
	var room [128]uint32
	seen, b := room[:], l.b // the offsets of entries, by their hash
	if n := l.Len() / max(stride, 1); 2*n > len(room) {
		seen = make([]uint32, 2<<bits.Len(uint(n)))
	}
	mask := uint64(len(seen) - 1)
	for at := headerSize; at < len(b)-1; {
		next := after(b, at)
		entry := b[at:next] // equal values have equal bytes
		slot := maphash.Bytes(repeatSeed, entry) & mask
		for ; seen[slot] != 0; slot = (slot + 1) & mask {
			if other := b[seen[slot]:]; string(other[:len(entry)]) == string(entry) {
				return true
			}
		}
		seen[slot], at = uint32(at), next
		for i := 1; i < stride && at < len(b)-1; i++ {
			at = after(b, at)
		}
	}
	return false
}
