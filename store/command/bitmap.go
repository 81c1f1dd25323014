package command

import (
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var bitmapCommands = []Spec{
	{Name: "bitcount", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), unary: bitCountAll, Run: bitCount},
	{Name: "bitfield", Arity: -2, Flags: Write | DenyOOM, Keys: oneKey(modifies | KeyVariable), Run: bitField},
	{Name: "bitfield_ro", Arity: -2, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: bitField},
	{Name: "bitop", Arity: -4, Flags: Write | DenyOOM, Run: bitOp,
		Keys: []KeySpec{{Access: overwrites, First: 2}, {Access: reads, First: 3, Last: -1}}},
	{Name: "bitpos", Arity: -3, Flags: ReadOnly, Keys: oneKey(reads), binary: bitPosAll, Run: bitPos},
	{Name: "getbit", Arity: 3, Flags: ReadOnly | Fast, Keys: oneKey(reads), binary: getBit},
	{Name: "setbit", Arity: 4, Flags: Write | DenyOOM, Keys: oneKey(modifies), ternary: setBit},
}

var (
	errBitOffset   = Errorf("ERR bit offset is not an integer or out of range")
	errBitValue    = Errorf("ERR bit is not an integer or out of range")
	errBitArgument = Errorf("ERR The bit argument must be 1 or 0.")
	errBitOpNot    = Errorf("ERR BITOP NOT must be called with a single source key.")
)

func bitOffset(text string) (int64, bool) {
	offset, ok := num.ParseInt(text)
	return offset, ok && offset >= 0 && offset <= store.MaxBitOffset
}

func getBit(db *store.DB, key, at string) Reply {
	offset, ok := bitOffset(at)
	if !ok {
		return errBitOffset
	}
	return integer(db.GetBit(key, offset))
}

func setBit(db *store.DB, key, at, bit string) Reply {
	offset, ok := bitOffset(at)
	switch {
	case !ok:
		return errBitOffset
	case bit != "0" && bit != "1":
		return errBitValue
	}
	return integer(db.SetBit(key, offset, int(bit[0]-'0')))
}

// bitUnit reads an optional last argument.
func (p *parser) bitUnit() store.BitUnit {
	if p.word("BIT") {
		return store.BitUnitBit
	}
	p.require(!p.more() || p.word("BYTE"), errSyntax)
	return ""
}

func bitCountAll(db *store.DB, key string) Reply { return integer(db.BitCount(key, nil)) }

func bitCount(c *Call) Reply {
	if len(c.Args) != 4 && len(c.Args) != 5 {
		return errSyntax
	}
	p := c.parse(2)
	part := store.BitCount{Start: p.int(), End: p.int(), Unit: p.bitUnit()}
	if p.failed() {
		return p.err
	}
	return integer(c.DB.BitCount(c.Args[1], &part))
}

func bitPosAll(db *store.DB, key, text string) Reply {
	switch bit, ok := num.ParseInt(text); {
	case !ok:
		return errNotInteger
	case bit != 0 && bit != 1:
		return errBitArgument
	default:
		return integer(db.BitPos(key, bit))
	}
}

func bitPos(c *Call) Reply {
	p := c.parse(2)
	bit := p.int()
	p.require(bit == 0 || bit == 1, errBitArgument)
	p.require(len(p.rest) <= 3, errSyntax)
	start := p.int()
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
