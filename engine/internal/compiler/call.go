package compiler

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/bytecode"
)

// A chain is an optional chain that is being compiled.
type chain struct {
	end int32
	// skipped pushes what the chain gives when it is cut short.
	skipped func()
}

// optionalChain pushes the chain's value, after its receiver if it is to be called.
func (c *compiler) optionalChain(e *ast.OptionalChain, asCallee bool) {
	ch := &chain{end: c.newLabel(), skipped: func() {
		c.emit(bytecode.Undefined)
		if asCallee {
			c.emit(bytecode.Undefined)
		}
	}}
	if asCallee {
		c.callee(e.Expression, ch)
	} else {
		c.link(e.Expression, ch)
	}
	c.place(ch.end)
}

// link pushes the value of a part of a chain, or of any expression if ch is nil.
func (c *compiler) link(expression ast.Expression, ch *chain) {
	c.descend()
	defer c.ascend()
	switch e := expression.(type) {
	case *ast.Optional:
		c.link(e.Expression, ch)
		c.cutShort(ch, 1)
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		c.member(e, ch, false)
	case *ast.CallExpression:
		c.call(e, ch)
	default:
		c.expression(e)
	}
}

// cutShort ends the chain, dropping its operands, if the top one is null or undefined.
func (c *compiler) cutShort(ch *chain, operands int) {
	present := c.newLabel()
	c.dup()
	c.emit(bytecode.JumpIfNotNullish, present)
	for range operands {
		c.emit(bytecode.Pop)
	}
	ch.skipped()
	c.emit(bytecode.Jump, ch.end)
	c.place(present)
}

// member pushes a property's value, after the receiver if it is to be called.
func (c *compiler) member(expression ast.Expression, ch *chain, asCallee bool) {
	if isSuperProperty(expression) {
		if asCallee {
			c.this()
		}
		c.superReference(expression)
		c.emit(bytecode.GetSuper)
		return
	}
	if !asCallee && c.peekArguments(expression) {
		return
	}
	object := func(left ast.Expression) {
		c.link(left, ch)
		if asCallee {
			c.dup()
		}
	}
	switch e := expression.(type) {
	case *ast.DotExpression:
		object(e.Left)
		c.emitAt(e.Identifier.Idx, bytecode.GetField, c.name(e.Identifier.Name))
	case *ast.BracketExpression:
		object(e.Left)
		if key, ok := fieldName(e.Member); ok {
			c.emitAt(e.LeftBracket, bytecode.GetField, c.name(key))
			return
		}
		c.expression(e.Member)
		c.emitAt(e.LeftBracket, bytecode.GetElement)
	case *ast.PrivateDotExpression:
		object(e.Left)
		c.getPrivate(&e.Identifier)
	}
}

func isArguments(expression ast.Expression) (*ast.Identifier, bool) {
	id, ok := expression.(*ast.Identifier)
	return id, ok && id.Name == "arguments"
}

// peekArguments compiles arguments.length or arguments[i], if that is what the expression is.
func (c *compiler) peekArguments(expression ast.Expression) bool {
	switch e := expression.(type) {
	case *ast.DotExpression:
		if id, ok := isArguments(e.Left); ok && e.Identifier.Name == "length" {
			c.identifier(id, opPeekArguments, 0)
			c.emitAt(e.Identifier.Idx, bytecode.GetField, c.name("length"))
			return true
		}
	case *ast.BracketExpression:
		if id, ok := isArguments(e.Left); ok {
			c.identifier(id, opPeekArguments, 0)
			c.expression(e.Member)
			c.emitAt(e.LeftBracket, bytecode.GetElement)
			c.emitNamed(opIndexedArguments, id.Name, 0)
			return true
		}
	}
	return false
}

// passArguments compiles the arguments of f.apply(x, arguments) or slice.call(arguments, …), if that is what the call looks like.
func (c *compiler) passArguments(e *ast.CallExpression) bool {
	method, ok := e.Callee.(*ast.DotExpression)
	if !ok || len(e.ArgumentList) > 3 || slices.ContainsFunc(e.ArgumentList, isSpread) {
		return false
	}
	place := slices.Index([]name{"call", "apply"}, method.Identifier.Name)
	if place < 0 || place >= len(e.ArgumentList) || place == 0 && !strings.HasSuffix(sourceText(method.Left, 1), "slice") {
		return false
	}
	id, ok := isArguments(e.ArgumentList[place])
	if !ok {
		return false
	}
	for index, argument := range e.ArgumentList {
		if index != place {
			c.expression(argument)
			continue
		}
		c.identifier(id, opPeekArguments, 0)
		c.emitNamed(opPassArguments, id.Name, int32(place+1))
	}
	c.emitAt(callPosition(e), bytecode.Call, int32(len(e.ArgumentList)), 0, c.describe(e.Callee))
	return true
}

// fieldName returns the text of a string literal that cannot be an index of an array or a typed array.
func fieldName(key ast.Expression) (name, bool) {
	literal, ok := key.(*ast.StringLiteral)
	if !ok || literal.Value == "" || literal.Value[0] < 'A' && literal.Value[0] != '$' {
		return "", false
	}
	return literal.Value, true
}

func isSuperProperty(expression ast.Expression) bool {
	var object ast.Expression
	switch e := expression.(type) {
	case *ast.DotExpression:
		object = e.Left
	case *ast.BracketExpression:
		object = e.Left
	}
	_, super := object.(*ast.SuperExpression)
	return super
}

// superReference pushes this, the key and the prototype to search.
func (c *compiler) superReference(expression ast.Expression) {
	home := c.fn.receiver().home
	if home == nil {
		c.fail(expression.Idx0(), "'super' keyword unexpected here")
	}
	c.this()
	switch e := expression.(type) {
	case *ast.DotExpression:
		c.emitAt(e.Identifier.Idx, bytecode.String, c.name(e.Identifier.Name))
	case *ast.BracketExpression:
		c.expression(e.Member)
	}
	c.emitVariable(opGetVariable, home)
	c.emit(bytecode.GetPrototype)
}

// callee pushes the receiver and the function of a call.
func (c *compiler) callee(expression ast.Expression, ch *chain) {
	switch e := expression.(type) {
	case *ast.Identifier:
		c.identifier(e, opGetCallee, 0)
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		c.member(e, ch, true)
	case *ast.Optional:
		c.callee(e.Expression, ch)
		c.cutShort(ch, 2)
	case *ast.OptionalChain:
		c.optionalChain(e, true)
	case *ast.CallExpression:
		// The chain may be cut short inside, so nothing can wait below it on the stack.
		c.link(e, ch)
		function := c.save()
		c.emit(bytecode.Undefined)
		c.emit(bytecode.GetLocal, function)
		c.release(function)
	default:
		c.emit(bytecode.Undefined)
		c.expression(e)
	}
}

// callPosition is where V8 places a call: at the name that is called, if there is one.
func callPosition(e *ast.CallExpression) file.Idx {
	switch callee := e.Callee.(type) {
	case *ast.Identifier:
		return callee.Idx
	case *ast.DotExpression:
		return callee.Identifier.Idx
	case *ast.SuperExpression:
		return callee.Idx
	}
	return e.LeftParenthesis
}

func (c *compiler) call(e *ast.CallExpression, ch *chain) {
	defer func(inferred string) { c.inferredName = inferred }(c.inferredName)
	c.inferredName = ""
	switch callee := e.Callee.(type) {
	case *ast.SuperExpression:
		c.superCall(e)
		return
	case *ast.DynamicImportExpression:
		c.expression(e.ArgumentList[0])
		if len(e.ArgumentList) > 1 {
			c.expression(e.ArgumentList[1])
		} else {
			c.emit(bytecode.Undefined)
		}
		c.emitAt(e.LeftParenthesis-file.Idx(len("import")), bytecode.DynamicImport)
		return
	case *ast.Identifier:
		if callee.Name == "eval" {
			c.callee(callee, ch)
			c.array(e.ArgumentList, true)
			c.emit(opCurrentScope, c.scopeIndex(c.scope))
			c.emitAt(callee.Idx, bytecode.CallEval, c.noteDirectEval(), 0, c.name("eval"))
			return
		}
	}
	c.callee(e.Callee, ch)
	if !c.passArguments(e) {
		c.invoke(bytecode.Call, bytecode.CallSpread, e.ArgumentList, callPosition(e), c.describe(e.Callee))
	}
}

// maxOperands is the most arguments or elements that wait on the stack at once.
const maxOperands = 250

func isSpread(expression ast.Expression) bool {
	_, spread := expression.(*ast.SpreadElement)
	return spread
}

// invoke pushes the arguments and emits one of the two forms of a call.
func (c *compiler) invoke(plain, spread bytecode.Op, arguments []ast.Expression, position file.Idx, text int32) {
	if len(arguments) > maxOperands || slices.ContainsFunc(arguments, isSpread) {
		c.at(position)
		c.array(arguments, true)
		c.emitAt(position, spread, 0, flag(plain == bytecode.New), text)
		return
	}
	for _, argument := range arguments {
		c.expression(argument)
	}
	c.emitAt(position, plain, int32(len(arguments)), 0, text)
}

func (c *compiler) new(e *ast.NewExpression) {
	c.emit(bytecode.Undefined)
	c.expression(e.Callee)
	c.invoke(bytecode.New, bytecode.ConstructSpread, e.ArgumentList, e.New, c.describe(e.Callee))
}

func (c *compiler) superCall(e *ast.CallExpression) {
	constructor := c.fn.receiver()
	if !constructor.out.Is(bytecode.Derived) {
		c.fail(e.Callee.Idx0(), "'super' keyword unexpected here")
	}
	c.superConstructor()
	c.invoke(bytecode.Construct, bytecode.ConstructSpread, e.ArgumentList, callPosition(e), c.name("Super constructor"))
	c.bindThis()
}

// superConstructor pushes new.target and the parent class.
func (c *compiler) superConstructor() {
	constructor := c.fn.receiver()
	c.emitVariable(opGetVariable, constructor.implicit(newTargetName))
	c.emitVariable(opGetVariable, constructor.implicit(calleeName))
	c.emit(bytecode.GetPrototype)
}

// bindThis makes the object on the stack the constructor's this, and gives it its fields.
func (c *compiler) bindThis() {
	constructor := c.fn.receiver()
	c.dup()
	c.emitVariable(opBindThis, constructor.implicit(thisName))
	c.initializeInstance(constructor.class)
}

func (c *compiler) delete(operand ast.Expression, ch *chain) {
	if isSuperProperty(operand) {
		c.superReference(operand)
		c.throwError(bytecode.ReferenceError, "Unsupported reference to 'super'")
		c.emit(bytecode.Pop)
		c.emit(bytecode.Pop)
		return
	}
	switch e := operand.(type) {
	case *ast.Identifier:
		if c.fn.strict {
			c.fail(e.Idx, "Delete of an unqualified identifier in strict mode.")
		}
		c.identifier(e, opDeleteVariable, 0)
	case *ast.DotExpression:
		c.link(e.Left, ch)
		c.emit(bytecode.String, c.name(e.Identifier.Name))
		c.emitAt(e.Identifier.Idx, bytecode.Delete)
	case *ast.BracketExpression:
		c.link(e.Left, ch)
		c.expression(e.Member)
		c.emitAt(e.LeftBracket, bytecode.Delete)
	case *ast.PrivateDotExpression:
		c.fail(e.Identifier.Idx, "Private fields can not be deleted")
	case *ast.OptionalChain:
		ch = &chain{end: c.newLabel(), skipped: func() { c.emit(bytecode.True) }}
		c.delete(e.Expression, ch)
		c.place(ch.end)
	default:
		c.link(e, ch)
		c.emit(bytecode.Pop)
		c.emit(bytecode.True)
	}
}
