package store

import (
	"cmp"
	"iter"
	"slices"

	"github.com/marrow/marrow/object"
)

// A setOperation combines one or more sets, which it may reorder.
type setOperation func(inputs []object.Set) iter.Seq[string]

// SInter returns the members that are in every set. Here and in the other commands
// on several sets, a missing key is an empty set, and results are in no order.
func (c *commands) SInter(keys ...string) ([]string, error) { return c.listSets(keys, inAllSets) }

// SUnion returns the members that are in any of the sets.
func (c *commands) SUnion(keys ...string) ([]string, error) { return c.listSets(keys, inAnySet) }

// SDiff returns the members of the first set that are in none of the others.
func (c *commands) SDiff(keys ...string) ([]string, error) { return c.listSets(keys, inFirstSetOnly) }

// SInterStore puts the result of [DB.SInter] in place of whatever the destination
// holds, with no TTL, and returns its size. An empty result deletes the destination.
func (c *commands) SInterStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sinterstore", keys, inAllSets)
}

// SUnionStore is [DB.SInterStore] for [DB.SUnion].
func (c *commands) SUnionStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sunionstore", keys, inEachSet) // the result drops repeats by itself
}

// SDiffStore is [DB.SInterStore] for [DB.SDiff].
func (c *commands) SDiffStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sdiffstore", keys, inFirstSetOnly)
}

// SInterCard counts the result of [DB.SInter], and stops at the limit unless that is 0.
func (c *commands) SInterCard(limit int64, keys ...string) (n int64, err error) {
	if limit < 0 {
		return 0, errNegativeLimit
	}
	err = c.reading(keys, func(c *commands) error {
		inputs, err := c.openSets(keys)
		if err == nil {
			n = countUpTo(limit, inAllSets(inputs))
		}
		return err
	})
	return n, err
}

func (c *commands) listSets(keys []string, op setOperation) (members []string, err error) {
	err = c.reading(keys, func(c *commands) error {
		inputs, err := c.openSets(keys)
		if err == nil {
			members = slices.Collect(op(inputs))
		}
		return err
	})
	return orEmpty(members, err)
}

func (c *commands) storeSets(destination, event string, keys []string, op setOperation) (n int64, err error) {
	err = c.writing(append([]string{destination}, keys...), func(c *commands) error {
		inputs, err := c.openSets(keys)
		if err != nil {
			return err
		}
		result := sets.empty(c)
		for member := range op(inputs) {
			result.Add(member)
		}
		if err = sets.replace(c, destination, event, &result); err == nil {
			n = int64(result.Len())
		}
		return err
	})
	return n, err
}

func (c *commands) openSets(keys []string) (inputs []object.Set, err error) {
	if len(keys) == 0 {
		return nil, errNoKeys
	}
	inputs = make([]object.Set, len(keys))
	for i, key := range keys {
		if inputs[i], err = sets.get(c, key); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// inAllSets walks the smallest set, and asks first those most likely to say no.
func inAllSets(inputs []object.Set) iter.Seq[string] {
	slices.SortFunc(inputs, func(a, b object.Set) int { return cmp.Compare(a.Len(), b.Len()) })
	return siftSet(&inputs[0], inputs[1:], true)
}

// worthMerging reports whether a difference should merge so many other inputs,
// because asking each of them about every member of the first would cost more.
func worthMerging(first, others int, length func(other int) int) bool {
	const lookupsPerAdd = 4
	var total int64
	for i := range others {
		total += int64(length(i))
	}
	return int64(first)*int64(others-1) > lookupsPerAdd*total
}

func inFirstSetOnly(inputs []object.Set) iter.Seq[string] {
	first, others := &inputs[0], inputs[1:]
	if worthMerging(first.Len(), len(others), func(i int) int { return others[i].Len() }) {
		merged := object.NewSet(object.Config{})
		for member := range inEachSet(others) {
			merged.Add(member)
		}
		others = []object.Set{*merged}
	}
	return siftSet(first, others, false)
}

// siftSet yields the members of s for which every other set's Contains gives the wanted answer.
func siftSet(s *object.Set, others []object.Set, want bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for member := range s.All() {
			i := 0
			for i < len(others) && others[i].Contains(member) == want {
				i++
			}
			if i == len(others) && !yield(member) {
				return
			}
		}
	}
}

// inEachSet yields one set after another, repeats included.
func inEachSet(inputs []object.Set) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range inputs {
			for member := range inputs[i].All() {
				if !yield(member) {
					return
				}
			}
		}
	}
}

// inAnySet is inEachSet without repeats.
func inAnySet(inputs []object.Set) iter.Seq[string] {
	return func(yield func(string) bool) {
		largest := slices.MaxFunc(inputs, func(a, b object.Set) int { return cmp.Compare(a.Len(), b.Len()) })
		seen := make(map[string]struct{}, largest.Len())
		for member := range inEachSet(inputs) {
			before := len(seen)
			if seen[member] = struct{}{}; len(seen) > before && !yield(member) {
				return
			}
		}
	}
}
