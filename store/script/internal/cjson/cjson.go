// Package cjson is Lua CJSON 2.1.0 as Redis has it. Settings last for one script.
package cjson

import (
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/vm"
)

// maxDepth bounds nesting, whatever the settings say.
const maxDepth = 4000

// settings hold booleans as 0 and 1.
type settings struct {
	ready bool

	encodeDepth, decodeDepth               int
	precision, keepBuffer                  int
	encodeInvalid, decodeInvalid           int
	sparseConvert, sparseRatio, sparseSafe int
	markArrays                             int
}

const asNull = 2 // a third choice for encodeInvalid

func (s *settings) init() *settings {
	if !s.ready {
		*s = settings{
			ready: true, encodeDepth: 1000, decodeDepth: 1000, precision: 14, keepBuffer: 1,
			decodeInvalid: 1, sparseRatio: 2, sparseSafe: 10,
		}
	}
	return s
}

// A method is a function of the module, given the module's settings.
type method func(c vm.Call, s *settings) int

// Library returns the module.
func Library() *lua.LTable {
	return vm.Freeze(module(func(c vm.Call) *settings { return vm.Local[settings](c.VM) }))
}

func module(settingsOf func(vm.Call) *settings) vm.Fields {
	fields := vm.Fields{
		"_NAME": lua.LString("cjson"), "_VERSION": lua.LString("2.1.0"), "null": vm.Null,
		"new": vm.Function(func(c vm.Call) int {
			c.Reserve(4 << 10)
			own := new(settings)
			return c.Return(module(func(vm.Call) *settings { return own }).Table())
		}),
	}
	for name, run := range methods {
		fields[name] = vm.Function(func(c vm.Call) int { return run(c, settingsOf(c).init()) })
	}
	return fields
}

var methods = map[string]method{
	"encode": encode,
	"decode": decode,

	"encode_max_depth":           func(c vm.Call, s *settings) int { return bounded(atMost(c, 1), 1, &s.encodeDepth, 1, math.MaxInt32) },
	"decode_max_depth":           func(c vm.Call, s *settings) int { return bounded(atMost(c, 1), 1, &s.decodeDepth, 1, math.MaxInt32) },
	"encode_number_precision":    func(c vm.Call, s *settings) int { return bounded(atMost(c, 1), 1, &s.precision, 1, 14) },
	"encode_keep_buffer":         func(c vm.Call, s *settings) int { return choice(atMost(c, 1), &s.keepBuffer, "off", "on") },
	"encode_invalid_numbers":     func(c vm.Call, s *settings) int { return choice(atMost(c, 1), &s.encodeInvalid, "off", "on", "null") },
	"decode_invalid_numbers":     func(c vm.Call, s *settings) int { return choice(atMost(c, 1), &s.decodeInvalid, "off", "on") },
	"decode_array_with_array_mt": func(c vm.Call, s *settings) int { return choice(atMost(c, 1), &s.markArrays, "off", "on") },
	"encode_sparse_array": func(c vm.Call, s *settings) int {
		return choice(atMost(c, 3), &s.sparseConvert, "off", "on") +
			bounded(c, 2, &s.sparseRatio, 0, math.MaxInt32) + bounded(c, 3, &s.sparseSafe, 0, math.MaxInt32)
	},
}

func atMost(c vm.Call, args int) vm.Call {
	c.Check(c.N <= args, args+1, "found too many arguments")
	return c
}

// bounded sets a number from an argument, if given, and pushes it.
func bounded(c vm.Call, arg int, setting *int, least, most int) int {
	n := c.IntOr(arg, *setting)
	if n < least || n > most {
		c.Blame(1, fmt.Sprintf("expected integer between %d and %d", least, most))
	}
	*setting = n
	return c.Return(vm.Int(n))
}

// choice is bounded for a first argument that is a boolean or one of the names.
func choice(c vm.Call, setting *int, names ...string) int {
	name := names[*setting]
	switch c.Arg(1) {
	case lua.LTrue:
		name = "on"
	case lua.LFalse:
		name = "off"
	default:
		name = c.TextOr(1, name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		c.Blame(1, "invalid option '"+name+"'")
	}
	if *setting = i; i == asNull {
		return c.Return(lua.LString(name))
	}
	return c.Return(lua.LBool(i == 1))
}
