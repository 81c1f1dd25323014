package object

import (
	"math"
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/skiplist"
)

// zpack is a small sorted set: member, score, member, score, in order of score and then member.
// Its positions are those of members.
type zpack struct{ listpack.List }

func wrapZPack(trusted []byte) zpack { return zpack{listpack.Wrap(trusted)} }

func (l *zpack) pairs() int { return l.Len() / 2 }

// scoreOf returns the score of the member at p.
func (l *zpack) scoreOf(p listpack.Pos) float64 {
	e := l.At(l.Next(p))
	if n, ok := e.Int(); ok {
		return float64(n)
	}
	text, _ := e.View()
	return num.Float64(text)
}

func (l *zpack) find(member string) (p listpack.Pos, score float64, found bool) {
	if p = l.Lookup(member, 2); p == listpack.End {
		return p, 0, false
	}
	return p, l.scoreOf(p), true
}

func (l *zpack) rank(member string) (int, bool) {
	if p := l.Lookup(member, 2); p != listpack.End {
		return l.Index(p) / 2, true
	}
	return 0, false
}

func (l *zpack) remove(member string) bool {
	p := l.Lookup(member, 2)
	l.Delete(p, 2)
	return p != listpack.End
}

// search returns the rank and position of the first member that is not below.
// Stepping over a score costs far less than parsing it, so it strides, and then bisects the last stride.
func (l *zpack) search(below func(listpack.Pos) bool) (int, listpack.Pos) {
	const stride = 8
	n := l.pairs()
	if n == 0 || below(l.Prev(l.Last())) {
		return n, listpack.End
	}
	rank, p := 0, l.First()
	for ; n > stride; rank, n = rank+stride, n-stride {
		next := l.Skip(p, 2*stride)
		if !below(next) {
			n = stride + 1
			break
		}
		p = next
	}
	for n--; n > 0; {
		half := n / 2
		if mid := l.Skip(p, 2*half); below(mid) {
			rank, p, n = rank+half+1, l.Skip(mid, 2), n-half-1
		} else {
			n = half
		}
	}
	return rank, p
}

func (l *zpack) countBelow(c skiplist.Cut) int {
	var digits [num.MaxIntLen]byte
	rank, _ := l.search(func(p listpack.Pos) bool {
		member := func() string {
			e := l.At(p)
			if text, ok := e.View(); ok {
				return text
			}
			return mem.String(e.AppendTo(digits[:0]))
		}
		return c.Above(member, func() float64 { return l.scoreOf(p) })
	})
	return rank
}

// put stores a member in place of the one at old, which may be End.
// It reports false if a listpack cannot be that large.
func (l *zpack) put(old listpack.Pos, member string, score float64) bool {
	_, p := l.search(func(p listpack.Pos) bool {
		other := l.scoreOf(p)
		return other < score || other == score && l.At(p).Compare(member) < 0
	})
	if old != listpack.End {
		size := l.Size()
		if l.Delete(old, 2) == listpack.End && p == old {
			p = listpack.End
		} else if p > old {
			p -= listpack.Pos(size - l.Size())
		}
	}
	return l.insert(p, member, score)
}

func (l *zpack) insert(p listpack.Pos, member string, score float64) bool {
	if n := int64(score); math.Abs(score) <= 1<<53 && score == float64(n) { // -0 loses its sign here
		return l.Splice(p, 0, listpack.Of(member), listpack.OfInt(n))
	}
	var text [num.MaxScoreLen]byte
	return l.Splice(p, 0, listpack.Of(member), listpack.Of(mem.String(num.AppendScore(text[:0], score))))
}

// fill appends members that are in order. It reports false if a listpack cannot be that large.
func (l *zpack) fill(sorted []Z) bool {
	const overhead = 12 // a member's tag and backlen, and a typical score
	size := 0
	for _, m := range sorted {
		size = min(size+len(m.Member)+overhead, 1<<20)
	}
	l.Grow(size)
	return !slices.ContainsFunc(sorted, func(m Z) bool { return !l.insert(listpack.End, m.Member, m.Score) })
}

// walk visits the ranks from lo up to hi, or the same ranks backward.
// The members are copies that share an allocation.
func (l *zpack) walk(lo, hi int, backward, withScores bool, visit func(Z)) {
	if lo == hi {
		return
	}
	first := lo
	if backward {
		first = hi - 1
	}
	p := l.Seek(2 * first)
	var text []byte
	for left := hi - lo; left > 0; left-- {
		e, scoreAt := l.Read(p)
		if n := e.Len(); n > cap(text)-len(text) {
			text = mem.Alloc(max(n, left*l.Size()/l.pairs()))[:0]
		}
		text = e.AppendTo(text[len(text):])
		m := Z{Member: mem.String(text)}
		if withScores {
			m.Score = l.scoreOf(p)
		}
		visit(m)
		if backward {
			p = l.Prev(l.Prev(p))
		} else {
			p = l.Next(scoreAt)
		}
	}
}
