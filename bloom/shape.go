package bloom

import (
	"math"
	"math/bits"
	"sort"
)

const (
	lineWords    = 8  // words in a cache line
	bitsPerRound = 11 // past a rate of 2^-11, two blocks take less room than one
	maxRounds    = 8
	maxLoad      = 256 // keys a block; so many leave 98% of its bits set

	// The rate of a full filter is a matter of chance. Sizing keeps its mean, plus this
	// many standard deviations, within this share of the asked rate.
	deviations = 4
	headroom   = 0.9
)

// A shape says where a key's bits go: one in each of width words, in each of rounds blocks.
type shape struct{ blocks, width, rounds int }

// plan returns the smallest shape that holds rate at capacity, in at most limit words.
func plan(capacity int, rate float64, limit int) (shape, error) {
	ideal := -math.Log2(rate) // bits that a key sets in a textbook filter
	s := shape{width: 1, rounds: int(math.Ceil(ideal / bitsPerRound))}
	for s.width < lineWords && float64(s.width)*math.Sqrt2 < ideal {
		s.width *= 2
	}
	most := limit / s.width
	holds := func(blocks int) bool { return shape{blocks, s.width, s.rounds}.worstRate(capacity) <= rate*headroom }
	enough := 1 // found by doubling, so that a small filter is planned in a few steps
	for enough < most && !holds(enough) {
		enough *= 2
	}
	least := enough/2 + 1
	s.blocks = least + sort.Search(min(enough, most)-least+1, func(i int) bool { return holds(least + i) })
	if s.blocks > most {
		return shape{}, errTooLarge(capacity)
	}
	return s, nil
}

// worstRate returns the false-positive rate of an unlucky filter that holds the given keys.
// Block loads follow a Poisson law, and a block with n keys passes a stranger with
// probability (1 - (63/64)^n)^width.
func (s shape) worstRate(keys int) float64 {
	load := float64(keys) * float64(s.rounds) / float64(s.blocks)
	if load > maxLoad {
		return 1
	}
	var mean, square float64
	chance, unset := math.Exp(-load), 1.0
	for n := 1.0; n < 2*load+32; n++ {
		chance *= load / n
		unset *= 63.0 / 64
		pass := 1 - unset
		for w := 1; w < s.width; w *= 2 {
			pass *= pass
		}
		mean += chance * pass
		square += chance * pass * pass
	}
	spread := math.Sqrt(max(square-mean*mean, 0) / float64(s.blocks))
	return math.Pow(mean+deviations*spread, float64(s.rounds))
}

func (s shape) words() int { return s.blocks * s.width }

// locate returns the first word of the block that hash picks, and a new hash. Six bits of
// the new hash pick the bit in each word, and the whole of it picks the next round's block.
func (s shape) locate(hash uint64) (first int, next uint64) {
	return reduce(hash, s.blocks) * s.width, remix(hash)
}

// reduce maps a hash to [0, n) by its high bits, without a division.
func reduce(hash uint64, n int) int {
	high, _ := bits.Mul64(hash, uint64(n))
	return int(high)
}

// remix is one-to-one, so rounds add no collisions.
func remix(hash uint64) uint64 {
	hash *= 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}
