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

func (l *zpack) pairs() int { return l.Len() / 2 }

// scoreOf returns the score of the member at p.
func (l *zpack) scoreOf(p listpack.Pos) float64 { return scoreIn(l.At(l.Next(p))) }

func scoreIn(e listpack.Entry) float64 {
	if text, ok := e.View(); ok {
		return num.Float64(text)
	}
	n, _ := e.Int()
	return float64(n)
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

// search returns the rank and position of the first member that is not below c.
// Stepping over a score costs far less than parsing it, so it strides, and then bisects the last stride.
func (l *zpack) search(c *skiplist.Cut) (int, listpack.Pos) {
	const stride = 8
	n, rank, p := l.pairs(), 0, l.First()
	if n > stride && l.below(l.Prev(l.Last()), c) { // scores are often times, and so only rise
		return n, listpack.End
	}
	for n > 0 {
		skip := min(n/2, stride)
		if probe := l.Skip(p, 2*skip); l.below(probe, c) {
			rank, p, n = rank+skip+1, l.Skip(probe, 2), n-skip-1
		} else {
			n = skip
		}
	}
	return rank, p
}

func (l *zpack) countBelow(c skiplist.Cut) int {
	rank, _ := l.search(&c)
	return rank
}

func (l *zpack) below(p listpack.Pos, c *skiplist.Cut) bool {
	var digits [num.MaxIntLen]byte
	e, scoreAt := l.Read(p)
	member := func() string {
		if text, ok := e.View(); ok {
			return text
		}
		return mem.String(e.AppendTo(digits[:0]))
	}
	return c.Above(member, func() float64 { return scoreIn(l.At(scoreAt)) })
}

// put stores a member in place of the one at old, which may be End.
// It reports false if a listpack cannot be that large.
func (l *zpack) put(old listpack.Pos, member string, score float64) bool {
	_, p := l.search(new(skiplist.CutAt(member, score)))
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

// texts returns room for copies of about n members.
func (l *zpack) texts(n int) textBatch {
	if n <= 1 {
		return textBatch{}
	}
	return textBatch{chunk: l.Size() / max(l.pairs(), 1) * min(n, l.pairs())}
}

// read returns a copy of the member at p, and the position of the next.
func (l *zpack) read(p listpack.Pos, texts *textBatch) (m Z, next listpack.Pos) {
	member, p := l.Read(p)
	score, next := l.Read(p)
	return Z{scoreIn(score), texts.copy(member)}, next
}

// walk visits the ranks from lo up to hi.
func (l *zpack) walk(lo, hi int, visit func(Z)) {
	texts := l.texts(hi - lo)
	for p := l.Seek(2 * lo); lo < hi; lo++ {
		var m Z
		m, p = l.read(p, &texts)
		visit(m)
	}
}

// appendMembers is walk without the scores.
func (l *zpack) appendMembers(dst []string, lo, hi int) []string {
	from, to := l.SeekRange(2*lo, 2*(hi-lo))
	return l.AppendStrings(dst, from, to, 1, 2)
}
