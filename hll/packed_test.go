package hll

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPackedMatchesSketch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	next := randomItems(rng)
	grow := func(n int) (*Sketch, Packed) {
		s, p := New(), NewPacked(nil)
		for range n {
			item := next()
			result, changed, err := p.Add(maxSparseBytes, item)
			if p = result; err != nil || s.Add(item) != changed {
				t.Fatalf("Add(%q) = %v, %v", item, changed, err)
			}
		}
		count, err := p.Count()
		require.NoError(t, err)
		require.Equal(t, s.Count(), count)
		p.SetCached(count)
		require.Equal(t, s.Bytes(), []byte(p))
		return s, p
	}
	for range 200 {
		a, packedA := grow(rng.IntN(1 << rng.IntN(14)))
		b, packedB := grow(rng.IntN(1 << rng.IntN(14)))
		var u Union
		require.NoError(t, u.Add(packedA))
		require.NoError(t, u.Add(packedB))
		want := a.Layout().Registers
		for i, value := range b.Layout().Registers {
			want[i] = max(want[i], value)
		}
		require.Equal(t, want, u.Registers())

		before := slices.Clone(packedA)
		merged, err := u.MergeInto(packedA, maxSparseBytes)
		require.NoError(t, err)
		if alone := new(Union); before.Dense() {
			require.NoError(t, alone.Add(packedB))
			before, err = alone.MergeInto(before, maxSparseBytes)
			require.NoError(t, err)
			require.Equal(t, merged, before)
		}
		a.Merge(b)
		require.Equal(t, a.Bytes(), []byte(merged))
		require.Equal(t, a.Count(), u.Count())
	}
}

// Crowded registers are where runs are cut and joined.
func TestPackedJoinsRunsAsSketchDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for range 500 {
		s, p, from := New(), NewPacked(nil), []int{0, 100, registers - 60}[rng.IntN(3)]
		for range 150 {
			index, value := from+rng.IntN(60), uint8(1+rng.IntN(2))
			p, _ = p.raiseSparse(&place{at: headerSize}, index, value, maxSparseBytes)
			s.raise(index, value)
		}
		require.Equal(t, s.Bytes(), []byte(p))

		other := New()
		for range 60 {
			other.raise(from+rng.IntN(60), uint8(1+rng.IntN(3)))
		}
		var u Union
		u.absorb([]*Sketch{s, other})
		merged, err := u.MergeInto(p, maxSparseBytes)
		require.NoError(t, err)
		s.Merge(other)
		require.Equal(t, s.Bytes(), []byte(merged))
	}
}

// The quick sum must round as the histogram's does, on both sides of each value where one gives way to the other.
func TestTallyMatchesHistogram(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for top := 1; top <= maxValue; top++ {
		for _, lowest := range []int{1, max(top-8, 1), top} {
			s := New()
			s.promote()
			for _, index := range rng.Perm(registers)[:[]int{1, 255, 256, 5000, registers}[rng.IntN(5)]] {
				s.raise(index, uint8(lowest+rng.IntN(top-lowest+1)))
			}
			want := s.dense.histogram().estimate()
			require.Equal(t, want, s.Count())
			require.Equal(t, want, s.dense.count())
		}
	}
}

func TestRaisedYieldsEachRegisterOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, n := range []int{0, 1, 1000, registers} {
		d, want := new(dense), map[int]uint8{}
		for _, index := range append(rng.Perm(registers)[:n], 0, 10, 21, registers-1) { // 10 and 21 lie across two words
			want[index] = uint8(1 + rng.IntN(registerMask))
			d.set(index, want[index])
		}
		last := -1
		for index, value := range d.raised() {
			require.Greater(t, index, last)
			require.Equal(t, want[index], value)
			delete(want, index)
			last = index
		}
		require.Empty(t, want)
	}
}

func FuzzPacked(f *testing.F) {
	f.Add([]byte{0x7f, 0xff}, "a")
	f.Add([]byte{0x7f, 0xff, 0x7f, 0xff, 0x80}, "b")
	f.Add([]byte{0x80, 0x80, 0x3f, 1, 2, 3, 4, 5, 6, 0x40}, "c")
	f.Fuzz(func(t *testing.T, runs []byte, item string) {
		p := NewPacked(nil)[:headerSize]
		p = append(p, runs...)
		before, corruption := p.Count()
		full, err := slices.Clone(p).ToDense()
		require.Equal(t, corruption, err)
		if p, _, err = p.Add(100, item); corruption != nil {
			return
		}
		require.NoError(t, err)
		require.Equal(t, before, full.dense().count())
		full, _, _ = full.Add(100, item)
		p, err = p.ToDense()
		require.NoError(t, err)
		require.Equal(t, full, p)
	})
}

func BenchmarkPacked(b *testing.B) {
	for _, n := range []int{100, 1500, 100_000} {
		p := NewPacked(nil)
		for i := range n {
			p, _, _ = p.Add(maxSparseBytes, strconv.Itoa(i))
		}
		b.Run("Add/"+strconv.Itoa(n), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				p, _, _ = p.Add(maxSparseBytes, strconv.Itoa(i%100))
			}
		})
		b.Run("Count/"+strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				_, _ = p.Count()
			}
		})
	}
}
