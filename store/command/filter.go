package command

import (
	"errors"
	"slices"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

// The texts here are RedisBloom's, many of which have no code.

var (
	errFilterMissing = Errorf("ERR not found")
	errFilterExists  = Errorf("ERR item exists")
	errFilterSize    = Errorf("ERR could not create filter: it would pass 512 MiB")
	errFilterOption  = Errorf("Unknown argument received")
	errBadCapacity   = Errorf("Bad capacity")
)

// filterReply is unless for the errors that Bloom and cuckoo filters share.
func filterReply(err error, r Reply) Reply {
	switch {
	case err == nil:
		return r
	case errors.Is(err, store.ErrNotFound):
		return errFilterMissing
	case errors.Is(err, store.ErrFilterExists):
		return errFilterExists
	case errors.Is(err, store.ErrTooLong):
		return errFilterSize
	}
	return Fail(err)
}

// To RedisBloom's queries, a key of another type is an empty filter.
func ignoreType(err error) error {
	if errors.Is(err, store.ErrWrongType) {
		return nil
	}
	return err
}

func maybeFound(found bool, err error) Reply { return unless(ignoreType(err), Bool(found)) }

// eachFound replies for the elements of a call of BF.MEXISTS or CF.MEXISTS.
func (c *Call) eachFound(found []bool, err error) Reply {
	if err != nil {
		found = make([]bool, len(c.Args)-2)
	}
	return unless(ignoreType(err), arrayOf(found, Bool))
}

// filterOption finds a word anywhere in the rest, and returns what follows it. RedisBloom ignores the words that it does not look for.
func (p *parser) filterOption(word string) (after []string, found bool) {
	i := slices.IndexFunc(p.rest, func(arg string) bool { return is(arg, word) })
	return p.rest[i+1:], i >= 0
}

// filterNumber reads an integer with one error for what is none, and another for one out of range.
func (p *parser) filterNumber(text string, least, most int64, bad, outside Reply) int64 {
	n, ok := num.ParseInt(text)
	p.require(ok, bad)
	p.require(least <= n && n <= most, outside)
	return n
}

// insertOptions reads up to ITEMS, and returns the items. Other takes an option that is neither that nor NOCREATE.
func (p *parser) insertOptions(c *Call, other func() bool) (items []string, noCreate bool) {
	for p.more() && !p.word("ITEMS") {
		if p.word("NOCREATE") {
			noCreate = true
		} else if !other() {
			p.fail(errFilterOption)
		}
	}
	if !p.more() {
		p.fail(errArity(c.Spec.Name))
	}
	return p.rest, noCreate
}

// insertValue returns the value of an option of BF.INSERT or CF.INSERT.
func (p *parser) insertValue(c *Call) string {
	if !p.more() {
		p.fail(errArity(c.Spec.Name))
	}
	return p.next()
}

// filterFact is one line of BF.INFO or CF.INFO.
type filterFact struct {
	name  string
	value Reply
}

func factMap(fields []filterFact) Reply {
	return pairsOf(fields, func(f filterFact) (Reply, Reply) { return Status(f.name), f.value }).as(KindMap)
}
