package vector

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var widths = []int{2, 4, 8}

func pack(members []int64, width int) Sorted {
	b := []byte("any lead")
	for _, v := range members {
		b = binary.LittleEndian.AppendUint64(b, uint64(v))[:len(b)+width]
	}
	return Sorted{b, width}
}

func ascending(values []int64) []int64 {
	slices.Sort(values)
	return slices.Compact(values)
}

// checkSorted compares s, which holds members, with a search of those.
func checkSorted(t *testing.T, s Sorted, members, values []int64) {
	require.Equal(t, append([]int64{7}, members...), s.AppendTo([]int64{7}))
	var want [2][]int64 // the values that are not members, and those that are
	for _, v := range values {
		rank, found := slices.BinarySearch(members, v)
		if want[oneIf(found)] = append(want[oneIf(found)], v); v<<s.below()>>s.below() != v {
			continue
		}
		if at, there := s.Search(v); at != lead+rank*s.Width || there != found || s.Contains(v) != found {
			t.Fatalf("%d in %d members of width %d: Search gives %d, %v", v, len(members), s.Width, at, there)
		}
	}
	eachPath(func(path string) {
		for keep, want := range want {
			require.True(t, slices.Equal(want, s.Sift(slices.Clone(values), keep == 1)), path)
		}
	})
}

func TestSortedStaysInBounds(t *testing.T) {
	rng, room := rand.New(rand.NewPCG(4, 0)), fenced(t)
	for _, width := range widths {
		for round := range 80 {
			n := 1 + round
			if round >= 74 {
				n = (round-73)*4096/width + round%3 - 1 // about a whole number of pieces
			}
			members, values := make([]int64, n), []int64{math.MinInt64, math.MaxInt64}
			shift := 64 - 8*width + rng.IntN(3)*rng.IntN(4*width)
			for i := range members {
				members[i] = int64(rng.Uint64()) >> shift
				values = append(values, members[i]+rng.Int64N(2), members[i]-1, members[i]^1<<rng.IntN(64))
			}
			members, values = ascending(members), ascending(values)
			b := pack(members, width).Bytes
			for _, at := range []int{0, len(room) - len(b)} {
				checkSorted(t, Sorted{room[at : at+copy(room[at:], b)], width}, members, values)
			}
		}
	}
}

func FuzzSorted(f *testing.F) {
	f.Add([]byte("a few dozen bytes make more than a block of members"), []byte("and of values"), uint8(0), uint8(3))
	f.Fuzz(func(t *testing.T, a, b []byte, kind, at uint8) {
		width := widths[kind%3]
		read := func(data []byte) []int64 {
			data = append(make([]byte, lead+width), data[:len(data)/width*width]...)
			return ascending(Sorted{data, width}.AppendTo(nil))
		}
		members := read(a)
		s := Sorted{append(make([]byte, at), pack(members, width).Bytes...)[at:], width}
		checkSorted(t, s, members, ascending(append(read(b), members[int(at)%len(members):]...)))
	})
}
