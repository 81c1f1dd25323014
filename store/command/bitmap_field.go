package command

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

var (
	errBitFieldType     = Errorf("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	errBitFieldOverflow = Errorf("ERR Invalid OVERFLOW type specified")
	errBitFieldReadOnly = Errorf("ERR BITFIELD_RO only supports the GET subcommand")
)

func bitField(c *Call) Reply {
	p := c.parse(2)
	ops, overflow := make([]store.BitFieldOp, 0, 8), store.OverflowWrap
	for p.more() {
		switch {
		case p.option("GET", 2):
			ops = append(ops, p.bitField().Get())
		case p.option("SET", 3):
			ops = append(ops, p.bitField().Set(p.int(), overflow))
		case p.option("INCRBY", 3):
			ops = append(ops, p.bitField().IncrBy(p.int(), overflow))
		case p.option("OVERFLOW", 1):
			overflow = p.overflow()
		default:
			p.fail(errSyntax)
		}
	}
	p.require(c.Spec.Flags&Write != 0 || !slices.ContainsFunc(ops, store.BitFieldOp.Writes), errBitFieldReadOnly)
	if p.failed() {
		return p.err
	}
	return bitFieldArray.unless(c.DB.BitField(c.Args[1], ops...))
}

var bitFieldArray = arrays(func(value store.Maybe[int64]) Reply {
	if !value.OK {
		return Null()
	}
	return Int(value.Value)
})

// bitField reads a type, such as u8, and an offset, which after a # counts fields of that type.
func (p *parser) bitField() store.BitField {
	digits, signed := strings.CutPrefix(p.next(), "i")
	known := signed
	if !signed {
		digits, known = strings.CutPrefix(digits, "u")
	}
	width, ok := num.ParseInt(digits)
	p.require(known && ok && width >= 1 && width <= 63+oneIf(signed), errBitFieldType)

	digits, inFields := strings.CutPrefix(p.next(), "#")
	offset, ok := bitOffset(digits)
	if inFields {
		offset *= width
	}
	p.require(ok && offset <= store.MaxBitOffset, errBitOffset)
	return store.BitField{Offset: offset, Width: int(width), Signed: signed}
}

func (p *parser) overflow() store.Overflow {
	switch {
	case p.word("SAT"):
		return store.OverflowSat
	case p.word("FAIL"):
		return store.OverflowFail
	}
	p.require(p.word("WRAP"), errBitFieldOverflow)
	return store.OverflowWrap
}
