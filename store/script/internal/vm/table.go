package vm

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every index in a table's array, and fills the gaps. Here the array grows only
// at its end. An index beyond that is kept among the other keys, where a cover finds it.

// NewTable returns a table with room for so many list items and string keys.
func NewTable(items, fields int) *lua.LTable { return (*lua.LState).CreateTable(nil, items, fields) }

// NewRecord returns a table with one field.
func NewRecord(name string, value lua.LValue) *lua.LTable {
	t := NewTable(0, 1)
	t.RawSetString(name, value)
	return t
}

// NewList returns a table that owns items.
func NewList(items []lua.LValue) *lua.LTable {
	t := &lua.LTable{Metatable: lua.LNil}
	*arrayField.In(t) = items
	return t
}

// Items returns t's array, which may hold nil. It is valid until t changes.
func Items(t *lua.LTable) []lua.LValue { return *arrayField.In(t) }

// index reports whether gopher-lua would look for key in an array.
func index(key lua.LValue) (int, bool) {
	n, ok := key.(lua.LNumber)
	if !ok || !(n >= 1 && n < lua.LNumber(lua.MaxArrayIndex)) {
		return 0, false
	}
	return int(n), lua.LNumber(int(n)) == n
}

// Get is rawget.
func Get(t *lua.LTable, key lua.LValue) lua.LValue {
	if i, ok := index(key); ok {
		return At(t, i)
	}
	return contents(t).RawGetH(key)
}

// At is [Get] for an integer.
func At(t *lua.LTable, i int) lua.LValue {
	if array := Items(t); uint(i-1) < uint(len(array)) {
		return array[i-1]
	}
	if value, ok := (*othersField.In(t))[lua.LNumber(i)]; ok {
		return value
	}
	return lua.LNil
}

// Field is [Get] for a string.
func Field(t *lua.LTable, name string) lua.LValue { return contents(t).RawGetString(name) }

// Set is rawset.
func (m *VM) Set(t *lua.LTable, key, value lua.LValue) {
	Writable(t)
	if problem := badKey(key); problem != "" {
		Throw(lua.LString(problem))
	}
	m.set(t, key, value)
}

// SetAt is [VM.Set] for an integer.
func (m *VM) SetAt(t *lua.LTable, i int, value lua.LValue) {
	if Writable(t); i >= 1 && i < lua.MaxArrayIndex {
		m.setIndex(t, i, value)
	} else {
		setHashed(t, lua.LNumber(i), value)
	}
}

func badKey(key lua.LValue) string {
	if n, ok := key.(lua.LNumber); ok && math.IsNaN(float64(n)) {
		return "table index is NaN"
	}
	if key.Type() == lua.LTNil {
		return "table index is nil"
	}
	return ""
}

func (m *VM) set(t *lua.LTable, key, value lua.LValue) {
	if i, ok := index(key); ok {
		m.setIndex(t, i, value)
	} else {
		setHashed(t, key, value)
	}
}

func (m *VM) setIndex(t *lua.LTable, i int, value lua.LValue) {
	array, absent := arrayField.In(t), value.Type() == lua.LTNil
	switch n := len(*array); {
	case i <= n:
		(*array)[i-1] = value
		if absent && i == n { // or # would scan the nils each time
			for n > 0 && (*array)[n-1] == lua.LNil {
				n--
			}
			*array = (*array)[:n]
		}
	case i == n+1 && !absent:
		m.push(t, value)
	default:
		if setHashed(t, lua.LNumber(i), value); !absent && coverOf(t) == nil {
			t.Metatable = sparseCover(Metatable(t))
		}
	}
}

// push extends t's array by value, and by the items that were waiting for it.
func (m *VM) push(t *lua.LTable, value lua.LValue) {
	array, sparse := arrayField.In(t), *othersField.In(t) != nil
	if sparse {
		evict(t, lua.LNumber(len(*array)+1))
	}
	for value != nil {
		if n := len(*array); n == cap(*array) {
			more := max(4, n/2)
			m.Reserve(int64(n+more) * ValueSize)
			*array = slices.Grow(*array, more)
		}
		*array, value = append(*array, value), nil
		if next := len(*array) + 1; sparse && next < lua.MaxArrayIndex {
			value = evict(t, lua.LNumber(next))
		}
	}
}

// evict removes every trace of a key that is not a string, and returns its value or Go's nil.
func evict(t *lua.LTable, key lua.LValue) lua.LValue {
	others, positions := *othersField.In(t), *positionsField.In(t)
	position, ok := positions[key]
	if !ok {
		return nil
	}
	value := others[key]
	(*keysField.In(t))[position] = lua.LNil
	delete(positions, key)
	delete(others, key)
	return value
}

func setHashed(t *lua.LTable, key, value lua.LValue) {
	if t.RawGetH(key).Type() != lua.LTNil {
		t.RawSetH(key, value)
	} else if value.Type() != lua.LTNil {
		// gopher-lua never forgets a key. Adding one ends any traversal, so that is the time to.
		if len(*keysField.In(t)) > 16+2*(len(*stringsField.In(t))+len(*othersField.In(t))) {
			forgetDeleted(t)
		}
		add(t, key, value)
	}
}

// add is RawSetH for a key that is absent, with half the allocations.
func add(t *lua.LTable, key, value lua.LValue) {
	keys, positions := keysField.In(t), positionsField.In(t)
	if *keys == nil {
		*keys, *positions = make([]lua.LValue, 0, 4), map[lua.LValue]int{}
	}
	if _, known := (*positions)[key]; !known {
		(*positions)[key], *keys = len(*keys), append(*keys, key)
	}
	if name, ok := key.(lua.LString); ok {
		put(stringsField.In(t), string(name), value)
	} else {
		put(othersField.In(t), key, value)
	}
}

func put[K comparable](m *map[K]lua.LValue, key K, value lua.LValue) {
	if *m == nil {
		*m = map[K]lua.LValue{}
	}
	(*m)[key] = value
}

func forgetDeleted(t *lua.LTable) {
	fresh := NewList(Items(t))
	fresh.Metatable = t.Metatable
	for _, key := range *keysField.In(t) {
		if value := t.RawGetH(key); value != lua.LNil {
			add(fresh, key, value)
		}
	}
	*t = *fresh
}
