package command

import (
	"math"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var setStoreKeys = []KeySpec{{Access: overwrites, First: 1}, {Access: reads, First: 2, Last: -1}}

var setCommands = []Spec{
	{Name: "sadd", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: sAddOne, Run: sAdd},
	{Name: "scard", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: sCard},
	{Name: "sdiff", Arity: -2, Flags: ReadOnly, Keys: allKeys(reads), Run: sDiff},
	{Name: "sdiffstore", Arity: -3, Flags: Write | DenyOOM, Keys: setStoreKeys, Run: sDiffStore},
	{Name: "sinter", Arity: -2, Flags: ReadOnly, Keys: allKeys(reads), Run: sInter},
	{Name: "sintercard", Arity: -3, Flags: ReadOnly, Keys: countedKeys(reads, 1), Run: sInterCard},
	{Name: "sinterstore", Arity: -3, Flags: Write | DenyOOM, Keys: setStoreKeys, Run: sInterStore},
	{Name: "sismember", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(peeks), binary: sIsMember},
	{Name: "smembers", Arity: 2, Flags: ReadOnly, Keys: oneKey(reads), unary: sMembers},
	{Name: "smismember", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: sMIsMember},
	{Name: "smove", Arity: 4, Flags: Write | Fast, Keys: twoKeys(pops, inserts), ternary: sMove},
	{Name: "spop", Arity: -2, Flags: Write | Fast, Keys: oneKey(pops), unary: sPop, Run: sPopN},
	{Name: "srandmember", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), unary: sRandMember, Run: sRandMemberN},
	{Name: "srem", Arity: -3, Flags: Write | Fast, Keys: oneKey(deletes), binary: sRemOne, Run: sRem},
	{Name: "sscan", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: sScan},
	{Name: "sunion", Arity: -2, Flags: ReadOnly, Keys: allKeys(reads), Run: sUnion},
	{Name: "sunionstore", Arity: -3, Flags: Write | DenyOOM, Keys: setStoreKeys, Run: sUnionStore},
}

func sAdd(c *Call) Reply                               { return integer(c.DB.SAdd(c.Args[1], c.Args[2:]...)) }
func sRem(c *Call) Reply                               { return integer(c.DB.SRem(c.Args[1], c.Args[2:]...)) }
func sCard(db *store.DB, key string) Reply             { return integer(db.SCard(key)) }
func sIsMember(db *store.DB, key, member string) Reply { return oneOrZero(db.SIsMember(key, member)) }
func sMembers(db *store.DB, key string) Reply          { return bulkSet.unless(db.SMembers(key)) }
func sDiff(c *Call) Reply                              { return bulkSet.unless(c.DB.SDiff(c.Args[1:]...)) }
func sInter(c *Call) Reply                             { return bulkSet.unless(c.DB.SInter(c.Args[1:]...)) }
func sUnion(c *Call) Reply                             { return bulkSet.unless(c.DB.SUnion(c.Args[1:]...)) }
func sDiffStore(c *Call) Reply                         { return integer(c.DB.SDiffStore(c.Args[1], c.Args[2:]...)) }
func sInterStore(c *Call) Reply                        { return integer(c.DB.SInterStore(c.Args[1], c.Args[2:]...)) }
func sUnionStore(c *Call) Reply                        { return integer(c.DB.SUnionStore(c.Args[1], c.Args[2:]...)) }

func sAddOne(db *store.DB, key, member string) Reply { return integer(db.SAdd(key, member)) }
func sRemOne(db *store.DB, key, member string) Reply { return integer(db.SRem(key, member)) }

func sMove(db *store.DB, from, to, member string) Reply { return oneOrZero(db.SMove(from, to, member)) }

func sMIsMember(c *Call) Reply {
	return oneOrZeroArray.unless(c.DB.SMIsMember(c.Args[1], c.Args[2:]...))
}

var oneOrZeroArray = arrays(func(ok bool) Reply { return Int(oneIf(ok)) })

func sPop(db *store.DB, key string) Reply { return bulk(db.SPop(key)) }

func sPopN(c *Call) Reply {
	p := c.parse(2)
	p.require(len(p.rest) == 1, errSyntax)
	count := p.count()
	if p.failed() {
		return p.err
	}
	return bulkSet.unless(c.DB.SPopN(c.Args[1], count))
}

func sRandMember(db *store.DB, key string) Reply { return bulk(db.SRandMember(key)) }

func sRandMemberN(c *Call) Reply {
	p := c.parse(2)
	p.require(len(p.rest) == 1, errSyntax)
	count := p.signed()
	switch {
	case p.failed():
		return p.err
	case count < -store.MaxRepeats:
		return onceFound(c.DB, c.Args[1], object.TypeSet, Strings(), errTooManyRepeats)
	}
	return bulks(c.DB.SRandMemberN(c.Args[1], count))
}

var errMoreKeysThanArgs = Errorf("ERR Number of keys can't be greater than number of args")

func sInterCard(c *Call) Reply {
	p, limit := c.parse(1), int64(0)
	keys := p.several(p.intIn(1, math.MaxInt64, errNoNumKeys), errMoreKeysThanArgs)
	for p.option("LIMIT", 1) {
		limit = p.intIn(0, math.MaxInt64, errLimitNegative)
	}
	if !p.end() {
		return p.err
	}
	return integer(c.DB.SInterCard(limit, keys...))
}
