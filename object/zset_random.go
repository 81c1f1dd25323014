package object

import (
	"iter"
	"math/rand/v2"

	"github.com/marrow/marrow/skiplist"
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
	var all []Z
	if z.big == nil && l.n > 1 && l.n > z.Len()/16 { // one walk beats many seeks
		all = z.AppendRange(nil, skiplist.Range{})
	}
	l.indexes(z.Len(), func(rank int) bool {
		var pick Z
		if all != nil {
			pick = all[rank]
		} else {
			z.walk(rank, rank+1, false, true, func(m Z) { pick = m })
		}
		return yield(pick.Member, pick.Score)
	})
}
