package vm

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/compile"
)

// An Error is what ended a protected call.
type Error struct {
	opaque
	Value   lua.LValue   // what was thrown, unless the script was stopped
	Stopped error        // from the Host or Stop, or ErrMemory
	Site    compile.Site // in the innermost Lua function; zero if there was none
}

const stackOverflow = "stack overflow"

// thrown is the panic that carries a Lua error.
type thrown struct{ value lua.LValue }

// Throw raises v as a Lua error.
func Throw(v lua.LValue) int { panic(thrown{v}) }

// Fail raises a message that starts with the caller's position.
func (c Call) Fail(format string, args ...any) int {
	return Throw(lua.LString(c.Where(1) + fmt.Sprintf(format, args...)))
}

// Where returns "chunk:line: " for the function so many calls out, or "" if that is not in Lua.
func (c Call) Where(level int) string {
	site, _ := locate(c.L, level)
	if site.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", site.ShortChunk(), site.Line)
}

// locate returns a zero site for a Go function, and false beyond the outermost one.
func locate(l *lua.LState, level int) (compile.Site, bool) {
	frame, ok := l.GetStack(level)
	if !ok {
		return compile.Site{}, false
	}
	value, _ := l.GetInfo("fl", frame, nil)
	if fn := value.(*lua.LFunction); !fn.IsG {
		return compile.Locate(fn.Proto, frame.CurrentLine), true
	}
	return compile.Site{}, true
}

// operand describes an operand of the instruction that made this call.
func (c Call) operand(i int) compile.Variable {
	site, _ := locate(c.L, 1)
	return operandAt(site, i)
}

func operandAt(site compile.Site, i int) compile.Variable {
	if i < len(site.Operands) {
		return site.Operands[i]
	}
	return compile.Variable{}
}

func misuse(action string, source compile.Variable, typ lua.LValueType) string {
	if source.Kind == "" {
		return fmt.Sprintf("attempt to %s a %v value", action, typ)
	}
	return fmt.Sprintf("attempt to %s %s '%s' (a %v value)", action, source.Kind, source.Name, typ)
}

// Protect calls the value that lies under the top nargs. Its results replace them all;
// after an error, nothing does.
func (c Call) Protect(nargs int) *Error {
	if *depthField.In(c.L)+1 >= maxFrames { // guard needs a frame
		c.Fail(stackOverflow)
	}
	c.nest()
	c.L.Insert(guard, c.L.GetTop()-nargs)
	failure := c.protect(c.L, nargs+1)
	c.nesting--
	if c.stopped != nil {
		c.Stop(c.stopped)
	}
	return failure
}

// protect calls a function from [guarded].
func (m *VM) protect(l *lua.LState, nargs int) *Error {
	nesting := m.nesting
	err := l.PCall(nargs, lua.MultRet, nil)
	*keepOpenField.In(l) = true
	if err == nil {
		return nil
	}
	m.nesting = nesting
	return err.(*lua.ApiError).Object.(*Error) //nolint:errorlint // guarded lets nothing else through
}

// guarded is [Function] for an f whose errors are examined while their frames are still there.
func guarded(f Func) *lua.LFunction {
	return Function(func(c Call) int {
		*keepOpenField.In(c.L) = true
		open := endOfOpen(c.L)
		defer func() {
			if problem := recover(); problem != nil {
				failure := c.examine(problem)
				closeFrom(open)
				panic(&lua.ApiError{Object: failure, StackTrace: "none"}) // an empty trace would be filled in
			}
		}()
		return f(c)
	})
}

// guard calls its first argument with the others.
var guard = guarded(func(c Call) int {
	c.L.Call(c.N-1, lua.MultRet)
	return c.L.GetTop()
})

func (c Call) examine(problem any) *Error {
	failure := &Error{Value: lua.LNil}
	for level, ok := 0, true; ok && failure.Site.Line == 0 && level < 4; level++ {
		failure.Site, ok = locate(c.L, level)
	}
	c.fuel -= errorSteps
	switch problem := problem.(type) {
	case thrown:
		failure.Value = problem.value
	case *lua.ApiError:
		_, message, _ := strings.Cut(problem.Object.String(), " ") // after its idea of the position
		site, _ := locate(c.L, 0)
		failure.Value = lua.LString(c.Where(0) + reword(message, site))
	default:
		if problem == "lua callstack overflow" {
			failure.Value = lua.LString(c.Where(0) + stackOverflow)
		} else {
			c.stopped = fmt.Errorf("internal error: %v", problem)
		}
	}
	failure.Stopped = c.stopped
	return failure
}

// reword turns a message of gopher-lua's into Lua's. Only tables get these; see primitiveMeta.
func reword(message string, site compile.Site) string {
	switch words := strings.Fields(message); {
	case message == "attempt to call a non-function object":
		return misuse("call", operandAt(site, 0), lua.LTTable)
	case message == "__unm undefined" || strings.HasPrefix(message, "cannot perform"):
		return misuse(doArithmetic, operandAt(site, 0), lua.LTTable)
	case strings.HasPrefix(message, "attempt to compare") && words[3] == words[5]:
		return "attempt to compare two " + words[3] + " values"
	case strings.HasPrefix(message, "too many recursions in"):
		return "loop in " + words[4]
	case message == "registry overflow":
		return stackOverflow
	}
	return message
}
