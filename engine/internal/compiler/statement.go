package compiler

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/bytecode"
)

func (c *compiler) statements(list []ast.Statement) {
	for index, statement := range list {
		if c.usingOf(statement) != notUsing {
			c.statementsWithUsing(list[index:])
			return
		}
		c.statement(statement, nil)
	}
}

// statement compiles a statement that has the given labels. The operand stack is empty before and after.
func (c *compiler) statement(statement ast.Statement, labels []name) {
	switch s := statement.(type) {
	case *ast.LabelledStatement:
		c.statement(s.Statement, append(labels, s.Label.Name))
	case *ast.ForStatement:
		c.forStatement(s, labels)
	case *ast.WhileStatement:
		c.resetCompletion()
		c.loop(s.Test, nil, s.Body, labels, nil)
	case *ast.DoWhileStatement:
		c.doWhile(s, labels)
	case *ast.ForInStatement:
		c.forIn(s, labels)
	case *ast.ForOfStatement:
		c.forOf(s, labels)
	default:
		if labels == nil {
			c.plainStatement(statement)
			return
		}
		ctl := c.pushControl(&control{labels: labels, breakLabel: c.newLabel()})
		c.plainStatement(statement)
		c.popControl()
		c.place(ctl.breakLabel)
	}
}

func (c *compiler) plainStatement(statement ast.Statement) {
	switch s := statement.(type) {
	case *ast.EmptyStatement, *ast.DebuggerStatement, *ast.ImportDeclaration:
	case *ast.ExpressionStatement:
		if c.fn.completion == 0 {
			c.effect(s.Expression)
			return
		}
		c.expression(s.Expression)
		c.emit(bytecode.SetLocal, c.fn.completion)
	case *ast.BlockStatement:
		c.block(s.List)
	case *ast.VariableStatement:
		c.bindings(s.List, false)
	case *ast.LexicalDeclaration:
		c.bindings(s.List, true)
	case *ast.FunctionDeclaration:
		if c.fn.blockFunctions[s.Function] {
			c.emitNamed(opGetVariable, s.Function.Name.Name, 0)
			c.setOuter(s.Function.Name.Name)
		}
	case *ast.ClassDeclaration:
		c.class(s.Class, naming{})
		c.emitNamed(opInitVariable, s.Class.Name.Name, 0)
	case *ast.IfStatement:
		c.ifStatement(s)
	case *ast.SwitchStatement:
		c.switchStatement(s)
	case *ast.BranchStatement:
		c.branch(s)
	case *ast.ReturnStatement:
		c.returnStatement(s)
	case *ast.ThrowStatement:
		c.expression(s.Argument)
		c.emitAt(s.Throw, bytecode.Throw)
	case *ast.TryStatement:
		c.try(s)
	case *ast.WithStatement:
		c.with(s)
	case *ast.ExportDeclaration:
		c.exportStatement(s)
	default:
		c.fail(statement.Idx0(), "Unexpected token")
	}
}

// resetCompletion makes undefined the value of a script that ends here.
func (c *compiler) resetCompletion() {
	if c.fn.completion != 0 {
		c.emit(bytecode.Undefined)
		c.emit(bytecode.SetLocal, c.fn.completion)
	}
}

func (c *compiler) block(list []ast.Statement) {
	c.enterScope()
	c.declareLexicals(list, false)
	c.hoistFunctions(list, false)
	c.statements(list)
	c.exitScope()
}

// body compiles the body of an if, a loop or a with, where a function declaration has a block of its own.
func (c *compiler) body(statement ast.Statement) {
	switch declaration(statement).(type) {
	case *ast.FunctionDeclaration, *ast.LexicalDeclaration, *ast.ClassDeclaration:
		c.block([]ast.Statement{statement})
	default:
		c.statement(statement, nil)
	}
}

func (c *compiler) bindings(list []*ast.Binding, lexical bool) {
	for _, binding := range list {
		if !lexical {
			boundNames(binding.Target, c.checkVar)
		}
		switch {
		case binding.Initializer != nil:
			c.bindExpression(binding.Target, lexical, binding.Initializer)
		case lexical:
			c.bind(binding.Target, true, func() { c.emit(bytecode.Undefined) })
		}
	}
}

func (c *compiler) returnStatement(s *ast.ReturnStatement) {
	if c.fn.initializer || c.fn.out.Is(bytecode.TopLevel) {
		c.fail(s.Return, "Illegal return statement")
	}
	c.optionalExpression(s.Argument)
	c.at(s.Return)
	if s.Argument != nil && c.fn.out.Is(bytecode.Async) && c.fn.out.Is(bytecode.Generator) {
		c.await()
	}
	c.returnTop()
}

func (c *compiler) ifStatement(s *ast.IfStatement) {
	c.resetCompletion()
	otherwise := c.newLabel()
	c.jumpIf(s.Test, false, otherwise)
	c.body(s.Consequent)
	if s.Alternate == nil {
		c.place(otherwise)
		return
	}
	end := c.newLabel()
	c.emit(bytecode.Jump, end)
	c.place(otherwise)
	c.body(s.Alternate)
	c.place(end)
}

func (c *compiler) switchStatement(s *ast.SwitchStatement) {
	c.resetCompletion()
	c.expression(s.Discriminant)
	subject := c.save()
	var all []ast.Statement
	for _, clause := range s.Body {
		all = append(all, clause.Consequent...)
	}
	c.enterScope()
	c.declareLexicals(all, false)
	c.hoistFunctions(all, false)
	ctl := c.pushControl(&control{breakLabel: c.newLabel(), plainBreak: true})
	otherwise := ctl.breakLabel
	entries := make([]int32, len(s.Body))
	for index, clause := range s.Body {
		entries[index] = c.newLabel()
		if clause.Test == nil {
			otherwise = entries[index]
			continue
		}
		c.emit(bytecode.GetLocal, subject)
		c.expression(clause.Test)
		c.emit(bytecode.StrictEqual)
		c.emit(bytecode.JumpIfTrue, entries[index])
	}
	c.release(subject)
	c.emit(bytecode.Jump, otherwise)
	for index, clause := range s.Body {
		c.place(entries[index])
		c.statements(clause.Consequent)
	}
	c.popControl()
	c.place(ctl.breakLabel)
	c.exitScope()
}

func (c *compiler) with(s *ast.WithStatement) {
	if c.fn.strict {
		c.fail(s.With, "Strict mode code may not include a with statement")
	}
	c.resetCompletion()
	c.expression(s.Object)
	c.emitAt(s.With, bytecode.ToObject)
	inner := c.enterScope()
	inner.with, inner.object = true, inner.hidden("%with", kindConst)
	c.emitVariable(opInitVariable, inner.object)
	c.body(s.Body)
	c.exitScope()
}

func (c *compiler) pushLoop(labels []name) *control {
	return c.pushControl(&control{labels: labels, breakLabel: c.newLabel(), continueLabel: c.newLabel(), plainBreak: true})
}

func (c *compiler) forStatement(s *ast.ForStatement, labels []name) {
	c.resetCompletion()
	c.at(s.For)
	head := c.enterScope()
	var perIteration *scope
	switch init := s.Initializer.(type) {
	case *ast.ForLoopInitializerExpression:
		c.effect(init.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		c.bindings(init.List, false)
	case *ast.ForLoopInitializerLexicalDecl:
		c.declareLexicals([]ast.Statement{&init.LexicalDeclaration}, false)
		if c.usingOf(&init.LexicalDeclaration) != notUsing {
			c.forWithUsing(s, &init.LexicalDeclaration, labels)
			c.exitScope()
			return
		}
		c.bindings(init.LexicalDeclaration.List, true)
		if lexicalKind(init.LexicalDeclaration.Token) == kindLet {
			perIteration = head
			c.emitAt(s.For, opCopyScope, c.scopeIndex(head))
		}
	}
	c.loop(s.Test, s.Update, s.Body, labels, perIteration)
	c.exitScope()
}

// loop repeats a short test at the bottom, which saves a jump in each iteration.
func (c *compiler) loop(test, update ast.Expression, body ast.Statement, labels []name, perIteration *scope) {
	position := c.position
	ctl := c.pushLoop(labels)
	top := c.newLabel()
	repeatTest := test != nil && isShort(test, 4)
	if !repeatTest {
		c.place(top)
	}
	if test != nil {
		c.jumpIf(test, false, ctl.breakLabel)
	}
	if repeatTest {
		c.place(top)
	}
	c.body(body)
	c.place(ctl.continueLabel)
	c.position = position
	if perIteration != nil {
		c.emit(opCopyScope, c.scopeIndex(perIteration))
	}
	if update != nil {
		c.effect(update)
	}
	if repeatTest {
		c.jumpIf(test, true, top)
	} else {
		c.emit(bytecode.Jump, top)
	}
	c.popControl()
	c.place(ctl.breakLabel)
}

// isShort reports whether an expression is small and holds no function, so that it may be compiled twice.
func isShort(expression ast.Expression, depth int) bool {
	if depth == 0 {
		return false
	}
	switch e := expression.(type) {
	case *ast.Identifier, *ast.ThisExpression, *ast.NumberLiteral, *ast.StringLiteral, *ast.NullLiteral, *ast.BooleanLiteral:
		return true
	case *ast.DotExpression:
		return isShort(e.Left, depth-1)
	case *ast.BracketExpression:
		return isShort(e.Left, depth-1) && isShort(e.Member, depth-1)
	case *ast.UnaryExpression:
		return isShort(e.Operand, depth-1)
	case *ast.BinaryExpression:
		return isShort(e.Left, depth-1) && isShort(e.Right, depth-1)
	}
	return false
}

func (c *compiler) doWhile(s *ast.DoWhileStatement, labels []name) {
	c.resetCompletion()
	ctl := c.pushLoop(labels)
	top := c.newLabel()
	c.place(top)
	c.body(s.Body)
	c.place(ctl.continueLabel)
	c.jumpIf(s.Test, true, top)
	c.popControl()
	c.place(ctl.breakLabel)
}

// loopSource pushes what a for-in or for-of runs over, while the loop's own variables are uninitialized.
func (c *compiler) loopSource(into ast.ForInto, source ast.Expression) {
	c.resetCompletion()
	c.enterScope()
	if d, ok := into.(*ast.ForDeclaration); ok {
		c.declareTarget(d.Target, kindLet)
	}
	c.expression(source)
	c.exitScope()
}

// iteration pops a value into the loop's target and runs the body.
func (c *compiler) iteration(into ast.ForInto, body ast.Statement) {
	c.enterScope()
	switch into := into.(type) {
	case *ast.ForDeclaration:
		kind := kindLet
		if into.IsConst {
			kind = kindConst
		}
		c.declareTarget(into.Target, kind)
		if c.usingAt(into.Idx) != notUsing {
			c.iterationWithUsing(into, body)
			c.exitScope()
			return
		}
		c.bindTop(into.Target, true)
	case *ast.ForIntoVar:
		boundNames(into.Binding.Target, c.checkVar)
		c.bindTop(into.Binding.Target, false)
	case *ast.ForIntoExpression:
		c.bindTop(into.Expression, false)
	}
	c.body(body)
	c.exitScope()
}

func (c *compiler) forIn(s *ast.ForInStatement, labels []name) {
	if into, ok := s.Into.(*ast.ForIntoVar); ok {
		c.bindings([]*ast.Binding{into.Binding}, false)
	}
	c.loopSource(s.Into, s.Source)
	state := c.temporary()
	c.temporary()
	defer c.release(state)
	c.emit(bytecode.ForInStart, 0, state)
	ctl := c.pushLoop(labels)
	c.place(ctl.continueLabel)
	c.emit(bytecode.ForInStep, ctl.breakLabel, state)
	c.iteration(s.Into, s.Body)
	c.emit(bytecode.Jump, ctl.continueLabel)
	c.popControl()
	c.place(ctl.breakLabel)
}

// loopTargetPosition is where V8 places the step of a for-of.
func loopTargetPosition(into ast.ForInto) file.Idx {
	var target ast.Expression
	switch into := into.(type) {
	case *ast.ForDeclaration:
		target = into.Target
	case *ast.ForIntoVar:
		target = into.Binding.Target
	case *ast.ForIntoExpression:
		target = into.Expression
	}
	if pattern, isPattern := target.(ast.Pattern); isPattern {
		return pattern.Idx1() - 1
	}
	return target.Idx0()
}

func (c *compiler) forOf(s *ast.ForOfStatement, labels []name) {
	c.loopSource(s.Into, s.Source)
	kind := int32(bytecode.LoopIterator)
	if s.Await {
		kind = bytecode.AsyncIterator
	}
	iterator := c.beginIterator(kind, c.describe(s.Source))
	defer c.release(iterator)
	ctl := c.pushLoop(labels)
	ctl.iterator, ctl.async = iterator, s.Await
	handler, exhausted := c.newLabel(), c.newLabel()
	c.place(ctl.continueLabel)
	c.at(loopTargetPosition(s.Into))
	if s.Await {
		c.emit(bytecode.GetLocal, iterator)
		c.emit(bytecode.GetLocal, iterator+1)
		c.emit(bytecode.Call, 0, 0, c.name("iterator.next"))
		c.await()
		c.jumpIfDone(exhausted)
		c.emit(bytecode.GetField, c.name("value"))
	} else {
		c.emit(bytecode.IteratorStep, ctl.breakLabel, iterator)
	}
	c.fn.handler = handler
	c.iteration(s.Into, s.Body)
	c.popControl()
	c.emit(bytecode.Jump, ctl.continueLabel)
	c.closeOnThrow(handler, iterator, s.Await)
	c.place(exhausted)
	c.emit(bytecode.Pop)
	c.place(ctl.breakLabel)
}
