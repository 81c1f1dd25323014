package store

import (
	"iter"
	"slices"

	"github.com/marrow/marrow/object"
)

// zView is view for a command that takes a range.
func (c *commands) zView(key string, r *Range, fn func(object.ZSet)) error {
	if !r.Valid() {
		return errNaNScore
	}
	return zsets.view(c, key, fn)
}

// ZRangeArgs returns the members of a sorted set that r selects. It is ZRANGE in all its forms.
func (c *commands) ZRangeArgs(key string, r Range) (members []string, err error) {
	err = c.zView(key, &r, func(z object.ZSet) { members = z.AppendMembers(nil, r) })
	return orEmpty(members, err)
}

// ZRangeArgsWithScores is [DB.ZRangeArgs] with scores.
func (c *commands) ZRangeArgsWithScores(key string, r Range) (members []Z, err error) {
	err = c.zView(key, &r, func(z object.ZSet) { members = z.AppendRange(nil, r) })
	return orEmpty(members, err)
}

// ZRangeSeq yields the members that r selects, in order, reading a page at a time. The loop body may
// use the store: each page starts after the last member and score yielded, and there are never
// more members than r held at first. An error ends the loop.
func (c *commands) ZRangeSeq(key string, r Range) iter.Seq2[Z, error] {
	return func(yield func(Z, error) bool) {
		rest := r
		// The cursor is the number of members still due.
		paged(func(left uint64) (page []Z, next uint64, err error) {
			err = c.zView(key, &rest, func(z object.ZSet) {
				if left == 0 {
					left = uint64(z.Count(rest))
				}
				page = z.AppendRange(nil, rest.First(int64(min(left, pageSize))))
			})
			if len(page) < pageSize {
				return page, 0, err
			}
			rest = r.After(page[pageSize-1].Member, page[pageSize-1].Score)
			return page, left - pageSize, nil
		})(yield)
	}
}

// ZRangeStore replaces destination with the members of source that r selects, and returns how many there are.
func (c *commands) ZRangeStore(destination, source string, r Range) (int64, error) {
	return c.zStore(destination, "zrangestore", []string{source}, func(c *commands) ([]Z, error) {
		members, err := c.ZRangeArgsWithScores(source, r)
		dropZeroSigns(members, r, &c.engine.opts.Encodings)
		if r.Reversed() {
			slices.Reverse(members)
		}
		return members, err
	})
}

// dropZeroSigns turns -0 into 0 in the members that Redis would put in a listpack before it finds that too small.
func dropZeroSigns(members []Z, r Range, cfg *object.Config) {
	if r.Ranked() && len(members) > cfg.ZSetMaxListpackEntries { // it knows their number beforehand
		return
	}
	for i := 0; i < min(len(members), cfg.ZSetMaxListpackEntries) && len(members[i].Member) <= cfg.ZSetMaxListpackValue; i++ {
		if members[i].Score == 0 {
			members[i].Score = 0
		}
	}
}

// ZRange returns the members from rank start to rank stop, both included. Negative ranks count from the end.
func (c *commands) ZRange(key string, start, stop int64) ([]string, error) {
	return c.ZRangeArgs(key, ByRank(start, stop))
}

// ZRangeWithScores is [DB.ZRange] with scores.
func (c *commands) ZRangeWithScores(key string, start, stop int64) ([]Z, error) {
	return c.ZRangeArgsWithScores(key, ByRank(start, stop))
}

// ZRevRange is [DB.ZRange] from the highest score down.
func (c *commands) ZRevRange(key string, start, stop int64) ([]string, error) {
	return c.ZRangeArgs(key, ByRank(start, stop).Reverse())
}

// ZRevRangeWithScores is [DB.ZRevRange] with scores.
func (c *commands) ZRevRangeWithScores(key string, start, stop int64) ([]Z, error) {
	return c.ZRangeArgsWithScores(key, ByRank(start, stop).Reverse())
}

// ZRangeByScore returns the members in a range of scores, lowest first.
func (c *commands) ZRangeByScore(key string, by ZRangeBy) ([]string, error) {
	return c.ZRangeArgs(key, by.asRange())
}

// ZRangeByScoreWithScores is [DB.ZRangeByScore] with scores.
func (c *commands) ZRangeByScoreWithScores(key string, by ZRangeBy) ([]Z, error) {
	return c.ZRangeArgsWithScores(key, by.asRange())
}

// ZRevRangeByScore is [DB.ZRangeByScore] from the highest score down.
func (c *commands) ZRevRangeByScore(key string, by ZRangeBy) ([]string, error) {
	return c.ZRangeArgs(key, by.asRange().Reverse())
}

// ZRevRangeByScoreWithScores is [DB.ZRevRangeByScore] with scores.
func (c *commands) ZRevRangeByScoreWithScores(key string, by ZRangeBy) ([]Z, error) {
	return c.ZRangeArgsWithScores(key, by.asRange().Reverse())
}

// ZRangeByLex returns a range of members, from a sorted set whose scores are all equal.
func (c *commands) ZRangeByLex(key string, by ZLexRangeBy) ([]string, error) {
	return c.ZRangeArgs(key, by.asRange())
}

// ZRevRangeByLex is [DB.ZRangeByLex] from the last member down.
func (c *commands) ZRevRangeByLex(key string, by ZLexRangeBy) ([]string, error) {
	return c.ZRangeArgs(key, by.asRange().Reverse())
}

// ZCount returns the number of members with scores from low to high.
func (c *commands) ZCount(key string, low, high ScoreBound) (int64, error) {
	return c.zCount(key, ByScore(low, high))
}

// ZLexCount returns the number of members from low to high, in a sorted set whose scores are all equal.
func (c *commands) ZLexCount(key string, low, high LexBound) (int64, error) {
	return c.zCount(key, ByLex(low, high))
}

func (c *commands) zCount(key string, r Range) (n int64, err error) {
	err = c.zView(key, &r, func(z object.ZSet) { n = int64(z.Count(r)) })
	return n, err
}
