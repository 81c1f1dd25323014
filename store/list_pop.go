package store

import (
	"strings"

	"github.com/marrow/marrow/object"
)

type listEnd bool

const left, right listEnd = true, false

// pick returns the name for this end.
func (end listEnd) pick(atLeft, atRight string) string {
	if end == left {
		return atLeft
	}
	return atRight
}

// index returns that of the item at this end.
func (end listEnd) index() int {
	if end == left {
		return 0
	}
	return -1
}

func parseListEnd(name string) (listEnd, error) {
	switch {
	case name == "LEFT" || name != "RIGHT" && strings.EqualFold(name, "LEFT"):
		return left, nil
	case name == "RIGHT" || strings.EqualFold(name, "RIGHT"):
		return right, nil
	}
	return right, invalid("want LEFT or RIGHT")
}

// editList is lists.update for commands that add nothing, and answer a missing key with ErrNotFound.
func (c *commands) editList(key, event string, fn change[object.List]) error {
	found := false
	err := lists.update(c, key, event, func(l *object.List) (bool, error) {
		found = true
		return fn(l)
	})
	return orNotFound(found, err)
}

// LPop removes and returns a list's first item. It returns [ErrNotFound] if the key is missing.
func (c *commands) LPop(key string) (string, error) { return c.pop(key, left) }

// RPop is [DB.LPop] for the last item.
func (c *commands) RPop(key string) (string, error) { return c.pop(key, right) }

func (c *commands) pop(key string, from listEnd) (item string, err error) {
	var popped bool
	k := c.cursor()
	err = lists.write(k, &edit{key: key, event: from.pick("lpop", "rpop")}, nil, func(l *object.List) (bool, error) {
		item, popped = k.popFrom(l, key, from)
		return popped, nil
	})
	return item, orNotFound(popped, err)
}

func (k *cursor) popFrom(l *object.List, key string, from listEnd) (item string, ok bool) {
	if k.log(from.pick("LPOP", "RPOP"), key); from == left {
		return l.PopFront()
	}
	return l.PopBack()
}

// LPopCount is [DB.LPop] for up to count items, which it returns in the order of removal.
func (c *commands) LPopCount(key string, count int64) ([]string, error) {
	return c.popCount(key, left, count)
}

// RPopCount is [DB.LPopCount] for the tail.
func (c *commands) RPopCount(key string, count int64) ([]string, error) {
	return c.popCount(key, right, count)
}

func (c *commands) popCount(key string, from listEnd, count int64) (items []string, err error) {
	if count < 0 {
		return nil, errNegativeCount
	}
	err = c.editList(key, from.pick("lpop", "rpop"), func(l *object.List) (bool, error) {
		switch {
		case count == 0:
			items = []string{}
			return false, nil
		case from == left:
			items = l.PopFrontN(listInt(count))
		default:
			items = l.PopBackN(listInt(count))
		}
		c.log(from.pick("LPOP", "RPOP"), key).integer(int64(len(items)))
		return true, nil
	})
	return items, err
}

// LMPop pops up to count items from the first of the keys that exists, and says which that was.
// The direction is "LEFT" or "RIGHT" in any letter case. It returns [ErrNotFound] if all are missing.
func (c *commands) LMPop(direction string, count int64, keys ...string) (key string, items []string, err error) {
	from, err := parseListEnd(direction)
	switch {
	case err != nil:
		return "", nil, err
	case count <= 0:
		return "", nil, invalid("count is not positive")
	case len(keys) == 0:
		return "", nil, errNoKeys
	}
	if c.tx == nil { // if the first key settles it, the others need no lock
		if items, err = c.popCount(keys[0], from, count); err == nil {
			return keys[0], items, nil
		} else if len(keys) == 1 || !isMissing(err) {
			return "", nil, err
		}
	}
	err = c.writing(keys, func(c *commands) (err error) {
		for _, candidate := range keys {
			if items, err = c.popCount(candidate, from, count); err == nil {
				key = candidate
				break
			}
			if ignoreMissing(err) != nil {
				break
			}
		}
		return err
	})
	return key, items, err
}
