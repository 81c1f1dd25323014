package object

import (
	"iter"
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// Ranks returns the ranks of the members in r: from lo up to, but not including, hi.
func (z *ZSet) Ranks(r skiplist.Range) (lo, hi int) {
	if z.big != nil {
		return z.big.Ranks(r)
	}
	return r.Resolve(z.small.pairs(), z.small.countBelow)
}

// walk visits the ranks from lo up to hi, or the same ranks backward. Without withScores it may skip the scores.
func (z *ZSet) walk(lo, hi int, backward, withScores bool, visit func(Z)) {
	if z.big == nil {
		z.small.walk(lo, hi, backward, withScores, visit)
		return
	}
	r := skiplist.Range{}.Limit(int64(lo), int64(hi-lo))
	if backward {
		r = r.Reverse().Limit(int64(z.Len()-hi), int64(hi-lo))
	}
	for member, score := range z.big.Range(r) {
		visit(Z{score, member})
	}
}

// Count returns the number of members in r.
func (z *ZSet) Count(r skiplist.Range) int {
	lo, hi := z.Ranks(r)
	return hi - lo
}

// AppendRange appends the members in r, with their scores, to dst.
func (z *ZSet) AppendRange(dst []Z, r skiplist.Range) []Z {
	lo, hi := z.Ranks(r)
	dst = slices.Grow(dst, hi-lo)
	z.walk(lo, hi, r.Reversed(), true, func(m Z) { dst = append(dst, m) })
	return dst
}

// AppendMembers appends the members in r to dst.
func (z *ZSet) AppendMembers(dst []string, r skiplist.Range) []string {
	lo, hi := z.Ranks(r)
	dst = slices.Grow(dst, hi-lo)
	z.walk(lo, hi, r.Reversed(), false, func(m Z) { dst = append(dst, m.Member) })
	return dst
}

// RemoveRange deletes the members in r, and returns how many there were.
func (z *ZSet) RemoveRange(r skiplist.Range) int {
	lo, hi := z.Ranks(r)
	z.removeRanks(lo, hi)
	return hi - lo
}

func (z *ZSet) removeRanks(lo, hi int) {
	switch {
	case lo == hi:
	case z.big != nil:
		z.big.RemoveRange(skiplist.ByRank(int64(lo), int64(hi-1)))
	default:
		z.small.Delete(z.small.Seek(2*lo), 2*(hi-lo))
	}
}

// Pop removes and returns up to n members from the lowest score up, or from the highest down.
func (z *ZSet) Pop(n int, highest bool) []Z {
	if n == 1 && z.big != nil && z.Len() > 0 { // a queue's usual step needs no search by rank
		pop := z.big.PopMin
		if highest {
			pop = z.big.PopMax
		}
		member, score, _ := pop()
		return []Z{{score, member}}
	}
	lo, hi := 0, min(max(n, 0), z.Len())
	if highest {
		lo, hi = z.Len()-hi, z.Len()
	}
	popped := make([]Z, 0, hi-lo)
	z.walk(lo, hi, highest, true, func(m Z) { popped = append(popped, m) })
	z.removeRanks(lo, hi)
	return popped
}

// Range yields the members in r with their scores. If the loop changes the
// sorted set, members may be missed or repeated, but the loop still ends.
func (z *ZSet) Range(r skiplist.Range) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		if z.big != nil {
			z.big.Range(r)(yield)
			return
		}
		for _, m := range z.AppendRange(nil, r) {
			if !yield(m.Member, m.Score) {
				return
			}
		}
	}
}

// All yields every member and score, lowest first, under the rule of [ZSet.Range].
func (z *ZSet) All() iter.Seq2[string, float64] { return z.Range(skiplist.Range{}) }

// Backward yields every member and score, highest first, under the rule of [ZSet.Range].
func (z *ZSet) Backward() iter.Seq2[string, float64] { return z.Range(skiplist.Range{}.Reverse()) }

// Scan visits about count members, and returns the cursor for the next call. A scan starts with
// cursor 0 and is over when 0 comes back. The sorted set may change between calls, though not
// during one: a member that is present throughout is visited exactly once.
// A [Listpack] is visited whole, whatever the cursor and the count.
func (z *ZSet) Scan(cursor uint64, count int, visit func(member string, score float64)) uint64 {
	if z.big == nil {
		z.small.walk(0, z.Len(), false, true, func(m Z) { visit(m.Member, m.Score) })
		return 0
	}
	for visited := 0; ; {
		cursor = z.big.Scan(cursor, func(member string, score float64) {
			visited++
			visit(member, score)
		})
		if cursor == 0 || visited >= count {
			return cursor
		}
	}
}
