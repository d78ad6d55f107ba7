// Package compiler turns JavaScript source into stack bytecode. It knows no
// heap and no runtime values.
//
// It walks the syntax tree once, emitting placeholders wherever a variable is
// meant, because whether a closure captures a variable is known only at the
// end. Then resolve.go binds the names and expand.go replaces the placeholders.
package compiler

import (
	"fmt"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/bytecode"
)

// A SyntaxError says why source was refused, and where.
type SyntaxError struct {
	Message string
	Offset  int // in bytes
	Length  int // how many UTF-16 units to underline
}

func (e *SyntaxError) Error() string { return e.Message }

// maxDepth bounds the compiler's recursion. The parser limits nesting itself,
// but builds chains such as a+b+c+… in a loop.
const maxDepth = 100_000

// Dialect selects the optional parts of the grammar of sloppy code. The zero value has them all.
type Dialect struct {
	// DisableAnnexB scopes a function declaration to its block, and refuses one as the body of an if or a label.
	DisableAnnexB bool
}

type compiler struct {
	dialect   Dialect
	source    string // what the parser saw
	prefix    int    // bytes of source that come before the user's text
	functions []*function
	fn        *function
	scope     *scope
	position  int32
	depth     int
	// inferredName is what the expression being compiled is assigned to.
	inferredName string
	// disguises holds the word that the parser was kept from seeing at each place.
	disguises map[file.Idx]string
}

// Script compiles a classic script.
func (d Dialect) Script(text string) (code *bytecode.Function, err error) {
	defer catchSyntaxError(&err)
	c := &compiler{dialect: d, source: text}
	program := c.parse(goal{})
	fn := c.beginTopLevel(program.Body, 0)
	c.scope.global = true
	fn.out.Globals = &bytecode.Globals{}
	c.topLevelBody(program)
	return c.finish(fn), nil
}

// Eval compiles the argument of eval. The caller is an element of
// Function.EvalScopes for a direct eval, and nil for an indirect one.
func (d Dialect) Eval(text string, caller any) (code *bytecode.Function, err error) {
	defer catchSyntaxError(&err)
	c := &compiler{dialect: d, source: text}
	site, direct := caller.(evalSite)
	if direct {
		c.scope, c.fn = site.scope, site.scope.fn
	}
	program := c.parse(goal{eval: true, strict: site.strict, caller: site.scope})
	var flags bytecode.Flags
	if site.strict {
		flags = bytecode.Strict
	}
	fn := c.beginTopLevel(program.Body, flags)
	fn.eval = true
	if !fn.strict {
		c.scope.holdsVars = false
		if c.scope.varScope().isGlobal() {
			fn.out.Globals = &bytecode.Globals{Deletable: true}
		}
	}
	c.topLevelBody(program)
	return c.finish(fn), nil
}

// Function compiles text as the body of an anonymous function. The head, such
// as "function (a, b)", takes up no room in positions.
func (d Dialect) Function(head, text string) (*bytecode.Function, error) {
	code, err := d.compileBody(head, text)
	if err != nil {
		// Unbalanced brackets would blame the wrapper; as a script, the text shows its own fault.
		if _, own := d.Script(text); own != nil && !strings.HasPrefix(own.Error(), "Illegal return") {
			return nil, own
		}
	}
	return code, err
}

func (d Dialect) compileBody(head, text string) (code *bytecode.Function, err error) {
	defer catchSyntaxError(&err)
	prefix := "(" + head + " {"
	c := &compiler{dialect: d, source: prefix + withoutHashbang(text) + "\n})", prefix: len(prefix)}
	return c.wrappedFunction(len(prefix)), nil
}

// DynamicFunction compiles the whole text of a function that the Function
// constructor put together, whose body starts after the brace at bodyOffset.
func (d Dialect) DynamicFunction(text string, bodyOffset int) (code *bytecode.Function, err error) {
	defer catchSyntaxError(&err)
	c := &compiler{dialect: d, source: "(" + text + ")", prefix: 1}
	code = c.wrappedFunction(bodyOffset + 2)
	code.Name = "anonymous"
	return code, nil
}

// wrappedFunction compiles source that must be one function in parentheses,
// so that text cannot close the function early and carry on outside it.
func (c *compiler) wrappedFunction(brace int) *bytecode.Function {
	program := c.parse(goal{})
	var literal *ast.FunctionLiteral
	if statement, ok := program.Body[0].(*ast.ExpressionStatement); ok && len(program.Body) == 1 {
		literal, _ = statement.Expression.(*ast.FunctionLiteral)
	}
	if literal == nil || int(literal.Body.LeftBrace) != brace {
		c.fail(file.Idx(len(c.source)-2), "Unexpected token '}'")
	}
	literal.Name = nil
	outer := c.beginTopLevel(nil, 0)
	c.scope.global = true
	inner := c.compileFunction(c.describeFunction(literal, 0))
	c.finish(outer)
	return inner
}

func (c *compiler) beginTopLevel(body []ast.Statement, flags bytecode.Flags) *function {
	if hasUseStrict(body) {
		flags |= bytecode.Strict
	}
	return c.beginFunction(&bytecode.Function{Flags: flags | bytecode.TopLevel})
}

// topLevelBody compiles a script or eval, whose result is its completion value.
func (c *compiler) topLevelBody(program *ast.Program) {
	fn := c.fn
	fn.completion = c.temporary()
	c.resetCompletion()
	c.emit(opEnterScope, c.scopeIndex(c.scope))
	c.declareVars(program.DeclarationList)
	c.declareLexicals(program.Body, true)
	c.emit(opDeclareOuter)
	c.hoistFunctions(program.Body, true)
	c.statements(program.Body)
	c.emit(bytecode.GetLocal, fn.completion)
	c.emit(bytecode.Return)
}

// finish binds every name and gives all functions their final code.
func (c *compiler) finish(root *function) *bytecode.Function {
	for _, fn := range c.functions {
		fn.seal()
		fn.resolve()
	}
	for _, fn := range c.functions {
		c.layOutScopes(fn)
	}
	for _, fn := range c.functions {
		fn.hideLocalLiterals()
		c.expand(fn)
	}
	return root.out
}

// offset converts the parser's index to a byte offset in the user's text.
func (c *compiler) offset(idx file.Idx) int32 {
	return int32(max(int(idx)-1-c.prefix, 0))
}

// fail abandons the compilation; catchSyntaxError ends the panic.
func (c *compiler) fail(idx file.Idx, format string, args ...any) {
	c.failOver(idx, len(c.tokenAt(idx)), fmt.Sprintf(format, args...))
}

// failHere is fail at the position of the last instruction.
func (c *compiler) failHere(format string, args ...any) {
	panic(&SyntaxError{Message: fmt.Sprintf(format, args...), Offset: int(c.position)})
}

func catchSyntaxError(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *SyntaxError:
		*err = cause
	default:
		// The parser panics on some malformed source, and leaves nil nodes in the tree for other.
		*err = &SyntaxError{Message: fmt.Sprintf("Invalid or unexpected token (%v)", cause)}
	}
}

func (c *compiler) descend() {
	c.depth++
	if c.depth > maxDepth {
		c.failHere("Maximum nesting depth exceeded")
	}
}

func (c *compiler) ascend() { c.depth-- }

func hasUseStrict(body []ast.Statement) bool {
	for _, statement := range body {
		expression, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			return false
		}
		literal, ok := expression.Expression.(*ast.StringLiteral)
		if !ok {
			return false
		}
		if literal.Literal == `"use strict"` || literal.Literal == `'use strict'` {
			return true
		}
	}
	return false
}
