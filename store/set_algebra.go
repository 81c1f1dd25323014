package store

import (
	"slices"

	"github.com/marrow/marrow/object"
)

// A setOperation combines sets or sorted sets. Unlike a function, it lets the inputs stay on the stack.
type setOperation uint8

const (
	setUnion setOperation = iota
	setIntersection
	setDifference
)

// usualInputs is how many inputs stay on the stack.
const usualInputs = 3

// onSets may reorder the inputs.
func (op setOperation) onSets(inputs []object.Set) object.Members {
	switch op {
	case setUnion:
		return object.Union(inputs)
	case setIntersection:
		return object.Intersection(inputs)
	default:
		return object.Difference(inputs)
	}
}

// SInter returns the members that are in every set. Here and in the other commands
// on several sets, a missing key is an empty set, and results are in no order.
func (c *commands) SInter(keys ...string) ([]string, error) {
	return c.listSets(keys, setIntersection)
}

// SUnion returns the members that are in any of the sets.
func (c *commands) SUnion(keys ...string) ([]string, error) { return c.listSets(keys, setUnion) }

// SDiff returns the members of the first set that are in none of the others.
func (c *commands) SDiff(keys ...string) ([]string, error) {
	return c.listSets(keys, setDifference)
}

// SInterStore puts the result of [DB.SInter] in place of whatever the destination
// holds, with no TTL, and returns its size. An empty result deletes the destination.
func (c *commands) SInterStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sinterstore", keys, setIntersection)
}

// SUnionStore is [DB.SInterStore] for [DB.SUnion].
func (c *commands) SUnionStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sunionstore", keys, setUnion)
}

// SDiffStore is [DB.SInterStore] for [DB.SDiff].
func (c *commands) SDiffStore(destination string, keys ...string) (int64, error) {
	return c.storeSets(destination, "sdiffstore", keys, setDifference)
}

// SInterCard counts the result of [DB.SInter], and stops at the limit unless that is 0.
func (c *commands) SInterCard(limit int64, keys ...string) (n int64, err error) {
	if limit < 0 {
		return 0, errNegativeLimit
	}
	err = c.reading(keys, func(c *commands) error {
		inputs, err := c.openSets(make([]object.Set, 0, usualInputs), keys)
		if err == nil {
			n = int64(object.IntersectionLen(inputs, listInt(limit)))
		}
		return err
	})
	return n, err
}

func (c *commands) listSets(keys []string, op setOperation) (members []string, err error) {
	err = c.reading(keys, func(c *commands) error {
		inputs, err := c.openSets(make([]object.Set, 0, usualInputs), keys)
		if err == nil {
			members = op.onSets(inputs).Strings()
		}
		return err
	})
	return orEmpty(members, err)
}

func (c *commands) storeSets(destination, event string, keys []string, op setOperation) (n int64, err error) {
	err = c.writing(withDestination(destination, keys), func(c *commands) error {
		inputs, err := c.openSets(make([]object.Set, 0, usualInputs), keys)
		if err != nil {
			return err
		}
		result := sets.empty(c)
		result.Fill(op.onSets(inputs))
		if err = sets.replace(c, destination, event, &result); err == nil {
			n = int64(result.Len())
		}
		return err
	})
	return n, err
}

func (c *commands) openSets(inputs []object.Set, keys []string) ([]object.Set, error) {
	if len(keys) == 0 {
		return nil, errNoKeys
	}
	inputs = slices.Grow(inputs, len(keys))[:len(keys)]
	for i, key := range keys {
		if err := sets.view(c, key, func(s object.Set) { inputs[i] = s }); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// withDestination returns the keys of a command that stores its result. Once it is inlined, a few stay on the stack.
func withDestination(destination string, sources []string) []string {
	return append(append(make([]string, 0, 1+usualInputs), destination), sources...)
}
