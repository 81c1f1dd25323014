// Package slot maps keys to the hash slots of a Redis Cluster.
package slot

import "strings"

// Count is how many slots there are.
const Count = 16384

// table holds the CRC-16/XMODEM of each byte.
var table = func() (t [256]uint16) {
	const polynomial = 0x1021
	for i := range t {
		crc := uint16(i) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*polynomial
		}
		t[i] = crc
	}
	return t
}()

// Of returns a key's slot. If there is text between the key's first { and the next }, only that counts.
func Of(key string) int {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		key = tag
	}
	var crc uint16
	for i := range len(key) {
		crc = crc<<8 ^ table[byte(crc>>8)^key[i]]
	}
	return int(crc % Count)
}
