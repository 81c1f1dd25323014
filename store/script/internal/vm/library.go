package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/compile"
)

// Fields are the contents of a read-only table.
type Fields map[string]lua.LValue

// A Library is a set of globals. It never changes, and any number of machines may share it.
type Library struct {
	globals       Fields
	linker        compile.Linker
	stringMeta    *lua.LTable // what gopher-lua uses
	stringVisible *lua.LTable // what getmetatable shows
	otherMeta     *lua.LTable // of the other values that are not tables
}

// NewLibrary returns a library of the given globals, whose tables come from [Freeze].
// The one named "string" gives strings their methods.
func NewLibrary(globals Fields) *Library {
	lib := &Library{globals: globals, stringMeta: primitiveMeta(), otherMeta: primitiveMeta()}
	lib.stringVisible = Freeze(Fields{"__index": globals["string"]})
	SetField(lib.stringMeta, "__index", contents(globals["string"].(*lua.LTable)))
	lib.linker = compile.Linker{Helpers: helpers, Builtin: lib.builtin}
	return lib
}

// Compile compiles a chunk for the machines that use lib and inputs; see [compile.Compile].
func (lib *Library) Compile(source, name string, inputs Inputs) (*lua.FunctionProto, error) {
	linker := lib.linker
	linker.Tables = inputs
	return compile.Compile(source, name, &linker)
}

func (lib *Library) builtin(global, field string) *lua.LFunction {
	value := lib.globals[global]
	if field != "" {
		t, ok := value.(*lua.LTable)
		if !ok {
			return nil
		}
		value = Field(t, field)
	}
	fn, _ := value.(*lua.LFunction)
	return fn
}

var missingGlobal = Fields{"__index": Function(func(c Call) int {
	name, ok := ToString(c.Arg(2))
	if !ok {
		c.Fail("Second argument to luaProtectedTableError must be a string or number")
	}
	return c.Fail("Script attempted to access nonexistent global variable '%.1000s'", name)
})}

func (lib *Library) install(m *VM) {
	for _, sample := range []lua.LValue{lua.LNil, lua.LTrue, lua.LNumber(0), runScript, new(Coroutine), Null} {
		m.main.SetMetatable(sample, lib.otherMeta)
	}
	m.main.SetMetatable(lua.LString(""), lib.stringMeta)
	// Compiled code never assigns to a global, so it can read the table itself.
	m.globals = lib.globals.Table()
	m.globals.Metatable = missingGlobal.Table()
	SetField(m.globals, "_G", readOnly(m.globals, Freeze(missingGlobal)))
}

// Load compiles a chunk for the running script.
func (c Call) Load(source, name string) (*lua.LFunction, error) {
	c.Reserve(compile.Cost(len(source)))
	chunk, err := c.library.Compile(source, name, nil)
	if err != nil {
		return nil, err
	}
	return &lua.LFunction{Proto: chunk, Env: c.globals}, nil
}
