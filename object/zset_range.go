package object

import (
	"iter"
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// Ranks returns the ranks of the members in r: from lo up to, but not including, hi.
func (z *ZSet) Ranks(r skiplist.Range) (lo, hi int) { return z.ranks(&r) }

// ranks spares its callers a copy of the range.
func (z *ZSet) ranks(r *skiplist.Range) (lo, hi int) {
	if z.big != nil {
		return z.big.Ranks(*r)
	}
	return r.Resolve(z.small.pairs(), z.small.countBelow)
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
	dst, out := extend(dst, hi-lo, backward)
	if z.big == nil {
		z.small.walk(lo, hi, out.put)
		return dst
	}
	z.big.WalkBlocks(lo, hi, func(block []skiplist.Entry) bool {
		for _, e := range block {
			out.put(Z{e.Score(), e.Member()})
		}
		return true
	})
	return dst
}

// AppendMembers appends the members in r to dst.
func (z *ZSet) AppendMembers(dst []string, r skiplist.Range) []string {
	lo, hi := z.ranks(&r)
	first := len(dst)
	dst, out := extend(dst, hi-lo, r.Reversed())
	if z.big == nil {
		if dst = z.small.appendMembers(dst[:first], lo, hi); r.Reversed() {
			slices.Reverse(dst[first:])
		}
		return dst
	}
	z.big.WalkBlocks(lo, hi, func(block []skiplist.Entry) bool {
		for _, e := range block {
			out.put(e.Member())
		}
		return true
	})
	return dst
}

// A filler fills a slice from either end.
type filler[T any] struct {
	items    []T
	at, step int
}

func (f *filler[T]) put(item T) {
	f.items[f.at] = item
	f.at += f.step
}

// extend lengthens dst by n items, which are yet to be filled.
func extend[T any](dst []T, n int, backward bool) ([]T, filler[T]) {
	first := len(dst)
	if first+n > cap(dst) {
		dst = append(make([]T, 0, max(first+n, first+first/2)), dst...)
	}
	if dst = dst[:first+n]; backward {
		return dst, filler[T]{dst, len(dst) - 1, -1}
	}
	return dst, filler[T]{dst, first, 1}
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

// PopN removes and returns up to n members from the lowest score up, or from the highest down.
func (z *ZSet) PopN(n int, highest bool) []Z {
	lo, hi := 0, min(max(n, 0), z.Len())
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

// eachMember visits the members in order, until visit returns false.
func (z *ZSet) eachMember(visit func(string) bool) {
	if z.big != nil {
		z.big.WalkBlocks(0, z.Len(), func(block []skiplist.Entry) bool {
			return !slices.ContainsFunc(block, func(e skiplist.Entry) bool { return !visit(e.Member()) })
		})
		return
	}
	for _, member := range z.small.appendMembers(make([]string, 0, 32), 0, z.Len()) {
		if !visit(member) {
			return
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
		z.small.walk(0, z.Len(), func(m Z) { visit(m.Member, m.Score) })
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
