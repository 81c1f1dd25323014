package object

import (
	"cmp"
	"slices"

	"github.com/marrow/marrow/skiplist"
)

// ZInput is an input to [ZUnion], [ZIntersection] or [ZDifference], for one call.
// It is a sorted set, or a plain set whose members all score 1.
type ZInput struct {
	ZSet   ZSet
	Set    *Set // in place of ZSet, unless it is nil
	Weight float64

	members []Z // of a listpack that has been indexed
	index   textIndex
}

func (in *ZInput) len() int {
	if in.Set != nil {
		return in.Set.Len()
	}
	return in.ZSet.Len()
}

func (in *ZInput) appendTo(dst []Z) []Z {
	if in.Set == nil {
		return in.ZSet.AppendRange(dst, skiplist.Range{})
	}
	dst = slices.Grow(dst, in.Set.Len())
	for member := range in.Set.All() {
		dst = append(dst, Z{1, member})
	}
	return dst
}

// expect prepares for so many calls of score or contains.
func (in *ZInput) expect(searches int) {
	packed := in.Set == nil && in.ZSet.big == nil || in.Set != nil && in.Set.Encoding() == Listpack
	if in.index == nil && packed && worthIndexing(searches, in.len()) {
		in.members = in.appendTo(nil)
		in.buildIndex()
	}
}

func (in *ZInput) score(member string) (float64, bool) {
	switch {
	case in.index != nil:
		if found := *in.index.slot(member, in.memberAt); found != 0 {
			return in.members[found-1].Score, true
		}
		return 0, false
	case in.Set != nil:
		return 1, in.Set.Contains(member)
	}
	return in.ZSet.Score(member)
}

func (in *ZInput) contains(member string) bool {
	if in.index == nil && in.Set == nil {
		return in.ZSet.Contains(member)
	}
	_, ok := in.score(member)
	return ok
}

// prefetch announces that a batch of members is about to be looked up.
func (in *ZInput) prefetch(batch []string) {
	if in.ZSet.big != nil {
		in.ZSet.big.Prefetch(batch)
	}
}

// prefetchFirst is prefetch for the first batch of members.
func (in *ZInput) prefetchFirst(members []Z) {
	if in.ZSet.Len() <= cachedItems {
		return
	}
	batch := make([]string, batchLen)[:min(len(members), batchLen)]
	for i := range batch {
		batch[i] = members[i].Member
	}
	in.prefetch(batch)
}

// page appends about batchLen members to dst, and returns the next cursor as [Set.Scan] does.
func (in *ZInput) page(dst []string, cursor uint64) ([]string, uint64) {
	if in.Set != nil {
		return in.Set.Scan(dst, cursor, batchLen)
	}
	n := in.ZSet.Len()
	end := min(int(cursor)+batchLen, n)
	return in.ZSet.appendMembers(dst, int(cursor), end), uint64(end * oneIf(end < n))
}

func (in *ZInput) memberAt(place uint32) string { return in.members[place].Member }

func (in *ZInput) buildIndex() {
	in.index = newTextIndex(len(in.members))
	for i, m := range in.members {
		*in.index.slot(m.Member, in.memberAt) = uint32(i + 1)
	}
}

// shortestFirst puts inputs in Redis's order, on which the rounding of a sum depends.
func shortestFirst(inputs []ZInput) {
	for i := 1; i < len(inputs); i++ {
		if inputs[i].len() < inputs[i-1].len() {
			slices.SortStableFunc(inputs, func(a, b ZInput) int { return cmp.Compare(a.len(), b.len()) })
			return
		}
	}
}
