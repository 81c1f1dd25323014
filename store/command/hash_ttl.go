package command

import (
	"math"
	"slices"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// Redis words the same faults in three ways: for the HEXPIRE family, for HGETEX and HSETEX, and for the rest.
var (
	errFieldsTwice   = Errorf("ERR FIELDS keyword specified multiple times")
	errFieldsMissing = Errorf("ERR missing FIELDS argument")
	errFieldsCutOff  = Errorf("ERR FIELDS requires at least numfields and one field argument")
	errFieldsTooFew  = Errorf("ERR wrong number of arguments")
	errExpireCount   = Errorf("ERR Parameter `numFields` should be greater than 0")
	errConditions    = Errorf("ERR Multiple condition flags specified")

	errEXCount      = Errorf("ERR invalid number of fields")
	errEXNoTime     = Errorf("ERR missing expire time")
	errEXConditions = Errorf("ERR Only one of FXX or FNX arguments can be specified")

	errFieldsMisplaced = Errorf("ERR Mandatory argument FIELDS is missing or not at the right position")
	errFieldCount      = Errorf("ERR Number of fields must be a positive integer")
	errFieldsMismatch  = Errorf("ERR The `numfields` parameter must match the number of arguments")

	errFieldTimeNegative = Errorf("ERR invalid expire time, must be >= 0")
)

// afterType returns a parser's error, unless the key is not a hash, which most of these commands check first.
func (c *Call) afterType(p *parser) Reply {
	return onceFound(c.DB, c.Args[1], object.TypeHash, p.err, p.err)
}

// onlyFields reads a command that has nothing after its key but FIELDS, their number and their names.
func (p *parser) onlyFields(c *Call) []string {
	if !p.word("FIELDS") {
		p.require(c.replaying(), errFieldsMisplaced) // Valkey takes any word here, and logs it
		p.next()
	}
	n := p.intIn(1, math.MaxInt64, errFieldCount)
	p.require(n == int64(len(p.rest)), errFieldsMismatch)
	return p.rest
}

// fieldBlock reads what follows a FIELDS that may stand anywhere: a number, and width arguments for each.
func (p *parser) fieldBlock(width int64, badCount Reply) []string {
	return p.several(width*p.intIn(1, math.MaxInt32, badCount), errFieldsTooFew)
}

func (p *parser) failUnknown() {
	p.fail(Errorf("ERR unknown argument: %s", cText(p.rest[0])))
}

// fieldTime reads a number of units, and gives it as a TTL or else as a time.
func (p *parser) fieldTime(c *Call, u *timeUnit) (time.Duration, time.Time) {
	n := p.int()
	p.require(n >= 0, errFieldTimeNegative)
	if n > store.MaxFieldDeadline && c.replaying() { // Valkey has no such limit, and logs Unix milliseconds
		n = store.MaxFieldDeadline
	}
	ttl, at, ok := u.convert(c.DB, n)
	if !p.failed() && (!ok || !at.IsZero() && at.UnixMilli() > store.MaxFieldDeadline) {
		p.fail(errBadExpiry(c.Spec.Name))
	}
	return ttl, at
}

var statusArray = arrays(func(s store.FieldStatus) Reply { return Int(int64(s)) })

func (u *timeUnit) hExpire(c *Call) Reply {
	var (
		fields []string
		when   store.HExpireArgs
	)
	p := c.parse(2)
	ttl, at := p.fieldTime(c, u)
	for p.more() {
		switch {
		case p.word("FIELDS"):
			p.require(fields == nil, errFieldsTwice)
			p.require(len(p.rest) >= 2, errFieldsCutOff)
			fields = p.fieldBlock(1, errExpireCount)
		case p.condition(&when.NX, &when.XX, &when.GT, &when.LT):
		default:
			p.failUnknown()
		}
	}
	p.require(fields != nil, errFieldsMissing)
	switch p.require(oneIf(when.NX)+oneIf(when.XX)+oneIf(when.GT)+oneIf(when.LT) <= 1, errConditions); {
	case p.failed():
		return c.afterType(&p)
	case at.IsZero():
		return statusArray.unless(c.DB.HExpireWithArgs(c.Args[1], ttl, when, fields...))
	}
	return statusArray.unless(c.DB.HExpireAtWithArgs(c.Args[1], at, when, fields...))
}

func hPersist(c *Call) Reply {
	p := c.parse(2)
	if fields := p.onlyFields(c); !p.failed() {
		return statusArray.unless(c.DB.HPersist(c.Args[1], fields...))
	}
	return c.afterType(&p)
}

func hGetDel(c *Call) Reply {
	p := c.parse(2)
	if fields := p.onlyFields(c); !p.failed() {
		return maybeBulks(c.DB.HGetDel(c.Args[1], fields...))
	}
	return c.afterType(&p)
}

// hTTL is HTTL or one of its kin.
func hTTL(unit *timeUnit) func(*Call) Reply {
	times := func(now int64) *shape[store.FieldExpiry] {
		return arrays(func(e store.FieldExpiry) Reply { return unit.fieldExpiry(e, now) })
	}
	near := times(0)
	return func(c *Call) Reply {
		p := c.parse(2)
		fields := p.onlyFields(c)
		if p.failed() {
			return c.afterType(&p)
		}
		expiries, err := c.DB.HTTL(c.Args[1], fields...)
		if slices.ContainsFunc(expiries, isFarOff) {
			return times(c.DB.Now().UnixMilli()).of(expiries)
		}
		return near.unless(expiries, err)
	}
}

// isFarOff reports whether a TTL may be longer than its time.Duration says.
func isFarOff(e store.FieldExpiry) bool { return e.TTL.Milliseconds() == longestDuration }

// fieldExpiry rounds up, unlike the commands for a key's TTL. It uses now only for a deadline that is far off.
func (u *timeUnit) fieldExpiry(e store.FieldExpiry, now int64) Reply {
	millis := e.TTL.Milliseconds()
	switch {
	case !e.Exists:
		return Int(int64(store.FieldMissing))
	case !e.HasTTL:
		return Int(int64(store.FieldHadNoTTL))
	case u.absolute:
		millis = e.At.UnixMilli()
	case isFarOff(e):
		millis = e.At.UnixMilli() - now
	}
	return Int((millis + u.millis - 1) / u.millis)
}
