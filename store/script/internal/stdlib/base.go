// Package stdlib is the part of Lua 5.1's standard library that Redis gives to scripts, and LuaBitOp.
package stdlib

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// Globals returns the library's global variables.
func Globals() vm.Fields {
	return vm.Fields{
		"_VERSION":       lua.LString("Lua 5.1"),
		"assert":         vm.Function(assert),
		"collectgarbage": vm.Function(collectGarbage),
		"error":          vm.Function(raise),
		"gcinfo":         vm.Function(func(c vm.Call) int { return c.Return(vm.Int(c.Live() >> 10)) }),
		"getmetatable":   vm.Function(getMetatable),
		"ipairs":         vm.Function(func(c vm.Call) int { return c.Return(nextItem, c.Table(1), vm.Int(0)) }),
		"load":           vm.Function(load),
		"loadstring":     vm.Function(func(c vm.Call) int { return loadChunk(c, c.Text(1), c.TextOr(2, c.Text(1))) }),
		"next":           next,
		"pairs":          vm.Function(func(c vm.Call) int { return c.Return(next, c.Table(1), lua.LNil) }),
		"pcall":          vm.Function(pcall),
		"rawequal":       vm.Function(func(c vm.Call) int { return c.Return(lua.LBool(c.Any(1) == c.Any(2))) }),
		"rawget":         vm.Function(func(c vm.Call) int { return c.Return(vm.Get(c.Table(1), c.Any(2))) }),
		"rawset":         vm.Function(rawSet),
		"select":         vm.Function(selectArgs),
		"setmetatable":   vm.Function(setMetatable),
		"tonumber":       vm.Function(toNumber),
		"tostring":       vm.Function(func(c vm.Call) int { return c.Return(ToString(c, c.Any(1))) }),
		"type":           vm.Function(func(c vm.Call) int { return c.Return(typeNames[c.Any(1).Type()]) }),
		"unpack":         vm.Function(unpack),
		"xpcall":         vm.Function(xpcall),

		"bit":       bitLibrary(),
		"coroutine": coroutineLibrary(),
		"math":      mathLibrary(),
		"os":        vm.Freeze(vm.Fields{"clock": vm.Function(clock)}),
		"string":    stringLibrary(),
		"table":     tableLibrary(),
	}
}

var typeNames = func() (names [lua.LTChannel]lua.LValue) {
	for typ := range lua.LTChannel {
		names[typ] = lua.LString(typ.String())
	}
	return names
}()

var started = time.Now()

func clock(c vm.Call) int { return c.Return(lua.LNumber(time.Since(started).Seconds())) }

var next = vm.Function(func(c vm.Call) int {
	key, value := c.Next(c.Table(1), c.Arg(2))
	if key.Type() == lua.LTNil {
		return c.Return(key)
	}
	return c.Return(key, value)
})

var nextItem = vm.Function(func(c vm.Call) int {
	i := c.Int(2) + 1
	value := vm.At(c.Table(1), i)
	if value.Type() == lua.LTNil {
		return 0
	}
	return c.Return(vm.Int(i), value)
})

// collectGarbage only measures: Go's collector serves the whole process, and is not a script's to run.
func collectGarbage(c vm.Call) int {
	switch option := c.TextOr(1, "collect"); option {
	case "count":
		return c.Return(lua.LNumber(c.Live()) / 1024)
	case "step":
		return c.Return(lua.LTrue)
	case "setpause", "setstepmul":
		return c.Return(vm.Int(200))
	case "collect", "stop", "restart":
	default:
		c.Blame(1, "invalid option '"+option+"'")
	}
	return c.Return(vm.Int(0))
}

func getMetatable(c vm.Call) int {
	switch v := c.Any(1).(type) {
	case lua.LString:
		return c.Return(c.StringMetatable())
	case *lua.LTable:
		if shown := vm.Metamethod(v, "__metatable"); shown != lua.LNil {
			return c.Return(shown)
		}
		if meta := vm.Metatable(v); meta != nil {
			return c.Return(meta)
		}
	}
	return c.Return(lua.LNil)
}

func setMetatable(c vm.Call) int {
	t := c.Table(1)
	meta, ok := c.Arg(2).(*lua.LTable)
	c.Check(ok || c.N >= 2 && c.Arg(2) == lua.LNil, 2, "nil or table expected")
	if vm.Metamethod(t, "__metatable") != lua.LNil {
		c.Fail("cannot change a protected metatable")
	}
	vm.SetMetatable(t, meta)
	return c.Return(t)
}

func rawSet(c vm.Call) int {
	c.Set(c.Table(1), c.Any(2), c.Any(3))
	return c.Return(c.Arg(1))
}

func selectArgs(c vm.Call) int {
	if s, ok := c.Arg(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return c.Return(vm.Int(c.N - 1))
	}
	i := c.Int(1)
	if i < 0 {
		i += c.N
	}
	c.Check(i >= 1, 1, "index out of range")
	return max(c.N-i, 0)
}

func toNumber(c vm.Call) int {
	base := c.IntOr(2, 10)
	if base == 10 {
		if f, ok := vm.ToNumber(c.Any(1)); ok {
			return c.Return(vm.Number(f))
		}
		return c.Return(lua.LNil)
	}
	text := strings.ToLower(strings.Trim(vm.CString(c.Text(1)), numeral.Spaces))
	c.Check(base >= 2 && base <= 36, 2, "base out of range")
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(text, "+")
	}
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return c.Return(lua.LNil)
	}
	if negative && err == nil {
		n = -n
	}
	return c.Return(lua.LNumber(n))
}

// ToString is Lua's tostring. A __tostring may give any type.
func ToString(c vm.Call, v lua.LValue) lua.LValue {
	switch v := v.(type) {
	case lua.LString:
		return v
	case lua.LNumber:
		return vm.String(numeral.Format(float64(v)))
	}
	if handler := vm.Metamethod(v, "__tostring"); handler != lua.LNil {
		return c.Invoke(handler, v)
	}
	return lua.LString(v.String())
}

func unpack(c vm.Call) int {
	t := c.Table(1)
	first, last := c.IntOr(2, 1), c.IntOr(3, t.Len())
	n := max(int64(last)-int64(first)+1, 0)
	if n+int64(c.N) > vm.MaxResults {
		c.Fail("too many results to unpack")
	}
	c.Work(int(n))
	for i := range int(n) {
		c.L.Push(vm.At(t, first+i))
	}
	return int(n)
}

func load(c vm.Call) int {
	name, reader := c.TextOr(2, "=(load)"), c.Func(1)
	source := c.Buffer()
	for before := math.MinInt; source.Len() > before; {
		before = source.Len()
		c.L.Push(reader)
		if failure := c.Protect(0); failure != nil {
			return c.Return(lua.LNil, failure.Value)
		}
		if piece := c.L.Get(c.N + 2); piece != lua.LNil && !source.AddValue(piece) {
			return c.Return(lua.LNil, lua.LString(c.Where(1)+"reader function must return a string"))
		}
		c.L.SetTop(c.N + 1)
	}
	return loadChunk(c, source.Text(), name)
}

func loadChunk(c vm.Call, source, name string) int {
	fn, err := c.Load(source, name)
	if err != nil {
		return c.Return(lua.LNil, lua.LString(err.Error()))
	}
	return c.Return(fn)
}
