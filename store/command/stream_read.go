package command

import (
	"errors"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var (
	errClaimTime     = Errorf("ERR min-idle-time is not an integer or out of range")
	errClaimNegative = Errorf("ERR min-idle-time must be a positive integer")
	errNoGroupOption = Errorf("ERR Missing GROUP option for XREADGROUP")
	errOnlyWithGroup = Errorf("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")

	errUnbalancedRead  = Errorf("ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	errUnbalancedGroup = Errorf("ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
)

// streamsFrom is where XREAD and XREADGROUP have their keys.
func streamsFrom(first int) []KeySpec {
	return []KeySpec{{Access: reads, First: first, Keyword: "STREAMS", Last: -1, Half: true}}
}

func xRead(c *Call, grouped bool) Reply {
	p := c.parse(1)
	a, ids := p.readOptions(c, grouped)
	if p.failed() {
		return p.err
	}
	a.From = make([]store.XStart, len(ids))
	for i, text := range ids {
		if a.From[i] = p.readStart(text, grouped); p.failed() {
			return c.ifReadable(a.Streams[:i+1], a.Group, grouped, p.err)
		}
	}
	var (
		got []store.XStream
		err error
	)
	if grouped {
		got, err = c.DB.XReadGroup(c.Context, a)
	} else {
		got, err = c.DB.XRead(c.Context, store.XReadArgs{Streams: a.Streams, From: a.From, Count: a.Count, Block: a.Block, Timeout: a.Timeout})
	}
	if err != nil {
		return failRead(err)
	}
	return streamsReply(got, a.Claim.OK, c.RESP3)
}

func (p *parser) readOptions(c *Call, grouped bool) (a store.XReadGroupArgs, ids []string) {
	var hasGroup bool
	groupOption := func(name string, values int) bool {
		found := p.option(name, values)
		if found && !grouped {
			p.fail(Errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", name))
		}
		return found
	}
	for !p.failed() && !p.option("STREAMS", 1) {
		switch {
		case p.option("COUNT", 1):
			a.Count = max(p.int(), 0)
		case p.option("BLOCK", 1):
			a.Block, a.Timeout = true, p.millisTimeout(c)
		case groupOption("GROUP", 2):
			a.Group, a.Consumer, hasGroup = p.next(), p.next(), true
		case groupOption("NOACK", 0):
			a.NoAck = true
		case groupOption("CLAIM", 1):
			ms := p.intOr(errClaimTime)
			p.require(ms >= 0, errClaimNegative)
			a.Claim = store.Some(saturatedMillis(ms))
		default:
			p.fail(errSyntax)
		}
	}
	p.require(len(p.rest)%2 == 0 || grouped, errUnbalancedRead)
	p.require(len(p.rest)%2 == 0, errUnbalancedGroup)
	p.require(hasGroup || !grouped, errNoGroupOption)
	a.Streams = p.rest[:len(p.rest)/2]
	return a, p.rest[len(a.Streams):]
}

func (p *parser) readStart(text string, grouped bool) store.XStart {
	switch {
	case text == ">":
		p.require(grouped, errOnlyWithGroup)
		return store.XNew()
	case grouped && (text == "$" || text == "+"):
		p.fail(Errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by "+
			"specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", text))
	case text == "$":
		return store.XNew()
	case text == "+":
		return store.XLast()
	}
	id := p.idFrom(text)
	if grouped && id == stream.MaxID() { // which is how Redis holds ">"
		return store.XNew()
	}
	return store.XAfter(id)
}

// ifReadable gives a reply unless one of the keys would fail first.
func (c *Call) ifReadable(keys []string, group string, grouped bool, reply Reply) Reply {
	for _, key := range keys {
		_, err := c.DB.XLen(key)
		if grouped {
			err = c.findGroup(key, group)
		}
		if err != nil {
			return failRead(err)
		}
	}
	return reply
}

func failRead(err error) Reply {
	r := failStream(err).orNullArray()
	if errors.Is(err, store.ErrNoGroup) {
		r.text += " in XREADGROUP with GROUP option"
	}
	return r
}

func streamsReply(got []store.XStream, claims, resp3 bool) Reply {
	streams := streamPairs
	if claims {
		streams = claimPairs
	}
	if resp3 {
		return streams.flat.of(got).as(KindMap)
	}
	return streams.nested.of(got)
}

var streamPairs, claimPairs = pairingOf(splitStream), pairingOf(splitClaims)

func splitStream(s store.XStream) (key, messages Reply) {
	return Bulk(s.Stream), messageArray.of(s.Messages)
}

// splitClaims adds each message's idle time and count of deliveries, which are 0 for a new one.
func splitClaims(s store.XStream) (key, messages Reply) {
	if s.History {
		return splitStream(s)
	}
	return Bulk(s.Stream), arrayOf(s.Messages, func(message store.XMessage) Reply {
		var before stream.Delivery
		if message.Claimed != nil {
			before = *message.Claimed
		}
		m := messageReply(&message)
		return Array(m.At(0), m.At(1), Int(before.Idle.Milliseconds()), Int(before.Deliveries))
	})
}
