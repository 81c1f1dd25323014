// Package cmsgpack is the MessagePack module of Redis: the format without its binary and extension types.
package cmsgpack

import (
	"encoding/binary"
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// The first bytes of values. Where a type has several widths, this is the narrowest, and the others follow.
const (
	fixMap      = 0x80
	fixArray    = 0x90
	fixString   = 0xa0
	tagNil      = 0xc0
	tagFalse    = 0xc2
	tagTrue     = 0xc3
	tagFloat32  = 0xca
	tagFloat64  = 0xcb
	tagUint8    = 0xcc
	tagInt8     = 0xd0
	tagString8  = 0xd9
	tagArray16  = 0xdc
	tagMap16    = 0xde
	fixNegative = 0xe0
)

// maxPackDepth is where a table is packed as nil, which is how cycles end.
const maxPackDepth = 16

// Library returns the module.
func Library() *lua.LTable {
	return vm.Freeze(vm.Fields{
		"_NAME":        lua.LString("cmsgpack"),
		"_VERSION":     lua.LString("lua-cmsgpack 0.4.0"),
		"pack":         vm.Function(pack),
		"unpack":       vm.Function(func(c vm.Call) int { return unpack(c, 0, 0) }),
		"unpack_one":   vm.Function(func(c vm.Call) int { return unpack(c, 1, c.IntOr(2, 0)) }),
		"unpack_limit": vm.Function(func(c vm.Call) int { return unpack(c, c.Int(2), c.IntOr(3, 0)) }),
	})
}

type packer struct {
	vm.Call
	out *vm.Buffer
}

func pack(c vm.Call) int {
	c.Check(c.N > 0, 0, "MessagePack pack needs input.")
	c.Check(c.N <= vm.MaxResults/2, 0, "Too many arguments for MessagePack pack.")
	p := packer{c, c.Buffer()}
	for i := range c.N {
		p.value(c.Arg(i+1), 0)
	}
	return c.Return(p.out.Value())
}

func (p packer) value(v lua.LValue, depth int) {
	p.Work(1)
	switch v := v.(type) {
	case lua.LString:
		p.length(len(v), fixString, 32, tagString8, 1)
		p.out.Add(string(v))
	case lua.LNumber:
		p.number(float64(v))
	case lua.LBool:
		if v {
			p.out.AddBytes(tagTrue)
		} else {
			p.out.AddBytes(tagFalse)
		}
	case *lua.LTable:
		p.table(v, depth)
	default:
		p.out.AddBytes(tagNil)
	}
}

// fixed writes a tag and the low bytes of n.
func (p packer) fixed(tag byte, width int, n uint64) {
	p.out.AddBytes(tag)
	p.out.AddBytes(binary.BigEndian.AppendUint64(make([]byte, 0, 8), n)[8-width:]...)
}

// narrowest writes n, which takes so many bits, with the first of the doubling widths that holds it.
func (p packer) narrowest(tag byte, width int, n uint64, significant int) {
	for 8*width < significant {
		tag, width = tag+1, 2*width
	}
	p.fixed(tag, width, n)
}

// length writes n within the first byte if it is under limit.
func (p packer) length(n int, fix byte, limit int, tag byte, width int) {
	if n < limit {
		p.out.AddBytes(fix | byte(n))
	} else {
		p.narrowest(tag, width, uint64(n), bits.Len(uint(n)))
	}
}

func (p packer) number(f float64) {
	switch n := numeral.Int64(f); {
	case float64(n) != f && float64(float32(f)) == f:
		p.fixed(tagFloat32, 4, uint64(math.Float32bits(float32(f))))
	case float64(n) != f:
		p.fixed(tagFloat64, 8, math.Float64bits(f))
	case n >= -32 && n < 128:
		p.out.AddBytes(byte(n))
	case n > 0:
		p.narrowest(tagUint8, 1, uint64(n), bits.Len64(uint64(n)))
	default:
		p.narrowest(tagInt8, 1, uint64(n), 1+bits.Len64(uint64(^n)))
	}
}

func (p packer) table(t *lua.LTable, depth int) {
	if depth == maxPackDepth {
		p.out.AddBytes(tagNil)
		return
	}
	if highest, count, ok := p.Indexes(t); ok && highest == int64(count) {
		p.length(count, fixArray, 16, tagArray16, 2)
		for i := range count {
			p.value(vm.At(t, i+1), depth+1)
		}
		return
	}
	count := 0
	for range p.Pairs(t) {
		count++
	}
	p.length(count, fixMap, 16, tagMap16, 2)
	for key, value := range p.Pairs(t) {
		p.value(key, depth+1)
		p.value(value, depth+1)
	}
}
