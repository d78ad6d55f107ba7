package compiler

import (
	"math/big"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/token"

	"gcprof/engine/internal/bytecode"
)

// expression pushes an expression's value.
func (c *compiler) expression(expression ast.Expression) {
	c.descend()
	defer c.ascend()
	switch e := expression.(type) {
	case *ast.Identifier:
		c.identifier(e, opGetVariable, 0)
	case *ast.NumberLiteral:
		c.numberLiteral(e)
	case *ast.StringLiteral:
		c.emit(bytecode.String, c.name(e.Value))
	case *ast.BooleanLiteral:
		c.boolean(e.Value)
	case *ast.NullLiteral:
		c.emit(bytecode.Null)
	case *ast.ThisExpression:
		c.at(e.Idx)
		c.this()
	case *ast.RegExpLiteral:
		c.emitAt(e.Idx, bytecode.RegExp, c.text(e.Pattern), c.text(e.Flags))
	case *ast.TemplateLiteral:
		c.template(e)
	case *ast.ArrayLiteral:
		c.at(e.LeftBracket)
		c.array(e.Value, false)
	case *ast.ObjectLiteral:
		c.object(e)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		c.definition(e, naming{})
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		c.member(e, nil, false)
	case *ast.CallExpression:
		c.call(e, nil)
	case *ast.NewExpression:
		c.new(e)
	case *ast.OptionalChain:
		c.optionalChain(e, false)
	case *ast.UnaryExpression:
		c.unary(e)
	case *ast.BinaryExpression:
		c.binary(e)
	case *ast.AssignExpression:
		c.assignment(e, true)
	case *ast.ConditionalExpression:
		c.conditional(e, c.expression)
	case *ast.SequenceExpression:
		last := len(e.Sequence) - 1
		for _, item := range e.Sequence[:last] {
			c.effect(item)
		}
		c.expression(e.Sequence[last])
	case *ast.MetaProperty:
		c.metaProperty(e)
	case *ast.YieldExpression:
		c.yield(e)
	case *ast.AwaitExpression:
		c.expression(e.Argument)
		c.at(e.Await)
		c.await()
	default:
		c.fail(expression.Idx0(), "Unexpected token")
	}
}

// optionalExpression pushes undefined if there is no expression.
func (c *compiler) optionalExpression(expression ast.Expression) {
	if expression == nil {
		c.emit(bytecode.Undefined)
	} else {
		c.expression(expression)
	}
}

// effect evaluates an expression whose value nobody wants.
func (c *compiler) effect(expression ast.Expression) {
	switch e := expression.(type) {
	case *ast.AssignExpression:
		c.assignment(e, false)
		return
	case *ast.UnaryExpression:
		if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT {
			c.update(e, false)
			return
		}
	case *ast.SequenceExpression:
		for _, item := range e.Sequence {
			c.effect(item)
		}
		return
	case *ast.ConditionalExpression:
		c.conditional(e, c.effect)
		return
	case *ast.BinaryExpression:
		if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR {
			end := c.newLabel()
			c.jumpIf(e.Left, e.Operator == token.LOGICAL_OR, end)
			c.effect(e.Right)
			c.place(end)
			return
		}
	}
	c.expression(expression)
	c.emit(bytecode.Pop)
}

// jumpIf jumps to label when the expression's truth is the wanted one.
func (c *compiler) jumpIf(expression ast.Expression, wanted bool, label int32) {
	c.descend()
	defer c.ascend()
	switch e := expression.(type) {
	case *ast.BooleanLiteral:
		if e.Value == wanted {
			c.emit(bytecode.Jump, label)
		}
		return
	case *ast.UnaryExpression:
		if e.Operator == token.NOT {
			c.jumpIf(e.Operand, !wanted, label)
			return
		}
	case *ast.BinaryExpression:
		if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR {
			decisive := e.Operator == token.LOGICAL_OR
			decided, end := label, c.newLabel()
			if decisive != wanted {
				decided = end
			}
			c.jumpIf(e.Left, decisive, decided)
			c.jumpIf(e.Right, wanted, label)
			c.place(end)
			return
		}
	}
	c.expression(expression)
	if wanted {
		c.emit(bytecode.JumpIfTrue, label)
	} else {
		c.emit(bytecode.JumpIfFalse, label)
	}
}

func (c *compiler) conditional(e *ast.ConditionalExpression, arm func(ast.Expression)) {
	otherwise, end := c.newLabel(), c.newLabel()
	c.jumpIf(e.Test, false, otherwise)
	arm(e.Consequent)
	c.emit(bytecode.Jump, end)
	c.place(otherwise)
	arm(e.Alternate)
	c.place(end)
}

func (c *compiler) identifier(id *ast.Identifier, op bytecode.Op, b int32) {
	if id.Name == "arguments" && c.fn.receiver().initializer {
		c.fail(id.Idx, "'arguments' is not allowed in class field initializer or static initialization block")
	}
	c.at(id.Idx)
	c.emitNamed(op, id.Name, b)
}

func (c *compiler) boolean(value bool) {
	if value {
		c.emit(bytecode.True)
	} else {
		c.emit(bytecode.False)
	}
}

// numberValue returns the value of a literal that is a Number.
func numberValue(expression ast.Expression) (float64, bool) {
	if literal, ok := expression.(*ast.NumberLiteral); ok {
		switch value := literal.Value.(type) {
		case int64:
			return float64(value), true
		case float64:
			return value, true
		}
	}
	return 0, false
}

func (c *compiler) numberLiteral(e *ast.NumberLiteral) {
	if number, ok := numberValue(e); ok {
		c.number(number)
		return
	}
	c.emitAt(e.Idx, bytecode.BigInt, c.text(e.Value.(*big.Int).String()))
}

var unaryOps = map[token.Token]bytecode.Op{
	token.NOT: bytecode.Not, token.MINUS: bytecode.Negate, token.PLUS: bytecode.ToNumber, token.BITWISE_NOT: bytecode.BitNot,
}

func (c *compiler) unary(e *ast.UnaryExpression) {
	switch e.Operator {
	case token.INCREMENT, token.DECREMENT:
		c.update(e, true)
	case token.DELETE:
		c.delete(e.Operand, nil)
	case token.VOID:
		c.effect(e.Operand)
		c.emit(bytecode.Undefined)
	case token.TYPEOF:
		c.typeofOperand(e.Operand)
		c.emit(bytecode.Typeof)
	default:
		if number, ok := numberValue(e.Operand); ok && e.Operator == token.MINUS {
			c.number(-number)
			return
		}
		c.expression(e.Operand)
		c.emitAt(e.Idx, unaryOps[e.Operator])
	}
}

func (c *compiler) typeofOperand(operand ast.Expression) {
	if id, ok := operand.(*ast.Identifier); ok {
		c.identifier(id, opGetVariable, 1)
	} else {
		c.expression(operand)
	}
}

var binaryOps = map[token.Token]bytecode.Op{
	token.PLUS: bytecode.Add, token.MINUS: bytecode.Subtract, token.MULTIPLY: bytecode.Multiply,
	token.SLASH: bytecode.Divide, token.REMAINDER: bytecode.Remainder, token.EXPONENT: bytecode.Power,
	token.AND: bytecode.BitAnd, token.OR: bytecode.BitOr, token.EXCLUSIVE_OR: bytecode.BitXor,
	token.SHIFT_LEFT: bytecode.ShiftLeft, token.SHIFT_RIGHT: bytecode.ShiftRight,
	token.UNSIGNED_SHIFT_RIGHT: bytecode.ShiftRightUnsigned,
	token.LESS:                 bytecode.Less, token.LESS_OR_EQUAL: bytecode.LessEqual,
	token.GREATER: bytecode.Greater, token.GREATER_OR_EQUAL: bytecode.GreaterEqual,
	token.EQUAL: bytecode.Equal, token.NOT_EQUAL: bytecode.Equal,
	token.STRICT_EQUAL: bytecode.StrictEqual, token.STRICT_NOT_EQUAL: bytecode.StrictEqual,
	token.INSTANCEOF: bytecode.InstanceOf, token.IN: bytecode.In,
}

// shortCircuits gives the jump that skips the right side of each logical operator.
var shortCircuits = map[token.Token]bytecode.Op{
	token.LOGICAL_AND: bytecode.JumpIfFalse, token.LOGICAL_OR: bytecode.JumpIfTrue, token.COALESCE: bytecode.JumpIfNotNullish,
}

func (c *compiler) binary(e *ast.BinaryExpression) {
	if skip, logical := shortCircuits[e.Operator]; logical {
		end := c.newLabel()
		c.expression(e.Left)
		c.dup()
		c.emit(skip, end)
		c.emit(bytecode.Pop)
		c.expression(e.Right)
		c.place(end)
		return
	}
	if id, ok := e.Left.(*ast.PrivateIdentifier); ok && e.Operator == token.IN {
		c.expression(e.Right)
		c.emitVariable(opGetVariable, c.privateName(id).key)
		c.emitAt(id.Idx, bytecode.HasPrivate)
		return
	}
	op := binaryOps[e.Operator]
	equality := op == bytecode.Equal || op == bytecode.StrictEqual
	if !equality || !c.typeofTest(e.Left, e.Right) && !c.typeofTest(e.Right, e.Left) {
		c.expression(e.Left)
		c.expression(e.Right)
		c.emitAt(c.operatorAfter(e.Left), op)
	}
	if e.Operator == token.NOT_EQUAL || e.Operator == token.STRICT_NOT_EQUAL {
		c.emit(bytecode.Not)
	}
}

// typeofTest compiles typeof x === "literal", if that is what the two sides are.
func (c *compiler) typeofTest(left, right ast.Expression) bool {
	unary, isUnary := left.(*ast.UnaryExpression)
	literal, isString := right.(*ast.StringLiteral)
	if !isUnary || !isString || unary.Operator != token.TYPEOF {
		return false
	}
	c.typeofOperand(unary.Operand)
	c.emit(bytecode.TypeofIs, c.name(literal.Value))
	return true
}

// operatorAfter finds the operator that follows an operand, which the tree does not record.
func (c *compiler) operatorAfter(operand ast.Expression) file.Idx {
	end := min(max(int(operand.Idx1())-1, 0), len(c.source))
	rest := strings.TrimLeft(c.source[end:], " \t\r\n()")
	return file.Idx(len(c.source) - len(rest) + 1)
}

// describe returns the index of an expression's text, as V8's error messages print it.
func (c *compiler) describe(expression ast.Expression) int32 {
	return c.text(sourceText(expression, 8))
}

// describeDelegate is describe for the operand of yield*, which V8 never quotes.
func (c *compiler) describeDelegate(expression ast.Expression) int32 {
	switch expression.(type) {
	case *ast.DotExpression, *ast.BracketExpression, *ast.CallExpression:
		return c.name("yield* (intermediate value)")
	}
	return c.name("")
}

func sourceText(expression ast.Expression, depth int) string {
	const unknown = "(intermediate value)"
	if depth == 0 {
		return unknown
	}
	switch e := expression.(type) {
	case *ast.Identifier:
		return e.Name.String()
	case *ast.ThisExpression:
		return "this"
	case *ast.NullLiteral:
		return "null"
	case *ast.BooleanLiteral:
		return e.Literal
	case *ast.NumberLiteral:
		if !strings.HasSuffix(e.Literal, "n") {
			return e.Literal
		}
	case *ast.StringLiteral:
		return `"` + e.Value.String() + `"`
	case *ast.DotExpression:
		return sourceText(e.Left, depth-1) + "." + e.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return sourceText(e.Left, depth-1) + ".#" + e.Identifier.Name.String()
	case *ast.BracketExpression:
		if key, ok := e.Member.(*ast.StringLiteral); ok {
			return sourceText(e.Left, depth-1) + "." + key.Value.String()
		}
		return sourceText(e.Left, depth-1) + "[" + sourceText(e.Member, depth-1) + "]"
	case *ast.CallExpression:
		return sourceText(e.Callee, depth-1) + "(...)"
	case *ast.Optional:
		return sourceText(e.Expression, depth) + "?"
	case *ast.OptionalChain:
		return sourceText(e.Expression, depth)
	case *ast.BinaryExpression:
		return "(" + sourceText(e.Left, depth/2) + " " + e.Operator.String() + " " + sourceText(e.Right, depth/2) + ")"
	case *ast.SequenceExpression:
		return "(" + sourceTexts(e.Sequence, " , ", depth/2) + ")"
	case *ast.ArrayLiteral:
		return "[" + sourceTexts(e.Value, ",", depth/2) + "]"
	case *ast.ObjectLiteral:
		return "{" + strings.Repeat(unknown, min(len(e.Value), maxDescribedItems)) + "}"
	}
	return unknown
}

// maxDescribedItems keeps the text of a large literal out of the code that calls its method.
const maxDescribedItems = 16

func sourceTexts(expressions []ast.Expression, separator string, depth int) string {
	texts := make([]string, min(len(expressions), maxDescribedItems))
	for i := range texts {
		texts[i] = sourceText(expressions[i], depth)
	}
	return strings.Join(texts, separator)
}
