package store

import (
	"iter"

	"github.com/marrow/marrow/object"
)

// Z is a member of a sorted set, with its score.
type Z = object.Z

// RankScore is a member's rank and score.
type RankScore struct {
	Rank  int64
	Score float64
}

// ZCard returns the number of members in a sorted set.
func (c *commands) ZCard(key string) (n int64, err error) {
	err = zsets.view(c, key, func(z object.ZSet) { n = int64(z.Len()) })
	return n, err
}

// ZScore returns a member's score, or [ErrNotFound].
func (c *commands) ZScore(key, member string) (score float64, err error) {
	found := false
	err = zsets.view(c, key, func(z object.ZSet) { score, found = z.Score(member) })
	return score, orNotFound(found, err)
}

// ZMScore returns the score of each member.
func (c *commands) ZMScore(key string, members ...string) (scores []Maybe[float64], err error) {
	if len(members) == 0 {
		return nil, errNoMembers
	}
	err = zsets.view(c, key, func(z object.ZSet) {
		scores = make([]Maybe[float64], len(members))
		for i, member := range members {
			scores[i].Value, scores[i].OK = z.Score(member)
		}
	})
	return scores, err
}

// ZRank returns a member's rank, counting from 0 at the lowest score, or [ErrNotFound].
func (c *commands) ZRank(key, member string) (int64, error) {
	found, err := c.zRank(key, member, false, false)
	return found.Rank, err
}

// ZRevRank is [DB.ZRank] counting from the highest score.
func (c *commands) ZRevRank(key, member string) (int64, error) {
	found, err := c.zRank(key, member, true, false)
	return found.Rank, err
}

// ZRankWithScore is [DB.ZRank] that also returns the score.
func (c *commands) ZRankWithScore(key, member string) (RankScore, error) {
	return c.zRank(key, member, false, true)
}

// ZRevRankWithScore is [DB.ZRevRank] that also returns the score.
func (c *commands) ZRevRankWithScore(key, member string) (RankScore, error) {
	return c.zRank(key, member, true, true)
}

func (c *commands) zRank(key, member string, reverse, withScore bool) (result RankScore, err error) {
	found := false
	err = zsets.view(c, key, func(z object.ZSet) {
		var rank int
		if rank, found = z.Rank(member); found && reverse {
			rank = z.Len() - 1 - rank
		}
		if result.Rank = int64(rank); withScore {
			result.Score, _ = z.Score(member)
		}
	})
	return result, orNotFound(found, err)
}

// ZRandMember returns count different members, or all if there are fewer. A negative count
// asks for that many picks with repeats allowed, up to [MaxRepeats].
func (c *commands) ZRandMember(key string, count int64) (picks []string, err error) {
	err = c.zSample(key, count, func(n int) { picks = make([]string, 0, n) }, func(member string, _ float64) bool {
		picks = append(picks, member)
		return true
	})
	return picks, err
}

// ZRandMemberWithScores is [DB.ZRandMember] with scores.
func (c *commands) ZRandMemberWithScores(key string, count int64) (picks []Z, err error) {
	err = c.zSample(key, count, func(n int) { picks = make([]Z, 0, n) }, func(member string, score float64) bool {
		picks = append(picks, Z{Score: score, Member: member})
		return true
	})
	return picks, err
}

func (c *commands) zSample(key string, count int64, expect func(n int), keep func(string, float64) bool) error {
	if count < -MaxRepeats {
		return errTooManyRepeats
	}
	return zsets.view(c, key, func(z object.ZSet) {
		n := sampleSize(count, z.Len())
		if expect(n); count < 0 {
			z.SampleWithRepeats(n, nil)(keep)
		} else {
			z.Sample(n, nil)(keep)
		}
	})
}

// zMembers drops the scores from a reply.
func zMembers(zs []Z, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	members := make([]string, len(zs))
	for i, z := range zs {
		members[i] = z.Member
	}
	return members, nil
}

// ZScan is [DB.Scan] over the members of a sorted set. A listpack comes back whole.
func (c *commands) ZScan(key string, cursor uint64, match string, count int64) (page []Z, next uint64, err error) {
	n, err := scanCount(count)
	if err != nil {
		return nil, 0, err
	}
	err = zsets.view(c, key, func(z object.ZSet) {
		size := z.Len()
		next = z.Scan(cursor, n, func(member string, score float64) {
			if matches(match, member) {
				page = appendFound(page, Z{Score: score, Member: member}, n, size)
			}
		})
	})
	return page, next, err
}

// ZScanSeq yields the members of a whole [DB.ZScan], in no order; [DB.ZRangeSeq] keeps
// their order. The loop body may use the store. An error ends the loop.
func (c *commands) ZScanSeq(key, match string) iter.Seq2[Z, error] {
	return paged(func(cursor uint64) ([]Z, uint64, error) { return c.ZScan(key, cursor, match, pageSize) })
}
