package vector

import (
	"math/rand/v2"
	"testing"
)

func checkTrio(t *testing.T, trio Trio, b []byte) {
	for from := range len(b) + 2 {
		if got, want := trio.Index(b, from), indexBytes(&trio, b, from); got != want {
			t.Fatalf("%v in %v from %d: got %d, want %d", trio, b, from, got, want)
		}
	}
}

func TestTrioStaysInBounds(t *testing.T) {
	rng, room := rand.New(rand.NewPCG(5, 0)), fenced(t)
	for n := range 200 {
		for _, b := range [][]byte{room[:n], room[len(room)-n:]} {
			kinds := 2 + rng.IntN(5)
			for i := range b {
				b[i] = byte(rng.IntN(kinds))
			}
			far := rng.IntN(66)
			checkTrio(t, Trio{Near: rng.IntN(far + 1), Far: far, Bytes: [3]byte{1, 0, 1}}, b)
		}
	}
}

func FuzzTrio(f *testing.F) {
	f.Add([]byte("a few dozen bytes make more than a block, and some more"), uint8(1), uint8(2), byte('m'), byte('o'), byte('e'))
	f.Fuzz(func(t *testing.T, b []byte, near, further uint8, x, y, z byte) {
		checkTrio(t, Trio{int(near), int(near) + int(further), [3]byte{x, y, z}}, b)
	})
}
