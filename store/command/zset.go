package command

import (
	"slices"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var zStoreKeys = []KeySpec{{Access: overwrites, First: 1}, {Access: reads, First: 2, Counted: true}}

var zsetCommands = []Spec{
	{Name: "bzmpop", Arity: -5, Flags: Write | Blocking, Keys: countedKeys(pops, 2), Run: bZMPop},
	{Name: "bzpopmax", Arity: -3, Flags: Write | Blocking | Fast, Keys: keysThenTimeout, Run: blockingZPop((*store.DB).BZPopMax)},
	{Name: "bzpopmin", Arity: -3, Flags: Write | Blocking | Fast, Keys: keysThenTimeout, Run: blockingZPop((*store.DB).BZPopMin)},
	{Name: "zadd", Arity: -4, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), ternary: zAddOne, Run: zAdd},
	{Name: "zcard", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: zCard},
	{Name: "zcount", Arity: 4, Flags: ReadOnly | Fast, Keys: oneKey(reads), ternary: zCount},
	{Name: "zdiff", Arity: -3, Flags: ReadOnly, Keys: countedKeys(reads, 1), Run: zDiff},
	{Name: "zdiffstore", Arity: -4, Flags: Write | DenyOOM, Keys: zStoreKeys, Run: zDiffStore},
	{Name: "zincrby", Arity: 4, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), ternary: zIncrBy},
	{Name: "zinter", Arity: -3, Flags: ReadOnly, Keys: countedKeys(reads, 1), Run: zInter},
	{Name: "zintercard", Arity: -3, Flags: ReadOnly, Keys: countedKeys(reads, 1), Run: zInterCard},
	{Name: "zinterstore", Arity: -4, Flags: Write | DenyOOM, Keys: zStoreKeys, Run: zInterStore},
	{Name: "zlexcount", Arity: 4, Flags: ReadOnly | Fast, Keys: oneKey(reads), ternary: zLexCount},
	{Name: "zmpop", Arity: -4, Flags: Write, Keys: countedKeys(pops, 1), Run: zMPop},
	{Name: "zmscore", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: zMScore},
	{Name: "zpopmax", Arity: -2, Flags: Write | Fast, Keys: oneKey(pops), unary: zPopMax, Run: zPop((*store.DB).ZPopMax)},
	{Name: "zpopmin", Arity: -2, Flags: Write | Fast, Keys: oneKey(pops), unary: zPopMin, Run: zPop((*store.DB).ZPopMin)},
	{Name: "zrandmember", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), unary: pickOne((*store.DB).ZRandMember), Run: zRandMember},
	{Name: "zrange", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{open: true})},
	{Name: "zrangebylex", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{by: byLex})},
	{Name: "zrangebyscore", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{by: byScore})},
	{Name: "zrangestore", Arity: -5, Flags: Write | DenyOOM, Keys: twoKeys(overwrites, reads), Run: zRangeStore},
	{Name: "zrank", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: zRank, Run: rankWithScore((*store.DB).ZRankWithScore)},
	{Name: "zrem", Arity: -3, Flags: Write | Fast, Keys: oneKey(deletes), binary: zRemOne, Run: zRem},
	{Name: "zremrangebylex", Arity: 4, Flags: Write, Keys: oneKey(deletes), ternary: zRemRangeByLex},
	{Name: "zremrangebyrank", Arity: 4, Flags: Write, Keys: oneKey(deletes), ternary: zRemRangeByRank},
	{Name: "zremrangebyscore", Arity: 4, Flags: Write, Keys: oneKey(deletes), ternary: zRemRangeByScore},
	{Name: "zrevrange", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{reverse: true})},
	{Name: "zrevrangebylex", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{by: byLex, reverse: true})},
	{Name: "zrevrangebyscore", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: zRange(rangeForm{by: byScore, reverse: true})},
	{Name: "zrevrank", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: zRevRank, Run: rankWithScore((*store.DB).ZRevRankWithScore)},
	{Name: "zscan", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: zScan},
	{Name: "zscore", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: zScore},
	{Name: "zunion", Arity: -3, Flags: ReadOnly, Keys: countedKeys(reads, 1), Run: zUnion},
	{Name: "zunionstore", Arity: -4, Flags: Write | DenyOOM, Keys: zStoreKeys, Run: zUnionStore},
}

func zCard(db *store.DB, key string) Reply           { return integer(db.ZCard(key)) }
func zRem(c *Call) Reply                             { return integer(c.DB.ZRem(c.Args[1], c.Args[2:]...)) }
func zRemOne(db *store.DB, key, member string) Reply { return integer(db.ZRem(key, member)) }
func zScore(db *store.DB, key, member string) Reply  { return double(db.ZScore(key, member)) }

func zMScore(c *Call) Reply { return scoreArray.unless(c.DB.ZMScore(c.Args[1], c.Args[2:]...)) }

var (
	scoreArray = arrays(func(score store.Maybe[float64]) Reply {
		if !score.OK {
			return Null()
		}
		return Float(score.Value)
	})
	memberArray = arrays(func(z store.Z) Reply { return Bulk(z.Member) })
	scorePairs  = pairingOf(func(z store.Z) (Reply, Reply) { return Bulk(z.Member), Float(z.Score) })
)

// withScores takes a typed method's results.
func (c *Call) withScores(members []store.Z, err error) Reply {
	return scorePairs.in(c).unless(members, err)
}

var (
	errAddNXXX    = Errorf("ERR XX and NX options at the same time are not compatible")
	errAddGTLT    = Errorf("ERR GT, LT, and/or NX options at the same time are not compatible")
	errAddIncrOne = Errorf("ERR INCR option supports a single increment-element pair")
)

func zAddOne(db *store.DB, key, text, member string) Reply {
	score, ok := num.ParseScore(text)
	if !ok {
		return errNotScore(text)
	}
	return integer(db.ZAdd(key, store.Z{Score: score, Member: member}))
}

func zIncrBy(db *store.DB, key, text, member string) Reply {
	amount, ok := num.ParseScore(text)
	if !ok {
		return errNotScore(text)
	}
	return incrementedScore(db.ZIncrBy(key, amount, member))
}

// errNotScore is for a bad score that only a member follows. Redis looks for ZADD's options there, even in ZINCRBY.
func errNotScore(text string) Reply {
	if p := (parser{rest: []string{text}}); p.addOption(new(store.ZAddArgs), new(bool)) {
		return errSyntax
	}
	return errNotFloat
}

func incrementedScore(score float64, err error) Reply {
	return double(score, err).saying(store.ErrNotFinite, "ERR resulting score is not a number (NaN)")
}

func zAdd(c *Call) Reply {
	var (
		args store.ZAddArgs
		incr bool
	)
	p := c.parse(2)
	for more := true; more; {
		more = p.more() && p.rest[0] >= "A" && p.addOption(&args, &incr)
	}
	p.require(p.more() && len(p.rest)%2 == 0, errSyntax)
	p.require(!args.NX || !args.XX, errAddNXXX)
	p.require(oneIf(args.NX)+oneIf(args.GT)+oneIf(args.LT) <= 1, errAddGTLT)
	p.require(!incr || len(p.rest) == 2, errAddIncrOne)
	var few [4]store.Z
	members := slices.Grow(few[:0], len(p.rest)/2)
	for p.more() {
		members = append(members, store.Z{Score: p.float(), Member: p.next()})
	}
	if args.Members = members; p.failed() {
		return p.err
	}
	if incr {
		return incrementedScore(c.DB.ZAddArgsIncr(c.Args[1], args))
	}
	return integer(c.DB.ZAddArgs(c.Args[1], args))
}

func (p *parser) addOption(args *store.ZAddArgs, incr *bool) bool {
	switch {
	case p.condition(&args.NX, &args.XX, &args.GT, &args.LT):
	case p.word("CH"):
		args.Ch = true
	case p.word("INCR"):
		*incr = true
	default:
		return false
	}
	return true
}

func zRank(db *store.DB, key, member string) Reply    { return integer(db.ZRank(key, member)) }
func zRevRank(db *store.DB, key, member string) Reply { return integer(db.ZRevRank(key, member)) }

func rankWithScore(rank func(*store.DB, string, string) (store.RankScore, error)) func(*Call) Reply {
	return func(c *Call) Reply {
		switch {
		case len(c.Args) > 4:
			return errArity(c.Spec.Name)
		case !is(c.Args[3], "WITHSCORE"):
			return errSyntax
		}
		found, err := rank(c.DB, c.Args[1], c.Args[2])
		return unless(err, Array(Int(found.Rank), Float(found.Score))).orNullArray()
	}
}

var zRandMember = pickAtRandom(object.TypeZSet, (*store.DB).ZRandMember, "WITHSCORES", func(c *Call, count int64) Reply {
	return c.withScores(c.DB.ZRandMemberWithScores(c.Args[1], count))
})
