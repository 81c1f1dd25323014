package crc

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func plain(sum uint64, b []byte) uint64 { return ^crc64.Update(^sum, byByte, b) }

func agree(t *testing.T, sum uint64, b []byte) {
	t.Helper()
	want := plain(sum, b)
	require.Equal(t, want, Update(sum, b), "%d bytes", len(b))
	require.Equal(t, want, updateWords(sum, b), "%d bytes", len(b))
}

func TestEveryLength(t *testing.T) {
	assert.Equal(t, uint64(0xe9c6d914c4b8d9ca), Update(0, []byte("123456789")))
	random, b := rand.NewChaCha8([32]byte{}), make([]byte, 2*longestPiece+100)
	_, _ = random.Read(b)
	for n := range 400 {
		agree(t, random.Uint64(), b[n%7:][:n])
	}
	for _, n := range []int{longestPiece - 1, longestPiece, longestPiece + 47, len(b)} {
		agree(t, random.Uint64(), b[:n])
	}
}

func FuzzTwins(f *testing.F) {
	f.Add(uint64(1), []byte("123456789"), uint8(30))
	f.Fuzz(func(t *testing.T, sum uint64, pattern []byte, times uint8) {
		agree(t, sum, bytes.Repeat(pattern, int(times)))
	})
}

func BenchmarkTwins(b *testing.B) {
	for _, size := range []int{48, 200, 256 << 10} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		for name, update := range map[string]func(uint64, []byte) uint64{"chosen": Update, "go": updateWords, "crc64": plain} {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					update(1, data)
				}
			})
		}
	}
}
