package compile

import (
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// block rewrites statements in a scope of their own.
func (r *rewriter) block(body []ast.Stmt) []ast.Stmt {
	outer := len(r.fn.locals)
	r.stmts(body)
	r.fn.locals = r.fn.locals[:outer]
	return body
}

func (r *rewriter) stmts(body []ast.Stmt) {
	for i, s := range body {
		r.descend(s)
		body[i] = r.stmt(s)
		r.depth--
	}
}

func (r *rewriter) stmt(s ast.Stmt) ast.Stmt {
	switch s := s.(type) {
	case *ast.AssignStmt:
		return r.assign(s)
	case *ast.FuncDefStmt:
		return r.assign(definition(s))
	case *ast.LocalAssignStmt:
		r.localAssign(s)
	case *ast.FuncCallStmt:
		s.Expr = r.expr(s.Expr)
	case *ast.ReturnStmt:
		r.exprs(s.Exprs)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expr(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.WhileStmt:
		s.Condition = r.expr(s.Condition)
		r.loop(s, &s.Stmts, nil)
	case *ast.RepeatStmt:
		r.loop(s, &s.Stmts, &s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit = r.bound(s.Init, "initial value"), r.bound(s.Limit, "limit")
		if s.Step != nil {
			s.Step = r.bound(s.Step, "step")
		}
		r.loop(s, &s.Stmts, nil, s.Name)
	case *ast.GenericForStmt:
		// The generator fills in the loop's three hidden variables only from a single call.
		if r.exprs(s.Exprs); len(s.Exprs) > 1 || !expands(s.Exprs[0]) {
			all := r.call(r.linker.Pass, s.Line(), s.Exprs...)
			all.AdjustRet = false
			s.Exprs = []ast.Expr{all}
		}
		r.loop(s, &s.Stmts, nil, s.Names...)
	case *ast.GotoStmt, *ast.LabelStmt:
		panic(refusal{s.Line(), "Lua 5.1 has no goto"})
	}
	return s
}

func (r *rewriter) localAssign(s *ast.LocalAssignStmt) {
	if s.LastLine() != 0 { // only "local function" has a last line
		r.declare(s.Line(), s.Names...)
		r.exprs(s.Exprs)
		return
	}
	if r.exprs(s.Exprs); len(s.Exprs) == 1 && is[*ast.FunctionExpr](s.Exprs[0]) {
		s.Exprs = append(s.Exprs, at(s.Line(), &ast.NilExpr{})) // or the function would see its own name
	}
	r.declare(s.Line(), s.Names...)
}

// bound lets a numeric for take strings.
func (r *rewriter) bound(e ast.Expr, name string) ast.Expr {
	line := e.Line()
	if e = r.expr(e); is[*ast.NumberExpr](e) || is[*ast.UnaryLenOpExpr](e) {
		return e
	}
	return r.call(r.linker.ForBound, line, e, at(line, &ast.StringExpr{Value: name}))
}

// loop rewrites a loop's body, and the condition that follows it in the same scope, if any.
func (r *rewriter) loop(s ast.Stmt, body *[]ast.Stmt, until *ast.Expr, names ...string) {
	line, outer, closures := s.Line(), len(r.fn.locals), r.closures
	r.declare(line, names...)
	r.stmts(*body)
	if until != nil {
		*until = r.expr(*until)
	}
	r.fn.locals = r.fn.locals[:outer]
	if r.closures > closures && breaks(*body) {
		// A break closes upvalues only if a variable of the loop's own block was captured before it.
		const name = "(captured)"
		captor := &ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{local(line, []string{"_"}, ident(line, name))}}
		*body = slices.Insert(*body, 0, local(line, []string{name}, at(line, captor)))
	}
}

// breaks reports whether a break in body would leave it.
func breaks(body []ast.Stmt) bool {
	return slices.ContainsFunc(body, func(s ast.Stmt) bool {
		switch s := s.(type) {
		case *ast.DoBlockStmt:
			return breaks(s.Stmts)
		case *ast.IfStmt:
			return breaks(s.Then) || breaks(s.Else)
		}
		_, ok := s.(*ast.BreakStmt)
		return ok
	})
}

// definition returns the assignment that "function a.b:c() end" stands for.
func definition(s *ast.FuncDefStmt) *ast.AssignStmt {
	line, target := s.Line(), s.Name.Func
	if target == nil {
		target = at(line, &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(line, &ast.StringExpr{Value: s.Name.Method})})
		s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
	}
	return at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{s.Func}})
}

// assign evaluates into temporaries wherever the generator would overwrite a variable too early.
func (r *rewriter) assign(s *ast.AssignStmt) ast.Stmt {
	line := s.Line()
	r.exprs(s.Rhs)
	for _, target := range s.Lhs {
		r.expr(target)
	}
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 && (is[*ast.AttrGetExpr](s.Lhs[0]) || writesOnce(s.Rhs[0])) {
		return r.store(s.Lhs[0], single(s.Rhs[0]))
	}
	var body []ast.Stmt
	temporaries := 0
	evaluate := func(n int, values ...ast.Expr) []string {
		names := make([]string, n)
		for i := range names {
			temporaries++
			names[i] = "(" + strconv.Itoa(temporaries) + ")"
		}
		body = append(body, local(line, names, values...))
		return names
	}
	for _, target := range s.Lhs {
		if index, ok := target.(*ast.AttrGetExpr); ok {
			index.Object = ident(line, evaluate(1, index.Object)[0])
			if !is[*ast.StringExpr](index.Key) {
				index.Key = ident(line, evaluate(1, index.Key)[0])
			}
		}
	}
	for i, value := range slices.Backward(evaluate(len(s.Lhs), s.Rhs...)) {
		body = append(body, r.store(s.Lhs[i], ident(line, value)))
	}
	return at(line, &ast.DoBlockStmt{Stmts: body})
}

// writesOnce reports whether the code for e touches its destination only in its last instruction.
func writesOnce(e ast.Expr) bool {
	switch e.(type) {
	case ast.ConstExpr, *ast.IdentExpr, *ast.AttrGetExpr, *ast.ArithmeticOpExpr:
		return true
	}
	return false
}

// store assigns one value. Both sides are already rewritten.
func (r *rewriter) store(target, value ast.Expr) ast.Stmt {
	line := target.Line()
	switch target := target.(type) {
	case *ast.IdentExpr:
		if r.resolve(target.Value) == "global" {
			return at(line, &ast.FuncCallStmt{Expr: r.call(r.linker.SetGlobal, line, value)})
		}
	case *ast.AttrGetExpr:
		return at(line, &ast.FuncCallStmt{Expr: r.call(r.linker.Store, line, target.Object, target.Key, value)})
	}
	return at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}})
}
