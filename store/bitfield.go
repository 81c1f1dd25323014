package store

import (
	"strconv"

	"github.com/marrow/marrow/internal/bitmap"
	"github.com/marrow/marrow/internal/mem"
)

// BitField is an integer inside a string, highest bit first. Its methods make the operations of [DB.BitField].
type BitField struct {
	Offset int64 // in bits, up to MaxBitOffset
	Width  int   // 1 to 63 bits, or if Signed, to 64
	Signed bool
}

// Overflow says what becomes of a value that does not fit its [BitField].
type Overflow uint8

// The ways to overflow.
const (
	OverflowWrap Overflow = iota // keep its low bits
	OverflowSat                  // store the nearest value that fits
	OverflowFail                 // change nothing, and give no result
)

type bitFieldVerb uint8

const (
	bitFieldGet bitFieldVerb = iota
	bitFieldSet
	bitFieldIncrBy
)

// BitFieldOp is one step of [DB.BitField].
type BitFieldOp struct {
	field    BitField
	operand  int64
	verb     bitFieldVerb
	overflow Overflow
}

// Get reads f.
func (f BitField) Get() BitFieldOp { return BitFieldOp{field: f} }

// Set writes f, and gives its old value. As in Redis, a negative value is too high for an unsigned field.
func (f BitField) Set(value int64, overflow Overflow) BitFieldOp {
	return BitFieldOp{f, value, bitFieldSet, overflow}
}

// IncrBy adds to f, and gives its new value.
func (f BitField) IncrBy(increment int64, overflow Overflow) BitFieldOp {
	return BitFieldOp{f, increment, bitFieldIncrBy, overflow}
}

// Writes reports whether op is a Set or an IncrBy.
func (op BitFieldOp) Writes() bool { return op.verb != bitFieldGet }

func (op *BitFieldOp) check() error {
	switch f := op.field; {
	case f.Width < 1 || f.Width > 64 || f.Width == 64 && !f.Signed:
		return invalid("a bit field has 1 to 63 bits, or if signed, to 64")
	case op.overflow > OverflowFail:
		return invalid("unknown Overflow")
	}
	return checkBitOffset(op.field.Offset)
}

func (op *BitFieldOp) place() bitmap.Field {
	return bitmap.Field{Offset: op.field.Offset, Width: uint8(op.field.Width), Signed: op.field.Signed}
}

// apply runs op on a string that is long enough for what it writes.
func (op *BitFieldOp) apply(b []byte) (result Maybe[int64], changed bool) {
	f := op.place()
	old := f.Get(b)
	if op.verb == bitFieldGet {
		return Some(old), false
	}
	base := old
	if op.verb == bitFieldSet {
		base = 0
	}
	value, fits := f.Add(base, op.operand)
	switch {
	case fits:
	case op.overflow == OverflowFail:
		return result, false
	case op.overflow == OverflowWrap:
		value = f.Wrap(base + op.operand)
	case op.verb == bitFieldSet && !f.Signed:
		_, value = f.Bounds()
	}
	if f.Flip(b, old^value); op.verb == bitFieldSet {
		return Some(old), value != old
	}
	return Some(value), value != old
}

// BitField runs operations on the integers in a string, in order and as one step, and returns the
// result of each. The string is first padded with zeros to hold every field that may be written.
func (c *commands) BitField(key string, ops ...BitFieldOp) ([]Maybe[int64], error) {
	return c.bitField(key, ops, true, make([]Maybe[int64], len(ops))) // inlined, so a few results can stay on the caller's stack
}

// BitFieldRO is [DB.BitField] that refuses any operation but Get.
func (c *commands) BitFieldRO(key string, ops ...BitFieldOp) ([]Maybe[int64], error) {
	return c.bitField(key, ops, false, make([]Maybe[int64], len(ops)))
}

func (c *commands) bitField(key string, ops []BitFieldOp, mayWrite bool, results []Maybe[int64]) ([]Maybe[int64], error) {
	var length int64
	for i := range ops {
		if err := ops[i].check(); err != nil {
			return nil, err
		}
		if ops[i].Writes() {
			length = max(length, ops[i].place().End())
		}
	}
	if length > 0 && !mayWrite {
		return nil, invalid("BitFieldRO only reads")
	}
	run := func(b []byte, grown bool) (changed bool) {
		for i := range ops {
			result, wrote := ops[i].apply(b)
			results[i], changed = result, changed || wrote || grown && result.OK && ops[i].Writes()
		}
		return changed
	}
	var err error
	if length > 0 {
		k := c.cursor()
		err = k.write(key, func() error {
			return k.editText(key, "setbit", length, run, func(b []byte) { logBitFields(k.log("BITFIELD", key), ops, b) })
		})
	} else if err = c.viewText(key, func(t text) { run(t.bytes(), false) }); err != nil {
		err = ignoreMissing(err)
		run(nil, false)
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// logBitFields sets each field that may have been written to what it came to hold, which also repeats any padding.
func logBitFields(effect *unit, ops []BitFieldOp, b []byte) {
	for i := range ops {
		if f := ops[i].place(); ops[i].Writes() {
			typ := strconv.AppendInt(append(make([]byte, 0, 4), 'u'), int64(f.Width), 10)
			if f.Signed {
				typ[0] = 'i'
			}
			effect.text("SET", mem.String(typ)).integer(f.Offset).integer(f.Get(b))
		}
	}
}
