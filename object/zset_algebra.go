package object

import (
	"cmp"
	"math"
	"slices"
)

// Aggregate says how a member's weighted scores combine. As in Redis, a product or a sum that would be NaN is 0.
type Aggregate string

// The aggregates.
const (
	AggregateSum   Aggregate = "SUM"
	AggregateMin   Aggregate = "MIN"
	AggregateMax   Aggregate = "MAX"
	AggregateCount Aggregate = "COUNT" // adds up the weights of the inputs that hold the member
)

// weigh returns what a score in an input is worth.
func (a Aggregate) weigh(score, weight float64) float64 {
	if a == AggregateCount {
		return weight
	}
	return float64(score * weight) // the conversion forbids a fused multiply-add, which rounds differently
}

func (a Aggregate) combine(total, value float64) float64 {
	switch {
	case a == AggregateSum || a == AggregateCount:
		return zeroIfNaN(total + value)
	case a == AggregateMin && value < total, a == AggregateMax && value > total:
		return value
	}
	return total
}

func zeroIfNaN(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return f
}

// ZUnion returns, in no order, the members that are in any of the inputs, which it reorders.
func ZUnion(inputs []ZInput, how Aggregate) []Z {
	if len(inputs) == 0 {
		return nil
	}
	shortestFirst(inputs)
	indexed, last := 0, len(inputs)-1 // nothing looks up the members of the last and largest input
	for i := range last {
		indexed += inputs[i].len()
	}
	union, index := make([]Z, 0, inputs[last].len()+min(indexed, inputs[last].len())), newUnionIndex(indexed, inputs[last].len())
	at := func(place uint32) string { return union[place].Member }
	for i := range inputs {
		if i < last {
			index.reserve(len(union), inputs[i].len(), at)
		}
		all := inputs[i].appendTo(union)
		union = all[:len(union)] // the new members close up in place
		for _, m := range all[len(union):] {
			m.Score = zeroIfNaN(how.weigh(m.Score, inputs[i].Weight))
			slot := index.slot(m.Member, at)
			if *slot != 0 {
				union[*slot-1].Score = how.combine(union[*slot-1].Score, m.Score)
			} else if union = append(union, m); i < last {
				*slot = uint32(len(union))
			}
		}
	}
	return union
}

// ZIntersection returns, in no order, the members that are in all of the inputs, which it reorders.
func ZIntersection(inputs []ZInput, how Aggregate) []Z {
	if len(inputs) == 0 {
		return nil
	}
	shortestFirst(inputs)
	members := inputs[0].appendTo(nil)
	for i := range members {
		members[i].Score = zeroIfNaN(how.weigh(members[i].Score, inputs[0].Weight))
	}
	for i := 1; i < len(inputs); i++ {
		in, kept := &inputs[i], members[:0]
		o := in.oracle(len(members), new([finderRoom]uint32))
		for j, m := range members {
			if j%batchLen == 0 {
				o.prefetch(members[j:])
			}
			if score, ok := o.score(m.Member); ok {
				kept = append(kept, Z{how.combine(m.Score, how.weigh(score, in.Weight)), m.Member})
			}
		}
		members = kept
	}
	return members
}

// ZIntersectionLen is the length of [ZIntersection]. It stops counting at limit, unless that is 0.
func ZIntersectionLen(inputs []ZInput, limit int) (n int) {
	if len(inputs) == 0 {
		return 0
	}
	shortestFirst(inputs)
	page := make([]string, 0, 2*batchLen)
	for cursor := uint64(0); ; {
		page, cursor = inputs[0].page(page[:0], cursor)
		for i := 1; i < len(inputs); i++ {
			page = inputs[i].filter(page)
		}
		if n += len(page); cursor == 0 || n >= limit && limit > 0 {
			return min(n, cmp.Or(limit, n))
		}
	}
}

// ZDifference returns, in no order, the members of the first input that are in none of the others.
func ZDifference(inputs []ZInput) []Z {
	if len(inputs) == 0 {
		return nil
	}
	members, others := inputs[0].appendTo(nil), inputs[1:]
	if worthMerging(len(members), others) {
		return subtract(members, ZUnion(others, AggregateMax))
	}
	for i := range others {
		o, kept := others[i].oracle(len(members), new([finderRoom]uint32)), members[:0]
		for j, m := range members {
			if j%batchLen == 0 {
				o.prefetch(members[j:])
			}
			if !o.has(m.Member) {
				kept = append(kept, m)
			}
		}
		members = kept
	}
	return members
}

// subtract deletes from members those that are among the others.
func subtract(members, others []Z) []Z {
	index, at := newTextIndex(len(others)), func(place uint32) string { return others[place].Member }
	for i, m := range others {
		*index.slot(m.Member, at) = uint32(i + 1)
	}
	return slices.DeleteFunc(members, func(m Z) bool { return *index.slot(m.Member, at) != 0 })
}

// worthMerging reports whether asking each of the others about so many members would cost more than merging them.
func worthMerging(members int, others []ZInput) bool {
	const lookupsPerAdd = 4
	var total int64
	for i := range others {
		total += int64(others[i].len())
	}
	return int64(members)*int64(len(others)-1) > lookupsPerAdd*total
}
