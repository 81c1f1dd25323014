package store

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// Order is a direction to sort in, in any letter case.
type Order string

// The directions.
const (
	Ascending  Order = "ASC"
	Descending Order = "DESC"
)

// direction returns 1 or -1, or 0 for the empty Order.
func (o Order) direction() (int, error) {
	switch {
	case o == "":
		return 0, nil
	case strings.EqualFold(string(o), string(Ascending)):
		return 1, nil
	case strings.EqualFold(string(o), string(Descending)):
		return -1, nil
	}
	return 0, invalid("the order is not ASC or DESC")
}

// A sortRank stands in for an item. Sorting these follows no pointers, unless their keys are equal.
type sortRank struct {
	key   uint64
	index int
}

// numberKey maps numbers to integers in the same order, or in reverse.
func numberKey(f float64, direction int) uint64 {
	if f == 0 {
		f = 0 // -0 is no lower
	}
	bits := math.Float64bits(f)
	return directed(bits^(uint64(int64(bits)>>63)|1<<63), direction)
}

// textKey is numberKey for the first bytes of a string. A missing one is lower than any.
func textKey(s Maybe[string], direction int) uint64 {
	var head [8]byte
	if copy(head[:], s.Value); s.OK {
		return directed(max(binary.BigEndian.Uint64(head[:]), 1), direction)
	}
	return directed(0, direction)
}

func directed(key uint64, direction int) uint64 {
	if direction < 0 {
		return ^key
	}
	return key
}

// firstRanks returns the n lowest ranks, in order and in the same memory. Equal keys go by tie, which
// may be nil, and then by index.
func firstRanks(ranks []sortRank, n int64, tie func(i, j int) int) []sortRank {
	compare := func(a, b sortRank) int {
		switch {
		case a.key < b.key:
			return -1
		case a.key > b.key:
			return 1
		case tie != nil:
			if order := tie(a.index, b.index); order != 0 {
				return order
			}
		}
		return a.index - b.index
	}
	keep := int(min(n, int64(len(ranks))))
	if keep == 0 {
		return nil
	}
	// Sort candidates twice as many as are wanted at a time, and pass over whatever they already beat.
	best, rest := ranks, []sortRank(nil)
	if keep < len(ranks)/4 {
		best, rest = ranks[:2*keep], ranks[2*keep:]
	}
	for {
		slices.SortFunc(best, compare)
		if best = best[:keep]; len(rest) == 0 {
			return best
		}
		for ; len(rest) > 0 && len(best) < 2*keep; rest = rest[1:] {
			if compare(rest[0], best[keep-1]) < 0 {
				best = append(best, rest[0])
			}
		}
	}
}
