package command

import (
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var hashCommands = []Spec{
	{Name: "hdel", Arity: -3, Flags: Write | Fast, Keys: oneKey(deletes), binary: hDelOne, Run: hDel},
	{Name: "hexists", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(peeks), binary: hExists},
	{Name: "hexpire", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates), Run: inSeconds.hExpire},
	{Name: "hexpireat", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates), Run: atSeconds.hExpire},
	{Name: "hexpiretime", Arity: -5, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: hTTL(atSeconds)},
	{Name: "hget", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: hGet},
	{Name: "hgetall", Arity: 2, Flags: ReadOnly, Keys: oneKey(reads), unary: hGetAll},
	{Name: "hgetdel", Arity: -5, Flags: Write | Fast, Keys: oneKey(pops), Run: hGetDel},
	{Name: "hgetex", Arity: -5, Flags: Write | Fast, Keys: oneKey(modifies), Run: hGetEX},
	{Name: "hincrby", Arity: 4, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), ternary: hIncrBy},
	{Name: "hincrbyfloat", Arity: 4, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), ternary: hIncrByFloat},
	{Name: "hkeys", Arity: 2, Flags: ReadOnly, Keys: oneKey(reads), unary: hKeys},
	{Name: "hlen", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: hLen},
	{Name: "hmget", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: hMGet},
	{Name: "hmset", Arity: -4, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), Run: hMSet},
	{Name: "hpersist", Arity: -5, Flags: Write | Fast, Keys: oneKey(updates), Run: hPersist},
	{Name: "hpexpire", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates), Run: inMillis.hExpire},
	{Name: "hpexpireat", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates), Run: atMillis.hExpire},
	{Name: "hpexpiretime", Arity: -5, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: hTTL(atMillis)},
	{Name: "hpttl", Arity: -5, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: hTTL(inMillis)},
	{Name: "hrandfield", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), unary: pickOne((*store.DB).HRandField), Run: hRandField},
	{Name: "hscan", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: hScan},
	{Name: "hset", Arity: -4, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), ternary: hSetOne, Run: hSet},
	{Name: "hsetex", Arity: -6, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), Run: hSetEX},
	{Name: "hsetnx", Arity: 4, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), ternary: hSetNX},
	{Name: "hstrlen", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(peeks), binary: hStrLen},
	{Name: "httl", Arity: -5, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: hTTL(inSeconds)},
	{Name: "hvals", Arity: 2, Flags: ReadOnly, Keys: oneKey(reads), unary: hVals},
}

func hDel(c *Call) Reply                            { return integer(c.DB.HDel(c.Args[1], c.Args[2:]...)) }
func hDelOne(db *store.DB, key, field string) Reply { return integer(db.HDel(key, field)) }
func hExists(db *store.DB, key, field string) Reply { return oneOrZero(db.HExists(key, field)) }
func hGet(db *store.DB, key, field string) Reply    { return bulk(db.HGet(key, field)) }
func hGetAll(db *store.DB, key string) Reply        { return bulkMap.unless(db.HGetAllSlice(key)) }
func hKeys(db *store.DB, key string) Reply          { return bulks(db.HKeys(key)) }
func hLen(db *store.DB, key string) Reply           { return integer(db.HLen(key)) }
func hMGet(c *Call) Reply                           { return maybeBulks(c.DB.HMGet(c.Args[1], c.Args[2:]...)) }
func hStrLen(db *store.DB, key, field string) Reply { return integer(db.HStrLen(key, field)) }
func hVals(db *store.DB, key string) Reply          { return bulks(db.HVals(key)) }

func hSetNX(db *store.DB, key, field, value string) Reply {
	return oneOrZero(db.HSetNX(key, field, value))
}
func hSetOne(db *store.DB, key, field, value string) Reply {
	return integer(db.HSet(key, field, value))
}

func hSet(c *Call) Reply {
	if len(c.Args)%2 != 0 {
		return errArity(c.Spec.Name)
	}
	return integer(c.DB.HSet(c.Args[1], c.Args[2:]...))
}

func hMSet(c *Call) Reply {
	if reply := hSet(c); reply.IsError() {
		return reply
	}
	return OK()
}

func hIncrBy(db *store.DB, key, field, by string) Reply {
	amount, ok := num.ParseInt(by)
	if !ok {
		return errNotInteger
	}
	return integer(db.HIncrBy(key, field, amount)).saying(store.ErrNotInteger, "ERR hash value is not an integer")
}

func hIncrByFloat(db *store.DB, key, field, by string) Reply {
	sum, err := db.HIncrByDecimal(key, field, by)
	if err == nil {
		return Bulk(sum)
	}
	// Redis has other words for a bad amount than for a bad field.
	switch amount, ok := num.ParseFloat(by); {
	case !ok:
		return errNotFloat
	case amount.IsInf():
		return Fail(err).saying(store.ErrNotFinite, "ERR value is NaN or Infinity")
	}
	return Fail(err).saying(store.ErrNotFloat, "ERR hash value is not a float")
}

var hRandField = pickAtRandom(object.TypeHash, (*store.DB).HRandField, "WITHVALUES", func(c *Call, count int64) Reply {
	return fieldPairs.in(c).unless(c.DB.HRandFieldWithValues(c.Args[1], count))
})

var fieldPairs = pairingOf(func(f store.FieldValue) (Reply, Reply) { return Bulk(f.Field), Bulk(f.Value) })
