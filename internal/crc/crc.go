// Package crc computes the checksum of RDB files and DUMP payloads: a CRC-64 with no inversion before or after.
// It is all the sequential work of a save, and most of that of a load.
package crc

import (
	"encoding/binary"
	"hash/crc64"
)

var le = binary.LittleEndian

const (
	jones = 0x95ac9329ac4bc9b5 // the polynomial, reflected
	lanes = 4
)

// A wordTable carries each byte of a word forward by some fixed distance.
type wordTable [8][256]uint64

var (
	byByte  = crc64.MakeTable(jones)
	byWord  = newWordTable(8)
	byRound = newWordTable(8 * lanes)
)

func newWordTable(distance int) *wordTable {
	t := new(wordTable)
	for b := range 256 {
		sum := uint64(b)
		for n := 1; n <= distance; n++ {
			if sum = byByte[byte(sum)] ^ sum>>8; distance-n < len(t) {
				t[distance-n][b] = sum
			}
		}
	}
	return t
}

func (t *wordTable) carry(w uint64) uint64 {
	return t[0][byte(w)] ^ t[1][byte(w>>8)] ^ t[2][byte(w>>16)] ^ t[3][byte(w>>24)] ^
		(t[4][byte(w>>32)] ^ t[5][byte(w>>40)] ^ t[6][byte(w>>48)] ^ t[7][w>>56])
}

// updateWords is [Update] in Go. Package crc64 is several times slower, as each word's look-ups wait for the last's.
func updateWords(sum uint64, b []byte) uint64 {
	const round = 8 * lanes
	if len(b) >= 2*round { // each lane sums every fourth word, and the last round joins them
		var s1, s2, s3 uint64
		for t := byRound; len(b) >= 2*round; b = b[round:] {
			sum, s1 = t.carry(sum^le.Uint64(b)), t.carry(s1^le.Uint64(b[8:]))
			s2, s3 = t.carry(s2^le.Uint64(b[16:])), t.carry(s3^le.Uint64(b[24:]))
		}
		for _, lane := range [lanes]uint64{0, s1, s2, s3} {
			sum, b = byWord.carry(sum^lane^le.Uint64(b)), b[8:]
		}
	}
	for ; len(b) >= 8; b = b[8:] {
		sum = byWord.carry(sum ^ le.Uint64(b))
	}
	for _, c := range b {
		sum = byByte[byte(sum)^c] ^ sum>>8
	}
	return sum
}
