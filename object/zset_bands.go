package object

import (
	"math"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/skiplist"
)

// WalkBands visits the members of each band of scores in turn, until visit returns false.
// A band is from its first score up to, but not including, its second. Visit must not change z.
func (z *ZSet) WalkBands(bands [][2]float64, visit func(Z) bool) {
	if z.big == nil {
		z.small.walkBands(bands, visit)
		return
	}
	more := true
	for i := 0; i < len(bands) && more; i++ {
		lo, hi := z.big.Ranks(skiplist.ByScore(skiplist.Incl(bands[i][0]), skiplist.ScoreBound{}))
		z.big.WalkBlocks(lo, hi, func(block []skiplist.Entry) bool {
			n, end := 0, bands[i][1]
			for n < len(block) && block[n].Score() < end { // in a loop of its own, so that the cache misses overlap
				n++
			}
			for _, e := range block[:n] {
				if !visit(Z{e.Score(), e.Member()}) {
					more = false
					return false
				}
			}
			return n == len(block)
		})
	}
}

// walkBands reads each score once, for all the bands.
func (l *zpack) walkBands(bands [][2]float64, visit func(Z) bool) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, band := range bands {
		low, high = min(low, band[0]), max(high, band[1])
	}
	candidates := l.appendBetween(make([]scoredPos, 0, batchLen), low, high)
	texts := l.texts(min(len(candidates), batchLen))
	for _, band := range bands {
		for _, c := range candidates {
			if c.score >= band[1] {
				break
			}
			if c.score >= band[0] && !visit(Z{c.score, texts.copy(l.At(c.p))}) {
				return
			}
		}
	}
}

// A scoredPos is the position of a member, with its score.
type scoredPos struct {
	score float64
	p     listpack.Pos
}

// appendBetween appends the members whose scores are from low up to, but not including, high.
func (l *zpack) appendBetween(dst []scoredPos, low, high float64) []scoredPos {
	const tooFewToSearch = 16
	at := l.start()
	if l.pairs() > tooFewToSearch {
		at = l.search(at, new(skiplist.CutAt("", low)))
	}
	for p := at.p; p != listpack.End; {
		e, next := l.Read(l.Next(p))
		if score := scoreIn(e); score >= high {
			break
		} else if score >= low {
			dst = append(dst, scoredPos{score, p})
		}
		p = next
	}
	return dst
}
