// Package compile turns Lua source into gopher-lua bytecode that behaves as Lua 5.1 does.
//
// It rewrites the syntax tree between gopher-lua's parser and its code generator, for three ends:
//
//   - Operations that must be checked, such as ".." and t[k] = v, become calls of [Helpers].
//   - Constructs for which the generator emits wrong code become equivalent ones that it gets right.
//   - An operation that can fail gets a [Site], so that its error can name the variable at fault.
//
// Helpers, library functions and [Linker.Tables] are linked in as constants, so using one needs no look-up.
package compile

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// These bound the memory, the Go stack and the time that compiling takes.
const (
	maxTokens    = 1 << 19
	maxDepth     = 1000    // of the syntax tree
	maxListItems = 25_550  // in one constructor: the generator can number no more
	maxSearch    = 1 << 29 // steps that the generator may spend looking for constants
)

// Helpers are the functions that rewritten code calls.
type Helpers struct {
	Concat    *lua.LFunction // (a, b, ...) is a .. b .. ...
	Length    *lua.LFunction // (v) is #v
	Store     *lua.LFunction // (t, k, v) is t[k] = v
	SetGlobal *lua.LFunction // (v) assigns to a global
	Record    *lua.LFunction // (k, v, ...) is a constructor of a few named fields
	HoldKey   *lua.LFunction // (k) returns a stand-in for a constructor's [k]
	PlaceKeys *lua.LFunction // (t) replaces the stand-ins, and returns t
	Extend    *lua.LFunction // (t, ...) adds the values after a constructor's items, and returns t
	ForBound  *lua.LFunction // (v, name) returns a bound of a numeric for as a number
	Pass      *lua.LFunction // (...) returns its arguments
	PackArg   *lua.LFunction // (...) returns the arg table of a variadic function
}

// A Linker supplies the values that compiled code refers to.
type Linker struct {
	Helpers
	// Builtin returns the function that a global, or a field of one, always holds, or nil.
	Builtin func(global, field string) *lua.LFunction
	// Tables has globals that always hold the same table. Each is linked in where it is indexed.
	Tables map[string]*lua.LTable
}

// Compile compiles a chunk. As in Lua, a name that starts with '@' or '=' is shown without it,
// and any other as a quoted string. The result keeps no part of source, and may be shared.
func Compile(source, name string, linker *Linker) (proto *lua.FunctionProto, err error) {
	r := rewriter{linker: linker, unit: &unit{name: name, text: len(source)}, mentionsLen: strings.Contains(source, "__len")}
	defer func() {
		if problem := recover(); problem != nil {
			refused, ok := problem.(refusal)
			if !ok {
				refused = refusal{1, fmt.Sprint("cannot compile: ", problem)}
			}
			proto, err = nil, fmt.Errorf("%s:%d: %s", shortName(name), refused.line, refused.reason)
		}
	}()
	countTokens(source)
	chunk, err := parse.Parse(strings.NewReader(source), "")
	refuseIf(err, source)
	proto, err = lua.Compile(r.chunk(chunk), "")
	refuseIf(err, source)
	r.link(proto)
	return proto, nil
}

// A refusal is the panic that ends a compilation.
type refusal struct {
	line   int
	reason string
}

func refuseIf(err error, source string) {
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		line, near, reason := syntax.Pos.Line, syntax.Token, syntax.Message
		if line == parse.EOF {
			line, near = 1+strings.Count(source, "\n"), "<eof>"
		}
		switch reason {
		case "syntax error":
			reason = "unexpected symbol"
		case "parse error":
			reason = "'=' expected"
		}
		panic(refusal{line, fmt.Sprintf("%s near '%.80s'", reason, near)})
	}
	if wrong, ok := errors.AsType[*lua.CompileError](err); ok {
		panic(refusal{max(wrong.Line, 1), wrong.Message})
	}
	if err != nil {
		panic(err)
	}
}

// countTokens refuses a source that would take the parser too much memory.
func countTokens(source string) {
	if len(source) <= maxTokens {
		return
	}
	scanner, lexer := parse.NewScanner(strings.NewReader(source), ""), new(parse.Lexer)
	for range maxTokens {
		if token, err := scanner.Scan(lexer); err != nil || token.Type == parse.EOF {
			return
		}
	}
	panic(refusal{scanner.Pos.Line, fmt.Sprintf("chunk has more than %d tokens", maxTokens)})
}

// Cost bounds the memory that compiling a source of n bytes takes.
func Cost(n int) int64 { return 16<<10 + 4*int64(n) + 256*int64(min(n, maxTokens)) }
