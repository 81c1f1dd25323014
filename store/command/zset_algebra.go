package command

import (
	"math"

	"github.com/marrow/marrow/store"
)

// algebraOption is an option that some of the commands on several sorted sets have.
type algebraOption uint8

const (
	takesWeights algebraOption = 1 << iota // and AGGREGATE
	takesScores
	takesLimit
)

// algebra is the arguments of such a command.
type algebra struct {
	store.ZStore
	scored bool
	limit  int64
}

var errWeight = Errorf("ERR weight value is not a float")

// algebra reads from the number of keys on.
func (c *Call) algebra(from int, takes algebraOption) (a algebra, err Reply) {
	p := c.parse(from)
	n := p.int()
	if n < 1 {
		p.fail(Errorf("ERR at least 1 input key is needed for '%s' command", c.Spec.Name))
	}
	if a.Keys = p.several(n, errSyntax); p.failed() {
		return a, p.err
	}
	if a.options(&p, takes); p.failed() { // an input of the wrong type is found first
		_, err := c.DB.ZInterCard(1, a.Keys...)
		return a, unless(err, p.err)
	}
	return a, Reply{}
}

func (a *algebra) options(p *parser, takes algebraOption) {
	for p.more() {
		switch {
		case takes&takesWeights != 0 && p.option("WEIGHTS", len(a.Keys)):
			a.Weights = make([]float64, len(a.Keys))
			for i := range a.Weights {
				a.Weights[i] = p.floatOr(errWeight)
			}
		case takes&takesWeights != 0 && p.option("AGGREGATE", 1):
			a.Aggregate = p.aggregate()
		case takes&takesScores != 0 && p.word("WITHSCORES"):
			a.scored = true
		case takes&takesLimit != 0 && p.option("LIMIT", 1):
			a.limit = p.intIn(0, math.MaxInt64, errLimitNegative)
		default:
			p.fail(errSyntax)
		}
	}
}

func (p *parser) aggregate() store.Aggregate {
	for _, a := range [...]store.Aggregate{store.AggregateSum, store.AggregateMin, store.AggregateMax, store.AggregateCount} {
		if p.word(string(a)) {
			return a
		}
	}
	p.fail(errSyntax)
	return ""
}

func zUnion(c *Call) Reply { return listCombined(c, takesWeights, (*store.DB).ZUnionWithScores) }
func zInter(c *Call) Reply { return listCombined(c, takesWeights, (*store.DB).ZInterWithScores) }

func zDiff(c *Call) Reply {
	return listCombined(c, 0, func(db *store.DB, s store.ZStore) ([]store.Z, error) { return db.ZDiffWithScores(s.Keys...) })
}

func listCombined(c *Call, takes algebraOption, combine func(*store.DB, store.ZStore) ([]store.Z, error)) Reply {
	a, refusal := c.algebra(1, takes|takesScores)
	if refusal.IsError() {
		return refusal
	}
	members, err := combine(c.DB, a.ZStore)
	if a.scored {
		return c.withScores(members, err)
	}
	return memberArray.unless(members, err)
}

func zUnionStore(c *Call) Reply { return storeCombined(c, takesWeights, (*store.DB).ZUnionStore) }
func zInterStore(c *Call) Reply { return storeCombined(c, takesWeights, (*store.DB).ZInterStore) }

func zDiffStore(c *Call) Reply {
	return storeCombined(c, 0, func(db *store.DB, destination string, s store.ZStore) (int64, error) {
		return db.ZDiffStore(destination, s.Keys...)
	})
}

func storeCombined(c *Call, takes algebraOption, combine func(*store.DB, string, store.ZStore) (int64, error)) Reply {
	a, refusal := c.algebra(2, takes)
	if refusal.IsError() {
		return refusal
	}
	return integer(combine(c.DB, c.Args[1], a.ZStore))
}

func zInterCard(c *Call) Reply {
	a, refusal := c.algebra(1, takesLimit)
	if refusal.IsError() {
		return refusal
	}
	return integer(c.DB.ZInterCard(a.limit, a.Keys...))
}
