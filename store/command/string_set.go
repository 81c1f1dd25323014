package command

import (
	"math"
	"strconv"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// presence is the options NX and XX, which exclude each other.
type presence struct{ nx, xx bool }

func (o *presence) option(p *parser) bool {
	switch {
	case !o.xx && p.word("NX"):
		o.nx = true
	case !o.nx && p.word("XX"):
		o.xx = true
	default:
		return false
	}
	return true
}

// stringTest is one of the options IFEQ, IFNE, IFDEQ and IFDNE, which may be repeated.
type stringTest struct{ name, operand string }

func (t *stringTest) option(p *parser) bool {
	for _, name := range [...]string{"IFEQ", "IFNE", "IFDEQ", "IFDNE"} {
		if (t.name == "" || t.name == name) && p.option(name, 1) {
			t.name, t.operand = name, p.next()
			return true
		}
	}
	return false
}

var errDigestLen = Errorf("ERR must be exactly 16 hexadecimal characters")

// malformed reports whether the test is an error once there is a string to apply it to.
func (t *stringTest) malformed() bool {
	return (t.name == "IFDEQ" || t.name == "IFDNE") && len(t.operand) != digestLen
}

func (t *stringTest) condition() store.Condition {
	switch t.name {
	case "":
		return store.Condition{}
	case "IFEQ":
		return store.IfEqual(t.operand)
	case "IFNE":
		return store.IfNotEqual(t.operand)
	}
	digest, _ := strconv.ParseUint(t.operand, 16, 64) // other text gives 0, as good as no string's digest
	if t.name == "IFDEQ" {
		return store.IfDigest(digest)
	}
	return store.IfNotDigest(digest)
}

func setPlainly(db *store.DB, key, value string) Reply { return done(db.Set(key, value, 0)) }

func setString(c *Call) Reply {
	if unit := unitNamed(c.Args[3]); unit != nil && len(c.Args) == 5 {
		return setExpiring(c, c.Args[2], lifetime{unit: unit, text: c.Args[4]})
	}
	var (
		only presence
		test stringTest
		life lifetime
		old  bool
	)
	p := c.parse(3)
	for p.more() {
		switch {
		case life.option(&p, "KEEPTTL"), only.option(&p):
		case p.word("GET"):
			old = true
		default:
			p.require(only == presence{} && test.option(&p), errSyntax)
		}
	}
	args := store.SetArgs{NX: only.nx, XX: only.xx, If: test.condition(), KeepTTL: life.bare, Get: old || test.malformed() && !only.nx}
	if args.TTL, args.ExpireAt = life.resolve(c, &p); p.failed() {
		return p.err
	}
	if test.malformed() { // only a missing key may be set
		args.NX, args.If = true, store.Condition{}
		if test.name == "IFDEQ" || args.XX {
			args.XX, args.If = false, store.IfEqual("")
		}
	}
	switch result, err := c.DB.SetArgs(c.Args[1], c.Args[2], args); {
	case err != nil:
		return Fail(err)
	case test.malformed() && result.Old.OK && !only.nx:
		return errDigestLen
	case old:
		return maybeBulk(result.Old)
	case result.Stored:
		return OK()
	}
	return Null()
}

// setFor is SETEX or PSETEX.
func setFor(unit *timeUnit) func(*Call) Reply {
	return func(c *Call) Reply { return setExpiring(c, c.Args[3], lifetime{unit: unit, text: c.Args[2]}) }
}

func setExpiring(c *Call, value string, life lifetime) Reply {
	var p parser
	ttl, at := life.resolve(c, &p)
	if p.failed() {
		return p.err
	}
	if ttl != 0 {
		return done(c.DB.Set(c.Args[1], value, ttl))
	}
	_, err := c.DB.SetArgs(c.Args[1], value, store.SetArgs{ExpireAt: at})
	return done(err)
}

func mSet(c *Call) Reply {
	if len(c.Args)%2 == 0 {
		return errArity(c.Spec.Name)
	}
	return done(c.DB.MSet(c.Args[1:]...))
}

func mSetNX(c *Call) Reply {
	if len(c.Args)%2 == 0 {
		return errArity(c.Spec.Name)
	}
	return oneOrZero(c.DB.MSetNX(c.Args[1:]...))
}

var (
	errPairCount = Errorf("ERR invalid numkeys value")
	errFewPairs  = Errorf("ERR wrong number of key-value pairs")
)

func mSetEx(c *Call) Reply {
	var (
		only presence
		life lifetime
	)
	p := c.parse(1)
	pairs := p.several(2*p.intIn(1, math.MaxInt32, errPairCount), errFewPairs)
	for p.more() {
		p.require(life.option(&p, "KEEPTTL") || only.option(&p), errSyntax)
	}
	args := store.MSetEXArgs{NX: only.nx, XX: only.xx, KeepTTL: life.bare}
	if args.TTL, args.ExpireAt = life.resolve(c, &p); p.failed() {
		return p.err
	}
	return oneOrZero(c.DB.MSetEX(args, pairs...))
}

const textNotAString = "ERR Key should be of string type if conditions are specified"

var errNoSuchTest = Errorf("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")

func delEx(c *Call) Reply {
	if len(c.Args) != 2 && len(c.Args) != 4 {
		return errArity(c.Spec.Name)
	}
	var test stringTest
	key, p := c.Args[1], c.parse(2)
	p.require(!p.more() || test.option(&p), errNoSuchTest)
	if p.require(!test.malformed(), errDigestLen); p.failed() {
		return onceFound(c.DB, key, object.TypeString, Int(0), p.err).saying(store.ErrWrongType, textNotAString)
	}
	return integer(c.DB.DelEx(key, test.condition())).saying(store.ErrWrongType, textNotAString)
}
