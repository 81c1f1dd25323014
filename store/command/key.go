package command

import (
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var keyCommands = []Spec{
	{Name: "copy", Arity: -3, Flags: Write | DenyOOM, Keys: twoKeys(reads, overwrites), Run: copyKey},
	{Name: "del", Arity: -2, Flags: Write, Keys: allKeys(KeyRM | KeyDelete), unary: delKey, Run: delKeys},
	{Name: "exists", Arity: -2, Flags: ReadOnly | Fast, Keys: allKeys(peeks), unary: keyExists, Run: keysExist},
	expireSpec("expire", inSeconds),
	expireSpec("expireat", atSeconds),
	{Name: "expiretime", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: keyExpiry(atSeconds)},
	{Name: "keys", Arity: 2, Flags: ReadOnly | Dangerous | WholeStore, unary: matchKeys},
	{Name: "move", Arity: 3, Flags: Write | Fast, Keys: oneKey(modifies), Run: moveKey},
	{Name: "persist", Arity: 2, Flags: Write | Fast, Keys: oneKey(updates), unary: persistKey},
	expireSpec("pexpire", inMillis),
	expireSpec("pexpireat", atMillis),
	{Name: "pexpiretime", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: keyExpiry(atMillis)},
	{Name: "pttl", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: keyExpiry(inMillis)},
	{Name: "randomkey", Arity: 1, Flags: ReadOnly | WholeStore, Run: randomKey},
	{Name: "rename", Arity: 3, Flags: Write, Keys: twoKeys(pops, overwrites), binary: renameKey},
	{Name: "renamenx", Arity: 3, Flags: Write | Fast, Keys: twoKeys(pops, KeyOW|KeyInsert), binary: renameNX},
	{Name: "scan", Arity: -2, Flags: ReadOnly | WholeStore, Run: scanKeys},
	{Name: "touch", Arity: -2, Flags: ReadOnly | Fast, Keys: allKeys(peeks), Run: touchKeys},
	{Name: "ttl", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), unary: keyExpiry(inSeconds)},
	{Name: "type", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: keyType},
	{Name: "unlink", Arity: -2, Flags: Write | Fast, Keys: allKeys(KeyRM | KeyDelete), unary: delKey, Run: delKeys},
}

var (
	errKeyMissing = Errorf("ERR no such key")
	errSameKey    = Errorf("ERR source and destination objects are the same")
)

func delKeys(c *Call) Reply                        { return integer(c.DB.Del(c.Args[1:]...)) }
func keysExist(c *Call) Reply                      { return integer(c.DB.Exists(c.Args[1:]...)) }
func touchKeys(c *Call) Reply                      { return integer(c.DB.Touch(c.Args[1:]...)) }
func matchKeys(db *store.DB, pattern string) Reply { return bulks(db.Keys(pattern)) }
func persistKey(db *store.DB, key string) Reply    { return oneOrZero(db.Persist(key)) }
func randomKey(c *Call) Reply                      { return bulk(c.DB.RandomKey()) }
func renameKey(db *store.DB, key, newKey string) Reply {
	return done(db.Rename(key, newKey)).orElse(errKeyMissing)
}

func renameNX(db *store.DB, key, newKey string) Reply {
	return oneOrZero(db.RenameNX(key, newKey)).orElse(errKeyMissing)
}

func delKey(db *store.DB, key string) Reply    { return integer(db.Del(key)) }
func keyExists(db *store.DB, key string) Reply { return integer(db.Exists(key)) }

func keyType(db *store.DB, key string) Reply {
	name, err := db.Type(key)
	return unless(err, status(name))
}

func moveKey(c *Call) Reply {
	p := c.parse(2)
	index := p.database()
	if p.require(index != c.DB.Index(), errSameKey); p.failed() {
		return p.err
	}
	return oneOrZero(c.DB.Move(c.Args[1], index))
}

func copyKey(c *Call) Reply {
	index, replace, p := c.DB.Index(), false, c.parse(3)
	for p.more() {
		switch {
		case p.word("REPLACE"):
			replace = true
		case p.option("DB", 1):
			index = p.database()
		default:
			p.fail(errSyntax)
		}
	}
	if p.require(index != c.DB.Index() || c.Args[1] != c.Args[2], errSameKey); p.failed() {
		return p.err
	}
	return integer(c.DB.Copy(c.Args[1], c.Args[2], index, replace))
}

var (
	errExpireNX   = Errorf("ERR NX and XX, GT or LT options at the same time are not compatible")
	errExpireGTLT = Errorf("ERR GT and LT options at the same time are not compatible")
)

// expiring is EXPIRE or one of its kin.
type expiring struct {
	name string
	unit *timeUnit
}

func expireSpec(name string, unit *timeUnit) Spec {
	e := &expiring{name, unit}
	return Spec{Name: name, Arity: -3, Flags: Write | Fast, Keys: oneKey(updates), binary: e.always, Run: e.conditionally}
}

func (e *expiring) always(db *store.DB, key, when string) Reply {
	return e.set(db, key, when, new(store.ExpireArgs))
}

func (e *expiring) conditionally(c *Call) Reply {
	p := c.parse(3)
	if args := p.expireConditions(); !p.failed() {
		return e.set(c.DB, c.Args[1], c.Args[2], &args)
	}
	return p.err
}

func (e *expiring) set(db *store.DB, key, when string, args *store.ExpireArgs) Reply {
	n, ok := num.ParseInt(when)
	if !ok {
		return errNotInteger
	}
	if args.TTL, args.ExpireAt, ok = e.unit.convert(db, n); !ok {
		return errBadExpiry(e.name)
	}
	return oneOrZero(db.ExpireArgs(key, *args))
}

func (p *parser) expireConditions() (args store.ExpireArgs) {
	for p.more() {
		if !p.condition(&args.NX, &args.XX, &args.GT, &args.LT) {
			p.fail(Errorf("ERR Unsupported option %s", cText(p.next())))
		}
	}
	p.require(!args.NX || !args.XX && !args.GT && !args.LT, errExpireNX)
	p.require(!args.GT || !args.LT, errExpireGTLT)
	return args
}

// keyExpiry is TTL or one of its kin. Seconds are rounded to the nearest.
func keyExpiry(unit *timeUnit) func(*store.DB, string) Reply {
	return func(db *store.DB, key string) Reply {
		at, hasTTL, err := db.ExpireTime(key)
		if !hasTTL {
			return integer(-1, err).orElse(Int(-2))
		}
		millis := at.UnixMilli()
		if !unit.absolute {
			millis = max(millis-db.Now().UnixMilli(), 0)
		}
		if unit.millis == 1 {
			return Int(millis)
		}
		return Int(millis/1000 + millis%1000/500)
	}
}
