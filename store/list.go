package store

import (
	"math"
	"strings"

	"github.com/marrow/marrow/object"
)

// ErrIndexOutOfRange means that a list has no item at the index. It is also an [ErrInvalidArgument].
var ErrIndexOutOfRange = invalid("index out of range")

// LPush adds each value in turn at the head of a list, and returns its new length.
func (c *commands) LPush(key string, values ...string) (int64, error) {
	return c.push(key, values, left, true)
}

// RPush adds values at the tail of a list, and returns its new length.
func (c *commands) RPush(key string, values ...string) (int64, error) {
	return c.push(key, values, right, true)
}

// LPushX is [DB.LPush] for a list that exists. Otherwise it returns 0.
func (c *commands) LPushX(key string, values ...string) (int64, error) {
	return c.push(key, values, left, false)
}

// RPushX is [DB.RPush] for a list that exists. Otherwise it returns 0.
func (c *commands) RPushX(key string, values ...string) (int64, error) {
	return c.push(key, values, right, false)
}

func (c *commands) push(key string, values []string, to listEnd, create bool) (n int64, err error) {
	if len(values) == 0 {
		return 0, invalid("want at least one value")
	}
	grow, err := growth(values...)
	if err != nil {
		return 0, err
	}
	ed := edit{key: key, event: to.pick("lpush", "rpush"), create: create, items: len(values), grow: grow}
	k := c.cursor()
	err = lists.write(k, &ed, nil, func(l *object.List) (bool, error) {
		k.pushOn(l, key, values, to)
		n = int64(l.Len())
		return true, nil
	})
	return n, err
}

func (k *cursor) pushOn(l *object.List, key string, values []string, to listEnd) {
	if k.log(to.pick("LPUSH", "RPUSH"), key).text(values...); to == left {
		l.PushFront(values...)
	} else {
		l.PushBack(values...)
	}
}

// LSet replaces the item at an index, where -1 is the last. It returns
// [ErrNotFound] if the key is missing, and [ErrIndexOutOfRange] if the item is.
func (c *commands) LSet(key string, index int64, value string) error {
	grow, err := growth(value)
	if err != nil {
		return err
	}
	exact := func(l object.List) int {
		old, ok := l.Get(listInt(index))
		return growthIf(ok, len(value)-len(old))
	}
	found := false
	err = lists.write(c.cursor(), &edit{key: key, event: "lset", items: 1, grow: grow}, exact, func(l *object.List) (bool, error) {
		if found = true; !l.Set(listInt(index), value) {
			return false, ErrIndexOutOfRange
		}
		c.log("LSET", key).integer(index).text(value)
		return true, nil
	})
	return orNotFound(found, err)
}

// LInsert is [DB.LInsertBefore] or [DB.LInsertAfter], as op is "BEFORE" or "AFTER" in any letter case.
func (c *commands) LInsert(key, op, pivot, value string) (int64, error) {
	after := strings.EqualFold(op, "AFTER")
	if !after && !strings.EqualFold(op, "BEFORE") {
		return 0, invalid("want BEFORE or AFTER")
	}
	return c.insertAtPivot(key, pivot, value, after)
}

// LInsertBefore adds value before the first item equal to pivot. It returns the list's
// new length, or -1 if there is no such item, or 0 if the key is missing.
func (c *commands) LInsertBefore(key, pivot, value string) (int64, error) {
	return c.insertAtPivot(key, pivot, value, false)
}

// LInsertAfter is [DB.LInsertBefore] for the place after the pivot.
func (c *commands) LInsertAfter(key, pivot, value string) (int64, error) {
	return c.insertAtPivot(key, pivot, value, true)
}

func (c *commands) insertAtPivot(key, pivot, value string, after bool) (n int64, err error) {
	grow, err := growth(value)
	if err != nil {
		return 0, err
	}
	exact := func(l object.List) int {
		for range l.Indexes(pivot, math.MaxInt, false) {
			return grow
		}
		return 0
	}
	err = lists.write(c.cursor(), &edit{key: key, event: "linsert", items: 1, grow: grow}, exact, func(l *object.List) (bool, error) {
		if n = -1; after && l.InsertAfter(pivot, value) || !after && l.InsertBefore(pivot, value) {
			n = int64(l.Len())
			c.log("LINSERT", key).text(listEnd(!after).pick("BEFORE", "AFTER"), pivot, value)
		}
		return n > 0, nil
	})
	return n, err
}

// LRem deletes items equal to value, and returns how many: the first count
// of them, the last -count if count is negative, or all if it is zero.
func (c *commands) LRem(key string, count int64, value string) (removed int64, err error) {
	if count == math.MinInt64 {
		return 0, invalid("count is out of range")
	}
	err = lists.update(c, key, "lrem", func(l *object.List) (bool, error) {
		if removed = int64(l.Remove(value, listInt(count))); removed > 0 {
			c.log("LREM", key).integer(count).text(value)
		}
		return removed > 0, nil
	})
	return removed, err
}

// LTrim keeps only the items that [DB.LRange] would return.
func (c *commands) LTrim(key string, start, stop int64) error {
	return lists.update(c, key, "ltrim", func(l *object.List) (bool, error) {
		before := l.Len()
		if l.Trim(listInt(start), listInt(stop)); l.Len() < before {
			c.log("LTRIM", key).integer(start).integer(stop)
		}
		return true, nil
	})
}
