package crc

// A CRC is a remainder, so 16 bytes can give way to any others that leave the same one further on.
// Two carry-less multiplications find those, and they are added to the bytes that are there.
const (
	foldBlock = 16

	// longestPiece is a few microseconds' work. The runtime cannot interrupt assembly.
	longestPiece = 64 << 10
)

// multipliers carry the two words of a block forward by one block, and by four.
var multipliers = [4]uint64{power(foldBlock + 8), power(foldBlock), power(4*foldBlock + 8), power(4 * foldBlock)}

// power returns the remainder of a shift by so many bytes, less the one bit by which a reflected product is shifted anyway.
func power(bytes int) uint64 {
	remainder := uint64(1) << 63
	for range 8*bytes - 1 {
		remainder = remainder>>1 ^ jones*(remainder&1)
	}
	return remainder
}

// Update extends sum over b.
func Update(sum uint64, b []byte) uint64 {
	for canFold && len(b) >= 3*foldBlock {
		size := min(len(b), longestPiece) &^ (foldBlock - 1)
		sum, b = updatePiece(sum, b[:size]), b[size:]
	}
	return updateWords(sum, b)
}

// updatePiece stays a call, since its entry is where the goroutine yields.
//
//go:noinline
func updatePiece(sum uint64, b []byte) uint64 {
	first, second := fold(sum, b, &multipliers)
	return byWord.carry(byWord.carry(first) ^ second)
}
