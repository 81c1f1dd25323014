package stdlib

import (
	"slices"
	"sort"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

func tableLibrary() *lua.LTable {
	return vm.Freeze(vm.Fields{
		"concat":   vm.Function(concat),
		"foreach":  vm.Function(forEach),
		"foreachi": vm.Function(forEachItem),
		"getn":     vm.Function(func(c vm.Call) int { return c.Return(vm.Int(c.Table(1).Len())) }),
		"insert":   vm.Function(insert),
		"maxn":     vm.Function(maxN),
		"remove":   vm.Function(remove),
		"setn":     vm.Function(func(c vm.Call) int { c.Table(1); return c.Fail("'setn' is obsolete") }),
		"sort":     vm.Function(sortItems),
	})
}

func concat(c vm.Call) int {
	separator, t := c.TextOr(2, ""), c.Table(1)
	first, last := c.IntOr(3, 1), c.IntOr(4, t.Len())
	out := c.Buffer()
	for i := first; i <= last; i++ {
		c.Work(1)
		if item := vm.At(t, i); !out.AddValue(item) {
			c.Fail("invalid value (%v) at index %d in table for 'concat'", item.Type(), i)
		}
		if i == last {
			break
		}
		out.Add(separator)
	}
	return c.Return(out.Value())
}

func forEach(c vm.Call) int {
	t, visit := c.Table(1), c.Func(2)
	for key, value := c.Next(t, lua.LNil); key != lua.LNil; key, value = c.Next(t, key) {
		if result := c.Invoke(visit, key, value); result != lua.LNil {
			return c.Return(result)
		}
	}
	return 0
}

func forEachItem(c vm.Call) int {
	t, visit := c.Table(1), c.Func(2)
	for i := range t.Len() {
		if result := c.Invoke(visit, vm.Int(i+1), vm.At(t, i+1)); result != lua.LNil {
			return c.Return(result)
		}
	}
	return 0
}

func insert(c vm.Call) int {
	t := c.Table(1)
	end := t.Len() + 1
	position := end
	if c.N == 3 {
		position = c.Int(2)
	} else if c.N != 2 {
		c.Fail("wrong number of arguments to 'insert'")
	}
	if last := vm.At(t, end-1); position >= 1 && position < end {
		c.SetAt(t, end, last)
		c.Work(copy(vm.Items(t)[position:end], vm.Items(t)[position-1:]) / itemsPerStep)
	} else {
		for i := end; i > position; i-- {
			c.Work(1)
			c.SetAt(t, i, vm.At(t, i-1))
		}
	}
	c.SetAt(t, position, c.Arg(c.N))
	return 0
}

const itemsPerStep = 16 // that are moved together

func remove(c vm.Call) int {
	t := c.Table(1)
	n := t.Len()
	position := c.IntOr(2, n)
	if position < 1 || position > n {
		return 0
	}
	items := vm.Items(t)[position-1 : n]
	removed := items[0]
	c.Work(copy(items, items[1:]) / itemsPerStep)
	c.SetAt(t, n, lua.LNil)
	return c.Return(removed)
}

func maxN(c vm.Call) int {
	var highest lua.LNumber
	for key := range c.Pairs(c.Table(1)) {
		if n, ok := key.(lua.LNumber); ok {
			highest = max(highest, n)
		}
	}
	return c.Return(highest)
}

// sortItems works on a copy, since the order function may change the table.
func sortItems(c vm.Call) int {
	t := c.Table(1)
	less := func(a, b lua.LValue) bool {
		c.Work(1)
		return c.L.LessThan(a, b)
	}
	if c.Arg(2) != lua.LNil {
		order := c.Func(2)
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(c.Invoke(order, a, b)) }
	}
	c.ReserveItems(t.Len())
	items := slices.Clone(vm.Items(t)[:t.Len()])
	c.L.Push(vm.NewList(items))
	sort.Slice(items, func(i, j int) bool { return less(items[i], items[j]) })
	for i, item := range items {
		c.SetAt(t, i+1, item)
	}
	return 0
}
