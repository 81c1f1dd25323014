package command

import (
	"math"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var listCommands = []Spec{
	{Name: "blmove", Arity: 6, Flags: Write | DenyOOM | Blocking, Keys: twoKeys(pops, inserts), Run: bLMove},
	{Name: "blmpop", Arity: -5, Flags: Write | Blocking, Keys: countedKeys(pops, 2), Run: bLMPop},
	{Name: "blpop", Arity: -3, Flags: Write | Blocking, Keys: keysThenTimeout, Run: blockingPop((*store.DB).BLPop)},
	{Name: "brpop", Arity: -3, Flags: Write | Blocking, Keys: keysThenTimeout, Run: blockingPop((*store.DB).BRPop)},
	{Name: "brpoplpush", Arity: 4, Flags: Write | DenyOOM | Blocking, Keys: twoKeys(pops, inserts), Run: bRPopLPush},
	{Name: "lindex", Arity: 3, Flags: ReadOnly, Keys: oneKey(reads), binary: lIndex},
	{Name: "linsert", Arity: 5, Flags: Write | DenyOOM, Keys: oneKey(inserts), Run: lInsert},
	{Name: "llen", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: lLen},
	{Name: "lmove", Arity: 5, Flags: Write | DenyOOM, Keys: twoKeys(pops, inserts), Run: lMove},
	{Name: "lmpop", Arity: -4, Flags: Write, Keys: countedKeys(pops, 1), Run: lMPop},
	{Name: "lpop", Arity: -2, Flags: Write | Fast, Keys: oneKey(pops), unary: lPop, Run: popCount((*store.DB).LPopCount)},
	{Name: "lpos", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: lPos},
	{Name: "lpush", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: lPushOne, Run: lPush},
	{Name: "lpushx", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: lPushXOne, Run: lPushX},
	{Name: "lrange", Arity: 4, Flags: ReadOnly, Keys: oneKey(reads), ternary: lRange},
	{Name: "lrem", Arity: 4, Flags: Write, Keys: oneKey(deletes), ternary: lRem},
	{Name: "lset", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(updates), ternary: lSet},
	{Name: "ltrim", Arity: 4, Flags: Write, Keys: oneKey(deletes), ternary: lTrim},
	{Name: "rpop", Arity: -2, Flags: Write | Fast, Keys: oneKey(pops), unary: rPop, Run: popCount((*store.DB).RPopCount)},
	{Name: "rpoplpush", Arity: 3, Flags: Write | DenyOOM, Keys: twoKeys(pops, inserts), binary: rPopLPush},
	{Name: "rpush", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: rPushOne, Run: rPush},
	{Name: "rpushx", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: rPushXOne, Run: rPushX},
}

func lLen(db *store.DB, key string) Reply { return integer(db.LLen(key)) }
func lPush(c *Call) Reply                 { return integer(c.DB.LPush(c.Args[1], c.Args[2:]...)) }
func rPush(c *Call) Reply                 { return integer(c.DB.RPush(c.Args[1], c.Args[2:]...)) }
func lPushX(c *Call) Reply                { return integer(c.DB.LPushX(c.Args[1], c.Args[2:]...)) }
func rPushX(c *Call) Reply                { return integer(c.DB.RPushX(c.Args[1], c.Args[2:]...)) }

func lPushOne(db *store.DB, key, item string) Reply  { return integer(db.LPush(key, item)) }
func rPushOne(db *store.DB, key, item string) Reply  { return integer(db.RPush(key, item)) }
func lPushXOne(db *store.DB, key, item string) Reply { return integer(db.LPushX(key, item)) }
func rPushXOne(db *store.DB, key, item string) Reply { return integer(db.RPushX(key, item)) }

func lIndex(db *store.DB, key, at string) Reply {
	index, ok := num.ParseInt(at)
	if !ok {
		return onceFound(db, key, object.TypeList, Null(), errNotInteger)
	}
	return bulk(db.LIndex(key, index))
}

func lSet(db *store.DB, key, at, item string) Reply {
	index, ok := num.ParseInt(at)
	if !ok {
		return onceFound(db, key, object.TypeList, errKeyMissing, errNotInteger)
	}
	return done(db.LSet(key, index, item)).orElse(errKeyMissing)
}

func lInsert(c *Call) Reply {
	p := c.parse(2)
	side := p.either("BEFORE", "AFTER")
	if p.failed() {
		return p.err
	}
	return integer(c.DB.LInsert(c.Args[1], side, c.Args[3], c.Args[4]))
}

var lRange = between(num.ParseInt, errNotInteger, (*store.DB).LRange, bulks)

func lTrim(db *store.DB, key, from, to string) Reply {
	start, startOK := num.ParseInt(from)
	stop, stopOK := num.ParseInt(to)
	if !startOK || !stopOK {
		return errNotInteger
	}
	return done(db.LTrim(key, start, stop))
}

func lRem(db *store.DB, key, most, item string) Reply {
	switch count, ok := num.ParseInt(most); {
	case !ok:
		return errNotInteger
	case count == math.MinInt64:
		return errOutside(-math.MaxInt64, math.MaxInt64)
	default:
		return integer(db.LRem(key, count, item))
	}
}

var (
	errPosRank = Errorf("ERR RANK can't be zero: use 1 to start from the first match, " +
		"2 from the second ... or use negative to start from the end of the list")
	errPosCount  = Errorf("ERR COUNT can't be negative")
	errPosMaxLen = Errorf("ERR MAXLEN can't be negative")
)

func lPos(c *Call) Reply {
	var args store.LPosArgs
	p, count := c.parse(3), int64(-1)
	for p.more() {
		switch {
		case p.option("RANK", 1):
			args.Rank = p.signed()
			p.require(args.Rank != 0, errPosRank)
		case p.option("COUNT", 1):
			count = p.intIn(0, math.MaxInt64, errPosCount)
		case p.option("MAXLEN", 1):
			args.MaxLen = p.intIn(0, math.MaxInt64, errPosMaxLen)
		default:
			p.fail(errSyntax)
		}
	}
	switch {
	case p.failed():
		return p.err
	case count < 0:
		return integer(c.DB.LPos(c.Args[1], c.Args[2], args))
	}
	return intArray.unless(c.DB.LPosCount(c.Args[1], c.Args[2], count, args))
}
