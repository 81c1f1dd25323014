package command

import (
	"math"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// What the commands on several types of value have in common.

// onceFound is for an error that Redis finds only after it has looked the key up.
// It gives that reply if the key holds this type, and another if it is missing.
func onceFound(db *store.DB, key string, typ object.Type, missing, reply Reply) Reply {
	switch name, err := db.Type(key); {
	case err != nil:
		return Fail(err)
	case name == "none":
		return missing
	case name != string(typ):
		return Fail(store.ErrWrongType)
	}
	return reply
}

// between makes a command of a typed method that takes a key and two bounds.
func between[B, T any](
	bound func(string) (B, bool), bad Reply, method func(*store.DB, string, B, B) (T, error), reply func(T, error) Reply,
) func(*store.DB, string, string, string) Reply {
	return func(db *store.DB, key, from, to string) Reply {
		low, lowOK := bound(from)
		high, highOK := bound(to)
		if !lowOK || !highOK {
			return bad
		}
		return reply(method(db, key, low, high))
	}
}

var (
	errNoNumKeys     = Errorf("ERR numkeys should be greater than 0")
	errNoPopCount    = Errorf("ERR count should be greater than 0")
	errLimitNegative = Errorf("ERR LIMIT can't be negative")
)

// multiPop is the arguments of LMPOP, ZMPOP and their blocking forms.
type multiPop struct {
	keys    []string
	end     string
	count   int64
	timeout time.Duration
}

// multiPop reads them, given the names of the two ends.
func (c *Call) multiPop(a, b string) (m multiPop, err Reply) {
	blocks := c.Spec.Flags&Blocking != 0
	p := c.parse(1 + int(oneIf(blocks)))
	m.keys = p.several(p.intIn(1, math.MaxInt64, errNoNumKeys), errSyntax)
	if m.end, m.count = p.either(a, b), 1; p.option("COUNT", 1) {
		m.count = p.intIn(1, math.MaxInt64, errNoPopCount)
	}
	if p.end() && blocks {
		p = c.parse(1)
		m.timeout = p.timeout(c)
	}
	return m, p.err
}

// keysAndTimeout reads the arguments of BLPOP, BZPOPMIN and their opposites.
func (c *Call) keysAndTimeout() (keys []string, timeout time.Duration, err Reply) {
	last := len(c.Args) - 1
	p := c.parse(last)
	timeout = p.timeout(c)
	return c.Args[1:last], timeout, p.err
}

var (
	errTooManyPairs   = Errorf("ERR value is out of range")
	errTooManyRepeats = Errorf("ERR value is out of range, a negative count may ask for at most %d items", store.MaxRepeats)
)

// pickOne is HRANDFIELD or ZRANDMEMBER with no count.
func pickOne(names func(*store.DB, string, int64) ([]string, error)) func(*store.DB, string) Reply {
	return func(db *store.DB, key string) Reply {
		picks, err := names(db, key, 1)
		if len(picks) == 0 {
			return unless(err, Null())
		}
		return Bulk(picks[0])
	}
}

// pickAtRandom is HRANDFIELD or ZRANDMEMBER with a count. Its option, which is a word, asks for pairs in place of names.
func pickAtRandom(typ object.Type, names func(*store.DB, string, int64) ([]string, error), option string, pairs func(*Call, int64) Reply) func(*Call) Reply {
	return func(c *Call) Reply {
		key, p := c.Args[1], c.parse(2)
		count, paired := p.signed(), p.word(option)
		p.end()
		switch p.require(!paired || max(count, -count) <= math.MaxInt64/2, errTooManyPairs); {
		case p.failed():
			return p.err
		case count < -store.MaxRepeats:
			return onceFound(c.DB, key, typ, Strings(), errTooManyRepeats)
		case paired:
			return pairs(c, count)
		}
		return bulks(names(c.DB, key, count))
	}
}
