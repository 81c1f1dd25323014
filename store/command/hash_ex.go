package command

import (
	"time"

	"github.com/marrow/marrow/store"
)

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
