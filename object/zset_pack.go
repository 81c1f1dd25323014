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

// A zplace is the rank and the position of a member, or of the end.
type zplace struct {
	rank int
	p    listpack.Pos
}

func (l *zpack) start() zplace { return zplace{0, l.First()} }

// search returns the first place from a given one on that is not below c. Stepping over
// a score costs far less than parsing it, so it strides, and then bisects the last stride.
func (l *zpack) search(at zplace, c *skiplist.Cut) zplace {
	const stride = 8
	n, reach := l.pairs()-at.rank, stride
	if at.rank > 0 { // the end of a range is often next to its start
		reach = 1
	} else if n > 2*stride { // scores are often times, and so only rise
		if below, _ := l.below(l.Last(), c); below {
			return zplace{at.rank + n, listpack.End}
		}
	}
	for ; n > 0; reach = stride {
		skip := min(n>>1, reach)
		if below, next := l.below(l.Skip(at.p, 2*skip+1), c); below {
			at, n = zplace{at.rank + skip + 1, next}, n-skip-1
		} else {
			n = skip
		}
	}
	return at
}

// ranks resolves a range. The search for its end goes on from its start.
func (l *zpack) ranks(r *skiplist.Range) (lo, hi int) {
	at := l.start()
	return r.Resolve(l.pairs(), func(c skiplist.Cut) int {
		at = l.search(at, &c)
		return at.rank
	})
}

// below reports whether the member whose score is at p lies below c, and returns the position of the next.
func (l *zpack) below(p listpack.Pos, c *skiplist.Cut) (bool, listpack.Pos) {
	var number digits
	score, next := l.Read(p)
	return c.Above(func() string { return number.lend(l.At(l.Prev(p))) }, func() float64 { return scoreIn(score) }), next
}

// put stores a member in place of the one at old, which may be End.
// It reports false if a listpack cannot be that large.
func (l *zpack) put(old listpack.Pos, member string, score float64) bool {
	p := l.search(l.start(), new(skiplist.CutAt(member, score))).p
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

// read returns a copy of the member at p.
func (l *zpack) read(p listpack.Pos, texts *textBatch) Z {
	member, p := l.Read(p)
	return Z{scoreIn(l.At(p)), texts.copy(member)}
}

// take is read for one member alone.
func (l *zpack) take(p listpack.Pos) Z { return l.read(p, new(textBatch)) }

// appendRanks appends the members from rank lo up to hi. They share one copy of that part of the list.
func (l *zpack) appendRanks(dst []Z, lo, hi int) []Z {
	var part listpack.List
	if hi-lo == l.pairs() {
		part = l.Clone()
	} else {
		part = l.Slice(l.SeekRange(2*lo, 2*(hi-lo)))
	}
	numbers := textBatch{chunk: part.Size()}
	for p := part.First(); p != listpack.End; {
		var member, score listpack.Entry
		member, p = part.Read(p)
		score, p = part.Read(p)
		text, isText := member.View()
		if !isText {
			text = numbers.copy(member)
		}
		dst = append(dst, Z{scoreIn(score), text})
	}
	return dst
}

// appendMembers is appendRanks without the scores.
func (l *zpack) appendMembers(dst []string, lo, hi int) []string {
	from, to := l.SeekRange(2*lo, 2*(hi-lo))
	return l.AppendStrings(dst, from, to, 1, 2)
}
