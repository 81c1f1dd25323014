package vector

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func noise(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}

var logic = []struct {
	name  string
	run   func(dst, x, y []byte)
	model func(x, y byte) byte
}{
	{"And", And, func(x, y byte) byte { return x & y }},
	{"AndNot", AndNot, func(x, y byte) byte { return x &^ y }},
	{"Or", Or, func(x, y byte) byte { return x | y }},
	{"Xor", Xor, func(x, y byte) byte { return x ^ y }},
}

// checkBytes compares every path with a byte loop. All three slices have one length.
func checkBytes(t *testing.T, dst, x, y []byte) {
	var count int64
	for _, c := range x {
		count += int64(bits.OnesCount8(c))
	}
	eachPath(func(path string) {
		if got := Count(x); got != count {
			t.Fatalf("%s: %d bytes have %d bits, not %d", path, len(x), count, got)
		}
	})
	want := make([]byte, len(y))
	for _, l := range logic {
		for i := range want {
			want[i] = l.model(x[i], y[i])
		}
		eachPath(func(path string) {
			clear(dst)
			l.run(dst, x, y)
			apart := bytes.Equal(dst, want)
			copy(dst, x)
			if l.run(dst, dst, y); !apart || !bytes.Equal(dst, want) {
				t.Fatalf("%s: %s is wrong on %d bytes", path, l.name, len(y))
			}
		})
	}
}

// Every length meets a fence at its start and then at its end, which also gives it every alignment.
func TestBytesStayInBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	dst, x, y := fenced(t), fenced(t), fenced(t)
	copy(x, noise(rng, len(x)))
	copy(y, noise(rng, len(y)))
	for n := range 3*countBlock + 2 {
		checkBytes(t, dst[:n], x[:n], y[:n])
		checkBytes(t, dst[len(dst)-n:], x[len(x)-n:], y[len(y)-n:])
	}
}

func TestCountAcrossPieces(t *testing.T) {
	ones := bytes.Repeat([]byte{0xff}, 3*longestPiece)
	b := noise(rand.New(rand.NewPCG(2, 0)), 2*longestPiece+777)
	eachPath(func(path string) {
		for _, n := range []int{longestPiece - 1, longestPiece, longestPiece + 1, 2*longestPiece + countBlock, len(ones)} {
			require.EqualValues(t, 8*n, Count(ones[:n]), path)
		}
		require.Equal(t, countWords(b), Count(b), path)
		require.Zero(t, Count(nil), path)
	})
}

func FuzzBytes(f *testing.F) {
	f.Add([]byte("\x00\xff\x55"), uint16(1000), uint8(1), uint8(2), uint8(3))
	f.Fuzz(func(t *testing.T, pattern []byte, length uint16, at, atX, atY uint8) {
		n := int(length) % 5000
		source := bytes.Repeat(append(pattern, at), (n+256)/(len(pattern)+1)+1)
		room := make([]byte, n+512)
		checkBytes(t, room[at:][:n], source[atX:][:n], source[atY:][:n])
		clear(room[at:][:n])
		require.Equal(t, make([]byte, len(room)), room, "a write strayed")
	})
}

func (r *Registers) values() []byte {
	values := make([]byte, registers)
	for bit := range 8 * len(r) {
		values[bit/registerBits] |= r[bit/8] >> (bit % 8) & 1 << (bit % registerBits)
	}
	return values
}

func (r *Registers) fill(value func(i int) byte) *Registers {
	clear(r[:])
	for i := range registers {
		for bit, v := i*registerBits, value(i)%64; v != 0; bit, v = bit+1, v>>1 {
			r[bit/8] |= v & 1 << (bit % 8)
		}
	}
	return r
}

// likelyRegisters are those of about 100,000 items.
func likelyRegisters(rng *rand.Rand) *Registers {
	return new(Registers).fill(func(int) byte { return byte(3 + bits.TrailingZeros16(uint16(rng.Uint32()))) })
}

// anyWeight gives every byte of a weight a part to play.
func anyWeight(value uint8) uint64 { return (uint64(value) + 1) * 0x9e3779b97f4a7c15 }

var anyWeights = NewWeights(anyWeight)

func checkRegisters(t *testing.T, r, other *Registers) {
	before, values := *r, r.values()
	var sum uint64
	for i, v := range other.values() {
		values[i] = max(values[i], v)
		sum += anyWeight(values[i])
	}
	want := new(Registers).fill(func(i int) byte { return values[i] })
	eachPath(func(path string) {
		*r = before
		r.Raise(other)
		require.Equal(t, want[:], r[:], path)
		got, high := r.Weigh(anyWeights)
		require.Equal(t, sum, got, path)
		require.Equal(t, slices.Max(values) >= 32, high, path)
	})
}

func TestWeighNoticesOneHighRegister(t *testing.T) {
	r, low := new(Registers), new(Registers).fill(func(int) byte { return 31 })
	for _, from := range []int{0, registers - 130} {
		for i := from; i < from+130; i++ {
			*r = *low
			top := i*registerBits + registerBits - 1
			r[top/8] |= 1 << (top % 8)
			eachPath(func(path string) {
				_, before := low.Weigh(anyWeights)
				_, after := r.Weigh(anyWeights)
				require.True(t, after && !before, "%s: register %d", path, i)
			})
		}
	}
}

func TestRegistersStayInBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	a, b := fenced(t), fenced(t)
	last := len(a) - len(Registers{})
	for round, value := range []func(int) byte{
		func(int) byte { return 0 },
		func(int) byte { return byte(rng.Uint32()) },
		func(i int) byte { return byte(i / 4) }, // with the other, every pair of values in each of the four places
	} {
		for _, at := range []int{0, 1 + round, last} {
			checkRegisters(t, (*Registers)(a[at:]).fill(value), (*Registers)(b[at:]).fill(func(i int) byte { return byte(i / 256) }))
		}
	}
}

func FuzzRegisters(f *testing.F) {
	f.Add([]byte{1, 9, 17, 25, 31}, []byte{63, 2}, uint8(1))
	f.Fuzz(func(t *testing.T, a, b []byte, at uint8) {
		repeat := func(pattern []byte) *Registers {
			pattern = append(pattern, at)
			return (*Registers)(make([]byte, len(Registers{})+256)[at:]).fill(func(i int) byte { return pattern[i%len(pattern)] })
		}
		checkRegisters(t, repeat(a), repeat(b))
	})
}
