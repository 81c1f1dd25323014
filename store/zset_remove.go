package store

import (
	"strings"

	"github.com/marrow/marrow/object"
)

// ZRem removes members from a sorted set, and returns how many were there.
func (c *commands) ZRem(key string, members ...string) (n int64, err error) {
	if len(members) == 0 {
		return 0, errNoMembers
	}
	err = zsets.update(c, key, "zrem", func(z *object.ZSet) (bool, error) {
		if n = removeEach(members, z.Remove); n > 0 {
			c.log("ZREM", key).text(members...)
		}
		return n > 0, nil
	})
	return n, err
}

// ZRemRangeByRank removes what [DB.ZRange] would return, and returns how many members that was.
func (c *commands) ZRemRangeByRank(key string, start, stop int64) (int64, error) {
	return c.zRemRange(key, "zremrangebyrank", new(ByRank(start, stop)))
}

// ZRemRangeByScore removes the members that [DB.ZCount] would count, and returns how many.
func (c *commands) ZRemRangeByScore(key string, low, high ScoreBound) (int64, error) {
	return c.zRemRange(key, "zremrangebyscore", new(ByScore(low, high)))
}

// ZRemRangeByLex removes the members that [DB.ZLexCount] would count, and returns how many.
func (c *commands) ZRemRangeByLex(key string, low, high LexBound) (int64, error) {
	return c.zRemRange(key, "zremrangebylex", new(ByLex(low, high)))
}

func (c *commands) zRemRange(key, event string, r *Range) (n int64, err error) {
	if !r.Valid() {
		return 0, errNaNScore
	}
	err = zsets.update(c, key, event, func(z *object.ZSet) (bool, error) {
		lo, hi := z.Ranks(*r) // unlike a range of names among unequal scores, ranks mean the same in either encoding
		if n = int64(hi - lo); n > 0 {
			z.RemoveRanks(lo, hi)
			c.log("ZREMRANGEBYRANK", key).integer(int64(lo)).integer(int64(hi - 1))
		}
		return n > 0, nil
	})
	return n, err
}

// ZPopMin removes and returns the member with the lowest score, or up to count of them, lowest first.
func (c *commands) ZPopMin(key string, count ...int64) ([]Z, error) {
	return c.zPop(key, false, count...)
}

// ZPopMax is [DB.ZPopMin] from the highest score down.
func (c *commands) ZPopMax(key string, count ...int64) ([]Z, error) {
	return c.zPop(key, true, count...)
}

func (c *commands) zPop(key string, highest bool, count ...int64) (popped []Z, err error) {
	n := 1
	if len(count) > 0 {
		if n = listInt(count[0]); n < 0 || len(count) > 1 {
			return nil, invalid("want at most one count, and not a negative one")
		}
	}
	name, event := zPopNames(highest)
	err = zsets.update(c, key, event, func(z *object.ZSet) (bool, error) {
		if popped = z.PopN(n, highest); len(popped) > 0 {
			c.log(name, key).integer(int64(len(popped)))
		}
		return len(popped) > 0, nil
	})
	return orEmpty(popped, err)
}

// zPopOne is zPop for one member, which needs no slice.
func (c *commands) zPopOne(key string, highest bool) (m Z, ok bool, err error) {
	name, event := zPopNames(highest)
	err = zsets.update(c, key, event, func(z *object.ZSet) (bool, error) {
		m, ok = z.Pop(highest)
		c.log(name, key).integer(1)
		return ok, nil
	})
	return m, ok, err
}

func zPopNames(highest bool) (command, event string) {
	if highest {
		return "ZPOPMAX", "zpopmax"
	}
	return "ZPOPMIN", "zpopmin"
}

// ZEnd is an end of a sorted set, in any letter case.
type ZEnd string

// The ends of a sorted set.
const (
	ZMin ZEnd = "MIN"
	ZMax ZEnd = "MAX"
)

// ZMPop pops up to count members from the first of the keys that has any, and says which key
// that was. It returns [ErrNotFound] if none has.
func (c *commands) ZMPop(end ZEnd, count int64, keys ...string) (key string, popped []Z, err error) {
	highest := end == ZMax || end != ZMin && strings.EqualFold(string(end), string(ZMax))
	switch {
	case count <= 0 || len(keys) == 0:
		return "", nil, invalid("want a positive count and at least one key")
	case !highest && end != ZMin && !strings.EqualFold(string(end), string(ZMin)):
		return "", nil, invalid("the end is neither MIN nor MAX")
	}
	popFirst := func(c *commands) (err error) {
		for _, candidate := range keys {
			if popped, err = c.zPop(candidate, highest, count); err != nil {
				return err
			}
			if len(popped) > 0 {
				key = candidate
				return nil
			}
		}
		return ErrNotFound
	}
	if len(keys) == 1 {
		err = popFirst(c)
	} else {
		err = c.writing(keys, popFirst)
	}
	if err != nil {
		return "", nil, err
	}
	return key, popped, nil
}
