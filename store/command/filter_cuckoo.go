package command

import (
	"cmp"
	"errors"
	"math"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var cuckooCommands = []Spec{
	{Name: "cf.add", Arity: 3, Flags: Write | DenyOOM, Keys: oneKey(inserts), binary: cfAdd},
	{Name: "cf.addnx", Arity: 3, Flags: Write | DenyOOM, Keys: oneKey(modifies), binary: cfAddNX},
	{Name: "cf.count", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: cfCount},
	{Name: "cf.del", Arity: 3, Flags: Write | Fast, Keys: oneKey(deletes), binary: cfDel},
	{Name: "cf.exists", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: cfExists},
	{Name: "cf.info", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: cfInfo},
	{Name: "cf.insert", Arity: -4, Flags: Write | DenyOOM, Keys: oneKey(inserts), Run: cfInsert},
	{Name: "cf.insertnx", Arity: -4, Flags: Write | DenyOOM, Keys: oneKey(modifies), Run: cfInsertNX},
	{Name: "cf.loadchunk", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(updates), Run: cfLoadChunk},
	{Name: "cf.mexists", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: cfMExists},
	{Name: "cf.reserve", Arity: -3, Flags: Write | DenyOOM, Keys: oneKey(inserts), Run: cfReserve},
	{Name: "cf.scandump", Arity: 3, Flags: ReadOnly, Keys: oneKey(reads), Run: cfScanDump},
}

// usualBucketSize is the default, against which a capacity is checked.
const usualBucketSize = 2

var (
	errCFCapacity       = Errorf("Capacity must be in the range [2 * BUCKETSIZE, %d]", store.MaxFilterCapacity)
	errCFInsertCapacity = Errorf("Capacity must be in the range [cf-bucket-size * 2, %d]", store.MaxFilterCapacity)
	errCFFull           = Errorf("Filter is full")
	errCFDelMissing     = Errorf("Not found")
	errCFIterator       = Errorf("Invalid position")
	errCFOutline        = Errorf("Invalid header")
	errCFChunk          = Errorf("Couldn't load chunk!")
)

func cfAdd(db *store.DB, key, item string) Reply    { return cuckooAdded(db.CFAdd(key, item)) }
func cfAddNX(db *store.DB, key, item string) Reply  { return cuckooAdded(db.CFAddNX(key, item)) }
func cfExists(db *store.DB, key, item string) Reply { return maybeFound(db.CFExists(key, item)) }
func cfMExists(c *Call) Reply                       { return c.eachFound(c.DB.CFMExists(c.Args[1], c.Args[2:]...)) }

func cuckooAdded(added bool, err error) Reply {
	if errors.Is(err, store.ErrFilterFull) {
		return errCFFull
	}
	return filterReply(err, Bool(added))
}

func cfCount(db *store.DB, key, item string) Reply {
	n, err := db.CFCount(key, item)
	return integer(n, ignoreType(err))
}

func cfDel(db *store.DB, key, item string) Reply {
	removed, err := db.CFDel(key, item)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrWrongType) {
		return errCFDelMissing
	}
	return unless(err, Bool(removed))
}

// cuckooOption reads an option of CF.RESERVE, and gives 0 for one that is absent.
func (p *parser) cuckooOption(word string, least, most int64) (n int64, found bool) {
	after, found := p.filterOption(word)
	if !found {
		return 0, false
	}
	value := parser{rest: after}
	n, ok := num.ParseInt(value.next())
	if !ok {
		p.fail(Errorf("Couldn't parse %s", word))
	} else if n < least || n > most {
		p.fail(Errorf("%s: value must be in the range [%d, %d]", word, least, most))
	}
	return n, true
}

func cfReserve(c *Call) Reply {
	if len(c.Args)%2 == 0 {
		return errArity(c.Spec.Name)
	}
	p := c.parse(2)
	o := store.CFReserveOptions{Capacity: p.intOr(errBadCapacity)}
	o.MaxIterations, _ = p.cuckooOption("MAXITERATIONS", 1, bloom.MaxKicks)
	o.BucketSize, _ = p.cuckooOption("BUCKETSIZE", 1, bloom.MaxBucketSize)
	expansion, given := p.cuckooOption("EXPANSION", 0, bloom.MaxExpansion)
	o.Expansion, o.NonScaling = expansion, given && expansion == 0
	p.require(o.Capacity >= 2*cmp.Or(o.BucketSize, usualBucketSize) && o.Capacity <= store.MaxFilterCapacity, errCFCapacity)
	if p.failed() {
		return p.err
	}
	return filterReply(c.DB.CFReserveWithArgs(c.Args[1], o), OK())
}

func (p *parser) cuckooInsert(c *Call) (o store.CFInsertOptions, items []string) {
	items, o.NoCreate = p.insertOptions(c, func() bool {
		if !p.word("CAPACITY") {
			return false
		}
		o.Capacity = p.filterNumber(p.insertValue(c), 2*usualBucketSize, store.MaxFilterCapacity, errBadCapacity, errCFInsertCapacity)
		return true
	})
	return o, items
}

func cfInsert(c *Call) Reply {
	p := c.parse(2)
	o, items := p.cuckooInsert(c)
	if p.failed() {
		return p.err
	}
	added, err := c.DB.CFInsert(c.Args[1], o, items...)
	if c.RESP3 {
		return filterReply(err, arrayOf(added, Bool))
	}
	return filterReply(err, arrayOf(added, func(added bool) Reply { return Int(2*oneIf(added) - 1) })) // -1 for no room
}

func cfInsertNX(c *Call) Reply {
	p := c.parse(2)
	o, items := p.cuckooInsert(c)
	if p.failed() {
		return p.err
	}
	outcomes, err := c.DB.CFInsertNX(c.Args[1], o, items...)
	return filterReply(err, arrayOf(outcomes, func(o bloom.Outcome) Reply { return Int(int64(o)) }))
}

func cfInfo(db *store.DB, key string) Reply {
	info, err := db.CFInfo(key)
	return filterReply(err, factMap([]filterFact{
		{"Size", Int(info.Size)},
		{"Number of buckets", Int(info.NumBuckets)},
		{"Number of filters", Int(info.NumFilters)},
		{"Number of items inserted", Int(info.NumItemsInserted)},
		{"Number of items deleted", Int(info.NumItemsDeleted)},
		{"Bucket size", Int(info.BucketSize)},
		{"Expansion rate", Int(info.ExpansionRate)},
		{"Max iterations", Int(info.MaxIteration)},
	}))
}

func cfScanDump(c *Call) Reply {
	p := c.parse(2)
	iter := p.intIn(0, math.MaxInt64, errCFIterator)
	if p.failed() {
		return p.err
	}
	chunk, err := c.DB.CFScanDump(c.Args[1], iter)
	if chunk.Iter == 0 {
		return filterReply(err, Array(Int(0), Null()))
	}
	return Array(Int(chunk.Iter), Bulk(chunk.Data))
}

func cfLoadChunk(c *Call) Reply {
	p := c.parse(2)
	iter := p.intIn(1, math.MaxInt64, errCFIterator)
	if p.failed() {
		return p.err
	}
	switch err := c.DB.CFLoadChunk(c.Args[1], iter, c.Args[3]); {
	case !errors.Is(err, store.ErrBadChunk):
		return filterReply(err, OK())
	case iter == 1:
		return errCFOutline
	}
	return errCFChunk
}
