package command

import (
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var bitmapCommands = []Spec{
	{Name: "bitcount", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), Run: bitCount},
	{Name: "bitfield", Arity: -2, Flags: Write | DenyOOM, Keys: oneKey(modifies | KeyVariable), Run: bitField},
	{Name: "bitfield_ro", Arity: -2, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: bitField},
	{Name: "bitop", Arity: -4, Flags: Write | DenyOOM, Run: bitOp,
		Keys: []KeySpec{{Access: overwrites, First: 2}, {Access: reads, First: 3, Last: -1}}},
	{Name: "bitpos", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), Run: bitPos},
	{Name: "getbit", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: getBit},
	{Name: "setbit", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(modifies), Run: setBit},
}

var (
	errBitOffset   = Errorf("ERR bit offset is not an integer or out of range")
	errBitValue    = Errorf("ERR bit is not an integer or out of range")
	errBitArgument = Errorf("ERR The bit argument must be 1 or 0.")
	errBitOpNot    = Errorf("ERR BITOP NOT must be called with a single source key.")
)

func getBit(db *store.DB, key, at string) Reply {
	offset, ok := num.ParseInt(at)
	if !ok || offset < 0 || offset > store.MaxBitOffset {
		return errBitOffset
	}
	return integer(db.GetBit(key, offset))
}

func setBit(c *Call) Reply {
	p := c.parse(2)
	offset, bit := p.intIn(0, store.MaxBitOffset, errBitOffset), p.intIn(0, 1, errBitValue)
	if p.failed() {
		return p.err
	}
	return integer(c.DB.SetBit(c.Args[1], offset, int(bit)))
}

// bitUnit reads an optional last argument.
func (p *parser) bitUnit() store.BitUnit {
	if p.word("BIT") {
		return store.BitUnitBit
	}
	p.require(!p.more() || p.word("BYTE"), errSyntax)
	return ""
}

func bitCount(c *Call) Reply {
	switch len(c.Args) {
	case 2:
		return integer(c.DB.BitCount(c.Args[1], nil))
	case 4, 5:
		p := c.parse(2)
		part := store.BitCount{Start: p.int(), End: p.int(), Unit: p.bitUnit()}
		if p.failed() {
			return p.err
		}
		return integer(c.DB.BitCount(c.Args[1], &part))
	}
	return errSyntax
}

func bitPos(c *Call) Reply {
	p := c.parse(2)
	bit, start := p.int(), int64(0)
	p.require(bit == 0 || bit == 1, errBitArgument)
	p.require(len(p.rest) <= 3, errSyntax)
	if p.more() {
		start = p.int()
	}
	if p.failed() {
		return p.err
	} else if !p.more() {
		return integer(c.DB.BitPos(c.Args[1], bit, start))
	}
	last := c.parse(5) // Redis reads the unit before the end
	unit := last.bitUnit()
	p.require(!last.failed(), last.err)
	end := p.int()
	if p.failed() {
		return p.err
	}
	return integer(c.DB.BitPosSpan(c.Args[1], bit, start, end, unit))
}

var bitOps = [...]struct {
	name    string
	sources int // at least
	run     func(*store.DB, string, ...string) (int64, error)
}{
	{"AND", 1, (*store.DB).BitOpAnd}, {"OR", 1, (*store.DB).BitOpOr}, {"XOR", 1, (*store.DB).BitOpXor}, {"ONE", 1, (*store.DB).BitOpOne},
	{"DIFF", 2, (*store.DB).BitOpDiff}, {"DIFF1", 2, (*store.DB).BitOpDiff1}, {"ANDOR", 2, (*store.DB).BitOpAndOr},
}

func bitOp(c *Call) Reply {
	name, destination, sources := c.Args[1], c.Args[2], c.Args[3:]
	if is(name, "NOT") {
		if len(sources) > 1 {
			return errBitOpNot
		}
		return integer(c.DB.BitOpNot(destination, sources[0]))
	}
	for _, op := range &bitOps {
		switch {
		case !is(name, op.name):
		case len(sources) < op.sources:
			return Errorf("ERR BITOP %s must be called with at least two source keys.", op.name)
		default:
			return integer(op.run(c.DB, destination, sources...))
		}
	}
	return errSyntax
}
