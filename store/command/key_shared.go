package command

import (
	"math"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// What the commands on keys, strings, lists, sets and sorted sets have in common.

// countedKeys is for a command whose keys follow their number, which is at this index.
func countedKeys(access Access, at int) []KeySpec {
	return []KeySpec{{Access: access, First: at, Counted: true}}
}

// keysThenTimeout is for a blocking pop.
var keysThenTimeout = []KeySpec{{Access: pops, First: 1, Last: -2}}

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

// orElse is for commands that answer a missing value with something other than a null.
func (r Reply) orElse(missing Reply) Reply {
	if r.Kind() == KindNull {
		return missing
	}
	return r
}

// twoItems makes an array of two in one allocation.
type twoItems [2]Reply

func (t *twoItems) len() int       { return len(t) }
func (t *twoItems) at(i int) Reply { return t[i] }

func twoOf(first, second Reply) Reply { return aggregate(KindArray, twoItems{first, second}) }

// several returns the next n arguments, or fails if there are fewer.
func (p *parser) several(n int64, err Reply) (args []string) {
	if p.require(n >= 0 && n <= int64(len(p.rest)), err); p.failed() {
		return nil
	}
	args, p.rest = p.rest[:n], p.rest[n:]
	return args
}

// either reads one of two words, and returns it as it is given here.
func (p *parser) either(a, b string) string {
	if p.word(a) {
		return a
	}
	p.require(p.word(b), errSyntax)
	return b
}

// signed reads an integer that has an opposite.
func (p *parser) signed() int64 { return p.ranged(-math.MaxInt64, math.MaxInt64) }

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
