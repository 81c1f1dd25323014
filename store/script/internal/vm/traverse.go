package vm

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// Next is Lua's next. Keys outside the array come in the order in which they were first set.
func (m *VM) Next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	t = contents(t)
	key, value, _ := m.scan(t, after(t, key))
	return key, value
}

// after returns the position that follows a key's.
func after(t *lua.LTable, key lua.LValue) int {
	n := len(Items(t))
	i, isIndex := index(key)
	if isIndex && i <= n {
		return i
	}
	if key.Type() == lua.LTNil {
		return 0
	}
	if position, ok := positionOf(t, key); ok {
		return n + position + 1
	}
	if !isIndex { // an index may have left with the end of the array
		Throw(lua.LString("invalid key to 'next'"))
	}
	return n
}

// scan returns the first pair at or after a position, and the position after it. The key is nil at the end.
func (m *VM) scan(t *lua.LTable, position int) (key, value lua.LValue, next int) {
	t = contents(t)
	array, keys := Items(t), *keysField.In(t)
	for ; position < len(array)+len(keys); position++ {
		if m.Work(1); position < len(array) {
			if value = array[position]; value.Type() != lua.LTNil {
				return Int(position + 1), value, position + 1
			}
		} else if key = keys[position-len(array)]; key.Type() != lua.LTNil {
			if value = t.RawGetH(key); value.Type() != lua.LTNil {
				return key, value, position + 1
			}
		}
	}
	return lua.LNil, lua.LNil, position
}

// Pairs iterates over a table that does not change meanwhile.
func (m *VM) Pairs(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		key, value, position := m.scan(t, 0)
		for key != lua.LNil && yield(key, value) {
			key, value, position = m.scan(t, position)
		}
	}
}

// Indexes returns t's highest key and the number of its keys, if all are positive whole numbers.
func (m *VM) Indexes(t *lua.LTable) (highest int64, count int, ok bool) {
	for key := range m.Pairs(t) {
		n, _ := key.(lua.LNumber)
		if n < 1 || n >= 1<<63 || lua.LNumber(int64(n)) != n {
			return 0, 0, false
		}
		highest, count = max(highest, int64(n)), count+1
	}
	return highest, count, true
}

// HasFields reports whether t may have a key that is a string.
func HasFields(t *lua.LTable) bool { return len(*stringsField.In(contents(t))) > 0 }
