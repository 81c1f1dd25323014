package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/compile"
)

var helpers = compile.Helpers{
	Concat:    Function(concat),
	Length:    Function(length),
	Store:     Function(store),
	SetGlobal: Function(func(c Call) int { return c.Fail(readOnlyMessage) }),
	Record:    Function(record),
	HoldKey:   Function(holdKey),
	PlaceKeys: Function(placeKeys),
	Extend:    Function(extend),
	ForBound:  Function(forBound),
	Pass:      Function(func(c Call) int { return c.N }),
	PackArg:   Function(packArg),
}

// maxHandlers bounds a chain of __newindex tables.
const maxHandlers = 100

func store(c Call) int {
	target, key, value := c.L.Get(1), c.L.Get(2), c.L.Get(3)
	for range maxHandlers {
		t, ok := target.(*lua.LTable)
		if !ok {
			return c.refuse("index", 0, target)
		}
		if t.Metatable != lua.LNil {
			if isReadOnly(t) {
				return c.Fail(readOnlyMessage)
			}
			target = Metamethod(t, "__newindex")
		}
		if t.Metatable == lua.LNil || target == lua.LNil || Get(t, key) != lua.LNil {
			if problem := badKey(key); problem != "" {
				return c.Fail("%s", problem)
			}
			c.set(t, key, value)
			return 0
		}
		if target.Type() == lua.LTFunction {
			c.Invoke(target, t, key, value)
			return 0
		}
	}
	return c.Fail("loop in settable")
}

func record(c Call) int {
	t := NewList(nil)
	*keysField.In(t) = make([]lua.LValue, 0, c.N/2)
	for i := 1; i < c.N; i += 2 {
		setHashed(t, c.L.Get(i), c.L.Get(i+1))
	}
	return c.Return(t)
}

// A heldKey is an index that gopher-lua does not take for one, and so does not fill an array up to.
type heldKey struct {
	opaque
	index int
}

func holdKey(c Call) int {
	if i, ok := index(c.Arg(1)); ok {
		c.L.Push(heldKey{index: i})
	}
	return 1
}

func placeKeys(c Call) int {
	t := c.Table(1)
	listed := len(*arrayField.In(t))
	for _, key := range slices.Clone(*keysField.In(t)) {
		if held, ok := key.(heldKey); ok {
			if value := evict(t, key); held.index > listed {
				c.setIndex(t, held.index, value)
			}
		}
	}
	return 1
}

func extend(c Call) int {
	return c.Return(c.appendArgs(c.Table(1), 2))
}

func packArg(c Call) int {
	t := c.appendArgs(NewList(nil), 1)
	SetField(t, "n", Int(c.N))
	return c.Return(t)
}

// appendArgs adds the arguments from first on to the end of t's array, nil ones too.
func (c Call) appendArgs(t *lua.LTable, first int) *lua.LTable {
	array := arrayField.In(t)
	c.ReserveItems(c.N)
	*array = slices.Grow(*array, c.N-first+1)
	for i := first; i <= c.N; i++ {
		*array = append(*array, c.L.Get(i))
	}
	return t
}

func forBound(c Call) int {
	bound := c.Arg(1)
	if bound.Type() == lua.LTNumber {
		return c.Return(bound)
	}
	f, ok := ToNumber(bound)
	if !ok {
		c.Fail("'for' %s must be a number", c.Text(2))
	}
	return c.Return(lua.LNumber(f))
}
