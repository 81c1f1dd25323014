package vm

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every index in a table's array, and fills the gaps. Here the array grows only
// at its end. An index beyond that is kept among the other keys, where a cover finds it.
//
// It also keeps a second map, of the keys' positions, which doubles the size of a record. Here a table has
// that map only once it has many keys, so gopher-lua itself may set fields only in a constructor.

// maxSearched is how many keys a table may have without a map of their positions.
const maxSearched = 8

// NewRecord returns a table with one field.
func NewRecord(name string, value lua.LValue) *lua.LTable {
	t := NewList(nil)
	SetField(t, name, value)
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

// SetField is [VM.Set] for a string, and a table that the caller has made.
func SetField(t *lua.LTable, name string, value lua.LValue) { setHashed(t, lua.LString(name), value) }

// Set is rawset.
func (m *VM) Set(t *lua.LTable, key, value lua.LValue) {
	checkWritable(t)
	if problem := badKey(key); problem != "" {
		Throw(lua.LString(problem))
	}
	m.set(t, key, value)
}

// SetAt is [VM.Set] for an integer.
func (m *VM) SetAt(t *lua.LTable, i int, value lua.LValue) {
	if checkWritable(t); i >= 1 && i < lua.MaxArrayIndex {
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
			m.ReserveItems(n + more)
			*array = slices.Grow(*array, more)
		}
		*array, value = append(*array, value), nil
		if next := len(*array) + 1; sparse && next < lua.MaxArrayIndex {
			value = evict(t, lua.LNumber(next))
		}
	}
}

// positionOf finds a key among t's keys, even if it has been deleted.
func positionOf(t *lua.LTable, key lua.LValue) (position int, ok bool) {
	if positions := *positionsField.In(t); positions != nil {
		position, ok = positions[key]
		return position, ok
	}
	position = slices.Index(*keysField.In(t), key)
	return position, position >= 0
}

// evict removes every trace of a key that is not a string, and returns its value or Go's nil.
func evict(t *lua.LTable, key lua.LValue) lua.LValue {
	position, ok := positionOf(t, key)
	if !ok {
		return nil
	}
	others := *othersField.In(t)
	value := others[key]
	(*keysField.In(t))[position] = lua.LNil
	delete(*positionsField.In(t), key)
	delete(others, key)
	return value
}

func setHashed(t *lua.LTable, key, value lua.LValue) {
	var added bool
	if name, ok := key.(lua.LString); ok {
		added = put(stringsField.In(t), string(name), value)
	} else {
		added = put(othersField.In(t), key, value)
	}
	if added {
		enlist(t, key)
	}
}

// put reports whether it added a key.
func put[K comparable](m *map[K]lua.LValue, key K, value lua.LValue) bool {
	if value.Type() == lua.LTNil {
		delete(*m, key)
		return false
	}
	if *m == nil {
		*m = map[K]lua.LValue{}
	}
	before := len(*m)
	(*m)[key] = value
	return len(*m) > before
}

// enlist gives a new key its position.
func enlist(t *lua.LTable, key lua.LValue) {
	if _, known := positionOf(t, key); known {
		return
	}
	keys, positions := keysField.In(t), positionsField.In(t)
	if *keys == nil {
		*keys = make([]lua.LValue, 0, maxSearched/2)
	}
	*keys = append(*keys, key)
	switch {
	case len(*keys) > 16+2*(len(*stringsField.In(t))+len(*othersField.In(t))):
		forgetDeleted(t) // adding a key ends any traversal, so this is the time to
	case *positions != nil:
		(*positions)[key] = len(*keys) - 1
	case len(*keys) > maxSearched:
		*positions = make(map[lua.LValue]int, 2*len(*keys))
		for i, key := range *keys {
			(*positions)[key] = i
		}
	}
}

func forgetDeleted(t *lua.LTable) {
	fresh := NewList(Items(t))
	fresh.Metatable = t.Metatable
	for _, key := range *keysField.In(t) {
		setHashed(fresh, key, t.RawGetH(key))
	}
	*t = *fresh
}
