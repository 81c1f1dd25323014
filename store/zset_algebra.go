package store

import (
	"cmp"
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
type Aggregate = object.Aggregate

// The aggregates.
const (
	AggregateSum   = object.AggregateSum
	AggregateMin   = object.AggregateMin
	AggregateMax   = object.AggregateMax
	AggregateCount = object.AggregateCount // adds up the weights of the inputs that hold the member
)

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

// onZSets returns the members of the result in no order, and may reorder the inputs.
func (op setOperation) onZSets(inputs []object.ZInput, aggregate Aggregate) []Z {
	switch op {
	case setUnion:
		return object.ZUnion(inputs, aggregate)
	case setIntersection:
		return object.ZIntersection(inputs, aggregate)
	default:
		return object.ZDifference(inputs)
	}
}

func (c *commands) openInputs(inputs []object.ZInput, s *ZStore) ([]object.ZInput, error) {
	inputs = slices.Grow(inputs, len(s.Keys))[:len(s.Keys)]
	for i, key := range s.Keys {
		if err := c.openInput(key, &inputs[i]); err != nil {
			return nil, err
		}
		if inputs[i].Weight = 1; len(s.Weights) > 0 {
			inputs[i].Weight = s.Weights[i]
		}
	}
	return inputs, nil
}

func (c *commands) openInput(key string, in *object.ZInput) error {
	l, err := c.read(key)
	if err != nil {
		return ignoreMissing(err)
	}
	defer l.done()
	if in.ZSet, err = zsets.open(c.engine, l.entry); err != nil {
		in.Set = new(object.Set)
		*in.Set, err = sets.open(c.engine, l.entry)
	}
	return err
}

// zSorted returns the result of an operation in the order of a sorted set.
func (c *commands) zSorted(op setOperation, s ZStore) (members []Z, err error) {
	aggregate, err := s.check()
	if err != nil {
		return nil, err
	}
	err = c.reading(s.Keys, func(c *commands) error {
		inputs, err := c.openInputs(make([]object.ZInput, 0, usualInputs), &s)
		members = op.onZSets(inputs, aggregate)
		return err
	})
	sortZ(members)
	return orEmpty(members, err)
}

// sortZ puts members in the order of a sorted set.
func sortZ(members []Z) {
	byName := tieBreak(func(i, j int) int { return strings.Compare(members[i].Member, members[j].Member) })
	ranks, sorted := slices.Grow(make([]sortRank, 0, fewRanks), len(members)), true
	for i, m := range members {
		ranks = append(ranks, sortRank{numberKey(m.Score, 1), i})
		sorted = sorted && (i == 0 || byName.before(ranks[i-1], ranks[i]))
	}
	if sorted {
		return
	}
	unsorted := append(make([]Z, 0, fewRanks), members...)
	for i, rank := range firstRanks(ranks, math.MaxInt64, byName) {
		members[i] = unsorted[rank.index]
	}
}

// zStore replaces destination with the members that compute reads from sources and puts in order, as one step.
func (c *commands) zStore(destination, event string, sources []string, compute func(*commands) ([]Z, error)) (n int64, err error) {
	err = c.writing(withDestination(destination, sources), func(c *commands) error {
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

func (c *commands) zStoreResult(destination, event string, op setOperation, s ZStore) (int64, error) {
	return c.zStore(destination, event, s.Keys, func(c *commands) ([]Z, error) { return c.zSorted(op, s) })
}

// ZUnion returns the members that are in any input, in order of their combined scores.
func (c *commands) ZUnion(s ZStore) ([]string, error) { return zMembers(c.ZUnionWithScores(s)) }

// ZUnionWithScores is [DB.ZUnion] with scores.
func (c *commands) ZUnionWithScores(s ZStore) ([]Z, error) { return c.zSorted(setUnion, s) }

// ZUnionStore replaces destination with the result of [DB.ZUnion], and returns its size.
func (c *commands) ZUnionStore(destination string, s ZStore) (int64, error) {
	return c.zStoreResult(destination, "zunionstore", setUnion, s)
}

// ZInter returns the members that are in every input, in order of their combined scores.
func (c *commands) ZInter(s ZStore) ([]string, error) { return zMembers(c.ZInterWithScores(s)) }

// ZInterWithScores is [DB.ZInter] with scores.
func (c *commands) ZInterWithScores(s ZStore) ([]Z, error) { return c.zSorted(setIntersection, s) }

// ZInterStore replaces destination with the result of [DB.ZInter], and returns its size.
func (c *commands) ZInterStore(destination string, s ZStore) (int64, error) {
	return c.zStoreResult(destination, "zinterstore", setIntersection, s)
}

// ZInterCard returns the size of an intersection. It stops counting at limit, unless that is 0.
func (c *commands) ZInterCard(limit int64, keys ...string) (n int64, err error) {
	if limit < 0 {
		return 0, errNegativeLimit
	}
	if len(keys) == 0 {
		return 0, errNoKeys
	}
	err = c.reading(keys, func(c *commands) error {
		inputs, err := c.openInputs(make([]object.ZInput, 0, usualInputs), &ZStore{Keys: keys})
		n = int64(object.ZIntersectionLen(inputs, listInt(limit)))
		return err
	})
	return n, err
}

// ZDiff returns the members of the first sorted set or set that are in none of the others.
func (c *commands) ZDiff(keys ...string) ([]string, error) {
	return zMembers(c.ZDiffWithScores(keys...))
}

// ZDiffWithScores is [DB.ZDiff] with scores.
func (c *commands) ZDiffWithScores(keys ...string) ([]Z, error) {
	return c.zSorted(setDifference, ZStore{Keys: keys})
}

// ZDiffStore replaces destination with the result of [DB.ZDiff], and returns its size.
func (c *commands) ZDiffStore(destination string, keys ...string) (int64, error) {
	return c.zStoreResult(destination, "zdiffstore", setDifference, ZStore{Keys: keys})
}
