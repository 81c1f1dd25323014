package command

import (
	"math"
	"slices"

	"github.com/marrow/marrow/internal/num"
)

// is reports whether an argument is a word, in any ASCII letter case.
func is(arg, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i := range len(arg) {
		if a, w := arg[i], word[i]; a != w && (a^w != 0x20 || (a|0x20)-'a' > 'z'-'a') {
			return false
		}
	}
	return true
}

func containsWord(words []string, word string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return is(other, word) })
}

func totalLen(args []string) (n int) {
	for _, arg := range args {
		n += len(arg)
	}
	return n
}

// parser reads arguments in order. It keeps the first error, after which it is out
// of arguments, so a command parses all that it needs and then checks once:
//
//	p := c.parse(2)
//	count := p.int()
//	for p.more() {
//		switch {
//		case p.word("NX"):
//			args.NX = true
//		case p.option("LIMIT", 1):
//			args.Limit = p.int()
//		default:
//			p.fail(errSyntax)
//		}
//	}
//	if p.failed() {
//		return p.err
//	}
type parser struct {
	rest []string
	err  Reply
}

// parse starts at an index of Args.
func (c *Call) parse(from int) parser { return parser{rest: c.Args[from:]} }

func (p *parser) more() bool   { return len(p.rest) > 0 }
func (p *parser) failed() bool { return p.err.form != nil }

func (p *parser) fail(err Reply) {
	if p.rest = nil; !p.failed() {
		p.err = err
	}
}

// require fails unless ok.
func (p *parser) require(ok bool, err Reply) {
	if !ok {
		p.fail(err)
	}
}

// end fails if any argument is left, and reports whether all is well.
func (p *parser) end() bool {
	p.require(!p.more(), errSyntax)
	return !p.failed()
}

// next returns an argument. Running out is a syntax error.
func (p *parser) next() (arg string) {
	if !p.more() {
		p.fail(errSyntax)
		return ""
	}
	arg, p.rest = p.rest[0], p.rest[1:]
	return arg
}

// word takes the next argument if it is this one.
func (p *parser) word(word string) bool { return p.option(word, 0) }

// option is word, if so many arguments follow.
func (p *parser) option(word string, values int) bool {
	if len(p.rest) <= values || !is(p.rest[0], word) {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) int() int64 {
	n, ok := num.ParseInt(p.next())
	p.require(ok, errNotInteger)
	return n
}

func (p *parser) intOr(err Reply) int64 { return p.intIn(math.MinInt64, math.MaxInt64, err) }

// intIn reads an integer between two bounds, with one error for all that is not.
func (p *parser) intIn(least, most int64, err Reply) int64 {
	n, ok := num.ParseInt(p.next())
	p.require(ok && least <= n && n <= most, err)
	return n
}

// ranged is intIn with Redis's usual errors.
func (p *parser) ranged(least, most int64) int64 {
	n := p.int()
	if !p.failed() && (n < least || n > most) {
		p.fail(errOutside(least, most))
	}
	return n
}

func errOutside(least, most int64) Reply {
	return Errorf("ERR value is out of range, value must between %d and %d", least, most)
}

var errNegative = Errorf("ERR value is out of range, must be positive")

// count reads an integer that is not negative.
func (p *parser) count() int64 { return p.intIn(0, math.MaxInt64, errNegative) }

func (p *parser) float() float64 { return p.floatOr(errNotFloat) }

func (p *parser) floatOr(err Reply) float64 {
	f, ok := num.ParseScore(p.next())
	p.require(ok, err)
	return f
}

// signed reads an integer that has an opposite.
func (p *parser) signed() int64 { return p.ranged(-math.MaxInt64, math.MaxInt64) }

// notNegative reads an integer, with an error of its own for one below zero.
func (p *parser) notNegative(err Reply) int64 {
	n := p.int()
	p.require(n >= 0, err)
	return n
}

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

// condition takes NX, XX, GT or LT, and sets its flag.
func (p *parser) condition(nx, xx, gt, lt *bool) bool {
	switch {
	case p.word("NX"):
		*nx = true
	case p.word("XX"):
		*xx = true
	case p.word("GT"):
		*gt = true
	case p.word("LT"):
		*lt = true
	default:
		return false
	}
	return true
}
