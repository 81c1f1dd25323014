package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/marrow/marrow/store/script/internal/numeral"
)

func (r *rewriter) exprs(list []ast.Expr) []ast.Expr {
	for i, e := range list {
		list[i] = r.expr(e)
	}
	return list
}

func (r *rewriter) expr(e ast.Expr) ast.Expr {
	r.descend(e)
	defer func() { r.depth-- }()
	switch e := e.(type) {
	case *ast.NumberExpr:
		r.number(e)
	case *ast.StringExpr:
		r.countConstant(e.Value, e.Line())
	case *ast.IdentExpr:
		if r.resolve(e.Value) == "global" {
			r.countConstant(e.Value, e.Line())
		}
	case *ast.Comma3Expr:
		r.fn.usesDots = true
	case *ast.AttrGetExpr:
		r.index(e)
	case *ast.ArithmeticOpExpr:
		r.operation(e, &e.Lhs, &e.Rhs)
	case *ast.UnaryMinusOpExpr:
		r.operation(e, &e.Expr)
	case *ast.UnaryLenOpExpr:
		if r.operation(e, &e.Expr); r.mentionsLen {
			return r.call(r.linker.Length, e.Line(), single(e.Expr))
		}
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expr(e.Expr)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expr(e.Lhs), r.expr(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expr(e.Lhs), r.expr(e.Rhs)
	case *ast.FuncCallExpr:
		r.funcCall(e)
	case *ast.FunctionExpr:
		r.function(e)
	case *ast.StringConcatOpExpr:
		return r.concat(e)
	case *ast.TableExpr:
		if r.fitsRecord(e) {
			return r.record(e)
		}
		return r.table(e)
	}
	return e
}

// number respells a literal, which the generator would read by Go's rules.
func (r *rewriter) number(e *ast.NumberExpr) {
	f, ok := numeral.Parse(e.Value)
	if !ok {
		panic(refusal{e.Line(), fmt.Sprintf("malformed number near '%.80s'", strings.ToValidUTF8(e.Value, ""))})
	}
	e.Value = strconv.FormatFloat(f, 'g', -1, 64)
	r.countConstant(e.Value, e.Line())
}

// operation rewrites the operands of an instruction whose error names one of them.
func (r *rewriter) operation(e ast.Expr, operands ...*ast.Expr) {
	variables := make([]Variable, len(operands))
	for i, operand := range operands {
		variables[i] = r.variable(*operand)
		*operand = r.expr(*operand)
	}
	e.SetLine(r.siteOf(e.Line(), variables...))
}

func (r *rewriter) index(e *ast.AttrGetExpr) {
	r.operation(e, &e.Object, &e.Key)
	if name, ok := e.Object.(*ast.IdentExpr); ok && r.linker.Tables[name.Value] != nil && r.resolve(name.Value) == "global" {
		e.Object = r.constant(r.linker.Tables[name.Value], name.Line())
	}
}

func (r *rewriter) funcCall(e *ast.FuncCallExpr) {
	line := e.Line()
	if e.Func == nil {
		// Looking the method up and calling it share a site.
		e.SetLine(r.siteOf(line, Variable{"method", e.Method}, r.variable(e.Receiver)))
		r.countConstant(e.Method, line)
		e.Receiver = r.expr(e.Receiver)
	} else if fn := r.builtin(e.Func); fn != nil {
		e.SetLine(r.site(line, e.Func))
		e.Func = r.constant(fn, line)
	} else {
		r.operation(e, &e.Func)
	}
	r.exprs(e.Args)
}

// builtin returns the library function that e names, or nil.
func (r *rewriter) builtin(e ast.Expr) *lua.LFunction {
	field := ""
	if index, ok := e.(*ast.AttrGetExpr); ok {
		key, ok := index.Key.(*ast.StringExpr)
		if !ok || key.Value == "" {
			return nil
		}
		e, field = index.Object, key.Value
	}
	if global, ok := e.(*ast.IdentExpr); ok && r.resolve(global.Value) == "global" {
		return r.linker.Builtin(global.Value, field)
	}
	return nil
}

// concat makes one call of a whole chain of "..".
func (r *rewriter) concat(e *ast.StringConcatOpExpr) ast.Expr {
	var operands []ast.Expr
	var rest ast.Expr = e
	for link, ok := e, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		operands, rest = append(operands, link.Lhs), link.Rhs
	}
	operands = append(operands, single(rest))
	line := r.site(e.Line(), operands...)
	return r.call(r.linker.Concat, line, r.exprs(operands)...)
}

// fitsRecord reports whether e has only named fields, and so few that registers can be spared for them all.
func (r *rewriter) fitsRecord(e *ast.TableExpr) bool {
	const spare = 64
	return len(e.Fields) > 0 && len(r.fn.locals)+r.pending+2*len(e.Fields) < spare &&
		!slices.ContainsFunc(e.Fields, func(field *ast.Field) bool { return !is[*ast.StringExpr](field.Key) })
}

// record makes a smaller table than the generator's code would.
func (r *rewriter) record(e *ast.TableExpr) ast.Expr {
	var args []ast.Expr
	for _, field := range e.Fields {
		args = append(args, field.Key, single(field.Value))
	}
	r.pending += len(args)
	defer func() { r.pending -= len(args) }()
	return r.call(r.linker.Record, e.Line(), r.exprs(args)...)
}

// table leaves to the generator only string keys and a fixed number of list items.
func (r *rewriter) table(e *ast.TableExpr) ast.Expr {
	line := e.Line()
	var keyed, items []*ast.Field
	computed := false
	for _, field := range e.Fields {
		if field.Key == nil {
			field.Value = r.expr(field.Value)
			items = append(items, field)
			continue
		}
		if field.Key = r.expr(field.Key); !is[*ast.StringExpr](field.Key) {
			field.Key, computed = r.call(r.linker.HoldKey, line, single(field.Key)), true
		}
		field.Value = single(r.expr(field.Value))
		keyed = append(keyed, field)
	}
	if len(items) > maxListItems {
		panic(refusal{line, fmt.Sprintf("function has more than %d items in a constructor", maxListItems)})
	}
	var result ast.Expr = e
	if last := len(e.Fields) - 1; last >= 0 && expands(e.Fields[last].Value) {
		tail := e.Fields[last].Value
		e.Fields, items = e.Fields[:last], items[:len(items)-1]
		result = r.call(r.linker.Extend, line, e, tail)
	}
	if len(items) >= lua.FieldsPerFlush { // a key after a full batch of items would store the batch again
		e.Fields = slices.Concat(keyed, items)
	}
	if computed {
		result = r.call(r.linker.PlaceKeys, line, result)
	}
	return result
}
