package skiplist

import "math"

// edge says how a bound treats the value that it names.
type edge uint8

const (
	unbounded edge = iota
	inclusive
	exclusive
	lowest  // below every member
	highest // above every member
)

// ScoreBound is one end of a range of scores. The zero value leaves that end open.
type ScoreBound struct {
	score float64
	edge  edge
}

// Incl is a bound that includes score.
func Incl(score float64) ScoreBound { return ScoreBound{score, inclusive} }

// Excl is a bound that leaves score out, which Redis writes "(score".
func Excl(score float64) ScoreBound { return ScoreBound{score, exclusive} }

// LexBound is one end of a range of members. The zero value leaves that end open.
type LexBound struct {
	member string
	edge   edge
}

// LexIncl is a bound that includes member, which Redis writes "[member".
func LexIncl(member string) LexBound { return LexBound{member, inclusive} }

// LexExcl is a bound that leaves member out, which Redis writes "(member".
func LexExcl(member string) LexBound { return LexBound{member, exclusive} }

// LexMin is a bound below every member, which Redis writes "-".
func LexMin() LexBound { return LexBound{edge: lowest} }

// LexMax is a bound above every member, which Redis writes "+".
func LexMax() LexBound { return LexBound{edge: highest} }

// Range selects a run of neighbouring entries, and a direction to read them in.
// The zero Range is everything, from the lowest score up.
type Range struct {
	low, high     Cut
	start, stop   int64
	offset, count int64

	byRank, limited, reversed bool
}

// ByRank selects the ranks from start to stop, both included. Rank 0 is the first entry
// in the range's direction and -1 the last. Ranks that do not exist are ignored.
func ByRank(start, stop int64) Range { return Range{byRank: true, start: start, stop: stop} }

// ByScore selects the scores from low to high. A NaN bound selects nothing.
func ByScore(low, high ScoreBound) Range {
	return Range{
		low:  Cut{score: low.score, edge: low.edge, byScore: true, afterEqual: low.edge == exclusive},
		high: Cut{score: high.score, edge: high.edge, byScore: true, afterEqual: high.edge == inclusive},
	}
}

// ByLex selects the members from low to high. As in Redis it is meant for entries that all have
// one score: where members are not in byte order, which run it selects is unspecified.
func ByLex(low, high LexBound) Range {
	return Range{
		low:  Cut{member: low.member, edge: low.edge, byMember: true, afterEqual: low.edge == exclusive},
		high: Cut{member: high.member, edge: high.edge, byMember: true, afterEqual: high.edge == inclusive},
	}
}

// Reverse returns r read from the highest score down. Score and lex bounds are still given low first.
func (r Range) Reverse() Range {
	r.reversed = true
	return r
}

// Limit returns r without its first offset entries, and with at most count.
// A negative count means no limit, and a negative offset selects nothing.
func (r Range) Limit(offset, count int64) Range {
	r.limited, r.offset, r.count = true, offset, count
	return r
}

// First returns no more than the first n entries of r, within any limit that it has.
func (r Range) First(n int64) Range {
	if !r.limited || r.count < 0 || r.count > n {
		r.limited, r.count = true, max(n, 0)
	}
	return r
}

// After returns what follows a member and score in r's direction, up to r's far score or
// lex bound. It drops ranks and limits. With [Range.First] it reads a changing list in pages.
func (r Range) After(member string, score float64) Range {
	near := &r.low
	if r.reversed {
		near = &r.high
	}
	*near = Cut{member: member, score: score, edge: exclusive, byScore: true, byMember: true, afterEqual: !r.reversed}
	return Range{low: r.low, high: r.high, reversed: r.reversed}
}

// Reversed reports whether r is read from the highest score down.
func (r Range) Reversed() bool { return r.reversed }

// Ranked reports whether r comes from [ByRank].
func (r Range) Ranked() bool { return r.byRank }

// Valid reports whether r is free of NaN.
func (r Range) Valid() bool { return !math.IsNaN(r.low.score) && !math.IsNaN(r.high.score) }

// Resolve returns the ascending ranks, from lo up to but not including hi, that r selects
// in any sorted sequence of n entries. countBelow tells it how many of them lie below a cut.
// It asks about the low cut first, so the search for the high one may start from there.
func (r *Range) Resolve(n int, countBelow func(Cut) int) (lo, hi int) {
	switch {
	case math.IsNaN(r.low.score) || math.IsNaN(r.high.score):
		return 0, 0
	case r.byRank:
		start, stop := r.start, r.stop
		if start < 0 {
			start = max(start+int64(n), 0)
		}
		if stop < 0 {
			stop += int64(n)
		}
		if stop = min(stop, int64(n)-1); start > stop {
			return 0, 0
		}
		lo, hi = r.window(0, n, start, stop-start+1)
	default:
		lo = r.low.rank(0, n, countBelow)
		hi = max(lo, r.high.rank(n, n, countBelow))
	}
	if r.limited {
		return r.window(lo, hi, r.offset, r.count)
	}
	return lo, hi
}

// window narrows the ranks from lo to hi, counting in r's direction.
func (r *Range) window(lo, hi int, offset, count int64) (int, int) {
	left := int64(hi-lo) - offset
	if offset < 0 || left <= 0 {
		return 0, 0
	}
	if count < 0 || count > left {
		count = left
	}
	if r.reversed {
		return hi - int(offset+count), hi - int(offset)
	}
	return lo + int(offset), lo + int(offset+count)
}
