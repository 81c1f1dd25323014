package compile

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// A Site is a place in a chunk.
type Site struct {
	Chunk    string // the name given to Compile
	Line     int
	Operands []Variable // of the operation there; for a call, the function
}

// A Variable says where a value came from. It is zero for the result of an expression.
type Variable struct {
	Kind string // local, upvalue, global, field or method
	Name string
}

// A unit is what the functions of a chunk share. Each has it as its last constant.
// A negative line number in their debug information is the complement of an index into sites.
type unit struct {
	name  string
	sites []Site
	text  int // bytes of source, which bound those of the names in sites
}

// SharedSize returns about the memory that a function's last constant refers to.
func SharedSize(last *lua.LUserData) int64 {
	const siteSize = 112 // with two operands
	u := last.Value.(*unit)
	return int64(len(u.name)) + int64(u.text) + siteSize*int64(len(u.sites))
}

// Locate returns the site of an instruction of p, given the line that gopher-lua reports for it.
func Locate(p *lua.FunctionProto, line int) Site {
	u := p.Constants[len(p.Constants)-1].(*lua.LUserData).Value.(*unit)
	if line < 0 {
		return u.sites[^line]
	}
	return Site{Chunk: u.name, Line: line}
}

// ShortChunk returns the chunk's name as error messages show it.
func (s Site) ShortChunk() string { return shortName(s.Chunk) }

func shortName(name string) string {
	if strings.HasPrefix(name, "@") || strings.HasPrefix(name, "=") {
		return name[1:min(len(name), 60)]
	}
	end := min(len(name), 43)
	if i := strings.IndexAny(name[:end], "\r\n"); i >= 0 {
		end = i
	}
	if end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}

// site records an operation on operands that are not yet rewritten, and returns its line number.
func (r *rewriter) site(line int, operands ...ast.Expr) int {
	variables := make([]Variable, len(operands))
	for i, operand := range operands {
		variables[i] = r.variable(operand)
	}
	return r.siteOf(line, variables...)
}

func (r *rewriter) siteOf(line int, operands ...Variable) int {
	r.unit.sites = append(r.unit.sites, Site{r.unit.name, line, operands})
	return ^(len(r.unit.sites) - 1)
}

func (r *rewriter) variable(e ast.Expr) Variable {
	switch e := e.(type) {
	case *ast.IdentExpr:
		return Variable{r.resolve(e.Value), e.Value}
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			return Variable{"field", key.Value}
		}
		return Variable{"field", "?"}
	}
	return Variable{}
}
