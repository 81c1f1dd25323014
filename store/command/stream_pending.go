package command

import (
	"math"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

func xAck(c *Call) Reply {
	var p parser
	ids := p.appendIDs(make([]store.XID, 0, fewIDs), c.Args[3:])
	if p.failed() {
		return c.ifGroupElse(Int(0), p.err)
	}
	return integer(c.DB.XAck(c.Args[1], c.Args[2], ids...))
}

var (
	errNackMode    = Errorf("ERR mode must be SILENT, FAIL, or FATAL")
	errNackCount   = Errorf("ERR numids must be a positive integer")
	errNackTooFew  = Errorf("ERR number of IDs doesn't match numids")
	errNackNoIDs   = Errorf("ERR syntax error, expected IDS keyword")
	errNackRetries = Errorf("ERR Invalid RETRYCOUNT value, must be >= 0")
)

func xNack(c *Call) Reply {
	var texts []string
	a, p := store.XNackArgs{Stream: c.Args[1], Group: c.Args[2]}, c.parse(3)
	switch {
	case p.word("SILENT"):
		a.Mode = stream.Silent
	case p.word("FATAL"):
		a.Mode = stream.Fatal
	default:
		p.require(p.word("FAIL"), errNackMode)
	}
	for p.more() {
		switch {
		case p.option("IDS", 1):
			texts = p.several(p.intIn(1, math.MaxInt32, errNackCount), errNackTooFew)
		case p.option("RETRYCOUNT", 1):
			a.RetryCount = store.Some(p.notNegative(errNackRetries))
		case p.word("FORCE"):
			a.Force = true
		default:
			p.fail(Errorf("ERR Unrecognized XNACK option '%s'", cText(p.next())))
		}
	}
	p.require(texts != nil, errNackNoIDs)
	if a.IDs = p.appendIDs(nil, texts); p.failed() {
		return c.ifGroup(p.err)
	}
	n, err := c.DB.XNack(a)
	return unlessGroup(err, Int(n))
}

func xPending(c *Call) Reply {
	const leastArgs, mostArgs = 6, 9
	if len(c.Args) == 3 {
		return pendingSummary(c.DB.XPending(c.Args[1], c.Args[2]))
	}
	a, p := store.XPendingExtArgs{Stream: c.Args[1], Group: c.Args[2]}, c.parse(3)
	p.require(leastArgs <= len(c.Args) && len(c.Args) <= mostArgs, errSyntax)
	if p.word("IDLE") {
		a.Idle = p.idleTime(errNotInteger)
	}
	start, end, count := p.next(), p.next(), p.int()
	a.Start, a.End, a.Count = p.rangeStart(start), store.Some(p.rangeEnd(end)), store.Some(count)
	if p.more() {
		a.Consumer = store.Some(p.next())
	}
	if p.failed() {
		return p.err
	}
	list, err := c.DB.XPendingExt(a)
	return unlessGroup(err, pendingArray.of(list))
}

var (
	nonePending  = Array(Int(0), Null(), Null(), NullArray())
	idArray      = arrays(idReply)
	pendingArray = arrays(func(p store.XPendingExt) Reply {
		return Array(idReply(p.ID), Bulk(p.Consumer), Int(p.Idle.Milliseconds()), Int(p.RetryCount))
	})
	holderArray = arrays(func(c stream.ConsumerInfo) Reply { return Strings(c.Name, decimal(int64(c.Pending))) })
)

func pendingSummary(sum store.XPending, err error) Reply {
	switch {
	case err != nil:
		return failStream(err)
	case sum.Count == 0:
		return nonePending
	}
	return Array(Int(sum.Count), idReply(sum.Lower), idReply(sum.Higher), holderArray.of(sum.Consumers))
}

var (
	errClaimMinIdle     = Errorf("ERR Invalid min-idle-time argument for XCLAIM")
	errClaimIdle        = Errorf("ERR Invalid IDLE option argument for XCLAIM")
	errClaimDate        = Errorf("ERR Invalid TIME option argument for XCLAIM")
	errClaimRetries     = Errorf("ERR Invalid RETRYCOUNT option argument for XCLAIM")
	errAutoClaimMinIdle = Errorf("ERR Invalid min-idle-time argument for XAUTOCLAIM")
	errAutoClaimCount   = Errorf("ERR COUNT must be > 0")
)

func xClaim(c *Call) Reply {
	p := c.parse(4)
	a := store.XClaimArgs{Stream: c.Args[1], Group: c.Args[2], Consumer: c.Args[3], MinIdle: p.idleTime(errClaimMinIdle)}
	for ; p.more(); p.next() {
		id, ok := stream.ParseID(p.rest[0])
		if !ok {
			break
		}
		a.Messages = append(a.Messages, id)
	}
	justID := p.claimOptions(&a)
	if p.failed() {
		return c.ifGroup(p.err)
	}
	if justID {
		ids, err := c.DB.XClaimJustID(a)
		return unlessGroup(err, idArray.of(ids))
	}
	messages, err := c.DB.XClaim(a)
	return unlessGroup(err, messageArray.of(messages))
}

func (p *parser) claimOptions(a *store.XClaimArgs) (justID bool) {
	for p.more() {
		switch {
		case p.word("FORCE"):
			a.Force = true
		case p.word("JUSTID"):
			justID = true
		case p.option("IDLE", 1):
			a.Idle, a.Time = p.idleTime(errClaimIdle), time.Time{}
		case p.option("TIME", 1):
			a.Time = time.UnixMilli(max(p.intOr(errClaimDate), -1))
		case p.option("RETRYCOUNT", 1):
			n := p.intOr(errClaimRetries)
			a.RetryCount = store.Maybe[int64]{Value: max(n, 0), OK: n >= 0}
		case p.option("LASTID", 1):
			a.LastID = p.streamID()
		default:
			p.fail(Errorf("ERR Unrecognized XCLAIM option '%s'", cText(p.next())))
		}
	}
	return justID
}

func xAutoClaim(c *Call) Reply {
	const mostCount = math.MaxInt64 / 16
	p := c.parse(4)
	a := store.XAutoClaimArgs{Stream: c.Args[1], Group: c.Args[2], Consumer: c.Args[3], MinIdle: p.idleTime(errAutoClaimMinIdle)}
	for a.Start = p.rangeStart(p.next()); p.more(); {
		switch {
		case p.option("COUNT", 1):
			a.Count = p.intIn(1, mostCount, errAutoClaimCount)
		case p.word("JUSTID"):
			a.JustID = true
		default:
			p.fail(errSyntax)
		}
	}
	if p.failed() {
		return p.err
	}
	got, err := c.DB.XAutoClaim(a)
	claimed := messageArray.of(got.Messages)
	if a.JustID {
		claimed = arrayOf(got.Messages, func(m store.XMessage) Reply { return idReply(m.ID) })
	}
	return unlessGroup(err, Array(idReply(got.Next), claimed, idArray.of(got.Deleted)))
}
