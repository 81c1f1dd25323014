package hll

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

func item(i int) string { return "item:" + strconv.Itoa(i) }

// span returns a sketch of the items from, ..., to-1.
func span(from, to int) *Sketch {
	s := New()
	for i := from; i < to; i++ {
		s.Add(item(i))
	}
	return s
}

// requireSound checks the kept size and tally against a sketch read back from the bytes.
func requireSound(t *testing.T, s *Sketch) {
	t.Helper()
	data := s.Bytes()
	read, err := FromBytes(data)
	require.NoError(t, err)
	require.Equal(t, data, read.Bytes())
	require.Equal(t, len(data), s.Layout().Size)
	require.Equal(t, len(data), read.Layout().Size)
	require.Equal(t, read.tally, s.tally)
}

func TestRegistersAgainstModel(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		width, top := []int{40, 700, registers}[seed%3], []int{2, maxRunValue, maxValue}[seed/3%3]
		base := []int{0, registers - width}[seed%2]
		s, model := New(), make([]uint8, registers)
		for step := range 3000 {
			index, value := base+rng.IntN(width), uint8(1+rng.IntN(1+rng.IntN(top)))
			require.Equal(t, value > model[index], s.raise(index, value))
			model[index] = max(model[index], value)
			if step%1000 == 30 {
				requireSound(t, s)
			}
		}
		require.Equal(t, model, s.Layout().Registers)
	}
}

func TestAccuracy(t *testing.T) {
	for _, n := range []int{1, 10, 1000, 40_000, 500_000} {
		assert.InEpsilon(t, n, span(0, n).Count(), 0.025)
	}
}

func TestEmpty(t *testing.T) {
	var s Sketch
	assert.Equal(t, "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x7f\xff", string(s.Bytes()))
	assert.Zero(t, s.Count())
	assert.Zero(t, Count())
	assert.Zero(t, Count(nil))
}

func TestSaturatedCount(t *testing.T) {
	s := New()
	for index := range registers {
		s.raise(index, maxValue)
	}
	assert.Equal(t, int64(math.MaxInt64), s.Count())
}

func TestMergeCloneAndClear(t *testing.T) {
	for _, n := range []int{100, 1200, 5000} {
		a, b, whole := span(0, n), span(n/2, 2*n), span(0, 2*n)
		before := a.Bytes()
		assert.Equal(t, whole.Count(), Count(a, b, nil))
		assert.Equal(t, a.Clone().Count(), Count(a))

		union := a.Clone()
		union.Merge(b, nil, union)
		assert.Equal(t, whole.Layout().Registers, union.Layout().Registers)
		assert.Equal(t, before, a.Bytes())
		requireSound(t, union)

		union.Clear()
		assert.Equal(t, New(), union)
	}
}

func TestMemoryUsage(t *testing.T) {
	for _, n := range []int{0, 10, 1000, 3000} {
		sketches, claimed := make([]*Sketch, 200_000/(n+100)), 0
		before := testenv.LiveHeap()
		for i := range sketches {
			sketches[i] = span(0, n)
			claimed += sketches[i].MemoryUsage()
		}
		assert.InEpsilon(t, testenv.LiveHeap()-before, claimed, 0.1, "%d items", n)
		runtime.KeepAlive(sketches)
	}
}

func TestBadBytes(t *testing.T) {
	header, full := string(New().Bytes()[:headerSize]), span(0, 3000).Bytes()
	for name, data := range map[string]string{
		"empty":          "",
		"magic":          "X" + header[1:] + "\x7f\xff",
		"encoding":       "HYLL\x02" + header[5:] + "\x7f\xff",
		"no runs":        header,
		"half a gap":     header + "\x7f",
		"too few":        header + "\x7f\xfe",
		"too many":       header + "\x7f\xff\x80",
		"far too many":   header + string(slices.Repeat([]byte{0x7f, 0xff}, 5)),
		"short dense":    string(full[:len(full)-1]),
		"long dense":     string(full) + "\x00",
		"register of 63": string(full[:len(full)-1]) + "\xff",
	} {
		s := span(0, 3)
		assert.ErrorIs(t, s.UnmarshalBinary([]byte(data)), ErrCorrupt, name)
		assert.Equal(t, span(0, 3), s)
	}
}

func TestMarshalSharesNoBytes(t *testing.T) {
	for _, n := range []int{50, 5000} {
		s, read := span(0, n), New()
		data, err := s.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, read.UnmarshalBinary(data))
		clear(data)
		assert.Equal(t, span(0, n).Bytes(), s.Bytes())
		assert.Equal(t, s.Bytes(), read.Bytes())
	}
}

func FuzzFromBytes(f *testing.F) {
	for _, n := range []int{0, 5, 300, 3000} {
		f.Add(span(0, n).Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := FromBytes(data)
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		s.Merge(span(0, 200))
		require.Greater(t, s.Count(), int64(150))
		requireSound(t, s)
	})
}

func BenchmarkAdd(b *testing.B) {
	for _, n := range []int{100, 1000, 100_000} {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i)
		}
		b.Run(fmt.Sprint("items=", n), func(b *testing.B) {
			s := New()
			for i := 0; b.Loop(); i++ {
				if i == n {
					s, i = New(), 0
				}
				s.Add(items[i])
			}
		})
	}
}

func BenchmarkUncachedCount(b *testing.B) {
	s := span(0, 100_000)
	for b.Loop() {
		Count(s)
	}
}

func BenchmarkMerge(b *testing.B) {
	s, other := span(0, 100_000), span(50_000, 150_000)
	for b.Loop() {
		s.Merge(other)
	}
}
