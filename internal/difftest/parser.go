package difftest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	weightToken  = regexp.MustCompile(`^([1-9]\d{0,2})\*([^ )\]|])`)
	countToken   = regexp.MustCompile(`^#([({])`)
	repeatToken  = regexp.MustCompile(`^(?:[+*]|<(\d{1,5})(?:,(\d{1,5}))?>)`)
	quotedToken  = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"`)
	rangeToken   = regexp.MustCompile(`^\{(-?\d{1,18})\.\.(-?\d{1,18})\}`)
	longToken    = regexp.MustCompile(`^\{([^{}*]+)\*(\d{1,6})\}`)
	poolToken    = regexp.MustCompile(`^\{([\w-]+)\}`)
	literalToken = regexp.MustCompile(`^[^ \t()[\]{}|~"]+`)
)

// A parser reads the patterns of one line. After an error it reads nothing more.
type parser struct {
	rest    string
	grammar *Grammar
	err     error
}

func (p *parser) fail(problem string) {
	p.err = cmp.Or(p.err, fmt.Errorf("%s at %q", problem, p.rest))
	p.rest = ""
}

// take consumes a token if it comes next, and returns its submatches.
func (p *parser) take(token *regexp.Regexp) []string {
	m := token.FindStringSubmatch(p.rest)
	if m != nil {
		p.rest = p.rest[len(m[0]):]
	}
	return m
}

func (p *parser) skip(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// more skips blanks, and reports whether a term follows.
func (p *parser) more() bool {
	p.rest = strings.TrimLeft(p.rest, " \t")
	return p.rest != "" && strings.IndexByte(")]|~", p.rest[0]) < 0
}

func (p *parser) weight() int {
	p.more()
	m := weightToken.FindStringSubmatch(p.rest)
	if m == nil {
		return 1
	}
	p.skip(m[1] + "*")
	return int(integer(m[1]))
}

// pool reads items that are set apart by blanks.
func (p *parser) pool() pattern {
	var items []pattern
	for p.more() {
		n := p.weight()
		items = append(items, slices.Repeat([]pattern{p.term()}, n)...)
	}
	if len(items) == 0 {
		p.fail("an empty pool")
	}
	return oneOf(items)
}

func (p *parser) sequence() pattern {
	var terms []pattern
	for p.more() {
		terms = append(terms, p.term())
	}
	return sequence(terms)
}

func (p *parser) choices(closer string) pattern {
	var choices []pattern
	for more := true; more; more = p.skip("|") {
		n := p.weight()
		choices = append(choices, slices.Repeat([]pattern{p.sequence()}, n)...)
	}
	if !p.skip(closer) {
		p.fail("no " + closer)
	}
	return oneOf(choices)
}

func (p *parser) term() pattern {
	counted := countToken.MatchString(p.rest) && p.skip("#")
	var term pattern
	switch {
	case p.skip("("):
		term = p.choices(")")
	case p.skip("["):
		term = repeated(p.choices("]"), 0, 1, false)
	default:
		term = p.word()
	}
	low, high := p.repeats()
	if high < low {
		p.fail("a backward range")
	}
	return repeated(term, low, high, counted)
}

func (p *parser) repeats() (low, high int) {
	switch m := p.take(repeatToken); {
	case m == nil:
		return 1, 1
	case m[0] == "+":
		return 1, 4
	case m[0] == "*":
		return 0, 3
	default:
		return int(integer(m[1])), int(integer(cmp.Or(m[2], m[1])))
	}
}

func (p *parser) word() pattern {
	var pieces []pattern
	for {
		braced := strings.HasPrefix(p.rest, "{")
		piece := p.piece()
		if piece == nil {
			break
		}
		pieces = append(pieces, piece)
		if braced && repeatToken.MatchString(p.rest) {
			break
		}
	}
	if len(pieces) == 0 {
		p.fail("no argument")
	}
	return joined(pieces)
}

func (p *parser) piece() pattern {
	if m := p.take(quotedToken); m != nil {
		text, err := strconv.Unquote(m[0])
		if err != nil {
			p.fail("a bad string")
		}
		return literal(text)
	}
	if m := p.take(rangeToken); m != nil {
		low, high := integer(m[1]), integer(m[2])
		return between(min(low, high), max(low, high))
	}
	if m := p.take(longToken); m != nil {
		return literal(strings.Repeat(m[1], int(integer(m[2]))))
	}
	if m := p.take(poolToken); m != nil {
		g := p.grammar
		g.used = append(g.used, m[1])
		return func(r *rand.Rand, args []string) []string { return g.pools[m[1]](r, args) }
	}
	if m := p.take(literalToken); m != nil {
		return literal(m[0])
	}
	return nil
}

// integer returns 0 for what is not one.
func integer(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return n
}
