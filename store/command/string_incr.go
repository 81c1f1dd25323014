package command

import (
	"math"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

func incr(db *store.DB, key string) Reply            { return integer(db.Incr(key)) }
func decr(db *store.DB, key string) Reply            { return integer(db.Decr(key)) }
func incrByFloat(db *store.DB, key, by string) Reply { return bulk(db.IncrByDecimal(key, by)) }

func incrBy(db *store.DB, key, by string) Reply {
	amount, ok := num.ParseInt(by)
	if !ok {
		return errNotInteger
	}
	return integer(db.IncrBy(key, amount))
}

func decrBy(db *store.DB, key, by string) Reply {
	amount, ok := num.ParseInt(by)
	if !ok {
		return errNotInteger
	}
	reply := integer(db.DecrBy(key, amount))
	if amount == math.MinInt64 {
		return reply.saying(store.ErrOverflow, "ERR decrement would overflow")
	}
	return reply
}

var (
	errIncrementNotInt   = Errorf("ERR Increment is not an integer or out of range")
	errIncrementNotFloat = Errorf("ERR Increment is not a valid float")
	errIncrementInfinite = Errorf("ERR BYFLOAT increment cannot be Infinity")
	errBoundsCross       = Errorf("ERR LBOUND can't be greater than UBOUND")
	errLoneENX           = Errorf("ERR ENX flag requires an expiration")
)

// increment is the options of INCREX, none of which may be repeated.
type increment struct {
	store.IncrEXArgs[string]
	amount int64 // unless byFloat
	life   lifetime

	byFloat bool
}

func (o *increment) parse(p *parser) {
	for o.amount = 1; p.more(); {
		switch {
		case o.By == "" && p.option("BYINT", 1):
			o.By = p.rest[0]
			o.amount = p.intOr(errIncrementNotInt)
		case o.By == "" && p.option("BYFLOAT", 1):
			o.By, o.byFloat = p.next(), true
			by, ok := num.ParseFloat(o.By)
			p.require(ok, errIncrementNotFloat)
			p.require(!by.IsInf(), errIncrementInfinite)
		case !o.LBound.OK && p.option("LBOUND", 1):
			o.LBound = store.Some(p.next())
		case !o.UBound.OK && p.option("UBOUND", 1):
			o.UBound = store.Some(p.next())
		case !o.Saturate && p.word("SATURATE"):
			o.Saturate = true
		case !o.ENX && p.word("ENX"):
			o.ENX = true
		default:
			p.require(o.life == lifetime{} && o.life.option(p, "PERSIST"), errSyntax)
		}
		p.require(!o.ENX || !o.life.bare, errSyntax)
	}
}

// finish follows the check of the bounds.
func (o *increment) finish(c *Call, p *parser) {
	p.require(!o.ENX || o.life.unit != nil, errLoneENX)
	o.TTL, o.ExpireAt = o.life.resolve(c, p)
	o.Persist = o.life.bare
}

// boundOf reads a bound if there is one. The fault ends the sentence of an error.
func boundOf[N any](p *parser, name string, text store.Maybe[string], parse func(string) (N, bool), fault string) (bound store.Maybe[N]) {
	if text.OK {
		if bound.Value, bound.OK = parse(text.Value); !bound.OK {
			p.fail(Errorf("ERR %s is not %s", name, fault))
		}
	}
	return bound
}

func incrEx(c *Call) Reply {
	var o increment
	p := c.parse(2)
	if o.parse(&p); o.byFloat {
		return o.addFloat(c, &p)
	}
	const fault = "an integer or out of range"
	low, high := boundOf(&p, "LBOUND", o.LBound, num.ParseInt, fault), boundOf(&p, "UBOUND", o.UBound, num.ParseInt, fault)
	p.require(low.Or(math.MinInt64) <= high.Or(math.MaxInt64), errBoundsCross)
	if o.finish(c, &p); p.failed() {
		return p.err
	}
	result, err := c.DB.IncrEXInt(c.Args[1], store.IncrEXArgs[int64]{
		By: o.amount, LBound: low, UBound: high, Saturate: o.Saturate,
		TTL: o.TTL, ExpireAt: o.ExpireAt, Persist: o.Persist, ENX: o.ENX,
	})
	return unless(err, intArray.of([]int64{result.Value, result.AppliedIncrement})).
		saying(store.ErrOverflow, "ERR applied increment would overflow")
}

func (o *increment) addFloat(c *Call, p *parser) Reply {
	const fault = "a valid float"
	low, high := boundOf(p, "LBOUND", o.LBound, num.ParseFloat, fault), boundOf(p, "UBOUND", o.UBound, num.ParseFloat, fault)
	p.require(!high.Or(num.MaxFloat).Less(low.Or(num.MaxFloat.Neg())), errBoundsCross)
	if o.finish(c, p); p.failed() {
		return p.err
	}
	result, err := c.DB.IncrEXDecimal(c.Args[1], o.IncrEXArgs)
	return unless(err, Array(longDouble(result.Value), longDouble(result.AppliedIncrement))).
		saying(store.ErrNotFinite, "ERR value cannot be Infinity").
		saying(store.ErrOverflow, "ERR applied increment would be Infinity")
}

// longDouble is a double that keeps digits beyond a float64's.
func longDouble(text string) Reply {
	r := Float(num.Float64(text))
	r.text = text
	return r
}
