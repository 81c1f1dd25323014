package command

import (
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var (
	errScoreBound  = Errorf("ERR min or max is not a float")
	errLexBound    = Errorf("ERR min or max not valid string range item")
	errLimitByRank = Errorf("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	errScoresByLex = Errorf("ERR syntax error, WITHSCORES not supported in combination with BYLEX")
)

func scoreBound(text string) (store.ScoreBound, bool) {
	score, exclusive, ok := num.ParseBound(text)
	if exclusive {
		return store.Excl(score), ok
	}
	return store.Incl(score), ok
}

func lexBound(text string) (store.LexBound, bool) {
	switch {
	case strings.HasPrefix(text, "["):
		return store.LexIncl(text[1:]), true
	case strings.HasPrefix(text, "("):
		return store.LexExcl(text[1:]), true
	case clip(text, 2) == "+":
		return store.LexMax(), true
	}
	return store.LexMin(), clip(text, 2) == "-"
}

// twoBounds reads the ends of a range, the higher first if it is reversed.
func twoBounds[B any](p *parser, bound func(string) (B, bool), err Reply, reversed bool) (low, high B) {
	low, lowOK := bound(p.next())
	high, highOK := bound(p.next())
	if p.require(lowOK && highOK, err); reversed {
		return high, low
	}
	return low, high
}

var (
	zCount           = between(scoreBound, errScoreBound, (*store.DB).ZCount, integer)
	zLexCount        = between(lexBound, errLexBound, (*store.DB).ZLexCount, integer)
	zRemRangeByRank  = between(num.ParseInt, errNotInteger, (*store.DB).ZRemRangeByRank, integer)
	zRemRangeByScore = between(scoreBound, errScoreBound, (*store.DB).ZRemRangeByScore, integer)
	zRemRangeByLex   = between(lexBound, errLexBound, (*store.DB).ZRemRangeByLex, integer)
)

type rangeKind uint8

const (
	byRank rangeKind = iota
	byScore
	byLex
)

// rangeForm is what a command of the ZRANGE family has settled by its name, and then by its options.
type rangeForm struct {
	open    bool // options may set the next two
	by      rangeKind
	reverse bool

	stores        bool // so there is no WITHSCORES
	scored        bool
	offset, count int64
}

func (f *rangeForm) options(p *parser) {
	for f.count = -1; p.more(); {
		switch {
		case !f.stores && p.word("WITHSCORES"):
			f.scored = true
		case p.option("LIMIT", 2):
			f.offset, f.count = p.int(), p.int()
		case f.open && !f.reverse && p.word("REV"):
			f.reverse = true
		case f.open && f.by == byRank && p.word("BYSCORE"):
			f.by = byScore
		case f.open && f.by == byRank && p.word("BYLEX"):
			f.by = byLex
		default:
			p.fail(errSyntax)
		}
	}
	p.require(f.count == -1 || f.by != byRank, errLimitByRank)
	p.require(!f.scored || f.by != byLex, errScoresByLex)
}

// parse reads two bounds and the options that follow them.
func (f *rangeForm) parse(args []string) (r store.Range, err Reply) {
	p := parser{rest: args[2:]}
	if f.options(&p); p.failed() {
		return r, p.err
	}
	switch p.rest = args[:2]; f.by {
	case byRank:
		r = store.ByRank(p.int(), p.int())
	case byScore:
		r = store.ByScore(twoBounds(&p, scoreBound, errScoreBound, f.reverse)).Limit(f.offset, f.count)
	case byLex:
		r = store.ByLex(twoBounds(&p, lexBound, errLexBound, f.reverse)).Limit(f.offset, f.count)
	}
	if f.reverse {
		r = r.Reverse()
	}
	return r, p.err
}

func zRange(named rangeForm) func(*Call) Reply {
	return func(c *Call) Reply {
		form := named
		switch r, err := form.parse(c.Args[2:]); {
		case err.IsError():
			return err
		case form.scored:
			return c.withScores(c.DB.ZRangeArgsWithScores(c.Args[1], r))
		default:
			return bulks(c.DB.ZRangeArgs(c.Args[1], r))
		}
	}
}

func zRangeStore(c *Call) Reply {
	form := rangeForm{open: true, stores: true}
	r, err := form.parse(c.Args[3:])
	if err.IsError() {
		return err
	}
	return integer(c.DB.ZRangeStore(c.Args[1], c.Args[2], r))
}
