package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
)

// The parts of gopher-lua that it does not export, and without which tables can be
// neither bounded nor measured, nor upvalues kept right across a caught error.
var (
	arrayField     = mem.FieldOf[lua.LTable, []lua.LValue]("array")
	stringsField   = mem.FieldOf[lua.LTable, map[string]lua.LValue]("strdict")
	othersField    = mem.FieldOf[lua.LTable, map[lua.LValue]lua.LValue]("dict")
	keysField      = mem.FieldOf[lua.LTable, []lua.LValue]("keys") // of both maps, deleted ones too, oldest first
	positionsField = mem.FieldOf[lua.LTable, map[lua.LValue]int]("k2i")

	registersField = mem.FieldOf[lua.LState, []lua.LValue]("reg", "array")
	wantedField    = mem.FieldOf[lua.LState, int]("currentFrame", "NRet")
	depthField     = mem.FieldOf[lua.LState, int]("currentFrame", "Idx")
	keepOpenField  = mem.FieldOf[lua.LState, bool]("hasErrorFunc")    // unless set, an error closes every frame's upvalues
	openField      = mem.FieldOf[lua.LState, *lua.Upvalue]("uvcache") // outermost first
	nextOpenField  = mem.FieldOf[lua.Upvalue, *lua.Upvalue]("next")
)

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
