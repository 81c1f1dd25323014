package object

import (
	"iter"
	"math/rand/v2"

	"github.com/marrow/marrow/listpack"
)

// Sample yields n different members in random order, or all if there are fewer. Each is equally
// likely. A nil rng means the global source. The loop body must not change z.
func (z *ZSet) Sample(n int, rng *rand.Rand) iter.Seq2[string, float64] {
	return func(yield func(member string, score float64) bool) { z.sample(lottery{rng, n, false}, yield) }
}

// SampleWithRepeats is [ZSet.Sample] with n independent draws. It yields nothing if z is empty.
func (z *ZSet) SampleWithRepeats(n int, rng *rand.Rand) iter.Seq2[string, float64] {
	return func(yield func(member string, score float64) bool) { z.sample(lottery{rng, n, true}, yield) }
}

func (z *ZSet) sample(l lottery, yield func(member string, score float64) bool) {
	if z.big != nil {
		z.sampleBig(l, yield)
		return
	}
	texts := z.small.texts(l.n)
	pick := func(p listpack.Pos) bool {
		m, _ := z.small.read(p, &texts)
		return yield(m.Member, m.Score)
	}
	switch size := z.Len(); {
	case size == 0 || l.n <= 0:
	case l.n == 1:
		pick(z.small.Seek(2 * l.intN(size)))
	case l.n > size: // each member is copied once, however often it is drawn
		all := z.appendRanks(nil, 0, size, false)
		l.indexes(size, func(rank int) bool { return yield(all[rank].Member, all[rank].Score) })
	default:
		starts := make([]listpack.Pos, 0, 32)
		for p := z.small.First(); p != listpack.End; p = z.small.Skip(p, 2) {
			starts = append(starts, p)
		}
		l.indexes(size, func(rank int) bool { return pick(starts[rank]) })
	}
}

// sampleBig draws from the hash table where it can, which misses the cache far less than finding a rank.
func (z *ZSet) sampleBig(l lottery, yield func(member string, score float64) bool) {
	if l.crowded(z.Len()) || z.Len() == 0 {
		l.indexes(z.Len(), func(rank int) bool {
			member, score, _ := z.big.At(rank)
			return yield(member, score)
		})
		return
	}
	seen := map[string]bool{}
	for left := l.n; left > 0; {
		member, score, _ := z.big.Random(l.rng)
		if seen[member] {
			continue
		}
		if left--; !yield(member, score) {
			return
		}
		if !l.repeats && left > 0 {
			seen[member] = true
		}
	}
}
