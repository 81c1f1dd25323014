package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
)

// The parts of gopher-lua that it does not export, and without which tables can be
// neither bounded nor measured, nor upvalues kept right across a caught error.
var (
	arrayField     = mem.FieldOf[lua.LTable, []lua.LValue](&errFields, "array")
	stringsField   = mem.FieldOf[lua.LTable, map[string]lua.LValue](&errFields, "strdict")
	othersField    = mem.FieldOf[lua.LTable, map[lua.LValue]lua.LValue](&errFields, "dict")
	keysField      = mem.FieldOf[lua.LTable, []lua.LValue](&errFields, "keys")      // of both maps, deleted ones too, oldest first
	positionsField = mem.FieldOf[lua.LTable, map[lua.LValue]int](&errFields, "k2i") // in keys; may be nil while they are few

	registersField = mem.FieldOf[lua.LState, []lua.LValue](&errFields, "reg", "array")
	wantedField    = mem.FieldOf[lua.LState, int](&errFields, "currentFrame", "NRet")
	depthField     = mem.FieldOf[lua.LState, int](&errFields, "currentFrame", "Idx")
	keepOpenField  = mem.FieldOf[lua.LState, bool](&errFields, "hasErrorFunc")    // unless set, an error closes every frame's upvalues
	openField      = mem.FieldOf[lua.LState, *lua.Upvalue](&errFields, "uvcache") // outermost first
	nextOpenField  = mem.FieldOf[lua.Upvalue, *lua.Upvalue](&errFields, "next")
)

var errFields error

// Check returns an error if the program was built with a gopher-lua whose insides are not as
// expected. Nothing else here may then be used, so no package may make a table as it starts.
func Check() error {
	if errFields != nil {
		return fmt.Errorf("scripts need github.com/yuin/gopher-lua v1.1.2, and this program was built with another: %w", errFields)
	}
	return nil
}

// endOfOpen returns the link that upvalues opened from now on will hang from.
func endOfOpen(l *lua.LState) **lua.Upvalue {
	link := openField.In(l)
	for *link != nil {
		link = nextOpenField.In(*link)
	}
	return link
}

// closeFrom closes the upvalues that hang from link.
func closeFrom(link **lua.Upvalue) {
	for open := *link; open != nil; open = *nextOpenField.In(open) {
		open.Close()
	}
	*link = nil
}
