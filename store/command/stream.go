package command

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var streamCommands = slices.Concat([]Spec{
	{Name: "xack", Arity: -4, Flags: Write | Fast, Keys: oneKey(updates), Run: xAck},
	{Name: "xackdel", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates | KeyDelete), Run: xAckDel},
	{Name: "xadd", Arity: -5, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), Run: xAdd},
	{Name: "xautoclaim", Arity: -6, Flags: Write | Fast, Keys: oneKey(deletes), Run: xAutoClaim},
	{Name: "xcfgset", Arity: -2, Flags: Write | Fast, Keys: oneKey(updates), Run: xCfgSet},
	{Name: "xclaim", Arity: -6, Flags: Write | Fast, Keys: oneKey(updates), Run: xClaim},
	{Name: "xdel", Arity: -3, Flags: Write | Fast, Keys: oneKey(deletes), Run: xDel},
	{Name: "xdelex", Arity: -5, Flags: Write | Fast, Keys: oneKey(deletes), Run: xDelEx},
	{Name: "xidmprecord", Arity: 5, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), Run: xIdmpRecord},
	{Name: "xlen", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: xLen},
	{Name: "xnack", Arity: -7, Flags: Write | Fast, Keys: oneKey(updates), Run: xNack},
	{Name: "xpending", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: xPending},
	{Name: "xrange", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: func(c *Call) Reply { return xRange(c, false) }},
	{Name: "xread", Arity: -4, Flags: ReadOnly | Blocking, Keys: streamsFrom(1), Run: func(c *Call) Reply { return xRead(c, false) }},
	{Name: "xreadgroup", Arity: -7, Flags: Write | Blocking, Keys: streamsFrom(4), Run: func(c *Call) Reply { return xRead(c, true) }},
	{Name: "xrevrange", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), Run: func(c *Call) Reply { return xRange(c, true) }},
	{Name: "xsetid", Arity: -3, Flags: Write | DenyOOM | Fast, Keys: oneKey(updates), Run: xSetID},
	{Name: "xtrim", Arity: -4, Flags: Write, Keys: oneKey(deletes), Run: xTrim},
}, xGroupCommands, xInfoCommands)

var (
	errIdempotentID    = Errorf("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs")
	errIdempotentTwice = Errorf("ERR syntax error, IDMP/IDMPAUTO specified multiple times")
	errNoProducer      = Errorf("ERR syntax error, IDMP requires a non-empty producer ID")
	errNoAutoProducer  = Errorf("ERR syntax error, IDMPAUTO requires a non-empty producer ID")
	errNoIID           = Errorf("ERR syntax error, IDMP requires a non-empty idempotent ID")
)

func xLen(db *store.DB, key string) Reply { return integer(db.XLen(key)) }

func xAdd(c *Call) Reply {
	var (
		a        = store.XAddArgs{Stream: c.Args[1]}
		trim     trimOptions
		explicit bool
	)
	p := c.parse(2)
	for p.more() && !p.word("*") {
		if !trim.parse(&p) && !p.addEntryOption(&a) {
			a.ID, a.AutoSeq = p.newEntryID()
			explicit = true
			p.require(a.ProducerID == "" || c.replaying(), errIdempotentID)
			break
		}
	}
	switch a.Trim, a.Values = trim.finish(c, &p, false), p.rest; {
	case p.failed():
		return p.err
	case len(a.Values) == 0 || len(a.Values)%2 != 0:
		return errArity("xadd")
	case explicit && !a.AutoSeq && a.ID == store.XID{}:
		return failStream(stream.ErrZeroID)
	}
	id, err := c.DB.XAdd(a)
	if err != nil {
		return failStream(err)
	}
	return idReply(id)
}

func (p *parser) addEntryOption(a *store.XAddArgs) bool {
	switch {
	case p.word("NOMKSTREAM"):
		a.NoMkStream = true
	case p.option("IDMPAUTO", 1):
		p.require(a.ProducerID == "", errIdempotentTwice)
		a.ProducerID = p.next()
		p.require(a.ProducerID != "", errNoAutoProducer)
	case p.option("IDMP", 2):
		p.require(a.ProducerID == "", errIdempotentTwice)
		a.ProducerID, a.IdempotentID = p.next(), p.next()
		p.require(a.ProducerID != "", errNoProducer)
		p.require(a.IdempotentID != "", errNoIID)
	default:
		return false
	}
	return true
}

// newEntryID reads an ID that may end in "-*".
func (p *parser) newEntryID() (id store.XID, autoSeq bool) {
	text, autoSeq := strings.CutSuffix(p.next(), "-*")
	p.require(!autoSeq || !strings.Contains(text, "-"), errStreamID)
	return p.idFrom(text), autoSeq
}

func xRange(c *Call, reverse bool) Reply {
	low, high, read := c.Args[2], c.Args[3], (*store.DB).XRangeN
	if reverse {
		low, high, read = high, low, (*store.DB).XRevRangeN
	}
	p, count := c.parse(4), int64(math.MaxInt64)
	start, stop := p.rangeStart(low), p.rangeEnd(high)
	for p.option("COUNT", 1) {
		count = p.int()
	}
	if !p.end() {
		return p.err
	}
	if count <= 0 {
		return c.ifStream(Array(), NullArray())
	}
	if reverse {
		start, stop = stop, start
	}
	messages, err := read(c.DB, c.Args[1], start, stop, count)
	return unless(err, messageArray.of(messages))
}

var (
	errEntriesAdded = Errorf("ERR entries_added must be positive")
	errBelowGiven   = Errorf("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id")
)

func xSetID(c *Call) Reply {
	var a store.XSetIDArgs
	p := c.parse(2)
	id := p.streamID()
	for p.more() {
		switch {
		case p.option("ENTRIESADDED", 1):
			a.EntriesAdded = store.Some(p.notNegative(errEntriesAdded))
		case p.option("MAXDELETEDID", 1):
			a.MaxDeletedID = p.streamID()
			p.require(!id.Less(a.MaxDeletedID), errBelowGiven)
		default:
			p.fail(errSyntax)
		}
	}
	if p.failed() {
		return p.err
	}
	return doneOnStream(c.DB.XSetID(c.Args[1], id, a))
}

func xCfgSet(c *Call) Reply {
	var seconds, size int64
	p := c.parse(2)
	setting := func(name string, value *int64, most int64, unit string) {
		if *value != 0 {
			p.fail(Errorf("ERR %s specified multiple times", name))
		}
		if *value = p.int(); *value < 1 || *value > most {
			p.fail(Errorf("ERR %s must be between 1 and %d %s", name, most, unit))
		}
	}
	if !p.more() {
		p.fail(Errorf("ERR At least one parameter must be specified"))
	}
	for p.more() {
		switch {
		case p.option("IDMP-DURATION", 1):
			setting("IDMP-DURATION", &seconds, int64(stream.MaxWindowDuration/time.Second), "seconds")
		case p.option("IDMP-MAXSIZE", 1):
			setting("IDMP-MAXSIZE", &size, stream.MaxWindowSize, "entries")
		default:
			p.fail(errSyntax)
		}
	}
	if p.failed() {
		return c.ifStream(errKeyMissing, p.err)
	}
	return doneOnStream(c.DB.XCfgSet(store.XCfgSetArgs{Stream: c.Args[1], Duration: time.Duration(seconds) * time.Second, MaxSize: size}))
}

func xIdmpRecord(c *Call) Reply {
	p := c.parse(4)
	switch id := p.streamID(); {
	case p.failed():
		return p.err
	case c.Args[2] == "":
		return Errorf("ERR producer ID must be non-empty")
	case c.Args[3] == "":
		return Errorf("ERR idempotent ID must be non-empty")
	default:
		return doneOnStream(c.DB.XIdmpRecord(c.Args[1], c.Args[2], c.Args[3], id))
	}
}
