package store

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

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
	word := math.Float64bits(f)
	return directed(word^(uint64(int64(word)>>63)|1<<63), direction)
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

// tieBreak orders the items at two indexes, whose keys are equal. If it is nil or gives 0, they go by index.
type tieBreak func(i, j int) int

// firstRanks returns the n lowest ranks, in order and in the same memory.
func firstRanks(ranks []sortRank, n int64, tie tieBreak) []sortRank {
	keep := int(min(n, int64(len(ranks))))
	if keep == 0 {
		return nil
	}
	// Sort candidates twice as many as are wanted at a time, and pass over whatever they already beat.
	best, rest := ranks, []sortRank(nil)
	if keep < len(ranks)/4 {
		best, rest = ranks[:2*keep], ranks[2*keep:]
	}
	var scratch []sortRank
	if len(best) > fewRanks {
		scratch = make([]sortRank, len(best))
	}
	for {
		tie.sort(best, scratch)
		if best = best[:keep]; len(rest) == 0 {
			return best
		}
		for ; len(rest) > 0 && len(best) < 2*keep; rest = rest[1:] {
			if tie.before(rest[0], best[keep-1]) {
				best = append(best, rest[0])
			}
		}
	}
}

func (tie tieBreak) before(a, b sortRank) bool {
	return a.key < b.key || a.key == b.key && tie.compare(a, b) < 0
}

// compare orders two ranks whose keys are equal.
func (tie tieBreak) compare(a, b sortRank) int {
	if tie != nil {
		if order := tie(a.index, b.index); order != 0 {
			return order
		}
	}
	return a.index - b.index
}

// fewRanks are quicker to sort by insertion than to deal out.
const fewRanks = 32

// sort is a radix sort: it deals ranks into piles by the highest bits in which their keys differ, and sorts each pile.
func (tie tieBreak) sort(ranks, scratch []sortRank) {
	if len(ranks) <= fewRanks {
		tie.insertionSort(ranks)
		return
	}
	low, high := ranks[0].key, ranks[0].key
	for _, r := range ranks {
		low, high = min(low, r.key), max(high, r.key)
	}
	if low == high {
		slices.SortFunc(ranks, tie.compare)
		return
	}
	var ends [256]int
	shift := max(bits.Len64(high-low)-8, 0) & 63
	for _, r := range ranks {
		ends[byte((r.key-low)>>shift)]++
	}
	start := 0
	for pile, size := range &ends {
		ends[pile], start = start, start+size
	}
	for _, r := range scratch[:copy(scratch, ranks)] {
		end := &ends[byte((r.key-low)>>shift)]
		ranks[*end] = r
		*end++
	}
	start = 0
	for _, end := range &ends {
		if end-start > 1 {
			tie.sort(ranks[start:end], scratch)
		}
		start = end
	}
}

func (tie tieBreak) insertionSort(ranks []sortRank) {
	for i, r := range ranks {
		for ; i > 0 && tie.before(r, ranks[i-1]); i-- {
			ranks[i] = ranks[i-1]
		}
		ranks[i] = r
	}
}
