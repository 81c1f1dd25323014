package command

import (
	"math"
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
	return c.onceFound(c.Args[1], object.TypeHash, p.err, p.err)
}

// onlyFields reads a command that has nothing after its key but FIELDS, their number and their names.
func (p *parser) onlyFields() []string {
	p.require(p.word("FIELDS"), errFieldsMisplaced)
	n := p.intIn(1, math.MaxInt64, errFieldCount)
	p.require(n == int64(len(p.rest)), errFieldsMismatch)
	return p.rest
}

// fieldBlock reads what follows a FIELDS that may stand anywhere: a number, and width arguments for each.
func (p *parser) fieldBlock(width int64, badCount Reply) []string {
	return p.several(width*p.intIn(1, math.MaxInt32, badCount), errFieldsTooFew)
}

func (p *parser) failUnknown() {
	p.fail(Errorf("ERR unknown argument: %s", clip(p.rest[0], math.MaxInt)))
}

// fieldTime reads a number of units, and gives it as a TTL or else as a time.
func (p *parser) fieldTime(c *Call, u *timeUnit) (time.Duration, time.Time) {
	n := p.int()
	p.require(n >= 0, errFieldTimeNegative)
	ttl, at, ok := u.convert(c, n)
	if !p.failed() && (!ok || !at.IsZero() && at.UnixMilli() > store.MaxFieldDeadline) {
		p.fail(errBadExpiry(c))
	}
	return ttl, at
}

func statuses(all []store.FieldStatus, err error) Reply {
	return unless(err, arrayOf(all, func(s store.FieldStatus) Reply { return Int(int64(s)) }))
}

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
		case p.word("NX"):
			when.NX = true
		case p.word("XX"):
			when.XX = true
		case p.word("GT"):
			when.GT = true
		case p.word("LT"):
			when.LT = true
		default:
			p.failUnknown()
		}
	}
	p.require(fields != nil, errFieldsMissing)
	switch p.require(oneIf(when.NX)+oneIf(when.XX)+oneIf(when.GT)+oneIf(when.LT) <= 1, errConditions); {
	case p.failed():
		return c.afterType(&p)
	case at.IsZero():
		return statuses(c.DB.HExpireWithArgs(c.Args[1], ttl, when, fields...))
	}
	return statuses(c.DB.HExpireAtWithArgs(c.Args[1], at, when, fields...))
}

func hPersist(c *Call) Reply {
	p := c.parse(2)
	if fields := p.onlyFields(); !p.failed() {
		return statuses(c.DB.HPersist(c.Args[1], fields...))
	}
	return c.afterType(&p)
}

func hGetDel(c *Call) Reply {
	p := c.parse(2)
	if fields := p.onlyFields(); !p.failed() {
		return maybeBulks(c.DB.HGetDel(c.Args[1], fields...))
	}
	return c.afterType(&p)
}

func (u *timeUnit) hTTL(c *Call) Reply {
	p := c.parse(2)
	fields := p.onlyFields()
	if p.failed() {
		return c.afterType(&p)
	}
	expiries, err := c.DB.HTTL(c.Args[1], fields...)
	numbers := make([]int64, len(expiries))
	for i, e := range expiries {
		numbers[i] = u.ofField(c, e)
	}
	return unless(err, arrayOf(numbers, Int))
}

// ofField gives a field's expiry in this unit. Unlike a key's, it is rounded up.
func (u *timeUnit) ofField(c *Call, e store.FieldExpiry) int64 {
	millis := e.TTL.Milliseconds()
	switch {
	case !e.Exists:
		return int64(store.FieldMissing)
	case !e.HasTTL:
		return int64(store.FieldHadNoTTL)
	case u.absolute:
		millis = e.At.UnixMilli()
	case millis == longestDuration:
		millis = e.At.UnixMilli() - c.DB.Now().UnixMilli()
	}
	return (millis + u.millis - 1) / u.millis
}

// exArgs is the arguments of HGETEX and HSETEX.
type exArgs struct {
	fields   []string
	ttl      time.Duration
	at       time.Time
	bare     bool // PERSIST or KEEPTTL
	fnx, fxx bool
}

// exArgs reads them in any order. With values it is for HSETEX.
func (p *parser) exArgs(c *Call, values bool) (a exArgs) {
	bare, width := "PERSIST", int64(1)
	if values {
		bare, width = "KEEPTTL", 2
	}
	for p.more() {
		switch unit := unitNamed(p.rest[0]); {
		case p.word("FIELDS"):
			if p.require(a.fields == nil, errFieldsTwice); !p.more() {
				p.fail(errArity(c.Spec.Name))
			}
			a.fields = p.fieldBlock(width, errEXCount)
		case unit != nil || is(p.rest[0], bare):
			if p.next(); a.bare || a.ttl != 0 || !a.at.IsZero() {
				p.fail(Errorf("ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", bare))
			}
			a.readLifetime(c, p, unit)
		case values && (is(p.rest[0], "FNX") || is(p.rest[0], "FXX")):
			p.require(!a.fnx && !a.fxx, errEXConditions)
			a.fnx = p.word("FNX")
			a.fxx = !a.fnx && p.word("FXX")
		default:
			p.failUnknown()
		}
	}
	p.require(a.fields != nil, errFieldsMissing)
	return a
}

func (a *exArgs) readLifetime(c *Call, p *parser, unit *timeUnit) {
	if a.bare = unit == nil; a.bare {
		return
	}
	p.require(p.more(), errEXNoTime)
	if a.ttl, a.at = p.fieldTime(c, unit); a.ttl == 0 && a.at.IsZero() {
		a.at = time.UnixMilli(0) // to the typed commands, a TTL of 0 is none
	}
}

func unitNamed(option string) *timeUnit {
	for _, unit := range [...]*timeUnit{inSeconds, inMillis, atSeconds, atMillis} {
		if is(option, unit.option) {
			return unit
		}
	}
	return nil
}

func hGetEX(c *Call) Reply {
	p := c.parse(2)
	a := p.exArgs(c, false)
	if p.failed() {
		return c.afterType(&p)
	}
	return maybeBulks(c.DB.HGetEXWithArgs(c.Args[1], store.HGetEXOptions{TTL: a.ttl, ExpireAt: a.at, Persist: a.bare}, a.fields...))
}

func hSetEX(c *Call) Reply {
	p := c.parse(2)
	a := p.exArgs(c, true)
	if p.failed() {
		return p.err
	}
	options := store.HSetEXOptions{FNX: a.fnx, FXX: a.fxx, TTL: a.ttl, ExpireAt: a.at, KeepTTL: a.bare}
	return oneOrZero(c.DB.HSetEXWithArgs(c.Args[1], options, a.fields...))
}
