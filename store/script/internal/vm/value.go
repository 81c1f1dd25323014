package vm

import (
	"hash/maphash"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
)

// opaque makes a Go type a Lua value of type userdata.
type opaque struct{}

func (opaque) String() string       { return "userdata: (nil)" }
func (opaque) Type() lua.LValueType { return lua.LTUserData }

// Null is the only userdata that a script can see: C's null pointer.
var Null lua.LValue = opaque{}

// Boxing these again would allocate.
var letters, smallNumbers = func() (letters [256]lua.LValue, numbers [1024]lua.LValue) {
	for i := range letters {
		letters[i] = lua.LString([]byte{byte(i)})
	}
	for i := range numbers {
		numbers[i] = lua.LNumber(i)
	}
	return letters, numbers
}()

// String returns s as a Lua value.
func String(s string) lua.LValue {
	if len(s) == 1 {
		return letters[s[0]]
	}
	return lua.LString(s)
}

// Int returns n as a Lua value.
func Int[N int | int32 | int64](n N) lua.LValue {
	if uint64(n) < uint64(len(smallNumbers)) {
		return smallNumbers[n]
	}
	return lua.LNumber(n)
}

// Number returns f as a Lua value.
func Number(f float64) lua.LValue {
	if f >= 1 && f < float64(len(smallNumbers)) && float64(int(f)) == f {
		return smallNumbers[int(f)]
	}
	return lua.LNumber(f)
}

// Substring returns a copy of part of a string, which then keeps no more alive than is counted.
func (m *VM) Substring(s string) lua.LValue {
	if len(s) > 1 {
		m.Reserve(int64(len(s)))
		s = strings.Clone(s)
	}
	return String(s)
}

// names remembers short strings that are likely to come again, as Lua does all of its own.
type names [128]lua.LValue

var nameSeed = maphash.MakeSeed()

// Name is [VM.Substring] for a string such as a key of a record. One that it has seen lately takes no allocation.
func (m *VM) Name(s string) lua.LValue {
	const longest = 32
	if len(s) > longest {
		return m.Substring(s)
	}
	known := &m.names[maphash.String(nameSeed, s)%uint64(len(m.names))]
	if text, ok := (*known).(lua.LString); !ok || string(text) != s {
		*known = m.Substring(s)
	}
	return *known
}

// ToString converts a string or a number.
func ToString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return numeral.Format(float64(v)), true
	}
	return "", false
}

// ToNumber converts a number, or a string that spells one.
func ToNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return numeral.Parse(string(v))
	}
	return 0, false
}

// CString returns what C sees of s: the part before its first zero byte.
func CString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}
