package difftest

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

//go:embed pools.txt
var prelude string

var poolLine = regexp.MustCompile(`^([\w-]+)\s*=\s`)

// A Grammar describes the calls of a group of commands.
type Grammar struct {
	setup []*line
	lines []*line // each as often as its weight
	mixed bool

	pools map[string]pattern
	used  []string // the pools that patterns name
	skips []*regexp.Regexp
	brief bool // its calls may set TTLs that run out
}

type line struct {
	pattern pattern
	rules   string
	grammar *Grammar
}

// Parse reads a grammar.
func Parse(text string) (*Grammar, error) {
	g := &Grammar{pools: map[string]pattern{}}
	for _, source := range []string{prelude, text} {
		for i, text := range strings.Split(source, "\n") {
			if err := g.add(strings.TrimSpace(text)); err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
		}
	}
	for _, name := range g.used {
		if g.pools[name] == nil {
			return nil, fmt.Errorf("there is no pool {%s}", name)
		}
	}
	if len(g.lines) == 0 {
		return nil, errors.New("there are no calls")
	}
	return g, nil
}

func (g *Grammar) add(text string) error {
	p := &parser{rest: text, grammar: g}
	switch name := p.take(poolLine); {
	case text == "" || text[0] == '#':
		return nil
	case text == "brief":
		g.brief = true
		return nil
	case name != nil:
		g.pools[name[1]] = p.pool()
	case p.skip("skip "):
		skip, err := regexp.Compile("(?is)" + strings.TrimSpace(p.rest))
		g.skips = append(g.skips, skip)
		return err
	case p.skip("setup "):
		g.setup = append(g.setup, p.line())
	default:
		n := p.weight()
		g.lines = append(g.lines, slices.Repeat([]*line{p.line()}, n)...)
	}
	if p.rest != "" {
		p.fail("stray text")
	}
	return p.err
}

func (p *parser) line() *line {
	l := &line{pattern: p.sequence(), grammar: p.grammar}
	if strings.HasPrefix(p.rest, "~") {
		if _, err := parseRules(p.rest); err != nil {
			p.fail(err.Error())
		}
		l.rules, p.rest = p.rest, ""
	}
	return l
}

// Mix returns a grammar with the calls of all, which also puts some of them between MULTI and EXEC.
func Mix(all []*Grammar) *Grammar {
	mix := &Grammar{mixed: true}
	for _, g := range all {
		mix.setup = append(mix.setup, g.setup...)
		mix.lines = append(mix.lines, g.lines...)
	}
	alone := func(l *line) bool { return mustRules(l.rules).has("alone") }
	mix.setup, mix.lines = slices.DeleteFunc(mix.setup, alone), slices.DeleteFunc(mix.lines, alone)
	return mix
}

// Samples returns n valid calls of each line.
func (g *Grammar) Samples(n int) (calls [][]string) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, l := range slices.Compact(slices.Clone(g.lines)) {
		for range n {
			calls = append(calls, l.pattern(r, nil))
		}
	}
	return calls
}
