package store

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/marrow/marrow/object"
)

// ZStore names the inputs of a union or an intersection. An input is a sorted set,
// or a plain set, whose members all score 1. A missing key is an empty input.
type ZStore struct {
	Keys      []string
	Weights   []float64 // one for each key, to multiply its scores by; none means 1
	Aggregate Aggregate // AggregateSum if empty
}

// Aggregate says, in any letter case, how a member's weighted scores combine.
// As in Redis, a product or a sum that would be NaN is 0.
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

// check validates s, and returns its aggregate as one of the constants.
func (s *ZStore) check() (Aggregate, error) {
	aggregate := cmp.Or(Aggregate(strings.ToUpper(string(s.Aggregate))), AggregateSum)
	switch {
	case len(s.Keys) == 0:
		return "", errNoKeys
	case len(s.Weights) != 0 && len(s.Weights) != len(s.Keys):
		return "", invalid("want one weight for each key")
	case slices.ContainsFunc(s.Weights, math.IsNaN):
		return "", errNaNScore
	case !slices.Contains([]Aggregate{AggregateSum, AggregateMin, AggregateMax, AggregateCount}, aggregate):
		return "", invalid("the aggregate is not SUM, MIN, MAX or COUNT")
	}
	return aggregate, nil
}

// scored is a sorted set, or a set that stands in for one.
type scored interface {
	Len() int
	Scores(calls int) func(member string) (float64, bool)
	All() iter.Seq2[string, float64]
}

// plainSet gives every member of a set the score 1.
type plainSet struct{ *object.Set }

func (s plainSet) Scores(int) func(string) (float64, bool) {
	return func(member string) (float64, bool) { return 1, s.Contains(member) }
}

func (s plainSet) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		s.Set.All()(func(member string) bool { return yield(member, 1) })
	}
}

type zInput struct {
	scored
	weight float64
	score  func(member string) (float64, bool) // made on first use
}

// find looks up one of the members of first.
func (in *zInput) find(member string, first *zInput) (float64, bool) {
	if in.score == nil {
		in.score = in.Scores(first.Len())
	}
	return in.score(member)
}

// zOperation yields the members of a result, in no order.
type zOperation func(inputs []zInput, aggregate Aggregate) iter.Seq[Z]

// zApply lets fn read the result of an operation while its inputs are locked.
func (c *commands) zApply(op zOperation, s ZStore, fn func(iter.Seq[Z])) error {
	aggregate, err := s.check()
	if err != nil {
		return err
	}
	return c.reading(s.Keys, func(c *commands) error {
		inputs := make([]zInput, len(s.Keys))
		for i, key := range s.Keys {
			if inputs[i].scored, err = c.openScored(key); err != nil {
				return err
			}
			if inputs[i].weight = 1; len(s.Weights) > 0 {
				inputs[i].weight = s.Weights[i]
			}
		}
		fn(op(inputs, aggregate))
		return nil
	})
}

func (c *commands) openScored(key string) (scored, error) {
	if z, err := zsets.get(c, key); err == nil {
		return &z, nil
	}
	set, err := sets.get(c, key)
	return plainSet{&set}, err
}

// smallestFirst puts inputs in Redis's order, on which the rounding of a sum depends.
func smallestFirst(inputs []zInput) {
	slices.SortStableFunc(inputs, func(a, b zInput) int { return a.Len() - b.Len() })
}

func zUnion(inputs []zInput, aggregate Aggregate) iter.Seq[Z] {
	smallestFirst(inputs)
	atLeast := inputs[len(inputs)-1].Len()
	union, index := make([]Z, 0, atLeast), make(map[string]int, inputs[max(len(inputs)-2, 0)].Len())
	for n, in := range inputs {
		for member, score := range in.All() {
			value := zeroIfNaN(aggregate.weigh(score, in.weight))
			if i, ok := index[member]; ok {
				union[i].Score = aggregate.combine(union[i].Score, value)
				continue
			}
			if n < len(inputs)-1 { // nothing looks up the members of the last and largest input
				index[member] = len(union)
			}
			union = append(union, Z{Score: value, Member: member})
		}
	}
	return slices.Values(union)
}

func zInter(inputs []zInput, aggregate Aggregate) iter.Seq[Z] {
	smallestFirst(inputs)
	return zFilter(inputs[0], func(m *Z) bool {
		m.Score = zeroIfNaN(aggregate.weigh(m.Score, inputs[0].weight))
		for i := 1; i < len(inputs); i++ {
			in := &inputs[i]
			score, ok := in.find(m.Member, &inputs[0])
			if !ok {
				return false
			}
			m.Score = aggregate.combine(m.Score, aggregate.weigh(score, in.weight))
		}
		return true
	})
}

// worthMerging reports whether a difference should merge the other inputs,
// because asking each of them about every member of the first would cost more.
func worthMerging(first zInput, others []zInput) bool {
	const lookupsPerAdd = 4
	var total int64
	for _, in := range others {
		total += int64(in.Len())
	}
	return int64(first.Len())*int64(len(others)-1) > lookupsPerAdd*total
}

func zDiff(inputs []zInput, _ Aggregate) iter.Seq[Z] {
	first, others := inputs[0], inputs[1:]
	if worthMerging(first, others) {
		merged := object.NewSet(object.Config{})
		for _, in := range others {
			for member := range in.All() {
				merged.Add(member)
			}
		}
		others = []zInput{{scored: plainSet{merged}}}
	}
	return zFilter(first, func(m *Z) bool {
		for i := range others {
			if _, ok := others[i].find(m.Member, &first); ok {
				return false
			}
		}
		return true
	})
}

// zFilter yields the members that keep accepts, with the scores that it leaves them.
func zFilter(in scored, keep func(*Z) bool) iter.Seq[Z] {
	return func(yield func(Z) bool) {
		var m Z
		for m.Member, m.Score = range in.All() {
			if keep(&m) && !yield(m) {
				return
			}
		}
	}
}

// zSorted returns the result of an operation in the order of a sorted set.
func (c *commands) zSorted(op zOperation, s ZStore) (members []Z, err error) {
	err = c.zApply(op, s, func(result iter.Seq[Z]) { members = slices.Collect(result) })
	slices.SortFunc(members, func(a, b Z) int {
		if a.Score != b.Score {
			return cmp.Compare(a.Score, b.Score)
		}
		return strings.Compare(a.Member, b.Member)
	})
	return orEmpty(members, err)
}

// zStore replaces destination with the members that compute reads from sources and puts in order, as one step.
func (c *commands) zStore(destination, event string, sources []string, compute func(*commands) ([]Z, error)) (n int64, err error) {
	err = c.writing(append([]string{destination}, sources...), func(c *commands) error {
		members, err := compute(c)
		if err != nil {
			return err
		}
		result := zsets.empty(c)
		result.Fill(members)
		if err = zsets.replace(c, destination, event, &result); err == nil {
			n = int64(len(members))
		}
		return err
	})
	return n, err
}

func (c *commands) zStoreResult(destination, event string, op zOperation, s ZStore) (int64, error) {
	return c.zStore(destination, event, s.Keys, func(c *commands) ([]Z, error) { return c.zSorted(op, s) })
}

// ZUnion returns the members that are in any input, in order of their combined scores.
func (c *commands) ZUnion(s ZStore) ([]string, error) { return zMembers(c.ZUnionWithScores(s)) }

// ZUnionWithScores is [DB.ZUnion] with scores.
func (c *commands) ZUnionWithScores(s ZStore) ([]Z, error) { return c.zSorted(zUnion, s) }

// ZUnionStore replaces destination with the result of [DB.ZUnion], and returns its size.
func (c *commands) ZUnionStore(destination string, s ZStore) (int64, error) {
	return c.zStoreResult(destination, "zunionstore", zUnion, s)
}

// ZInter returns the members that are in every input, in order of their combined scores.
func (c *commands) ZInter(s ZStore) ([]string, error) { return zMembers(c.ZInterWithScores(s)) }

// ZInterWithScores is [DB.ZInter] with scores.
func (c *commands) ZInterWithScores(s ZStore) ([]Z, error) { return c.zSorted(zInter, s) }

// ZInterStore replaces destination with the result of [DB.ZInter], and returns its size.
func (c *commands) ZInterStore(destination string, s ZStore) (int64, error) {
	return c.zStoreResult(destination, "zinterstore", zInter, s)
}

// ZInterCard returns the size of an intersection. It stops counting at limit, unless that is 0.
func (c *commands) ZInterCard(limit int64, keys ...string) (n int64, err error) {
	if limit < 0 {
		return 0, errNegativeLimit
	}
	err = c.zApply(zInter, ZStore{Keys: keys}, func(result iter.Seq[Z]) { n = countUpTo(limit, result) })
	return n, err
}

// ZDiff returns the members of the first sorted set or set that are in none of the others.
func (c *commands) ZDiff(keys ...string) ([]string, error) {
	return zMembers(c.ZDiffWithScores(keys...))
}

// ZDiffWithScores is [DB.ZDiff] with scores.
func (c *commands) ZDiffWithScores(keys ...string) ([]Z, error) {
	return c.zSorted(zDiff, ZStore{Keys: keys})
}

// ZDiffStore replaces destination with the result of [DB.ZDiff], and returns its size.
func (c *commands) ZDiffStore(destination string, keys ...string) (int64, error) {
	return c.zStoreResult(destination, "zdiffstore", zDiff, ZStore{Keys: keys})
}
