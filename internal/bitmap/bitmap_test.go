package bitmap

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func bitAt(b []byte, i int64) int64 {
	if i/8 >= int64(len(b)) {
		return 0
	}
	return int64(b[i/8] >> (7 - i%8) & 1)
}

func noise(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}

func TestCountAndFindMatchABitLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		n := 1 + rng.IntN(1<<rng.IntN(13))
		b := [][]byte{make([]byte, n), bytes.Repeat([]byte{0xff}, n), noise(rng, n)}[rng.IntN(3)]
		for range rng.IntN(3) {
			b[rng.IntN(n)] ^= 1 << rng.IntN(8)
		}
		x, y := rng.Int64N(int64(n)*8), rng.Int64N(int64(n)*8)
		span := Span{min(x, y), max(x, y)}

		count, first := int64(0), [2]int64{-1, -1}
		for i := span.Last; i >= span.First; i-- {
			count += bitAt(b, i)
			first[bitAt(b, i)] = i
		}
		require.Equal(t, count, Count(b, span))
		for bit, want := range first {
			got, found := Find(b, span, bit == 1)
			require.Equal(t, want >= 0, found)
			require.True(t, !found || got == want, "found %d, want %d", got, want)
		}
	}
}

func TestRunOfStopsAtEveryPosition(t *testing.T) {
	b := make([]byte, 2*blockSize+300)
	for i := range b {
		b[i] = 1
		require.Equal(t, i, runOf(0, b))
		require.Equal(t, i, runOf(0, b[:i]))
		b[i] = 0
	}
}

func TestFieldsMatchBigIntegers(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for range 20000 {
		f := Field{rng.Int64N(100), uint8(1 + rng.IntN(64)), rng.IntN(2) == 0}
		f.Signed = f.Signed || f.Width == 64
		b := noise(rng, rng.IntN(24))
		want := int64(0)
		if f.Signed {
			want = -bitAt(b, f.Offset)
		}
		for i := range int64(f.Width) {
			want = want<<1 | bitAt(b, f.Offset+i)
		}
		require.Equal(t, want, f.Get(b), f)

		delta := []int64{math.MinInt64, math.MaxInt64, 0, int64(rng.Uint64()) >> rng.IntN(64)}[min(rng.IntN(9), 3)]
		exact := new(big.Int).Add(big.NewInt(want), big.NewInt(delta))
		low, high := f.Bounds()
		sum, fits := f.Add(want, delta)
		require.Equal(t, exact.IsInt64() && f.Wrap(exact.Int64()) == exact.Int64(), fits)
		if fits {
			require.Equal(t, exact.Int64(), sum)
		} else {
			require.Equal(t, map[bool]int64{true: low, false: high}[delta < 0], sum)
		}

		b = append(b, make([]byte, max(0, int(f.End())-len(b)))...)
		flipped := slices.Clone(b)
		for i := range int64(f.Width) {
			at := f.Offset + i
			flipped[at/8] ^= byte(delta>>(int64(f.Width)-1-i)&1) << (7 - at%8)
		}
		f.Flip(b, delta)
		require.Equal(t, flipped, b)
	}
}

func TestCombineMatchesABitLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for round := range 400 {
		op, longest := Op(round%8), 0
		sources := make([][]byte, 1+rng.IntN(4))
		switch op {
		case Not:
			sources = sources[:1]
		case Diff1, AndOr:
			sources = append(sources, nil)
		}
		for i := range sources {
			sources[i] = noise(rng, rng.IntN(1<<rng.IntN(15)))
			longest = max(longest, len(sources[i]))
		}
		want, got := make([]byte, longest), noise(rng, longest)
		for i := range int64(longest) * 8 {
			first, n := bitAt(sources[0], i) == 1, 0
			for _, source := range sources {
				n += int(bitAt(source, i))
			}
			if [...]bool{
				And: n == len(sources), Or: n > 0, Xor: n%2 == 1, Not: !first,
				Diff: first && n == 1, Diff1: !first && n > 0, AndOr: first && n > 1, One: n == 1,
			}[op] {
				want[i/8] |= 0x80 >> (i % 8)
			}
		}
		Combine(op, got, sources)
		require.Equal(t, want, got, "op %d", op)
	}
}
