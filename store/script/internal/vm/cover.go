package vm

import (
	"maps"
	"slices"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// A cover marks a metatable that scripts cannot see, as its item 1. Two kinds of table have one:
// a read-only table, which is itself empty, and a table with an index outside its array.
type cover struct {
	opaque
	contents *lua.LTable // of a read-only table
	meta     *lua.LTable // the metatable that scripts see, or nil
}

const readOnlyMessage = "Attempt to modify a readonly table"

var (
	sparseIndex = Function(func(c Call) int {
		t, key := c.Table(1), c.Arg(2)
		value := t.RawGetH(key)
		if value == lua.LNil {
			if handler := Metamethod(t, "__index"); handler.Type() == lua.LTFunction {
				value = c.Invoke(handler, t, key)
			} else if handler != lua.LNil {
				value = c.Index(handler, key)
			}
		}
		return c.Return(value)
	})
	plainSparseCover = sync.OnceValue(func() *lua.LTable { return new(cover).metatable(Fields{"__index": sparseIndex}) })

	// forwarded are the other events that gopher-lua looks up by itself.
	forwarded = []string{"__call", "__eq", "__lt", "__le", "__unm", "__add", "__sub", "__mul", "__div", "__mod", "__pow"}
)

// Table returns the fields as a table that a script may change.
func (f Fields) Table() *lua.LTable {
	t := NewList(nil)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		SetField(t, name, f[name])
	}
	return t
}

// Freeze returns a read-only table, which any machine may use.
func Freeze(f Fields) *lua.LTable { return readOnly(f.Table(), nil) }

func readOnly(contents, meta *lua.LTable) *lua.LTable {
	c := &cover{contents: contents, meta: meta}
	return &lua.LTable{Metatable: c.metatable(Fields{"__index": contents})}
}

func sparseCover(meta *lua.LTable) *lua.LTable {
	if meta == nil {
		return plainSparseCover()
	}
	events := Fields{"__index": sparseIndex}
	for _, event := range forwarded {
		events[event] = Field(meta, event)
	}
	return (&cover{meta: meta}).metatable(events)
}

func (c *cover) metatable(events Fields) *lua.LTable {
	t := events.Table()
	*arrayField.In(t) = []lua.LValue{c}
	return t
}

func coverOf(t *lua.LTable) *cover {
	if meta, ok := t.Metatable.(*lua.LTable); ok {
		if items := Items(meta); len(items) == 1 {
			c, _ := items[0].(*cover)
			return c
		}
	}
	return nil
}

// contents returns the table that holds t's pairs.
func contents(t *lua.LTable) *lua.LTable {
	if c := coverOf(t); c != nil && c.contents != nil {
		return c.contents
	}
	return t
}

func isReadOnly(t *lua.LTable) bool { return contents(t) != t }

// checkWritable raises an error if t is read-only.
func checkWritable(t *lua.LTable) {
	if isReadOnly(t) {
		Throw(lua.LString(readOnlyMessage))
	}
}

// Metatable returns t's metatable, or nil.
func Metatable(t *lua.LTable) *lua.LTable {
	if c := coverOf(t); c != nil {
		return c.meta
	}
	meta, _ := t.Metatable.(*lua.LTable)
	return meta
}

// StringMetatable returns the metatable of strings.
func (m *VM) StringMetatable() *lua.LTable { return m.library.stringVisible }

// SetMetatable sets t's metatable, or removes it if meta is nil.
func SetMetatable(t, meta *lua.LTable) {
	switch checkWritable(t); {
	case coverOf(t) != nil:
		t.Metatable = sparseCover(meta)
	case meta == nil:
		t.Metatable = lua.LNil
	default:
		t.Metatable = meta
	}
}

// Metamethod returns a table's handler for an event, or nil.
func Metamethod(v lua.LValue, event string) lua.LValue {
	if t, ok := v.(*lua.LTable); ok {
		if meta := Metatable(t); meta != nil {
			return Field(meta, event)
		}
	}
	return lua.LNil
}

// Index returns v[key], with metamethods.
func (c Call) Index(v, key lua.LValue) lua.LValue {
	c.nest()
	value := c.L.GetTable(v, key)
	c.nesting--
	return value
}
