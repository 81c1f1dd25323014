package compile

import (
	"crypto/rand"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// marker starts the string constants that stand for linked values. No script can guess it.
var marker = rand.Text()

// constant returns an expression whose value will be v.
func (r *rewriter) constant(v lua.LValue, line int) ast.Expr {
	i := slices.Index(r.linked, v)
	if i < 0 {
		i, r.linked = len(r.linked), append(r.linked, v)
	}
	r.countConstant(marker, line)
	return at(line, &ast.StringExpr{Value: marker + strconv.Itoa(i)})
}

// link finishes a function and those inside it.
func (r *rewriter) link(p *lua.FunctionProto) {
	for i, constant := range p.Constants {
		if text, ok := constant.(lua.LString); ok && strings.HasPrefix(string(text), marker) {
			n, _ := strconv.Atoi(string(text[len(marker):]))
			p.Constants[i] = r.linked[n]
		}
	}
	p.IsVarArg &^= lua.VarArgNeedsArg // PackArg does that
	p.Constants = slices.Concat(p.Constants, []lua.LValue{&lua.LUserData{Value: r.unit}})
	p.Code, p.DbgSourcePositions = slices.Clone(p.Code), slices.Clone(p.DbgSourcePositions)
	p.DbgCalls, p.DbgLocals = nil, nil
	for _, inner := range p.FunctionPrototypes {
		r.link(inner)
	}
}
