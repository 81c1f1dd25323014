package command

import (
	"math"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var (
	errStreamID   = Errorf("ERR Invalid stream ID specified as stream command argument")
	errRangeStart = Errorf("ERR invalid start ID for the interval")
	errRangeEnd   = Errorf("ERR invalid end ID for the interval")
)

// fewIDs is how many IDs a command keeps on its stack.
const fewIDs = 8

func (p *parser) streamID() store.XID { return p.idFrom(p.next()) }

func (p *parser) idFrom(text string) store.XID {
	id, ok := stream.ParseID(text)
	p.require(ok, errStreamID)
	return id
}

// appendIDs reads each of texts as an ID.
func (p *parser) appendIDs(ids []store.XID, texts []string) []store.XID {
	if len(texts) > cap(ids) {
		ids = make([]store.XID, 0, len(texts))
	}
	for _, text := range texts {
		ids = append(ids, p.idFrom(text))
	}
	return ids
}

// looseID also takes "-" and "+". An ID without a sequence number gets the given one.
func (p *parser) looseID(text string, seq uint64) store.XID {
	switch text {
	case "-":
		return store.XID{}
	case "+":
		return stream.MaxID()
	}
	id := p.idFrom(text)
	if !strings.Contains(text, "-") {
		id.Seq = seq
	}
	return id
}

func (p *parser) rangeStart(text string) store.XID {
	return p.rangeBound(text, 0, store.XID.Next, errRangeStart)
}

func (p *parser) rangeEnd(text string) store.XID {
	return p.rangeBound(text, math.MaxUint64, store.XID.Prev, errRangeEnd)
}

// rangeBound is looseID, with "(" to leave the ID out.
func (p *parser) rangeBound(text string, seq uint64, inward func(store.XID) (store.XID, bool), errNone Reply) store.XID {
	text, open := strings.CutPrefix(text, "(")
	id := p.looseID(text, seq)
	if open {
		var ok bool
		id, ok = inward(id)
		p.require(text != "-" && text != "+", errStreamID)
		p.require(ok, errNone)
	}
	return id
}

// idleTime reads milliseconds. Too few are none, and too many are as good as for ever.
func (p *parser) idleTime(err Reply) time.Duration {
	return saturatedMillis(p.intOr(err))
}

// refMode takes KEEPREF, DELREF or ACKED, unless there has been one.
func (p *parser) refMode(mode *store.Maybe[stream.RefMode]) bool {
	switch {
	case mode.OK:
		return false
	case p.word("KEEPREF"):
		*mode = store.Some(stream.KeepRef)
	case p.word("DELREF"):
		*mode = store.Some(stream.DelRef)
	case p.word("ACKED"):
		*mode = store.Some(stream.Acked)
	}
	return mode.OK
}
