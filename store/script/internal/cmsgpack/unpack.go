package cmsgpack

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

// An unpacker keeps each unfinished table on the Lua stack, where its memory is counted.
// The limit on that stack also bounds nesting.
type unpacker struct {
	vm.Call
	rest string
}

// unpack returns up to limit values from offset on, after the offset of the next or -1.
// If both are zero it returns just the values, all of them.
func unpack(c vm.Call, limit, offset int) int {
	input := c.Text(1)
	if limit < 0 || offset < 0 {
		c.Fail("Invalid request to unpack with offset of %d and limit of %d.", offset, len(input))
	}
	if offset > len(input) {
		c.Fail("Start offset %d greater than input length %d.", offset, len(input))
	}
	u, all := unpacker{c, input[offset:]}, limit == 0 && offset == 0
	count := 0
	for ; u.rest != "" && (all || count < limit); count++ {
		c.L.Push(u.value())
	}
	if all {
		return count
	}
	next := len(input) - len(u.rest)
	if u.rest == "" {
		next = -1
	}
	c.L.Insert(vm.Int(next), c.N+1)
	return count + 1
}

func (u *unpacker) take(n uint64) (bytes string) {
	if n > uint64(len(u.rest)) {
		u.Fail("Missing bytes in input.")
	}
	bytes, u.rest = u.rest[:n], u.rest[n:]
	return bytes
}

func (u *unpacker) uint(width uint64) (n uint64) {
	for _, b := range []byte(u.take(width)) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (u *unpacker) value() lua.LValue {
	if u.Work(4); u.L.GetTop() >= vm.MaxResults {
		u.Fail("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
	}
	switch tag := u.uint(1); {
	case tag < fixMap || tag >= fixNegative:
		return vm.Int(int(int8(tag)))
	case tag < fixArray:
		return u.table(tag-fixMap, true)
	case tag < fixString:
		return u.table(tag-fixArray, false)
	case tag < tagNil:
		return u.Substring(u.take(tag - fixString))
	case tag == tagNil:
		return lua.LNil
	case tag == tagFalse || tag == tagTrue:
		return lua.LBool(tag == tagTrue)
	case tag == tagFloat32:
		return lua.LNumber(math.Float32frombits(uint32(u.uint(4))))
	case tag == tagFloat64:
		return lua.LNumber(math.Float64frombits(u.uint(8)))
	case tag-tagUint8 < 4:
		return vm.Int(int64(u.uint(1 << (tag - tagUint8))))
	case tag-tagInt8 < 4:
		width := uint64(1) << (tag - tagInt8)
		return vm.Int(int64(u.uint(width)<<(64-8*width)) >> (64 - 8*width))
	case tag-tagString8 < 3:
		return u.Substring(u.take(u.uint(1 << (tag - tagString8))))
	case tag-tagArray16 < 2:
		return u.table(u.uint(2<<(tag-tagArray16)), false)
	case tag-tagMap16 < 2:
		return u.table(u.uint(2<<(tag-tagMap16)), true)
	}
	u.Fail("Bad data format in input.")
	return nil
}

func (u *unpacker) table(n uint64, keyed bool) lua.LValue {
	t := vm.NewList(nil)
	u.L.Push(t)
	for i := range n {
		if keyed {
			u.L.Push(u.value())
			value := u.value()
			u.Set(t, u.L.Get(-1), value)
			u.L.Pop(1)
		} else {
			u.SetAt(t, int(i+1), u.value())
		}
	}
	u.L.Pop(1)
	return t
}
