package sds_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/sds"
)

func TestHeaderFitsLength(t *testing.T) {
	for n, header := range map[int][]byte{
		0:     {0, 12, 1},
		1:     {1 << 3},
		31:    {31 << 3},
		32:    {32, 44, 1},
		252:   {252, 252, 1},
		253:   {253, 0, 26, 1, 2},
		65530: {0xfa, 0xff, 0xfa, 0xff, 2},
		65531: {0xfb, 0xff, 0, 0, 0xf6, 0x1f, 1, 0, 3},
	} {
		text := strings.Repeat("\x00", n)
		s := sds.New(text)
		assert.Equal(t, header, s.Layout().Header, n)
		assert.Equal(t, text, s.String())
	}
}

func TestGrowthDoublesAndThenSlows(t *testing.T) {
	const mib, slack = 1 << 20, 8 << 10
	for need, want := range map[int]int{100: 200, 40_000: 80_000, mib - 1: 2*mib - 2, mib: 2 * mib, 5 * mib: 6 * mib, 16 * mib: 18 * mib} {
		var s sds.String
		require.NoError(t, s.Grow(need))
		assert.GreaterOrEqual(t, s.Cap(), want)
		assert.LessOrEqual(t, s.Cap(), want+min(want/8, slack))
	}
}

func TestCuttingKeepsMemoryUntilShrink(t *testing.T) {
	s := sds.New(strings.Repeat("ab", 500))
	before := s.MemoryUsage()
	s.Keep(1, 4)
	assert.Equal(t, before, s.MemoryUsage())
	assert.Zero(t, testing.AllocsPerRun(10, func() { s.Append("0123456789") }))
	s.Keep(0, 3)
	s.Shrink()
	assert.Equal(t, sds.Layout{Kind: sds.Header5, Header: []byte{3 << 3}, Len: 3, Cap: 3, Allocated: 16}, s.Layout())
	assert.Equal(t, "bab", s.String())
}

func TestExtremeArgumentsChangeNothing(t *testing.T) {
	s := sds.New("abc")
	for _, n := range []int{-1, math.MinInt, sds.MaxLen, math.MaxInt} {
		assert.ErrorIs(t, s.Grow(n), sds.ErrRange)
		assert.ErrorIs(t, s.SetRange(n, "x"), sds.ErrRange)
	}
	s.Keep(math.MinInt, math.MaxInt)
	assert.Equal(t, "abc", s.String())
}

func TestAgainstSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var s sds.String
		var model []byte
		for range 40 {
			text := strings.Repeat(string([]byte{byte(rng.IntN(4))}), rng.IntN(1<<rng.IntN(16)))
			if rng.IntN(4) == 0 { // an argument may be a view of the string itself
				text = mem.String(s.Bytes()[rng.IntN(s.Len()+1):])
			}
			copied, at := strings.Clone(text), rng.IntN(len(model)+10)
			switch rng.IntN(7) {
			case 0, 1:
				s.Append(text)
				model = append(model, copied...)
			case 2:
				require.NoError(t, s.SetRange(at, text))
				model = append(model, make([]byte, max(0, at+len(copied)-len(model)))...)
				copy(model[at:], copied)
			case 3:
				s.Keep(at/2, at)
				model = slices.Clone(model[min(at/2, len(model)):min(at, len(model))])
			case 4:
				s.Shrink()
			case 5:
				old := s
				s = s.Clone()
				clear(old.Bytes())
			case 6:
				s.Clear()
				model = nil
			}
			require.Equal(t, string(model), s.String())
			require.GreaterOrEqual(t, s.Cap(), s.Len())
		}
	}
}

func TestMemoryUsage(t *testing.T) {
	all := make([]sds.String, 3000)
	before, claimed := testenv.LiveHeap(), 0
	for i := range all {
		all[i] = sds.New(strings.Repeat("x", i))
		all[i].Append("y"[:i%2])
		claimed += all[i].MemoryUsage()
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, claimed, 0.02)
	assert.Equal(t, 1001+1, all[1001].Len())
}

func Example() {
	s := sds.New("hi")
	fmt.Println(s.Layout().Kind, s.Len(), s.Cap())
	s.Append(strings.Repeat("!", 200))
	fmt.Println(s.Layout().Kind, s.Len(), s.Cap())
	s.Keep(0, 3)
	fmt.Println(s.Layout().Kind, s.Len(), s.Cap())
	s.Shrink()
	fmt.Println(s.Layout().Kind, s.Len(), s.Cap(), s)
	// Output:
	// sdshdr5 2 2
	// sdshdr16 202 410
	// sdshdr16 3 410
	// sdshdr5 3 3 hi!
}

func BenchmarkAppend(b *testing.B) {
	var s sds.String
	for b.Loop() {
		if s.Append("0123456789abcdef"); s.Len() > 1<<16 {
			s = sds.String{}
		}
	}
}
