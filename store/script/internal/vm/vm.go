// Package vm runs Lua on gopher-lua with Lua 5.1's behaviour, and within limits.
//
// Globals and libraries are read-only, so a [VM] can run one script after another without
// rebuilding them, and all machines share one [Library]. Library functions are written as
// [Func], and go through this package for whatever can allocate, loop or call back into Lua.
//
// A machine pauses every few thousand steps to ask its [Host] whether to stop, and to check
// its memory. Nothing in Lua can catch a stop.
package vm

import (
	"errors"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxFrames    = 20_000 // as in Lua 5.1
	maxRegisters = 1 << 19
	maxNesting   = 200 // of calls from Go back into Lua

	// MaxResults bounds a library function's arguments and results together, as in Lua 5.1.
	MaxResults = 8000

	// Size is about the memory of an idle machine.
	Size = stackSize + 24<<10
)

// ErrMemory stops a script that would hold more than its limit.
var ErrMemory = errors.New("script ran out of memory")

// A Host is whoever runs a script.
type Host interface {
	// Poll is called now and then. An error stops the script.
	Poll() error
	// Finish receives the script's first result, as argument 1, while the limits still apply.
	Finish(c Call)
}

// A VM runs one script at a time.
type VM struct {
	Host Host

	library *Library
	main    *lua.LState
	globals *lua.LTable
	script  lua.LFunction
	names   names
	ok      *lua.LTable // see [VM.OK]
	run
}

// run is the state that lasts for one script.
type run struct {
	meter
	stopped    error
	nesting    int
	lentOK     bool
	current    *Coroutine
	coroutines map[*Coroutine]struct{} // started, and not yet dead
	spare      []*lua.LState           // of dead coroutines
	locals     []any                   // see Local
}

// Inputs are globals that the host fills before each script; see [VM.Fill]. Compiled code refers
// to their tables, so each machine that runs it must have the same ones, and only one may run at a time.
type Inputs map[string]*lua.LTable

// NewInput returns an empty table for [Inputs]. It may come before [Check].
func NewInput() *lua.LTable { return &lua.LTable{Metatable: lua.LNil} }

// New returns a machine whose globals are those of library, and the inputs.
func New(library *Library, inputs Inputs, host Host) *VM {
	m := &VM{Host: host, library: library}
	m.main = lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: maxFrames, MinimizeStackMemory: true,
		RegistrySize: 1 << 10, RegistryGrowStep: 1 << 15, RegistryMaxSize: maxRegisters,
	})
	m.main.Options = coroutineOptions // threads inherit them
	m.main.SetContext(pacer{m})
	library.install(m)
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		SetField(m.globals, name, inputs[name])
	}
	m.script.Env = m.globals
	return m
}

// Fill puts strings in a list that is new, or has been through [Empty].
func (m *VM) Fill(t *lua.LTable, items []string) {
	array := arrayField.In(t)
	for _, item := range items {
		*array = append(*array, String(item))
		m.note(int64(len(item)))
	}
}

// Empty makes t a plain list with no items, whatever a script did to it.
func Empty(t *lua.LTable) {
	array := Items(t)
	if clear(array); cap(array) > MaxResults {
		array = nil
	}
	*t = lua.LTable{Metatable: lua.LNil}
	*arrayField.In(t) = array[:0]
}

// OK returns {ok = "OK"}, which takes as long to make as a SET does to run.
// So the last one is kept for the next script, unless it has been changed.
func (m *VM) OK() *lua.LTable {
	if m.lentOK || m.ok == nil {
		m.ok = NewRecord("ok", okText)
	}
	m.lentOK = true
	return m.ok
}

var okText lua.LValue = lua.LString("OK")

func isOK(t *lua.LTable) bool {
	return t.Metatable == lua.LNil && Items(t) == nil && len(*keysField.In(t)) == 1 && t.RawGetString("ok") == okText
}

// Run runs a chunk that may hold so many bytes. It returns the error that ended it, if any,
// and whether the machine is worth keeping: after a large script, it may refer to much garbage.
func (m *VM) Run(chunk *lua.FunctionProto, maxMemory int64) (failure *Error, reusable bool) {
	m.start(maxMemory)
	m.script.Proto = chunk
	m.main.Push(runScript)
	failure = m.protect(m.main, 0)
	m.main.SetTop(0)
	for co := range m.coroutines {
		m.discard(co)
	}
	if m.lentOK && !isOK(m.ok) {
		m.ok = nil
	}
	reusable = m.stopped == nil && m.light()
	m.run = run{}
	return failure, reusable
}

var runScript = guarded(func(c Call) int {
	c.L.Push(&c.script)
	c.L.Call(0, 1)
	c.N = 1
	c.Host.Finish(c)
	return 0
})

// Local returns the running script's own T, which starts as zero.
func Local[T any](m *VM) *T {
	for _, local := range m.locals {
		if found, ok := local.(*T); ok {
			return found
		}
	}
	fresh := new(T)
	m.locals = append(m.locals, fresh)
	return fresh
}

// Stop ends the script with err. It does not return.
func (m *VM) Stop(err error) {
	m.stopped = err
	panic(thrown{lua.LNil})
}
