package stdlib

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

func bitLibrary() *lua.LTable {
	unary := func(f func(x uint32) uint32) lua.LValue {
		return vm.Function(func(c vm.Call) int { return c.Return(vm.Int(int32(f(word(c, 1))))) })
	}
	shift := func(f func(x uint32, n int) uint32) lua.LValue {
		return vm.Function(func(c vm.Call) int { return c.Return(vm.Int(int32(f(word(c, 1), int(word(c, 2)&31))))) })
	}
	return vm.Freeze(vm.Fields{
		"tobit":   unary(func(x uint32) uint32 { return x }),
		"bnot":    unary(func(x uint32) uint32 { return ^x }),
		"bswap":   unary(bits.ReverseBytes32),
		"band":    fold(func(x, y uint32) uint32 { return x & y }),
		"bor":     fold(func(x, y uint32) uint32 { return x | y }),
		"bxor":    fold(func(x, y uint32) uint32 { return x ^ y }),
		"lshift":  shift(func(x uint32, n int) uint32 { return x << n }),
		"rshift":  shift(func(x uint32, n int) uint32 { return x >> n }),
		"arshift": shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
		"rol":     shift(bits.RotateLeft32),
		"ror":     shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
		"tohex":   vm.Function(toHex),
	})
}

// word rounds an argument to its low 32 bits: the sum's last place is worth one.
func word(c vm.Call, i int) uint32 { return uint32(math.Float64bits(c.Number(i) + 3<<51)) }

func fold(f func(x, y uint32) uint32) lua.LValue {
	return vm.Function(func(c vm.Call) int {
		x := word(c, 1)
		for i := c.N; i > 1; i-- {
			x = f(x, word(c, i))
		}
		return c.Return(vm.Int(int32(x)))
	})
}

func toHex(c vm.Call) int {
	text, digits := fmt.Sprintf("%08x", word(c, 1)), int64(8)
	if c.N > 1 {
		digits = int64(int32(word(c, 2)))
	}
	if digits < 0 {
		text, digits = strings.ToUpper(text), -digits
	}
	return c.Return(vm.String(text[max(8-digits, 0):]))
}
