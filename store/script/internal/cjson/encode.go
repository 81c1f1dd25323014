package cjson

import (
	"fmt"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// arrayMark is the field of a metatable that makes its table an array, even when empty.
const arrayMark = "__is_cjson_array"

var escapes = func() (table [256]string) {
	for b := range byte(' ') {
		table[b] = fmt.Sprintf(`\u%04x`, b)
	}
	table[0x7f] = `\u007f`
	for i, b := range []byte(escaped) {
		table[b] = `\` + escapeLetters[i:i+1]
	}
	return table
}()

const escaped, escapeLetters = "\"\\/\b\f\n\r\t", `"\/bfnrt`

type encoder struct {
	vm.Call
	*settings
	out *vm.Buffer
}

func encode(c vm.Call, s *settings) int {
	c.Check(c.N == 1, 1, "expected 1 argument")
	e := encoder{c, s, c.Buffer()}
	e.out.Grow(128)
	e.value(c.Arg(1), 1)
	return c.Return(e.out.Value())
}

func (e *encoder) refuse(v lua.LValue, reason string) {
	e.Fail("Cannot serialise %v: %s", v.Type(), reason)
}

func (e *encoder) value(v lua.LValue, depth int) {
	e.Work(1)
	switch v := v.(type) {
	case lua.LString:
		e.string(string(v))
	case lua.LNumber:
		e.number(v)
	case lua.LBool:
		e.out.Add(v.String())
	case *lua.LTable:
		if depth > min(e.encodeDepth, maxDepth) {
			e.Fail("Cannot serialise, excessive nesting (%d)", depth)
		}
		if n, ok := e.arrayLength(v); ok {
			e.array(v, n, depth+1)
		} else {
			e.object(v, depth+1)
		}
	default:
		if v != lua.LNil && v != vm.Null {
			e.refuse(v, "type not supported")
		}
		e.out.Add("null")
	}
}

func (e *encoder) string(s string) {
	e.out.AddBytes('"')
	copied := 0
	for i := range len(s) {
		if escape := escapes[s[i]]; escape != "" {
			e.out.Add(s[copied:i])
			e.out.Add(escape)
			copied = i + 1
		}
	}
	e.out.Add(s[copied:])
	e.out.AddBytes('"')
}

func (e *encoder) number(n lua.LNumber) {
	name, special := numeral.Special(float64(n))
	switch {
	case !special && e.precision == numeral.Digits:
		e.out.AddBytes(numeral.Append(make([]byte, 0, 32), float64(n))...)
	case !special:
		e.out.Add(strconv.FormatFloat(float64(n), 'g', e.precision, 64))
	case e.encodeInvalid == 0:
		e.refuse(n, "must not be NaN or Inf")
	case e.encodeInvalid == asNull:
		e.out.Add("null")
	case math.IsNaN(float64(n)):
		e.out.Add("nan")
	default:
		e.out.Add(name)
	}
}

// arrayLength reports whether t is written as an array, and of how many items.
func (e *encoder) arrayLength(t *lua.LTable) (int, bool) {
	if lua.LVAsBool(vm.Metamethod(t, arrayMark)) {
		return t.Len(), true
	}
	highest, count, ok := e.Indexes(t)
	if !ok || count == 0 || highest > math.MaxInt32 {
		return 0, false
	}
	if e.sparseRatio > 0 && highest > int64(count)*int64(e.sparseRatio) && highest > int64(e.sparseSafe) {
		if e.sparseConvert == 0 {
			e.refuse(t, "excessively sparse array")
		}
		return 0, false
	}
	return int(highest), true
}

func (e *encoder) array(t *lua.LTable, n, depth int) {
	e.out.AddBytes('[')
	for i := range n {
		if i > 0 {
			e.out.AddBytes(',')
		}
		e.value(vm.At(t, i+1), depth)
	}
	e.out.AddBytes(']')
}

func (e *encoder) object(t *lua.LTable, depth int) {
	e.out.AddBytes('{')
	separator := ""
	for key, value := range e.Pairs(t) {
		e.out.Add(separator)
		separator = ","
		switch key := key.(type) {
		case lua.LString:
			e.string(string(key))
		case lua.LNumber:
			e.out.AddBytes('"')
			e.number(key)
			e.out.AddBytes('"')
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.out.AddBytes(':')
		e.value(value, depth)
	}
	e.out.AddBytes('}')
}
