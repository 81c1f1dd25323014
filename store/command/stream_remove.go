package command

import (
	"math"
	"slices"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var (
	errTwoStrategies = Errorf("ERR syntax error, MAXLEN and MINID options at the same time are not compatible")
	errStreamMaxLen  = Errorf("ERR The MAXLEN argument must be >= 0.")
	errTrimLimit     = Errorf("ERR The LIMIT argument must be >= 0.")
	errLimitAlone    = Errorf("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy")
	errNoStrategy    = Errorf("ERR syntax error, XTRIM must be called with a trimming strategy")
	errLimitExact    = Errorf("ERR syntax error, LIMIT cannot be used without the special ~ option")
	errIDCount       = Errorf("ERR Number of IDs must be a positive integer")
	errTooFewIDs     = Errorf("ERR The `numids` parameter must match the number of arguments")
	errNoIDs         = Errorf("ERR IDS option is required")
)

// trimOptions gathers the options that XADD and XTRIM share.
type trimOptions struct {
	trim  store.Maybe[stream.Trim]
	limit store.Maybe[int64]
	mode  store.Maybe[stream.RefMode]
}

func (o *trimOptions) parse(p *parser) bool {
	switch byLength := p.option("MAXLEN", 1); {
	case byLength || p.option("MINID", 1):
		p.require(!o.trim.OK, errTwoStrategies)
		approx := p.option("~", 1)
		if !approx {
			p.option("=", 1)
		}
		if byLength {
			o.trim = store.Some(stream.MaxLen(p.notNegative(errStreamMaxLen)))
		} else {
			o.trim = store.Some(stream.MinID(p.streamID()))
		}
		o.trim.Value.Approx = approx
	case p.option("LIMIT", 1):
		o.limit = store.Some(p.notNegative(errTrimLimit))
	default:
		return p.refMode(&o.mode)
	}
	return true
}

func (o *trimOptions) finish(c *Call, p *parser, required bool) stream.Trim {
	trim := o.trim.Value
	if o.limit.OK && !trim.Approx && c.replaying() { // Redis logs "~" as "=", and leaves LIMIT in
		o.limit = store.Maybe[int64]{}
	}
	p.require(o.trim.OK || o.limit.Value == 0, errLimitAlone)
	p.require(o.trim.OK || !required, errNoStrategy)
	p.require(trim.Approx || !o.limit.OK, errLimitExact)
	if trim.Mode, trim.Limit = o.mode.Value, o.limit.Value; o.limit == store.Some(int64(0)) {
		trim.Limit = -1
	}
	return trim
}

func xTrim(c *Call) Reply {
	var options trimOptions
	p := c.parse(2)
	for p.more() {
		p.require(options.parse(&p), errSyntax)
	}
	trim := options.finish(c, &p, true)
	if p.failed() {
		return p.err
	}
	return integer(c.DB.XTrim(c.Args[1], trim))
}

func xDel(c *Call) Reply {
	var p parser
	ids := p.appendIDs(make([]store.XID, 0, fewIDs), c.Args[2:])
	if p.failed() {
		return c.ifStream(Int(0), p.err)
	}
	return integer(c.DB.XDel(c.Args[1], ids...))
}

// deletion reads the options of XDELEX and XACKDEL.
func (p *parser) deletion() (_ stream.RefMode, texts []string) {
	var mode store.Maybe[stream.RefMode]
	for p.more() {
		if p.option("IDS", 1) {
			texts = p.several(p.intIn(1, math.MaxInt64, errIDCount), errTooFewIDs)
		} else {
			p.require(p.refMode(&mode), errSyntax)
		}
	}
	p.require(texts != nil, errNoIDs)
	return mode.Value, texts
}

func xDelEx(c *Call) Reply {
	p := c.parse(2)
	mode, texts := p.deletion()
	if p.failed() {
		return c.ifStream(p.err, p.err)
	}
	ids := p.appendIDs(make([]store.XID, 0, fewIDs), texts)
	if p.failed() {
		return c.ifStream(allMissing(len(texts)), p.err)
	}
	return outcomeArray.unless(c.DB.XDelEx(c.Args[1], mode, ids...))
}

func xAckDel(c *Call) Reply {
	p := c.parse(3)
	mode, texts := p.deletion()
	if p.failed() {
		return c.ifStream(p.err, p.err)
	}
	ids := p.appendIDs(make([]store.XID, 0, fewIDs), texts)
	if p.failed() {
		return c.ifGroupElse(allMissing(len(texts)), p.err)
	}
	return outcomeArray.unless(c.DB.XAckDel(c.Args[1], c.Args[2], mode, ids...))
}

var outcomeArray = arrays(func(o stream.Outcome) Reply { return Int(int64(o)) })

func allMissing(n int) Reply {
	return outcomeArray.of(slices.Repeat([]stream.Outcome{stream.Missing}, n))
}
