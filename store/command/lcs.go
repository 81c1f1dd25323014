package command

import (
	"errors"

	"github.com/marrow/marrow/store"
)

var lcsCommands = []Spec{
	{Name: "lcs", Arity: -3, Flags: ReadOnly, Keys: []KeySpec{{Access: reads, First: 1, Last: 1}}, Run: lcs},
}

var errLCSOptions = Errorf("ERR If you want both the length and indexes, please just use IDX.")

func lcs(c *Call) Reply {
	p := c.parse(3)
	q, withLength := store.LCSQuery{Key1: c.Args[1], Key2: c.Args[2]}, false
	for p.more() {
		switch {
		case p.word("LEN"):
			q.Len = true
		case p.word("IDX"):
			q.Idx = true
		case p.word("WITHMATCHLEN"):
			withLength = true
		case p.option("MINMATCHLEN", 1):
			q.MinMatchLen = p.int()
		default:
			p.fail(errSyntax)
		}
	}
	if p.require(!q.Len || !q.Idx, errLCSOptions); p.failed() {
		_, err1 := c.DB.StrLen(q.Key1) // Redis checks the types first
		_, err2 := c.DB.StrLen(q.Key2)
		return unlessLCS(errors.Join(err1, err2), p.err)
	}
	switch match, err := c.DB.LCS(q); {
	case q.Len:
		return unlessLCS(err, Int(match.Len))
	case q.Idx:
		return unlessLCS(err, Map(Bulk("matches"), lcsMatches(match.Matches, withLength), Bulk("len"), Int(match.Len)))
	default:
		return unlessLCS(err, Bulk(match.MatchString))
	}
}

func unlessLCS(err error, r Reply) Reply {
	switch {
	case err == nil:
		return r
	case errors.Is(err, store.ErrLCSTooLarge):
		return Fail(err).saying(store.ErrInvalidArgument, "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	return Fail(err).saying(store.ErrWrongType, "ERR The specified keys must contain string values")
}

func lcsMatches(matches []store.LCSMatchedPosition, withLength bool) Reply {
	return arrayOf(matches, func(m store.LCSMatchedPosition) Reply {
		parts := []Reply{Array(Int(m.Key1.Start), Int(m.Key1.End)), Array(Int(m.Key2.Start), Int(m.Key2.End)), Int(m.MatchLen)}
		return Array(parts[:2+oneIf(withLength)]...)
	})
}
