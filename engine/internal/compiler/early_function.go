package compiler

import (
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/token"
)

func (v *validator) functionDeclaration(f *ast.FunctionLiteral) {
	v.reference(f.Name)
	v.function(f, true)
}

func (v *validator) function(f *ast.FunctionLiteral, declared bool) {
	if f.Async {
		v.requireSameLine(f.Function)
	}
	outer := v.enter(f.Body.List, context{generator: f.Generator, async: f.Async})
	if f.Name != nil {
		inner := v.context
		if declared { // the name belongs to the code outside, but the function's own strictness applies
			v.generator, v.async = false, false
		}
		v.target(f.Name, token.VAR)
		v.context = inner
	}
	v.parametersAndBody(f.ParameterList, f.Body.List, v.strict)
	v.context = outer
}

func (v *validator) method(f *ast.FunctionLiteral) {
	if f.Async {
		v.requireSameLine(f.Function)
	}
	outer := v.enter(f.Body.List, context{generator: f.Generator, async: f.Async})
	v.parametersAndBody(f.ParameterList, f.Body.List, true)
	v.context = outer
}

func (v *validator) arrow(f *ast.ArrowFunctionLiteral) {
	if f.Async {
		v.requireSameLine(f.Start)
	}
	var body []ast.Statement
	block, isBlock := f.Body.(*ast.BlockStatement)
	if isBlock {
		body = block.List
	}
	v.checkArrowToken(f.Body)

	// The parameters see yield and await as the code around does.
	outer := v.enter(body, context{generator: v.generator, async: v.async || f.Async, awaitReserved: v.awaitReserved})
	v.parameters(f.ParameterList, body, true)
	v.generator, v.async, v.awaitReserved = false, f.Async, false
	if isBlock {
		v.statements(body)
	} else {
		v.expression(f.Body.(*ast.ExpressionBody).Expression)
	}
	v.context = outer
}

// checkArrowToken fails if a line ends between an arrow function's parameters and its arrow.
func (v *validator) checkArrowToken(body ast.ConciseBody) {
	before := strings.TrimRight(v.source[:max(body.Idx0()-1, 0)], " \t\r\n(")
	if head, ok := strings.CutSuffix(before, "=>"); ok && strings.HasSuffix(strings.TrimRight(head, " \t"), "\n") {
		v.unexpected(file.Idx(len(head) + 1))
	}
}

// requireSameLine fails if a line ends after the keyword async.
func (v *validator) requireSameLine(async file.Idx) {
	if next := v.indexAfter(async); !v.onOneLine(async, next) {
		v.unexpected(next)
	}
}

// enter starts on a function with the given body, and returns the context to go back to.
func (v *validator) enter(body []ast.Statement, inner context) (outer context) {
	outer = v.context
	inner.strict, inner.inFunction = outer.strict || hasUseStrict(body), true
	v.context = inner
	return outer
}

func (v *validator) parametersAndBody(parameters *ast.ParameterList, body []ast.Statement, unique bool) {
	v.parameters(parameters, body, unique)
	v.statements(body)
}

func (v *validator) parameters(list *ast.ParameterList, body []ast.Statement, unique bool) {
	v.inParameters = true
	v.bindings(list.List, token.VAR)
	v.target(list.Rest, token.VAR)
	v.inParameters = false

	simple := list.Rest == nil
	ids := make([]*ast.Identifier, 0, 8)
	for _, parameter := range list.List {
		if id, named := parameter.Target.(*ast.Identifier); named {
			ids, simple = append(ids, id), simple && parameter.Initializer == nil
		} else {
			ids, simple = append(ids, namesOf(parameter.Target)...), false
		}
	}
	if !simple {
		if ids = append(ids, namesOf(list.Rest)...); hasUseStrict(body) {
			v.fail(body[0].Idx0(), "Illegal 'use strict' directive in function with non-simple parameter list")
		}
		v.refuseShadowing(ids, body, false)
	}
	if unique || !simple {
		seen := make(map[name]bool, 8)
		for _, id := range ids {
			if seen[id.Name] {
				v.fail(id.Idx, "Duplicate parameter name not allowed in this context")
			}
			seen[id.Name] = true
		}
	}
}

func (v *validator) class(class *ast.ClassLiteral) {
	outer := v.context
	v.strict = true
	if class.Name != nil {
		v.target(class.Name, token.VAR)
	}
	v.expression(class.SuperClass)
	for _, element := range class.Body {
		switch e := element.(type) {
		case *ast.MethodDefinition:
			v.classKey(e.Key)
			v.method(e.Body)
		case *ast.FieldDefinition:
			v.classKey(e.Key)
			around := v.enter(nil, context{awaitReserved: v.async || v.awaitReserved})
			v.expression(e.Initializer)
			v.context = around
		case *ast.ClassStaticBlock:
			around := v.enter(nil, context{awaitReserved: true})
			v.statements(e.Block.List)
			v.context = around
		}
	}
	v.context = outer
}

func (v *validator) classKey(key ast.Expression) {
	if id, private := key.(*ast.PrivateIdentifier); !private {
		v.expression(key)
	} else if id.Name == "constructor" {
		v.fail(id.Idx, "Classes may not have a field named 'constructor'")
	}
}
