package rdb

import (
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func plainChecksum(sum uint64, b []byte) uint64 { return ^crc64.Update(^sum, byByte, b) }

func TestChecksum(t *testing.T) {
	assert.Equal(t, uint64(0xe9c6d914c4b8d9ca), checksum(0, []byte("123456789")))
	rng, b := rand.NewChaCha8([32]byte{}), make([]byte, 300)
	for n := range b {
		_, _ = rng.Read(b)
		sum := rng.Uint64()
		assert.Equal(t, plainChecksum(sum, b[:n]), checksum(sum, b[:n]), n)
	}
}

func BenchmarkChecksum(b *testing.B) {
	for _, size := range []int{200, 256 << 10} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		for name, extend := range map[string]func(uint64, []byte) uint64{"lanes": checksum, "crc64": plainChecksum} {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					extend(1, data)
				}
			})
		}
	}
}
