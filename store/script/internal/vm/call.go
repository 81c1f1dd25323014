package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
)

// A Func is a library function. It pushes its results, and returns their number.
// Whatever else it leaves on the stack counts as the script's memory until it returns.
type Func func(c Call) int

// A Call is one call of a [Func]. Its methods raise Lua errors, and number arguments from 1.
type Call struct {
	*VM
	L *lua.LState
	N int // arguments
}

// Function returns f as a Lua value that any machine may use.
func Function(f Func) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int {
		return f(Call{l.Context().(pacer).m, l, l.GetTop()})
	}}
}

// Closure is [Function] for an f that keeps Lua values alive.
func Closure(f Func, kept ...lua.LValue) *lua.LFunction {
	fn := Function(f)
	for _, value := range kept {
		upvalue := new(lua.Upvalue)
		upvalue.SetValue(value)
		fn.Upvalues = append(fn.Upvalues, upvalue)
	}
	return fn
}

// Return pushes results, and returns their number.
func (c Call) Return(results ...lua.LValue) int {
	for _, result := range results {
		c.L.Push(result)
	}
	return len(results)
}

// Ignored reports whether the caller will drop all results.
func (c Call) Ignored() bool { return *wantedField.In(c.L) == 0 }

// Arg returns an argument, or nil if it is missing.
func (c Call) Arg(i int) lua.LValue {
	if i > c.N {
		return lua.LNil
	}
	return c.L.Get(i)
}

// Any returns an argument that must be there.
func (c Call) Any(i int) lua.LValue {
	c.Check(i <= c.N, i, "value expected")
	return c.L.Get(i)
}

// Text returns a string argument.
func (c Call) Text(i int) string {
	s, ok := ToString(c.Arg(i))
	if !ok {
		c.wrongType(i, "string")
	}
	return s
}

// TextOr is [Call.Text] with a default.
func (c Call) TextOr(i int, absent string) string {
	if c.Arg(i) == lua.LNil {
		return absent
	}
	return c.Text(i)
}

// Number returns a numeric argument.
func (c Call) Number(i int) float64 {
	f, ok := ToNumber(c.Arg(i))
	if !ok {
		c.wrongType(i, "number")
	}
	return f
}

// Long returns a numeric argument, truncated.
func (c Call) Long(i int) int64 { return numeral.Int64(c.Number(i)) }

// LongOr is [Call.Long] with a default.
func (c Call) LongOr(i int, absent int64) int64 {
	if c.Arg(i) == lua.LNil {
		return absent
	}
	return c.Long(i)
}

// Int is [Call.Long] cut to 32 bits, as by C.
func (c Call) Int(i int) int { return int(int32(c.Long(i))) }

// IntOr is [Call.Int] with a default.
func (c Call) IntOr(i, absent int) int { return int(int32(c.LongOr(i, int64(absent)))) }

// Table returns a table argument.
func (c Call) Table(i int) *lua.LTable {
	t, ok := c.Arg(i).(*lua.LTable)
	if !ok {
		c.wrongType(i, "table")
	}
	return t
}

// Func returns a function argument.
func (c Call) Func(i int) *lua.LFunction {
	fn, ok := c.Arg(i).(*lua.LFunction)
	if !ok {
		c.wrongType(i, "function")
	}
	return fn
}

// wrongType blames an argument for not being of the wanted type.
func (c Call) wrongType(i int, want string) {
	got := "no value"
	if i <= c.N {
		got = c.Arg(i).Type().String()
	}
	c.Blame(i, fmt.Sprintf("%s expected, got %s", want, got))
}

// Check blames an argument unless ok.
func (c Call) Check(ok bool, i int, problem string) {
	if !ok {
		c.Blame(i, problem)
	}
}

// Blame raises an error about an argument. It names the function as the caller did.
func (c Call) Blame(i int, problem string) {
	callee := c.operand(0)
	if callee.Kind == "method" {
		if i--; i == 0 {
			c.Fail("calling '%s' on bad self (%s)", callee.Name, problem)
		}
	}
	if callee.Name == "" {
		callee.Name = "?"
	}
	c.Fail("bad argument #%d to '%s' (%s)", i, callee.Name, problem)
}

// Invoke calls fn, and returns its first result.
func (c Call) Invoke(fn lua.LValue, args ...lua.LValue) lua.LValue {
	c.L.Push(fn)
	return c.InvokePushed(c.Return(args...))
}

// InvokePushed is [Call.Invoke] for a function and arguments that are on the stack.
func (c Call) InvokePushed(nargs int) lua.LValue {
	c.nest()
	c.L.Call(nargs, 1)
	c.nesting--
	result := c.L.Get(-1)
	c.L.Pop(1)
	return result
}

// nest counts a call from Go into Lua. It is a step, because fn may run no instruction.
func (c Call) nest() {
	c.Work(1)
	if c.nesting >= maxNesting {
		Throw(lua.LString("C stack overflow"))
	}
	c.nesting++
}
