package object

import (
	"cmp"
	"slices"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/zset"
)

// ZInput is an input to [ZUnion], [ZIntersection] or [ZDifference], for one call.
// It is a sorted set, or a plain set whose members all score 1.
type ZInput struct {
	ZSet   ZSet
	Set    *Set // in place of ZSet, unless it is nil
	Weight float64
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
	dst = reserve(dst, in.Set.Len())
	for member := range in.Set.All() {
		dst = append(dst, Z{1, member})
	}
	return dst
}

// A zoracle answers many questions about one input.
type zoracle struct {
	oracle           // of a plain set, or of a sorted set's listpack
	big    *zset.Set // in its place
	scored bool
}

func (in *ZInput) oracle(questions int, room *[finderRoom]uint32) zoracle {
	switch {
	case in.Set != nil:
		return zoracle{oracle: in.Set.oracle(questions, room)}
	case in.ZSet.big != nil:
		return zoracle{big: in.ZSet.big}
	}
	return zoracle{oracle: oracle{packed: newFinder(in.ZSet.small.List, 2, questions, room)}, scored: true}
}

func (o *zoracle) score(member string) (float64, bool) {
	switch {
	case o.big != nil:
		return o.big.Score(member)
	case !o.scored:
		return 1, o.contains(member)
	}
	p := o.packed.find(member)
	if p == listpack.End {
		return 0, false
	}
	return (&zpack{o.packed.pack}).scoreOf(p), true
}

func (o *zoracle) has(member string) bool {
	if o.big != nil {
		return o.big.Contains(member)
	}
	return o.contains(member)
}

// prefetch announces questions about the first batch of some members.
func (o *zoracle) prefetch(members []Z) {
	if o.big == nil || o.big.Len() <= cachedItems {
		return
	}
	batch := make([]string, 0, batchLen)
	for _, m := range members[:min(len(members), batchLen)] {
		batch = append(batch, m.Member)
	}
	o.big.Prefetch(batch)
}

// filter deletes from a page the members that the input lacks.
func (in *ZInput) filter(page []string) []string {
	if in.Set != nil {
		return in.Set.filter(page, true)
	}
	o, kept := in.oracle(len(page), new([finderRoom]uint32)), page[:0]
	if o.big != nil {
		o.big.Prefetch(page)
	}
	for _, member := range page {
		if o.has(member) {
			kept = append(kept, member)
		}
	}
	return kept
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

// shortestFirst puts inputs in Redis's order, on which the rounding of a sum depends.
func shortestFirst(inputs []ZInput) {
	for i := 1; i < len(inputs); i++ {
		if inputs[i].len() < inputs[i-1].len() {
			slices.SortStableFunc(inputs, func(a, b ZInput) int { return cmp.Compare(a.len(), b.len()) })
			return
		}
	}
}
