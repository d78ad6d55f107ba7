package compiler

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"gcprof/engine/internal/bytecode"
)

// A target is something that can be assigned to, whose operands are on the stack.
type target struct {
	operands int    // how many; a variable's base is not counted
	variable name   // if it is one
	get      func() // operands → x
	set      func() // operands x → -
}

// target pushes the operands of an assignment's left side.
func (c *compiler) target(expression ast.Expression) target {
	if isSuperProperty(expression) {
		c.superReference(expression)
		return c.propertyTarget(3, bytecode.GetSuper, bytecode.SetSuper, 0)
	}
	switch e := expression.(type) {
	case *ast.Identifier:
		c.identifier(e, opResolveVariable, 0)
		return target{variable: e.Name}
	case *ast.DotExpression:
		c.expression(e.Left)
		defer c.at(e.Identifier.Idx)
		return c.propertyTarget(1, bytecode.GetField, bytecode.SetField, c.name(e.Identifier.Name))
	case *ast.BracketExpression:
		c.expression(e.Left)
		if key, ok := fieldName(e.Member); ok {
			return c.propertyTarget(1, bytecode.GetField, bytecode.SetField, c.name(key))
		}
		c.expression(e.Member)
		defer c.at(e.LeftBracket)
		return c.propertyTarget(2, bytecode.GetElement, bytecode.SetElement, 0)
	case *ast.PrivateDotExpression:
		c.expression(e.Left)
		return target{operands: 1, get: func() { c.getPrivate(&e.Identifier) }, set: func() { c.setPrivate(&e.Identifier) }}
	}
	c.fail(expression.Idx0(), "Invalid left-hand side in assignment")
	return target{}
}

// propertyTarget gives its read the position of the last operand, as V8 does.
func (c *compiler) propertyTarget(operands int, get, set bytecode.Op, key int32) target {
	afterOperands := c.position
	read := func() {
		property := c.position
		c.position = afterOperands
		c.emit(get, key)
		c.position = property
	}
	return target{operands: operands, get: read, set: func() { c.emit(set, key) }}
}

// load pushes the target's value above its operands.
func (c *compiler) load(t target) {
	if t.variable != "" {
		c.emitNamed(opGetResolved, t.variable, 0)
		return
	}
	for range t.operands {
		c.emit(bytecode.Pick, int32(t.operands-1))
	}
	t.get()
}

// store pops a value and the target's operands, and pushes the value again if keep is set.
func (c *compiler) store(t target, keep bool) {
	switch {
	case t.variable != "":
		c.emitNamed(opSetResolved, t.variable, flag(keep))
	case keep:
		value := c.temporary()
		c.emit(bytecode.TeeLocal, value)
		t.set()
		c.emit(bytecode.GetLocal, value)
		c.release(value)
	default:
		t.set()
	}
}

// abandon drops the target's operands from under the top of the stack.
func (c *compiler) abandon(t target) {
	if t.variable != "" {
		c.emitNamed(opDropResolved, t.variable, 0)
		return
	}
	value := c.save()
	for range t.operands {
		c.emit(bytecode.Pop)
	}
	c.emit(bytecode.GetLocal, value)
	c.release(value)
}

func (c *compiler) assignment(e *ast.AssignExpression, keep bool) {
	if pattern, ok := e.Left.(ast.Pattern); ok {
		if !keep {
			c.bindExpression(pattern, false, e.Right)
			return
		}
		c.expression(e.Right)
		c.dup()
		c.destructure(pattern, false, e.Right)
		return
	}
	right := func() {
		if e.ParenthesizedLeft {
			c.expression(e.Right)
		} else {
			c.valueFor(e.Left, e.Right)
		}
		c.at(c.operatorAfter(e.Left))
	}
	t := c.target(e.Left)
	skip, logical := shortCircuits[e.Operator]
	switch {
	case e.Operator == token.ASSIGN:
		right()
		c.store(t, keep)
	case logical:
		unchanged, end := c.newLabel(), c.newLabel()
		c.load(t)
		c.dup()
		c.emit(skip, unchanged)
		c.emit(bytecode.Pop)
		right()
		c.store(t, true)
		c.emit(bytecode.Jump, end)
		c.place(unchanged)
		c.abandon(t)
		c.place(end)
		if !keep {
			c.emit(bytecode.Pop)
		}
	default:
		c.load(t)
		c.expression(e.Right)
		c.emitAt(c.operatorAfter(e.Left), binaryOps[e.Operator])
		c.store(t, keep)
	}
}

func (c *compiler) update(e *ast.UnaryExpression, keep bool) {
	op := bytecode.Increment
	if e.Operator == token.DECREMENT {
		op = bytecode.Decrement
	}
	t := c.target(e.Operand)
	c.load(t)
	if !keep || !e.Postfix {
		c.emit(op)
		c.store(t, keep)
		return
	}
	old := c.temporary()
	c.emit(bytecode.ToNumeric)
	c.emit(bytecode.TeeLocal, old)
	c.emit(op)
	c.store(t, false)
	c.emit(bytecode.GetLocal, old)
	c.release(old)
}

// valueFor pushes a value that is about to be assigned, so an anonymous function takes the target's name.
func (c *compiler) valueFor(left, value ast.Expression) {
	if id, ok := left.(*ast.Identifier); ok {
		c.namedExpression(value, naming{text: id.Name})
		return
	}
	if _, isDot := left.(*ast.DotExpression); isDot && isAnonymousDefinition(value) {
		path := strings.ReplaceAll(sourceText(left, 8), ".prototype.", ".")
		c.inferredName = strings.TrimPrefix(path, "this.")
		defer func() { c.inferredName = "" }()
	}
	c.expression(value)
}

// bind assigns what value pushes to a target or pattern; declaring initializes a let, const or parameter.
func (c *compiler) bind(left ast.Expression, declaring bool, value func()) {
	if pattern, ok := left.(ast.Pattern); ok {
		value()
		c.destructure(pattern, declaring, nil)
		return
	}
	if id, ok := left.(*ast.Identifier); ok && declaring {
		value()
		c.emitNamed(opInitVariable, id.Name, 0)
		return
	}
	t := c.target(left)
	value()
	c.store(t, false)
}

// bindTop is bind for a value that is on the stack already.
func (c *compiler) bindTop(left ast.Expression, declaring bool) {
	if pattern, isPattern := left.(ast.Pattern); isPattern {
		c.destructure(pattern, declaring, &ast.Identifier{Name: ".for", Idx: pattern.Idx1() - 1}) // as V8 has a loop's value
		return
	}
	if declaring {
		c.bind(left, true, func() {})
		return
	}
	value := c.save()
	c.bind(left, false, func() { c.emit(bytecode.GetLocal, value) })
	c.release(value)
}

func (c *compiler) bindExpression(left ast.Expression, declaring bool, value ast.Expression) {
	pattern, isPattern := left.(ast.Pattern)
	switch {
	case !isPattern:
		c.bind(left, declaring, func() { c.valueFor(left, value) })
	case !c.parallelAssignment(pattern, declaring, value):
		c.expression(value)
		c.destructure(pattern, declaring, value)
	}
}

// parallelAssignment compiles the likes of [a, b] = [b, a] without the array, which V8 optimises away too.
func (c *compiler) parallelAssignment(left ast.Pattern, declaring bool, right ast.Expression) bool {
	pattern, isPattern := left.(*ast.ArrayPattern)
	literal, isLiteral := right.(*ast.ArrayLiteral)
	if !isPattern || !isLiteral || pattern.Rest != nil || len(pattern.Elements) != len(literal.Value) ||
		len(literal.Value) > maxOperands || slices.ContainsFunc(literal.Value, isSpreadOrHole) ||
		slices.ContainsFunc(pattern.Elements, func(e ast.Expression) bool { return !isShort(e, 4) }) {
		return false
	}
	first, count := c.fn.nextTemporary, int32(len(literal.Value))
	defer c.release(first)
	for _, element := range literal.Value {
		c.expression(element)
		c.save()
	}
	// A program that has changed the array iterator gets to filter the values.
	plain := c.newLabel()
	c.emit(bytecode.ArraysIteratePlainly)
	c.emit(bytecode.JumpIfTrue, plain)
	for index := range count {
		c.emit(bytecode.GetLocal, first+index)
	}
	c.emit(bytecode.ArrayLiteral, count)
	iterator := c.beginIterator(bytecode.LoopIterator, c.name(""))
	for index := range count {
		c.emit(bytecode.IteratorValue, 0, iterator)
		c.emit(bytecode.SetLocal, first+index)
	}
	c.closeIterator(iterator, false)
	c.place(plain)
	for index, element := range pattern.Elements {
		c.bind(element, declaring, func() { c.emit(bytecode.GetLocal, first+int32(index)) })
	}
	return true
}

// destructure pops a value into a pattern. The source, which may be nil, is for error messages.
func (c *compiler) destructure(pattern ast.Pattern, declaring bool, source ast.Expression) {
	c.at(pattern.Idx0())
	text := c.name("")
	if source != nil {
		text = c.describe(source)
	}
	switch p := pattern.(type) {
	case *ast.ArrayPattern:
		if !declaring || !isQuotedWhenNotIterable(source) {
			text = c.name("")
		}
		if declaring && source != nil {
			c.at(source.Idx0())
		}
		c.arrayPattern(p, declaring, text)
	case *ast.ObjectPattern:
		c.objectPattern(p, declaring, text)
	}
}

// isQuotedWhenNotIterable reports whether V8 quotes an expression that an array pattern cannot iterate over.
func isQuotedWhenNotIterable(source ast.Expression) bool {
	switch source := source.(type) {
	case *ast.CallExpression:
		_, isName := source.Callee.(*ast.Identifier)
		return isName
	case *ast.Identifier, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.ObjectLiteral:
		return true
	}
	return false
}

// element binds an element of a pattern, which may have a default.
func (c *compiler) element(element ast.Expression, declaring bool, value func()) {
	withDefault, ok := element.(*ast.AssignExpression)
	if nested, isObject := element.(*ast.ObjectPattern); isObject && declaring && firstKeyOf(nested) != "" {
		// Reading the first property refuses null and undefined, in the words that V8 has for a nested pattern.
		value()
		c.bindProperties(nested, true, c.save())
		return
	}
	if !ok {
		c.bind(element, declaring, value)
		return
	}
	c.bind(withDefault.Left, declaring, func() {
		given := c.newLabel()
		value()
		c.dup()
		c.emit(bytecode.JumpIfNotUndefined, given)
		c.emit(bytecode.Pop)
		if withDefault.ParenthesizedLeft {
			c.expression(withDefault.Right)
		} else {
			c.valueFor(withDefault.Left, withDefault.Right)
		}
		c.place(given)
	})
}

func (c *compiler) arrayPattern(p *ast.ArrayPattern, declaring bool, text int32) {
	iterator := c.beginIterator(bytecode.LoopIterator, text)
	defer c.release(iterator)
	handler, end := c.newLabel(), c.newLabel()
	c.pushControl(&control{iterator: iterator})
	c.fn.handler = handler
	next := func() { c.emit(bytecode.IteratorValue, 0, iterator) }
	for _, element := range p.Elements {
		if element == nil {
			c.emit(bytecode.IteratorValue, 1, iterator)
			c.emit(bytecode.Pop)
			continue
		}
		c.element(element, declaring, next)
	}
	if p.Rest != nil {
		c.bind(p.Rest, declaring, func() { c.emit(bytecode.IteratorRest, 0, iterator) })
	}
	c.popControl()
	c.closeIterator(iterator, false)
	c.emit(bytecode.Jump, end)
	c.closeOnThrow(handler, iterator, false)
	c.place(end)
}

func (c *compiler) objectPattern(p *ast.ObjectPattern, declaring bool, text int32) {
	source, usable := c.save(), c.newLabel()
	c.emit(bytecode.GetLocal, source)
	c.emit(bytecode.JumpIfNotNullish, usable)
	c.emit(bytecode.GetLocal, source)
	if len(p.Properties) > 0 {
		key, _ := patternProperty(p.Properties[0])
		c.at(key.Idx0())
	}
	c.emit(bytecode.ThrowNotDestructurable, text, c.name(firstKeyOf(p)))
	c.place(usable)
	c.bindProperties(p, declaring, source)
}

// firstKeyOf returns the name of a pattern's first property, or "" if it has none or that is computed.
func firstKeyOf(p *ast.ObjectPattern) (first name) {
	if len(p.Properties) > 0 {
		key, _ := patternProperty(p.Properties[0])
		first, _ = fieldName(key)
	}
	return first
}

// bindProperties destructures the value in a temporary, and releases that.
func (c *compiler) bindProperties(p *ast.ObjectPattern, declaring bool, source int32) {
	defer c.release(source)
	var keys []int32
	for _, property := range p.Properties {
		key, element := patternProperty(property)
		if field, ok := fieldName(key); ok && p.Rest == nil {
			c.element(element, declaring, func() {
				c.emit(bytecode.GetLocal, source)
				c.emitAt(key.Idx0(), bytecode.GetField, c.name(field))
			})
			continue
		}
		c.propertyKey(key)
		slot := c.save()
		keys = append(keys, slot)
		c.element(element, declaring, func() {
			c.emit(bytecode.GetLocal, source)
			c.emit(bytecode.GetLocal, slot)
			c.emit(bytecode.GetElement)
		})
	}
	if p.Rest != nil {
		c.bind(p.Rest, declaring, func() {
			c.emit(bytecode.GetLocal, source)
			for _, slot := range keys {
				c.emit(bytecode.GetLocal, slot)
			}
			c.emit(bytecode.ArrayLiteral, int32(len(keys)), 1)
			c.emit(bytecode.RestProperties)
		})
	}
}

// patternProperty returns a property of an object pattern in its long form, key: element.
func patternProperty(property ast.Property) (key, element ast.Expression) {
	short, ok := property.(*ast.PropertyShort)
	if !ok {
		keyed := property.(*ast.PropertyKeyed)
		return keyed.Key, keyed.Value
	}
	key = &ast.StringLiteral{Idx: short.Name.Idx, Value: short.Name.Name}
	if short.Initializer == nil {
		return key, &short.Name
	}
	return key, &ast.AssignExpression{Operator: token.ASSIGN, Left: &short.Name, Right: short.Initializer}
}
