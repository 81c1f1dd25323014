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
	k := c.cursor()
	return k.write(key, func() error {
		if k.entry == nil {
			return ErrNotFound
		}
		return lists.edit(k, key, event, 0, fn)
	})
}

// LPop removes and returns a list's first item. It returns [ErrNotFound] if the key is missing.
func (c *commands) LPop(key string) (string, error) { return c.pop(key, left) }

// RPop is [DB.LPop] for the last item.
func (c *commands) RPop(key string) (string, error) { return c.pop(key, right) }

func (c *commands) pop(key string, from listEnd) (item string, err error) {
	err = c.editList(key, from.pick("lpop", "rpop"), func(l *object.List) (popped bool, _ error) {
		if from == left {
			item, popped = l.PopFront()
		} else {
			item, popped = l.PopBack()
		}
		c.log(from.pick("LPOP", "RPOP"), key)
		return popped, nil
	})
	return item, err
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

// LMove pops an item from one list and pushes it on another, or the same, as one step. Each end is
// "LEFT" or "RIGHT" in any letter case. It returns the item, or [ErrNotFound] if the source is missing.
func (c *commands) LMove(source, destination, sourceEnd, destinationEnd string) (string, error) {
	from, err := parseListEnd(sourceEnd)
	if err != nil {
		return "", err
	}
	to, err := parseListEnd(destinationEnd)
	if err != nil {
		return "", err
	}
	return c.moveItem(source, destination, from, to)
}

// RPopLPush is [DB.LMove] from "RIGHT" to "LEFT".
func (c *commands) RPopLPush(source, destination string) (string, error) {
	return c.moveItem(source, destination, right, left)
}

func (c *commands) moveItem(source, destination string, from, to listEnd) (item string, err error) {
	if source == destination {
		err = c.editList(source, to.pick("lpush", "rpush"), func(l *object.List) (moved bool, _ error) {
			item, moved = l.Rotate(from == left, to == left)
			c.log("LMOVE", source).text(source, from.pick("LEFT", "RIGHT"), to.pick("LEFT", "RIGHT"))
			return moved, nil
		})
		if err == nil {
			c.engine.notify(c.db, source, ListEvents, from.pick("lpop", "rpop"))
		}
		return item, err
	}
	index := 0
	if from == right {
		index = -1
	}
	// The push goes first, since only it can fail.
	err = c.writing([]string{source, destination}, func(c *commands) error {
		var (
			next string
			n    int
		)
		err := lists.view(c, source, func(l object.List) {
			next, _ = l.Get(index)
			n = l.Len()
		})
		if err = orNotFound(n > 0, err); err != nil {
			return err
		}
		if err := lists.expectMove(c, destination, n == 1); err != nil {
			return err
		}
		if _, err := c.push(destination, []string{next}, to, true); err != nil {
			return err
		}
		if item, err = c.pop(source, from); err == nil {
			c.engine.shardFor(source).changes-- // Redis counts the push and the pop as one change
		}
		return err
	})
	return item, err
}
