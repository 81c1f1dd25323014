package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/script/internal/numeral"
)

const doArithmetic = "perform arithmetic on"

// primitiveMeta returns a hidden metatable for values that are not tables. Through it, strings
// are converted to numbers by Lua's rules, and a misused value gets Lua's error.
func primitiveMeta() *lua.LTable {
	refuse := func(action string) lua.LValue {
		return Function(func(c Call) int { return c.refuse(action, 0, c.Arg(1)) })
	}
	return Fields{
		"__index": refuse("index"), "__call": refuse("call"), "__len": Function(length),
		"__add": arithmetic("__add", func(a, b float64) float64 { return a + b }),
		"__sub": arithmetic("__sub", func(a, b float64) float64 { return a - b }),
		"__mul": arithmetic("__mul", func(a, b float64) float64 { return a * b }),
		"__div": arithmetic("__div", func(a, b float64) float64 { return a / b }),
		"__mod": arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }),
		"__pow": arithmetic("__pow", math.Pow),
		"__unm": arithmetic("__unm", func(a, _ float64) float64 { return -a }),
	}.Table()
}

// refuse raises the error for an operand of the wrong type.
func (c Call) refuse(action string, operand int, v lua.LValue) int {
	source := c.operand(operand)
	if source.Kind == "method" && action == "index" {
		source = c.operand(1)
	}
	return c.Fail("%s", misuse(action, source, v.Type()))
}

func arithmetic(event string, apply func(a, b float64) float64) lua.LValue {
	return Function(func(c Call) int {
		left, right := c.Arg(1), c.Arg(c.N)
		a, leftOK := ToNumber(left)
		b, rightOK := ToNumber(right)
		if leftOK && rightOK {
			return c.Return(lua.LNumber(apply(a, b)))
		}
		if handler := Metamethod(right, event); handler != lua.LNil {
			return c.Return(c.Invoke(handler, left, right))
		}
		if leftOK {
			return c.refuse(doArithmetic, 1, right)
		}
		return c.refuse(doArithmetic, 0, left)
	})
}

func length(c Call) int {
	switch v := c.Arg(1).(type) {
	case lua.LString:
		return c.Return(Int(len(v)))
	case *lua.LTable:
		return c.Return(Int(v.Len()))
	}
	return c.refuse("get length of", 0, c.Arg(1))
}

// concat joins its arguments from the right, as many at a time as are strings or numbers.
func concat(c Call) int {
	for last := c.N; last > 1; {
		first, size := last+1, int64(0)
		for ; first > 1 && lua.LVCanConvToString(c.L.Get(first-1)); first-- {
			if s, ok := c.L.Get(first - 1).(lua.LString); ok {
				size += int64(len(s))
			} else {
				size += maxNumberLen
			}
		}
		if first < last {
			c.L.Replace(first, c.join(first, last, size))
			last = first
		} else {
			last--
			c.L.Replace(last, c.concatByHandler(last))
		}
	}
	return c.Return(c.L.Get(1))
}

func (c Call) join(first, last int, size int64) lua.LValue {
	c.Reserve(size)
	joined := make([]byte, 0, size)
	for i := first; i <= last; i++ {
		switch v := c.L.Get(i).(type) {
		case lua.LString:
			joined = append(joined, v...)
		case lua.LNumber:
			joined = numeral.Append(joined, float64(v))
		}
	}
	return String(mem.String(joined))
}

// concatByHandler joins argument i and the next.
func (c Call) concatByHandler(i int) lua.LValue {
	left, right := c.L.Get(i), c.L.Get(i+1)
	handler := Metamethod(left, "__concat")
	if handler == lua.LNil {
		handler = Metamethod(right, "__concat")
	}
	if handler == lua.LNil {
		if lua.LVCanConvToString(left) {
			c.refuse("concatenate", i, right)
		}
		c.refuse("concatenate", i-1, left)
	}
	return c.Invoke(handler, left, right)
}
