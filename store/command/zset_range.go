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

func (p *parser) scoreBound() store.ScoreBound {
	score, exclusive, ok := num.ParseBound(p.next())
	if p.require(ok, errScoreBound); exclusive {
		return store.Excl(score)
	}
	return store.Incl(score)
}

func (p *parser) lexBound() store.LexBound {
	switch text := p.next(); {
	case strings.HasPrefix(text, "["):
		return store.LexIncl(text[1:])
	case strings.HasPrefix(text, "("):
		return store.LexExcl(text[1:])
	case clip(text, 2) == "+":
		return store.LexMax()
	default:
		p.require(clip(text, 2) == "-", errLexBound)
		return store.LexMin()
	}
}

// between makes a command of a typed method that takes a key and two bounds.
func between[B any](c *Call, bound func(*parser) B, method func(*store.DB, string, B, B) (int64, error)) Reply {
	p := c.parse(2)
	low, high := bound(&p), bound(&p)
	if p.failed() {
		return p.err
	}
	return integer(method(c.DB, c.Args[1], low, high))
}

func zCount(c *Call) Reply          { return between(c, (*parser).scoreBound, (*store.DB).ZCount) }
func zLexCount(c *Call) Reply       { return between(c, (*parser).lexBound, (*store.DB).ZLexCount) }
func zRemRangeByRank(c *Call) Reply { return between(c, (*parser).int, (*store.DB).ZRemRangeByRank) }
func zRemRangeByLex(c *Call) Reply  { return between(c, (*parser).lexBound, (*store.DB).ZRemRangeByLex) }

func zRemRangeByScore(c *Call) Reply {
	return between(c, (*parser).scoreBound, (*store.DB).ZRemRangeByScore)
}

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
		r = store.ByScore(lowFirst(p.scoreBound(), p.scoreBound(), f.reverse)).Limit(f.offset, f.count)
	case byLex:
		r = store.ByLex(lowFirst(p.lexBound(), p.lexBound(), f.reverse)).Limit(f.offset, f.count)
	}
	if f.reverse {
		r = r.Reverse()
	}
	return r, p.err
}

func lowFirst[B any](first, second B, reversed bool) (low, high B) {
	if reversed {
		return second, first
	}
	return first, second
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
