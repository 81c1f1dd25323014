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
	switch size := z.Len(); {
	case size == 0 || l.n <= 0:
	case l.n == 1:
		m := z.small.take(z.small.Seek(2 * l.intN(size)))
		yield(m.Member, m.Score)
	case l.n > size: // each member is copied once, however often it is drawn
		all := z.appendRanks(nil, 0, size, false)
		l.indexes(size, func(rank int) bool { return yield(all[rank].Member, all[rank].Score) })
	default:
		starts, texts := make([]listpack.Pos, 0, batchLen), z.small.texts(l.n)
		for p := z.small.First(); p != listpack.End; p = z.small.Skip(p, 2) {
			starts = append(starts, p)
		}
		l.indexes(size, func(rank int) bool {
			m := z.small.read(starts[rank], &texts)
			return yield(m.Member, m.Score)
		})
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
	var drawn history[string]
	for left := l.n; left > 0; {
		if member, score, _ := z.big.Random(l.rng); l.repeats || l.n == 1 || drawn.add(member) {
			if left--; !yield(member, score) {
				return
			}
		}
	}
}
