package cjson

import (
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

var arrayMeta = sync.OnceValue(func() *lua.LTable { return vm.Freeze(vm.Fields{arrayMark: lua.LTrue}) })

// A decoder keeps each unfinished table on the Lua stack, where its memory is counted.
type decoder struct {
	vm.Call
	*settings
	text string
	next int // offset in text

	// The current token.
	kind  string // as errors name it: one of the constants, or what is wrong
	start int
	value lua.LValue // nil unless it is a whole value
}

func decode(c vm.Call, s *settings) int {
	c.Check(c.N == 1, 1, "expected 1 argument")
	text := c.Text(1)
	if len(text) >= 2 && (text[0] == 0 || text[1] == 0) {
		c.Fail("JSON parser does not support UTF-16 or UTF-32")
	}
	d := decoder{Call: c, settings: s, text: vm.CString(text)}
	d.scan()
	value := d.parse(1)
	d.scan()
	d.expect(endOfText, "the end")
	return c.Return(value)
}

func (d *decoder) expect(kind, description string) {
	if d.kind != kind {
		d.Fail("Expected %s but found %s at character %d", description, d.kind, d.start+1)
	}
}

// parse returns the value that starts with the current token, and stops on its last.
func (d *decoder) parse(depth int) lua.LValue {
	if d.value != nil {
		return d.value
	}
	opening := d.kind
	if opening != objectBegin {
		d.expect(arrayBegin, "value")
	}
	if depth > min(d.decodeDepth, maxDepth) {
		d.Fail("Found too many nested data structures (%d) at character %d", depth, d.next)
	}
	t := vm.NewList(nil)
	d.L.Push(t)
	if d.scan(); opening == objectBegin {
		d.object(t, depth+1)
	} else {
		d.array(t, depth+1)
	}
	d.L.Pop(1)
	return t
}

// more moves past the comma that must follow an item, unless its table closes.
func (d *decoder) more(closing, description string) bool {
	if d.scan(); d.kind == closing {
		return false
	}
	d.expect(comma, description)
	d.scan()
	return true
}

func (d *decoder) array(t *lua.LTable, depth int) {
	for i, more := 1, d.kind != arrayEnd; more; i, more = i+1, d.more(arrayEnd, "comma or array end") {
		d.SetAt(t, i, d.parse(depth))
	}
	if d.markArrays == 1 {
		vm.SetMetatable(t, arrayMeta())
	}
}

func (d *decoder) object(t *lua.LTable, depth int) {
	for more := d.kind != objectEnd; more; more = d.more(objectEnd, "comma or object end") {
		d.expect(stringToken, "object key string")
		key := d.value
		d.scan()
		d.expect(colon, "colon")
		d.scan()
		d.Set(t, key, d.parse(depth))
	}
}
