package compile

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

const (
	maxLocals   = 200
	maxUpvalues = 255 // the generator counts them in a byte
)

// A rewriter holds the state of one compilation.
type rewriter struct {
	linker *Linker
	unit   *unit
	linked []lua.LValue

	mentionsLen bool // gopher-lua obeys a table's __len, and Lua 5.1 does not

	fn       *function
	depth    int
	search   int // see maxSearch
	pending  int // registers that the records being built will take
	closures int // function expressions so far
}

// A function is the scope of the function being rewritten.
type function struct {
	outer     *function
	locals    []string
	upvalues  []string
	constants map[string]struct{}
	usesArg   bool
	usesDots  bool
}

// resolve returns the kind of variable that a name refers to.
func (r *rewriter) resolve(name string) string { return r.fn.resolve(name) }

func (f *function) resolve(name string) string {
	switch {
	case slices.Contains(f.locals, name):
		f.usesArg = f.usesArg || name == "arg"
		return "local"
	case slices.Contains(f.upvalues, name):
		return "upvalue"
	case f.outer == nil || f.outer.resolve(name) == "global":
		return "global"
	}
	f.upvalues = append(f.upvalues, name)
	return "upvalue"
}

func (r *rewriter) declare(line int, names ...string) {
	if r.fn.locals = append(r.fn.locals, names...); len(r.fn.locals) > maxLocals {
		panic(refusal{line, fmt.Sprintf("function has more than %d local variables", maxLocals)})
	}
}

// countConstant accounts for the generator's linear search of a function's constants.
func (r *rewriter) countConstant(text string, line int) {
	r.fn.constants[text] = struct{}{}
	if r.search += len(r.fn.constants); r.search > maxSearch {
		panic(refusal{max(line, 1), "chunk has too many constants"})
	}
}

func (r *rewriter) descend(node ast.PositionHolder) {
	if r.depth++; r.depth > maxDepth {
		panic(refusal{node.Line(), "chunk has too many syntax levels"})
	}
}

func (r *rewriter) chunk(body []ast.Stmt) []ast.Stmt {
	r.fn = &function{constants: map[string]struct{}{}}
	return r.block(body)
}

func (r *rewriter) function(e *ast.FunctionExpr) {
	fn, line := &function{outer: r.fn, constants: map[string]struct{}{}}, e.Line()
	r.fn = fn
	r.closures++
	r.declare(line, e.ParList.Names...)
	if e.ParList.HasVargs {
		r.declare(line, "arg")
	}
	e.Stmts = r.block(e.Stmts)
	if e.ParList.HasVargs && fn.usesArg && !fn.usesDots {
		packed := r.call(r.linker.PackArg, line, at(line, &ast.Comma3Expr{}))
		e.Stmts = slices.Insert(e.Stmts, 0, local(line, []string{"arg"}, packed))
	}
	if len(fn.upvalues) > maxUpvalues {
		panic(refusal{line, fmt.Sprintf("function has more than %d upvalues", maxUpvalues)})
	}
	r.fn = fn.outer
}

func at[N ast.PositionHolder](line int, node N) N {
	node.SetLine(line)
	return node
}

func ident(line int, name string) ast.Expr { return at(line, &ast.IdentExpr{Value: name}) }

func local(line int, names []string, values ...ast.Expr) ast.Stmt {
	return at(line, &ast.LocalAssignStmt{Names: names, Exprs: values})
}

// call returns a call of a helper that has one result. Only its last argument can expand.
func (r *rewriter) call(helper *lua.LFunction, line int, args ...ast.Expr) *ast.FuncCallExpr {
	return at(line, &ast.FuncCallExpr{Func: r.constant(helper, line), Args: args, AdjustRet: true})
}

// expands reports whether e gives any number of values at the end of a list.
func expands(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// single puts e in parentheses.
func single(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return e
}

func is[N ast.Expr](e ast.Expr) bool {
	_, ok := e.(N)
	return ok
}
