package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

func assert(c vm.Call) int {
	if lua.LVIsFalse(c.Any(1)) {
		c.Fail("%s", vm.CString(c.TextOr(2, "assertion failed!")))
	}
	return c.N
}

func raise(c vm.Call) int {
	level := c.IntOr(2, 1)
	if message, ok := vm.ToString(c.Arg(1)); ok && level > 0 {
		c.Reserve(int64(len(message)))
		vm.Throw(lua.LString(c.Where(level) + message))
	}
	return vm.Throw(c.Arg(1))
}

// pcall is Redis's, which gives the message of an error table in place of the table.
func pcall(c vm.Call) int {
	c.Any(1)
	failure := c.Protect(c.N - 1)
	if failure == nil {
		return succeed(c)
	}
	if t, ok := failure.Value.(*lua.LTable); ok {
		if message := vm.Field(t, "err"); lua.LVCanConvToString(message) {
			return c.Return(lua.LFalse, message)
		}
	}
	return c.Return(lua.LFalse, failure.Value)
}

// succeed returns true and everything on the stack.
func succeed(c vm.Call) int {
	c.L.Insert(lua.LTrue, 1)
	return c.L.GetTop()
}

// xpcall runs the handler after unwinding, which only a debug library could tell.
func xpcall(c vm.Call) int {
	handler := c.Any(2)
	c.L.SetTop(1)
	c.L.Insert(handler, 1)
	failure := c.Protect(0)
	if failure == nil {
		c.L.Remove(1)
		return succeed(c)
	}
	c.L.Push(failure.Value)
	if handler.Type() != lua.LTFunction || c.Protect(1) != nil {
		return c.Return(lua.LFalse, lua.LString("error in error handling"))
	}
	return c.Return(lua.LFalse, c.L.Get(1))
}

func coroutineLibrary() *lua.LTable {
	return vm.Freeze(vm.Fields{
		"create":  vm.Function(func(c vm.Call) int { return c.Return(create(c)) }),
		"resume":  vm.Function(resume),
		"running": vm.Function(running),
		"status":  vm.Function(func(c vm.Call) int { return c.Return(lua.LString(coroutine(c).Status())) }),
		"wrap":    vm.Function(wrap),
		"yield":   vm.Function(vm.Call.Yield),
	})
}

func create(c vm.Call) *vm.Coroutine {
	body, ok := c.Arg(1).(*lua.LFunction)
	c.Check(ok && !body.IsG, 1, "Lua function expected")
	return vm.NewCoroutine(body)
}

func coroutine(c vm.Call) *vm.Coroutine {
	co, ok := c.Arg(1).(*vm.Coroutine)
	c.Check(ok, 1, "coroutine expected")
	return co
}

func resume(c vm.Call) int {
	results, failure := c.Resume(coroutine(c), c.N-1)
	if failure != nil {
		return c.Return(lua.LFalse, failure)
	}
	c.L.Replace(1, lua.LTrue)
	return 1 + results
}

func running(c vm.Call) int {
	if co := c.Running(); co != nil {
		return c.Return(co)
	}
	return c.Return(lua.LNil)
}

func wrap(c vm.Call) int {
	co := create(c)
	return c.Return(vm.Closure(func(c vm.Call) int {
		results, failure := c.Resume(co, c.N)
		if failure == nil {
			return results
		}
		if message, ok := vm.ToString(failure); ok {
			c.Fail("%s", message)
		}
		return vm.Throw(failure)
	}, co))
}
