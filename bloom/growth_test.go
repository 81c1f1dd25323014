package bloom

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var (
	usualGeometry = Geometry{BucketSize: 2, MaxKicks: 20}
	errRefused    = errors.New("refused")
)

func ExampleScalableCuckoo() {
	c, _ := NewScalableCuckoo(4, Geometry{BucketSize: 2, MaxKicks: 20})
	for range 5 {
		_ = c.Add("ada")
	}
	c.Remove("ada")
	fmt.Println(c.Count("ada"), "copies in", c.Stages(), "stages")
	// Output: 4 copies in 2 stages
}

func keys(from, to int) (all []string) {
	for i := from; i < to; i++ {
		all = append(all, key(i))
	}
	return all
}

// allowing returns a gate that lets so many requests through.
func allowing(n int, then error) Gate {
	return func(int) error {
		if n--; n < 0 {
			return then
		}
		return nil
	}
}

func TestScalableExpansion(t *testing.T) {
	for expansion, stages := range map[int]int{1: 25, 2: 5, 4: 4} {
		s, asked := must(NewScalable(4, 1e-4, WithExpansion(expansion))), 0
		before := s.MemoryUsage()
		added := must(s.AddAll(nil, keys(0, 100), func(bytes int) error { asked += bytes; return nil }))
		assert.Equal(t, slices.Repeat([]bool{true}, 100), added)
		assert.Equal(t, stages, s.Stages())
		assert.InDelta(t, s.MemoryUsage()-before, asked, float64(16*stages))
		requireHolds(t, s, 100)

		read := new(Scalable)
		require.NoError(t, read.UnmarshalBinary(must(s.MarshalBinary())))
		assert.Equal(t, s, read)
	}
	_, err := NewScalable(4, 0.1, WithExpansion(MaxExpansion+1))
	assert.ErrorIs(t, err, ErrCapacity)
}

func TestScalableStopsWhenItCannotGrow(t *testing.T) {
	s := must(NewScalable(3, 1e-4, WithExpansion(0)))
	added, err := s.AddAll(nil, []string{"a", "b", "a", "c", "b", "d", "a"}, nil)
	assert.ErrorIs(t, err, ErrFull)
	assert.Equal(t, []bool{true, true, false, true, false}, added)

	s = must(NewScalable(3, 1e-4))
	_, err = s.AddAll(nil, keys(0, 100), allowing(2, errRefused))
	assert.ErrorIs(t, err, errRefused)
	assert.Equal(t, must(NewScalable(3, 1e-4)), s)

	added, err = s.AddAll(nil, keys(0, 100), allowing(1, ErrFull))
	assert.ErrorIs(t, err, ErrFull)
	assert.Len(t, added, 3+6)
	assert.Equal(t, make([]bool, 9), must(s.AddAll(nil, keys(0, 9), allowing(0, errRefused))), "known keys need no room")

	assert.Len(t, must(new(Scalable).AddAll(nil, keys(0, 5), nil)), 5)
}

func TestScalableCuckooAgainstMultiset(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		g := Geometry{1 + rng.IntN(4), 1 + rng.IntN(30)}
		c, model, total := must(NewScalableCuckoo(2+rng.IntN(60), g, WithExpansion(rng.IntN(4)))), map[string]int{}, 0
		for range 1000 {
			batch := []string{key(rng.IntN(900)), key(rng.IntN(900)), key(rng.IntN(900))}
			if rng.IntN(2) == 0 && model[batch[0]] > 0 {
				require.True(t, c.Remove(batch[0]))
				model[batch[0]]--
				total--
				continue
			}
			before := c.Clone()
			outcomes, err := c.AddAll(nil, batch, rng.IntN(4) == 0, allowing(rng.IntN(2)*max(8-c.Stages(), 0), errRefused))
			if err != nil {
				require.Empty(t, outcomes)
				require.Equal(t, before, c)
			}
			for i, outcome := range outcomes {
				if outcome == Added {
					model[batch[i]]++
					total++
				}
			}
			require.Equal(t, total, c.Len())
		}
		for key, n := range model {
			require.GreaterOrEqual(t, c.Count(key), n)
		}
		for _, stage := range c.Layout().Stages {
			total -= len(slices.DeleteFunc(stage, func(mark byte) bool { return mark == 0 }))
		}
		require.Zero(t, total)
	}
}

func TestScalableCuckooRateAndMemory(t *testing.T) {
	before := testenv.LiveHeap()
	c := must(NewScalableCuckoo(1<<20, usualGeometry))
	assert.InEpsilon(t, testenv.LiveHeap()-before, c.MemoryUsage(), 0.05)

	c, claimed := must(NewScalableCuckoo(1<<14, usualGeometry, WithExpansion(0))), 0
	must(c.AddAll(nil, keys(0, 1<<14), false, nil))
	assert.Greater(t, c.Len(), 1<<14*8/10)
	for _, stranger := range keys(1<<14, 1<<16) {
		claimed += min(c.Count(stranger), 1)
	}
	assert.Less(t, claimed, 3<<14*4/255)

	c = must(NewScalableCuckoo(4, usualGeometry, WithExpansion(1)))
	must(c.AddAll(nil, slices.Repeat([]string{"x"}, 200), false, nil))
	assert.Equal(t, 4*maxCuckooStages, c.Len())
	assert.ErrorIs(t, new(ScalableCuckoo).Add("x"), ErrFull)
}

type piecewise interface {
	io.ReaderAt
	io.WriterAt
	Outline() []byte
	LoadOutline([]byte, Gate) error
	TableBytes() int64
	MarshalBinary() ([]byte, error)
	UnmarshalBinary([]byte) error
}

func grownPair() (*Scalable, *ScalableCuckoo) {
	s, c := must(NewScalable(5, 0.01, WithExpansion(3))), must(NewScalableCuckoo(8, usualGeometry, WithSeed(9)))
	must(s.AddAll(nil, keys(0, 40), nil))
	must(c.AddAll(nil, keys(0, 40), false, nil))
	return s, c
}

func TestFiltersMovePieceByPiece(t *testing.T) {
	s, c := grownPair()
	for from, to := range map[piecewise]piecewise{s: new(Scalable), c: new(ScalableCuckoo)} {
		require.ErrorIs(t, to.LoadOutline(from.Outline(), allowing(0, errRefused)), errRefused)
		require.ErrorIs(t, to.LoadOutline(must(from.MarshalBinary()), nil), ErrCorrupt)
		require.NoError(t, to.LoadOutline(from.Outline(), nil))
		n := must(io.CopyBuffer(io.NewOffsetWriter(to, 0), io.NewSectionReader(from, 0, 1<<20), make([]byte, 13)))
		assert.Equal(t, from.TableBytes(), n)
		assert.Equal(t, from, to)

		for _, offset := range []int64{-1, n - 1, 1<<63 - 1} {
			_, err := to.WriteAt([]byte("xx"), offset)
			assert.ErrorIs(t, err, ErrRange)
		}
		require.NoError(t, to.UnmarshalBinary(must(from.MarshalBinary())))
		assert.Equal(t, from, to)
	}
}

// The input is sealed first, or the checksum would hide the decoder.
func FuzzGrowingFilters(f *testing.F) {
	s, c := grownPair()
	for _, data := range [][]byte{s.Outline(), c.Outline(), must(c.MarshalBinary())} {
		f.Add(data[:len(data)-checksumSize])
	}
	small := func(bytes int) error {
		if bytes > 1<<16 {
			return ErrFull
		}
		return nil
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		data, s, c := seal(slices.Clone(body)), new(Scalable), new(ScalableCuckoo)
		if s.LoadOutline(data, small) == nil {
			require.Equal(t, data, s.Outline())
			added, _ := s.AddAll(nil, keys(0, 20), small)
			requireHolds(t, s, len(added))
		}
		if c.LoadOutline(data, small) == nil || c.UnmarshalBinary(data) == nil {
			for i, outcome := range must(c.AddAll(nil, keys(0, 20), false, small)) {
				require.True(t, outcome == NoRoom || c.Contains(key(i)))
			}
		}
	})
}

func BenchmarkScalableCuckoo(b *testing.B) {
	c, all := must(NewScalableCuckoo(1<<17, usualGeometry)), keys(0, 1<<16)
	must(c.AddAll(nil, all, false, nil))
	for i := 0; b.Loop(); i++ {
		key := all[i%len(all)]
		c.Remove(key)
		_ = c.Add(key)
	}
}
