package command

import (
	"errors"
	"slices"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var bloomCommands = []Spec{
	{Name: "bf.add", Arity: 3, Flags: Write | DenyOOM, Keys: oneKey(modifies), binary: bfAdd},
	{Name: "bf.card", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), unary: bfCard},
	{Name: "bf.exists", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: bfExists},
	{Name: "bf.info", Arity: -2, Flags: ReadOnly | Fast, Keys: oneKey(peeks), Run: bfInfo},
	{Name: "bf.insert", Arity: -4, Flags: Write | DenyOOM, Keys: oneKey(modifies), Run: bfInsert},
	{Name: "bf.loadchunk", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(updates), Run: bfLoadChunk},
	{Name: "bf.madd", Arity: -3, Flags: Write | DenyOOM, Keys: oneKey(modifies), Run: bfMAdd},
	{Name: "bf.mexists", Arity: -3, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: bfMExists},
	{Name: "bf.reserve", Arity: -4, Flags: Write | DenyOOM, Keys: oneKey(inserts), Run: bfReserve},
	{Name: "bf.scandump", Arity: 3, Flags: ReadOnly, Keys: oneKey(reads), Run: bfScanDump},
}

var (
	errBFRate           = Errorf("ERR bad error rate")
	errBFRateRange      = Errorf("ERR error rate must be in the range (0.000000, 1.000000)")
	errBFRateTooLow     = Errorf("ERR error rate must be at least %g", bloom.MinRate)
	errBFCapacity       = Errorf("ERR bad capacity")
	errBFCapacityRange  = Errorf("ERR capacity must be in the range [1, %d]", store.MaxFilterCapacity)
	errBFNoExpansion    = Errorf("ERR no expansion")
	errBFExpansion      = Errorf("ERR bad expansion")
	errBFExpansionRange = Errorf("ERR expansion must be in the range [0, %d]", bloom.MaxExpansion)
	errBFNonScaling     = Errorf("Nonscaling filters cannot expand")
	errBFInsertRate     = Errorf("Bad error rate")
	errBFInsertGrowth   = Errorf("Bad expansion")
	errBFFull           = Errorf("ERR non scaling filter is full")
	errBFFact           = Errorf("Invalid information value")
	errBFDumpIterator   = Errorf("Second argument must be numeric")
	errBFLoadIterator   = Errorf("ERR Second argument must be numeric")
	errBFChunk          = Errorf("ERR received bad data")
)

func bfCard(db *store.DB, key string) Reply         { return integer(db.BFCard(key)) }
func bfExists(db *store.DB, key, item string) Reply { return maybeFound(db.BFExists(key, item)) }
func bfMExists(c *Call) Reply                       { return c.eachFound(c.DB.BFMExists(c.Args[1], c.Args[2:]...)) }
func bfMAdd(c *Call) Reply                          { return eachAdded(c.DB.BFMAdd(c.Args[1], c.Args[2:]...)) }

func bfAdd(db *store.DB, key, item string) Reply {
	added, err := db.BFAdd(key, item)
	if errors.Is(err, store.ErrFilterFull) {
		return errBFFull
	}
	return filterReply(err, Bool(added))
}

// eachAdded ends with an error at the element for which the filter had no room.
func eachAdded(added []bool, err error) Reply {
	reply := arrayOf(added, Bool)
	if errors.Is(err, store.ErrFilterFull) {
		return Array(append(slices.Collect(reply.All()), errBFFull)...)
	}
	return filterReply(err, reply)
}

func (p *parser) errorRate(text string, bad, outside Reply) float64 {
	rate, ok := num.ParseScore(text)
	p.require(ok, bad)
	p.require(rate > 0 && rate < 1, outside)
	p.require(rate >= bloom.MinRate, errBFRateTooLow)
	return rate
}

func bfReserve(c *Call) Reply {
	if len(c.Args) > 7 {
		return errArity(c.Spec.Name)
	}
	p := c.parse(4)
	o := store.BFReserveOptions{
		Error:    p.errorRate(c.Args[2], errBFRate, errBFRateRange),
		Capacity: p.filterNumber(c.Args[3], 1, store.MaxFilterCapacity, errBFCapacity, errBFCapacityRange),
	}
	_, o.NonScaling = p.filterOption("NONSCALING")
	if after, found := p.filterOption("EXPANSION"); found && len(after) == 0 {
		p.fail(errBFNoExpansion)
	} else if found {
		o.Expansion = p.filterNumber(after[0], 0, bloom.MaxExpansion, errBFExpansion, errBFExpansionRange)
		p.require(!o.NonScaling || o.Expansion == 0, errBFNonScaling)
		o.NonScaling = o.Expansion == 0
	}
	if p.failed() {
		return p.err
	}
	return filterReply(c.DB.BFReserveWithArgs(c.Args[1], o), OK())
}

func bfInsert(c *Call) Reply {
	var o store.BFInsertOptions
	p := c.parse(2)
	items, noCreate := p.insertOptions(c, func() bool {
		switch {
		case p.word("CAPACITY"):
			o.Capacity = p.filterNumber(p.insertValue(c), 1, store.MaxFilterCapacity, errBadCapacity, errBadCapacity)
		case p.word("ERROR"):
			o.Error = p.errorRate(p.insertValue(c), errBFInsertRate, errBFInsertRate)
		case p.word("EXPANSION"):
			o.Expansion = p.filterNumber(p.insertValue(c), 0, bloom.MaxExpansion, errBFInsertGrowth, errBFInsertGrowth)
			o.NonScaling = o.NonScaling || o.Expansion == 0
		case p.word("NONSCALING"):
			o.NonScaling = true
		default:
			return false
		}
		return true
	})
	if p.failed() {
		return p.err
	}
	if o.NoCreate = noCreate; o.NonScaling {
		o.Expansion = 0
	}
	return eachAdded(c.DB.BFInsert(c.Args[1], o, items...))
}

func bfInfo(c *Call) Reply {
	if len(c.Args) > 3 {
		return errArity(c.Spec.Name)
	}
	info, err := c.DB.BFInfo(c.Args[1])
	facts := []filterFact{
		{"Capacity", Int(info.Capacity)},
		{"Size", Int(info.Size)},
		{"Number of filters", Int(info.Filters)},
		{"Number of items inserted", Int(info.ItemsInserted)},
		{"Expansion rate", Null()},
	}
	if info.ExpansionRate != 0 {
		facts[len(facts)-1].value = Int(info.ExpansionRate)
	}
	if err != nil || len(c.Args) == 2 {
		return filterReply(err, factMap(facts))
	}
	words := []string{"CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION"} // one for each fact
	switch i := slices.IndexFunc(words, func(word string) bool { return is(c.Args[2], word) }); {
	case i < 0:
		return errBFFact
	case c.RESP3:
		return factMap(facts[i : i+1])
	default:
		return Array(facts[i].value)
	}
}

func bfScanDump(c *Call) Reply {
	iter, ok := num.ParseInt(c.Args[2])
	if !ok {
		return errBFDumpIterator
	}
	chunk, err := c.DB.BFScanDump(c.Args[1], iter)
	return filterReply(err, Array(Int(chunk.Iter), Bulk(chunk.Data)))
}

func bfLoadChunk(c *Call) Reply {
	iter, ok := num.ParseInt(c.Args[2])
	if !ok {
		return errBFLoadIterator
	}
	err := c.DB.BFLoadChunk(c.Args[1], iter, c.Args[3])
	if errors.Is(err, store.ErrBadChunk) {
		return errBFChunk
	}
	return filterReply(err, OK())
}
