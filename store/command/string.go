package command

import (
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var stringCommands = []Spec{
	{Name: "append", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: appendString},
	{Name: "decr", Arity: 2, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), unary: decr},
	{Name: "decrby", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), binary: decrBy},
	{Name: "delex", Arity: -2, Flags: Write | Fast, Keys: oneKey(KeyRW | KeyDelete | KeyVariable), Run: delEx},
	{Name: "digest", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: getDigest},
	{Name: "get", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: get},
	{Name: "getdel", Arity: 2, Flags: Write | Fast, Keys: oneKey(pops), unary: getDel},
	{Name: "getex", Arity: -2, Flags: Write | Fast, Keys: oneKey(modifies), Run: getEx},
	{Name: "getrange", Arity: 4, Flags: ReadOnly, Keys: oneKey(reads), ternary: getRange},
	{Name: "getset", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), binary: getSet},
	{Name: "incr", Arity: 2, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), unary: incr},
	{Name: "incrby", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), binary: incrBy},
	{Name: "incrbyfloat", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), binary: incrByFloat},
	{Name: "increx", Arity: -2, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), Run: incrEx},
	{Name: "mget", Arity: -2, Flags: ReadOnly | Fast, Keys: allKeys(reads), Run: mGet},
	{Name: "mset", Arity: -3, Flags: Write | DenyOOM, Keys: []KeySpec{{Access: overwrites, First: 1, Last: -1, Step: 2}}, Run: mSet},
	{Name: "msetex", Arity: -4, Flags: Write | DenyOOM, Keys: []KeySpec{{Access: overwrites, First: 1, Counted: true, Step: 2}}, Run: mSetEx},
	{Name: "msetnx", Arity: -3, Flags: Write | DenyOOM, Keys: []KeySpec{{Access: KeyOW | KeyInsert, First: 1, Last: -1, Step: 2}}, Run: mSetNX},
	{Name: "psetex", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(overwrites), Run: setFor(inMillis)},
	{Name: "set", Arity: -3, Flags: Write | DenyOOM, Keys: oneKey(KeyRW | KeyAccess | KeyUpdate | KeyVariable), binary: setPlainly, Run: setString},
	{Name: "setex", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(overwrites), Run: setFor(inSeconds)},
	{Name: "setnx", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(KeyOW | KeyInsert), binary: setNX},
	{Name: "setrange", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(updates), ternary: setRange},
	{Name: "strlen", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: strLen},
	{Name: "substr", Arity: 4, Flags: ReadOnly, Keys: oneKey(reads), ternary: getRange},
}

func get(db *store.DB, key string) Reply                 { return bulk(db.Get(key)) }
func getDel(db *store.DB, key string) Reply              { return bulk(db.GetDel(key)) }
func getSet(db *store.DB, key, value string) Reply       { return bulk(db.GetSet(key, value)) }
func mGet(c *Call) Reply                                 { return maybeBulks(c.DB.MGet(c.Args[1:]...)) }
func setNX(db *store.DB, key, value string) Reply        { return oneOrZero(db.SetNX(key, value, 0)) }
func strLen(db *store.DB, key string) Reply              { return integer(db.StrLen(key)) }
func appendString(db *store.DB, key, value string) Reply { return integer(db.Append(key, value)) }

var getRange = between(num.ParseInt, errNotInteger, (*store.DB).GetRange, bulk)

var errRangeOffset = Errorf("ERR offset is out of range")

func setRange(db *store.DB, key, at, value string) Reply {
	offset, ok := num.ParseInt(at)
	switch {
	case !ok:
		return errNotInteger
	case offset < 0:
		return errRangeOffset
	}
	return integer(db.SetRange(key, offset, value))
}

// digestLen is the length of a digest in hexadecimal.
const digestLen = 16

func getDigest(db *store.DB, key string) Reply {
	digest, err := db.Digest(key)
	var text [digestLen]byte
	for i := range text {
		text[i] = "0123456789abcdef"[digest>>(60-4*i)&15]
	}
	return bulk(string(text[:]), err)
}

func getEx(c *Call) Reply {
	var life lifetime
	key, p := c.Args[1], c.parse(2)
	for p.more() {
		p.require(life.option(&p, "PERSIST"), errSyntax)
	}
	if p.failed() {
		return p.err
	}
	switch ttl, at := life.resolve(c, &p); {
	case p.failed():
		return onceFound(c.DB, key, object.TypeString, Null(), p.err)
	case !at.IsZero():
		return bulk(c.DB.GetExAt(key, at))
	case ttl != 0 || life.bare:
		return bulk(c.DB.GetEx(key, ttl))
	}
	return get(c.DB, key)
}
