package explain

import (
	"github.com/grafana/sobek/ast"

	"gcprof/internal/jsparse"
)

// Variables are what a function does with its own.
type variables struct {
	locals   map[string]bool // declared here, and not used by a function inside
	returned map[string]bool // variables that it returns
	keys     map[string]bool // variables that it looks something up by
}

func newVariables() variables {
	return variables{map[string]bool{}, map[string]bool{}, map[string]bool{}}
}

// survey finds the function's variables, and the names that functions inside it
// take from outside. It goes by names, which is right unless one is shadowed.
func (r variables) survey(node ast.Node, shared map[string]bool, inner bool) {
	switch n := node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		nested := newVariables()
		used := map[string]bool{}
		for child := range jsparse.Children(node) {
			nested.survey(child, used, true)
		}
		for name := range used {
			shared[name] = shared[name] || !nested.locals[name]
			if !shared[name] {
				delete(shared, name)
			}
		}
		return
	case *ast.Identifier:
		if inner {
			shared[n.Name.String()] = true
		}
	case *ast.ThisExpression:
		if inner {
			shared["this"] = true
		}
	case *ast.Binding:
		r.declare(n.Target)
	case *ast.ForDeclaration:
		r.declare(n.Target)
	case *ast.ExportDeclaration:
		// An exported variable lives in a cell of its module.
		inner = true
	case *ast.ReturnStatement:
		r.returned[nameOf(n.Argument)] = true
	}
	if key, isVariable := keyOf(node).(*ast.Identifier); isVariable {
		r.keys[key.Name.String()] = true
	}
	for child := range jsparse.Children(node) {
		r.survey(child, shared, inner)
	}
}

func (r variables) declare(target ast.Node) {
	switch n := target.(type) {
	case *ast.Identifier:
		r.locals[n.Name.String()] = true
	case *ast.PropertyShort:
		r.locals[n.Name.Name.String()] = true
	case *ast.AssignExpression:
		r.declare(n.Left)
	default:
		for child := range jsparse.Children(target) {
			r.declare(child)
		}
	}
}
