package stdlib

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/script/internal/vm"
)

func stringLibrary() *lua.LTable {
	return vm.Freeze(vm.Fields{
		"byte":    vm.Function(toBytes),
		"char":    vm.Function(fromBytes),
		"dump":    vm.Function(dump),
		"find":    vm.Function(find),
		"format":  vm.Function(format),
		"gfind":   vm.Function(gmatch),
		"gmatch":  vm.Function(gmatch),
		"gsub":    vm.Function(gsub),
		"len":     vm.Function(func(c vm.Call) int { return c.Return(vm.Int(len(c.Text(1)))) }),
		"lower":   transform(func(b []byte) { switchCase(b, 'A') }),
		"match":   vm.Function(match),
		"rep":     vm.Function(repeat),
		"reverse": transform(slices.Reverse),
		"sub":     vm.Function(func(c vm.Call) int { return c.Return(c.Substring(slice(c.Text(1), c.Long(2), c.LongOr(3, -1)))) }),
		"upper":   transform(func(b []byte) { switchCase(b, 'a') }),
	})
}

// position turns a negative position, which counts from the end, into one from the start.
func position(i int64, s string) int64 {
	if i < 0 {
		return max(i+int64(len(s))+1, 0)
	}
	return i
}

func slice(s string, first, last int64) string {
	first, last = max(position(first, s), 1), min(position(last, s), int64(len(s)))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func toBytes(c vm.Call) int {
	s := c.Text(1)
	first := position(c.LongOr(2, 1), s)
	s = slice(s, first, c.LongOr(3, first))
	if len(s)+c.N > vm.MaxResults {
		c.Fail("stack overflow (string slice too long)")
	}
	c.Work(len(s))
	for i := range len(s) {
		c.L.Push(vm.Int(int(s[i])))
	}
	return len(s)
}

func fromBytes(c vm.Call) int {
	out := c.Buffer()
	for i := 1; i <= c.N; i++ {
		code := c.Int(i)
		c.Check(code == int(byte(code)), i, "invalid value")
		out.AddBytes(byte(code))
	}
	return c.Return(out.Value())
}

// dump gives only the signature of bytecode, since none can be loaded.
func dump(c vm.Call) int {
	if c.Func(1).IsG {
		c.Fail("unable to dump given function")
	}
	return c.Return(lua.LString("\x1bLuaQ"))
}

func transform(edit func([]byte)) lua.LValue {
	return vm.Function(func(c vm.Call) int {
		c.Reserve(int64(len(c.Text(1))))
		b := []byte(c.Text(1))
		edit(b)
		return c.Return(vm.String(mem.String(b)))
	})
}

// switchCase changes the letters of the alphabet that starts with a.
func switchCase(b []byte, a byte) {
	for i, letter := range b {
		if letter-a < 26 {
			b[i] ^= 'a' ^ 'A'
		}
	}
}

func repeat(c vm.Call) int {
	s, n := c.Text(1), max(c.Int(2), 0)
	c.Reserve(int64(len(s)) * int64(n))
	return c.Return(vm.String(strings.Repeat(s, n)))
}
