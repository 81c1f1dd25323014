package store

import (
	"fmt"
	"math"

	"github.com/marrow/marrow/object"
)

var (
	errNaNScore  = fmt.Errorf("%w: a score, bound or weight is NaN", ErrNotFloat)
	errNaNResult = fmt.Errorf("%w: the sum of opposite infinities is no score", ErrNotFinite)
)

// ZAddArgs holds the members and options of ZADD.
type ZAddArgs struct {
	NX bool // only add new members
	XX bool // only update existing members
	LT bool // update a score only if that lowers it
	GT bool // update a score only if that raises it
	Ch bool // count changed scores as well as new members

	Members []Z
}

// scoreSize is about what a score takes in a listpack.
const scoreSize = 10

// check validates the arguments, and estimates what they add to a sorted set.
func (a *ZAddArgs) check() (grow int, err error) {
	switch {
	case len(a.Members) == 0:
		return 0, errNoMembers
	case a.NX && (a.XX || a.LT || a.GT) || a.LT && a.GT:
		return 0, invalid("NX excludes XX, LT and GT, and LT excludes GT")
	}
	for _, m := range a.Members {
		if math.IsNaN(m.Score) {
			return 0, errNaNScore
		}
		size, err := growth(m.Member)
		if err != nil {
			return 0, err
		}
		grow += size + scoreSize
	}
	return grow, nil
}

// growthOf is the estimate of check for the members that z would gain.
func (a *ZAddArgs) growthOf(z object.ZSet) (grow int) {
	d := newDistinct(len(a.Members))
	for _, m := range a.Members {
		grow += growthIf(!a.XX && !z.Contains(m.Member) && d.first(m.Member), len(m.Member)+itemOverhead+scoreSize)
	}
	return grow
}

// allows reports whether the options let a member take a score.
func (a *ZAddArgs) allows(score, old float64, found bool) bool {
	if !found {
		return !a.XX
	}
	refused := a.NX || a.LT && score >= old || a.GT && score <= old
	return !refused
}

// ZAdd sets the scores of members of a sorted set, and returns how many are new.
// A score may be infinite; NaN gives [ErrNotFloat].
func (c *commands) ZAdd(key string, members ...Z) (int64, error) {
	return c.ZAddArgs(key, ZAddArgs{Members: members})
}

// ZAddNX is [DB.ZAdd] that leaves existing members alone.
func (c *commands) ZAddNX(key string, members ...Z) (int64, error) {
	return c.ZAddArgs(key, ZAddArgs{NX: true, Members: members})
}

// ZAddXX is [DB.ZAdd] that adds no members.
func (c *commands) ZAddXX(key string, members ...Z) (int64, error) {
	return c.ZAddArgs(key, ZAddArgs{XX: true, Members: members})
}

// ZAddLT is [DB.ZAdd] that never raises a score.
func (c *commands) ZAddLT(key string, members ...Z) (int64, error) {
	return c.ZAddArgs(key, ZAddArgs{LT: true, Members: members})
}

// ZAddGT is [DB.ZAdd] that never lowers a score.
func (c *commands) ZAddGT(key string, members ...Z) (int64, error) {
	return c.ZAddArgs(key, ZAddArgs{GT: true, Members: members})
}

// ZAddArgs is [DB.ZAdd] with options.
func (c *commands) ZAddArgs(key string, args ZAddArgs) (int64, error) {
	result, err := c.zAdd(key, &args, false)
	if args.Ch {
		return result.changes(), err
	}
	return result.added, err
}

// ZAddArgsIncr is [DB.ZIncrBy] for the one member in args. It returns [ErrNotFound] if an option forbids the change.
func (c *commands) ZAddArgsIncr(key string, args ZAddArgs) (float64, error) {
	if len(args.Members) > 1 {
		return 0, invalid("INCR takes one member")
	}
	result, err := c.zAdd(key, &args, true)
	return result.last.Value, orNotFound(result.last.OK, err)
}

// ZIncrBy adds to a member's score, which starts at 0, and returns the sum.
// Adding opposite infinities gives [ErrNotFinite].
func (c *commands) ZIncrBy(key string, increment float64, member string) (float64, error) {
	return c.ZAddArgsIncr(key, ZAddArgs{Members: []Z{{Score: increment, Member: member}}})
}

type zAddResult struct {
	added, moved int64
	last         Maybe[float64] // the last score that the options allowed
}

func (r *zAddResult) changes() int64 { return r.added + r.moved }

func (r *zAddResult) note(score, old float64, found bool) {
	if r.last = Some(score); !found {
		r.added++
	} else if score != old {
		r.moved++
	}
}

func (c *commands) zAdd(key string, args *ZAddArgs, incr bool) (result zAddResult, err error) {
	grow, err := args.check()
	if err != nil {
		return result, err
	}
	add := func(z *object.ZSet) (bool, error) {
		var effect *unit
		z.Reserve(len(args.Members))
		for _, m := range args.Members {
			changes := result.changes()
			err := z.Update(m.Member, func(old float64, found bool) (float64, bool) {
				score := m.Score
				if incr && found {
					score += old
				}
				ok := args.allows(score, old, found)
				if ok {
					result.note(score, old, found)
				}
				return score, ok
			})
			if err != nil { // check has ruled out all else, so this is INCR's only member
				result = zAddResult{}
				return false, errNaNResult
			}
			if result.changes() > changes {
				effect = c.logMore(effect, "ZADD", key).float(result.last.Value).text(m.Member)
			}
		}
		z.Shrink()
		return result.changes() > 0, nil
	}
	event := "zadd"
	if incr {
		event = "zincr"
	}
	err = zsets.write(c.cursor(), &edit{key: key, event: event, create: !args.XX, items: len(args.Members), grow: grow}, args.growthOf, add)
	return result, err
}
