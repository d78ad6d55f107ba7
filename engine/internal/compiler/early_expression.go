package compiler

import (
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/token"

	"gcprof/engine/internal/pattern"
	"gcprof/engine/internal/value"
)

func (v *validator) expressions(list []ast.Expression) {
	for _, expression := range list {
		v.expression(expression)
	}
}

func (v *validator) expression(expression ast.Expression) {
	v.descend()
	switch e := expression.(type) {
	case *ast.Identifier:
		v.reference(e)
	case *ast.NumberLiteral:
		v.number(e)
	case *ast.StringLiteral:
		v.string(e)
	case *ast.RegExpLiteral:
		v.regExp(e)
	case *ast.DotExpression:
		v.expression(e.Left)
	case *ast.PrivateDotExpression:
		v.expression(e.Left)
	case *ast.BracketExpression:
		v.expression(e.Left)
		v.expression(e.Member)
	case *ast.CallExpression:
		v.call(e)
	case *ast.NewExpression:
		if after := v.indexAfter(e.New); v.tokenAt(after) == "import" && v.tokenAfter(after) == "(" {
			v.fail(after, "Cannot use new with import")
		}
		v.expression(e.Callee)
		v.expressions(e.ArgumentList)
	case *ast.BinaryExpression:
		if _, private := e.Left.(*ast.PrivateIdentifier); !private || e.Operator != token.IN {
			v.expression(e.Left)
		}
		v.expression(e.Right)
	case *ast.UnaryExpression:
		if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT {
			v.target(e.Operand, token.ASSIGN)
		} else {
			v.expression(e.Operand)
		}
	case *ast.AssignExpression:
		v.target(e.Left, token.ASSIGN)
		v.expression(e.Right)
	case *ast.ConditionalExpression:
		v.expression(e.Test)
		v.expression(e.Consequent)
		v.expression(e.Alternate)
	case *ast.SequenceExpression:
		v.expressions(e.Sequence)
	case *ast.ArrayLiteral:
		v.expressions(e.Value)
	case *ast.ObjectLiteral:
		v.object(e)
	case *ast.TemplateLiteral:
		v.expression(e.Tag)
		v.expressions(e.Expressions)
	case *ast.SpreadElement:
		v.expression(e.Expression)
	case *ast.OptionalChain:
		v.expression(e.Expression)
	case *ast.Optional:
		v.expression(e.Expression)
	case *ast.FunctionLiteral:
		v.function(e, false)
	case *ast.ArrowFunctionLiteral:
		v.arrow(e)
	case *ast.ClassLiteral:
		v.class(e)
	case *ast.YieldExpression:
		v.yield(e)
	case *ast.AwaitExpression:
		v.noteAwait(e.Await)
		v.expression(e.Argument)
	case *ast.PrivateIdentifier:
		v.unexpected(e.Idx)
	}
	v.ascend()
}

func (v *validator) call(e *ast.CallExpression) {
	if id, ok := e.Callee.(*ast.Identifier); ok && v.disguises[id.Idx] == "import" {
		e.Callee = &ast.DynamicImportExpression{Idx: id.Idx}
		delete(v.disguises, id.Idx)
		for i, argument := range e.ArgumentList {
			if _, spread := argument.(*ast.SpreadElement); spread || i > 1 {
				v.unexpected(argument.Idx0())
			}
		}
		if len(e.ArgumentList) == 0 {
			v.fail(id.Idx, "import() requires a specifier")
		}
	}
	v.expression(e.Callee)
	v.expressions(e.ArgumentList)
}

// reference checks a name that is used, declared or given to a label.
func (v *validator) reference(id *ast.Identifier) {
	switch id.Name {
	case "await":
		if v.module || v.async || v.awaitReserved {
			v.fail(id.Idx, "Unexpected reserved word")
		}
	case "yield":
		if v.generator && !v.strict {
			v.unexpected(id.Idx)
		}
		fallthrough
	case "implements", "interface", "let", "package", "private", "protected", "public", "static":
		if v.strict {
			v.fail(id.Idx, "Unexpected strict mode reserved word")
		}
	}
}

// target checks what is assigned to or declared. The keyword is ASSIGN, or how it is declared.
func (v *validator) target(target ast.Expression, keyword token.Token) {
	switch t := target.(type) {
	case nil:
	case *ast.Identifier:
		if t.Name == "let" && (keyword == token.LET || keyword == token.CONST) {
			v.fail(t.Idx, "let is disallowed as a lexically bound name")
		}
		if v.strict && (t.Name == "eval" || t.Name == "arguments") {
			v.fail(t.Idx, "Unexpected eval or arguments in strict mode")
		}
		v.reference(t)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			v.target(element, keyword)
		}
		v.restTarget(t.Rest, keyword, t.RightBracket)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			v.target(property, keyword)
		}
		v.restTarget(t.Rest, keyword, t.RightBrace)
	case *ast.PropertyShort:
		v.target(&t.Name, keyword)
		v.expression(t.Initializer)
	case *ast.PropertyKeyed:
		v.key(t.Key)
		v.target(t.Value, keyword)
	case *ast.AssignExpression:
		v.target(t.Left, keyword)
		v.expression(t.Right)
	case *ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression:
		if keyword != token.ASSIGN {
			v.fail(t.Idx0(), "Illegal property in declaration context")
		}
		v.expression(t)
	default:
		v.fail(t.Idx0(), "Invalid destructuring assignment target")
	}
}

func (v *validator) restTarget(rest ast.Expression, keyword token.Token, closing file.Idx) {
	if rest == nil {
		return
	}
	if _, hasDefault := rest.(*ast.AssignExpression); hasDefault || v.tokenBefore(closing) == "," {
		v.fail(rest.Idx0(), "Rest element must be last element")
	}
	v.target(rest, keyword)
}

func (v *validator) key(key ast.Expression) {
	if _, private := key.(*ast.PrivateIdentifier); private {
		v.unexpected(key.Idx0())
	}
	v.expression(key)
}

func (v *validator) object(e *ast.ObjectLiteral) {
	setsPrototype := false
	for _, property := range e.Value {
		switch p := property.(type) {
		case *ast.PropertyShort:
			v.reference(&p.Name)
		case *ast.SpreadElement:
			v.expression(p.Expression)
		case *ast.PropertyKeyed:
			v.key(p.Key)
			if p.Kind != ast.PropertyKindValue {
				v.method(p.Value.(*ast.FunctionLiteral))
				continue
			}
			if key, ok := p.Key.(*ast.StringLiteral); ok && key.Value == "__proto__" && !p.Computed {
				if setsPrototype {
					v.fail(key.Idx, "Duplicate __proto__ fields are not allowed in object literals")
				}
				setsPrototype = true
			}
			v.expression(p.Value)
		}
	}
}

func (v *validator) number(e *ast.NumberLiteral) {
	switch {
	case !v.strict:
	case e.Kind == ast.NumberLiteralLegacyOctal:
		v.fail(e.Idx, "Octal literals are not allowed in strict mode.")
	case e.Kind == ast.NumberLiteralNonOctalDecimal:
		v.fail(e.Idx, "Decimals with leading zeros are not allowed in strict mode.")
	}
}

func (v *validator) string(e *ast.StringLiteral) {
	switch {
	case !v.strict || !e.Sloppy:
	case strings.Contains(e.Literal, `\8`) || strings.Contains(e.Literal, `\9`):
		v.fail(e.Idx, `\8 and \9 are not allowed in strict mode.`)
	default:
		v.fail(e.Idx, "Octal escape sequences are not allowed in strict mode.")
	}
}

func (v *validator) regExp(e *ast.RegExpLiteral) {
	if !strings.HasPrefix(v.source[e.Idx:], e.Pattern+"/") || e.Pattern == "" {
		v.fail(e.Idx, "Invalid regular expression: missing /")
	}
	flags, ok := pattern.ParseFlags(e.Flags)
	if !ok {
		v.fail(e.Idx+file.Idx(len(e.Pattern)+2), "Invalid regular expression flags")
	}
	if _, err := pattern.Parse(value.TextOf(e.Pattern), flags); err != nil {
		v.failOver(e.Idx, len(e.Pattern)+2+len(e.Flags), err.Error())
	}
}

func (v *validator) yield(e *ast.YieldExpression) {
	switch {
	case !v.generator:
		v.reference(&ast.Identifier{Name: "yield", Idx: e.Yield})
		v.unexpected(v.indexAfter(e.Yield))
	case v.inParameters:
		v.fail(e.Yield, "Yield expression not allowed in formal parameter")
	case e.Delegate && e.Argument == nil:
		v.unexpected(v.indexAfter(v.indexAfter(e.Yield)))
	}
	v.expression(e.Argument)
}

func (v *validator) noteAwait(idx file.Idx) {
	switch {
	case !v.async:
		v.fail(idx, "Unexpected reserved word")
	case v.inParameters:
		v.fail(idx, "Illegal await-expression in formal parameters of async function")
	case !v.inFunction:
		v.program.HasTLA = true
	}
}
