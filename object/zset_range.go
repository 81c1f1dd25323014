package object

import (
	"iter"
	"slices"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/skiplist"
)

// Ranks returns the ranks of the members in r: from lo up to, but not including, hi.
func (z *ZSet) Ranks(r skiplist.Range) (lo, hi int) { return z.ranks(&r) }

// ranks spares its callers a copy of the range.
func (z *ZSet) ranks(r *skiplist.Range) (lo, hi int) {
	if z.big != nil {
		return z.big.Ranks(*r)
	}
	return z.small.ranks(r)
}

// Count returns the number of members in r.
func (z *ZSet) Count(r skiplist.Range) int {
	lo, hi := z.ranks(&r)
	return hi - lo
}

// AppendRange appends the members in r, with their scores, to dst.
func (z *ZSet) AppendRange(dst []Z, r skiplist.Range) []Z {
	lo, hi := z.ranks(&r)
	return z.appendRanks(dst, lo, hi, r.Reversed())
}

func (z *ZSet) appendRanks(dst []Z, lo, hi int, backward bool) []Z {
	first := len(dst)
	if dst = reserve(dst, hi-lo); z.big == nil {
		dst = z.small.appendRanks(dst, lo, hi)
	} else {
		z.big.WalkBlocks(lo, hi, func(block []skiplist.Entry) bool {
			added := lengthen(&dst, len(block))
			for i, e := range block {
				added[i] = Z{e.Score(), e.Member()}
			}
			return true
		})
	}
	if backward {
		slices.Reverse(dst[first:])
	}
	return dst
}

// AppendMembers appends the members in r to dst.
func (z *ZSet) AppendMembers(dst []string, r skiplist.Range) []string {
	lo, hi := z.ranks(&r)
	first := len(dst)
	if dst = z.appendMembers(reserve(dst, hi-lo), lo, hi); r.Reversed() {
		slices.Reverse(dst[first:])
	}
	return dst
}

// appendMembers appends the members from rank lo up to hi to dst, which has room for them.
func (z *ZSet) appendMembers(dst []string, lo, hi int) []string {
	if z.big == nil {
		return z.small.appendMembers(dst, lo, hi)
	}
	z.big.WalkBlocks(lo, hi, func(block []skiplist.Entry) bool {
		added := lengthen(&dst, len(block))
		for i, e := range block {
			added[i] = e.Member()
		}
		return true
	})
	return dst
}

// reserve is a quicker [slices.Grow] for a slice that is seldom grown twice.
func reserve[T any](dst []T, n int) []T {
	if len(dst)+n <= cap(dst) {
		return dst
	}
	return append(make([]T, 0, len(dst)+max(n, len(dst)/2)), dst...)
}

// lengthen takes n more items of a slice's capacity into use, and returns them.
func lengthen[T any](items *[]T, n int) []T {
	first := len(*items)
	*items = (*items)[:first+n]
	return (*items)[first:][:n]
}

// RemoveRange deletes the members in r, and returns how many there were.
func (z *ZSet) RemoveRange(r skiplist.Range) int {
	lo, hi := z.ranks(&r)
	z.RemoveRanks(lo, hi)
	return hi - lo
}

// RemoveRanks deletes the ranks from lo up to but not including hi, as far as they exist.
// With [ZSet.Ranks] it is [ZSet.RemoveRange] for a caller who has to know which those are.
func (z *ZSet) RemoveRanks(lo, hi int) {
	switch lo, hi = max(lo, 0), min(hi, z.Len()); {
	case lo >= hi:
	case z.big != nil:
		z.big.RemoveRanks(lo, hi)
	default:
		z.small.Delete(z.small.Seek(2*lo), 2*(hi-lo))
	}
}

// Pop removes and returns the member with the lowest score, or the highest. It reports false if z is empty.
func (z *ZSet) Pop(highest bool) (m Z, ok bool) {
	switch {
	case z.big == nil:
		p := z.small.First()
		if highest {
			p = z.small.Prev(z.small.Last())
		}
		m, ok = z.small.take(p), p != listpack.End
		z.small.Delete(p, 2)
	case highest:
		m.Member, m.Score, ok = z.big.PopMax()
	default:
		m.Member, m.Score, ok = z.big.PopMin()
	}
	return m, ok
}

// PopN removes and returns up to n members from the lowest score up, or from the highest down.
func (z *ZSet) PopN(n int, highest bool) []Z {
	lo, hi := 0, min(max(n, 0), z.Len())
	if hi == 1 {
		m, _ := z.Pop(highest)
		return []Z{m}
	}
	if highest {
		lo, hi = z.Len()-hi, z.Len()
	}
	popped := z.appendRanks([]Z{}, lo, hi, highest)
	z.RemoveRanks(lo, hi)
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
		for _, m := range z.small.appendRanks(make([]Z, 0, batchLen), 0, z.Len()) {
			visit(m.Member, m.Score)
		}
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
