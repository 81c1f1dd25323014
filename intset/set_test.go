package intset_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/intset"
)

// near returns a value at or beside the limit of a width. Later steps reach wider ones.
func near(rng *rand.Rand, step int) int64 {
	edges := []int64{0, 0, math.MaxInt16, math.MinInt16, math.MaxInt32, math.MinInt32, math.MaxInt64}
	return edges[rng.IntN(min(1+step/10, len(edges)))] + rng.Int64N(21) - 10
}

func TestAgainstSortedSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 100 {
		s := intset.Wrap(make([]byte, 0, round%2*1024)) // with room, upgrades happen in place
		var model []int64
		for step := range 150 {
			v := near(rng, step)
			at, found := slices.BinarySearch(model, v)
			rank, isMember := s.Rank(v)
			require.Equal(t, at, rank)
			require.Equal(t, found, isMember)
			if rng.IntN(3) > 0 {
				if require.Equal(t, !found, s.Add(v)); !found {
					model = slices.Insert(model, at, v)
				}
			} else if require.Equal(t, found, s.Remove(v)); found {
				model = slices.Delete(model, at, at+1)
			}
			require.True(t, slices.Equal(model, slices.Collect(s.All())))
		}
		loaded, err := intset.FromBytes(s.Bytes())
		require.NoError(t, err)
		clear(s.Bytes())
		slices.Reverse(model)
		require.Equal(t, model, slices.Collect(loaded.Backward()))
	}
}

func TestBytesEqualRedis(t *testing.T) {
	client, rng := testenv.Redis(t), rand.New(rand.NewPCG(3, 4))
	for range 10 {
		s := intset.New(100)
		require.NoError(t, client.FlushAll(t.Context()).Err())
		require.NoError(t, client.SAdd(t.Context(), "s", 100).Err())
		for step := range 100 {
			if v := near(rng, step); rng.IntN(3) > 0 {
				require.Equal(t, client.SAdd(t.Context(), "s", v).Val() == 1, s.Add(v))
			} else {
				require.Equal(t, client.SRem(t.Context(), "s", v).Val() == 1, s.Remove(v))
			}
			const trailer = 10 // version and checksum
			dump := client.Dump(t.Context(), "s").Val()
			require.True(t, strings.HasSuffix(dump[:len(dump)-trailer], string(s.Bytes())), "%x and %x", dump, s.Bytes())
		}
	}
}

func TestFromBytesRefuses(t *testing.T) {
	for name, b := range map[string]string{
		"nothing":    "",
		"width 3":    "\x03\x00\x00\x00\x01\x00\x00\x00abc",
		"cut short":  "\x02\x00\x00\x00\x02\x00\x00\x00ab",
		"extra byte": "\x02\x00\x00\x00\x01\x00\x00\x00abc",
		"huge count": "\x08\x00\x00\x00\x00\x00\x00\x20",
		"repeat":     "\x02\x00\x00\x00\x02\x00\x00\x00abab",
		"unsorted":   "\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\xff\xff",
	} {
		_, err := intset.FromBytes([]byte(b))
		assert.ErrorIs(t, err, intset.ErrCorrupt, name)
	}
}

func FuzzFromBytes(f *testing.F) {
	for _, s := range []*intset.Set{intset.New(), intset.New(-1, 5), intset.New(1, 1<<20), intset.New(math.MinInt64, 0)} {
		f.Add(s.Bytes(), int64(1<<40))
	}
	f.Fuzz(func(t *testing.T, b []byte, v int64) {
		s, err := intset.FromBytes(b)
		if err != nil {
			return
		}
		require.Equal(t, b, s.Bytes())
		members := slices.Collect(s.All())
		require.Equal(t, !slices.Contains(members, v), s.Add(v))
		for _, m := range members {
			require.True(t, m == v || s.Remove(m))
		}
		require.Equal(t, []int64{v}, slices.Collect(s.All()))
	})
}

func TestGetAndRandom(t *testing.T) {
	s, rng := intset.New(3, 1, 2, 3), rand.New(rand.NewPCG(5, 6))
	for index, want := range map[int]int64{0: 1, 2: 3, -1: 3, -3: 1, 3: 0, -4: 0, math.MinInt: 0, math.MaxInt: 0} {
		v, ok := s.Get(index)
		assert.Equal(t, want, v)
		assert.Equal(t, want != 0, ok)
	}
	var hits [4]int
	for range 9000 {
		v, _ := s.Random(rng)
		hits[v]++
	}
	assert.InDeltaSlice(t, []int{0, 3000, 3000, 3000}, hits[:], 200)
	_, ok := intset.New().Random(nil)
	assert.False(t, ok)
}

func TestMemoryUsageFollowsTheMembers(t *testing.T) {
	all := make([]intset.Set, 2000)
	before := testenv.LiveHeap()
	for _, edit := range []func(s *intset.Set, v int64) bool{
		(*intset.Set).Add,
		func(s *intset.Set, v int64) bool { return v < 20 || s.Remove(v) },
	} {
		claimed := 0
		for i := range all {
			for v := range int64(100) {
				edit(&all[i], v)
			}
			claimed += all[i].MemoryUsage()
		}
		assert.InEpsilon(t, testenv.LiveHeap()-before, claimed, 0.1)
		assert.Less(t, all[0].MemoryUsage(), 2*len(all[0].Bytes())+16)
	}
}

func Example() {
	s := intset.New(5, -1)
	fmt.Printf("% x\n", s.Bytes())
	s.Add(70000) // too large for two bytes
	s.Remove(70000)
	fmt.Printf("% x\n", s.Bytes())
	fmt.Println(s.Contains(5), s.Layout().Width, s.Layout().Members)
	// Output:
	// 02 00 00 00 02 00 00 00 ff ff 05 00
	// 04 00 00 00 02 00 00 00 ff ff ff ff 05 00 00 00
	// true 4 [-1 5]
}

func BenchmarkSet(b *testing.B) {
	s, rng := intset.New(), rand.New(rand.NewPCG(1, 2))
	for v := range int64(512) {
		s.Add(2 * v)
	}
	b.Run("Contains", func(b *testing.B) {
		for b.Loop() {
			s.Contains(rng.Int64N(1024))
		}
	})
	b.Run("AddRemove", func(b *testing.B) {
		for b.Loop() {
			v := rng.Int64N(1024) | 1
			s.Add(v)
			s.Remove(v)
		}
	})
}

func TestAHugeSetGrowsInFewSteps(t *testing.T) {
	if invariants.Enabled {
		t.Skip("the self-checks walk the whole set at each step")
	}
	s, sizes := intset.New(), map[int]bool{}
	for v := range int64(1_000_000) {
		s.Add(v)
		sizes[s.MemoryUsage()] = true
	}
	assert.Less(t, len(sizes), 120, "one for each page would be over 500")
}
