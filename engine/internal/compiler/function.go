package compiler

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/bytecode"
)

// A description is what compiling a function needs, whichever syntax it has.
type description struct {
	name       name
	ownName    bool // the name is visible inside
	flags      bytecode.Flags
	source     string
	start      file.Idx // where the closure is made
	position   file.Idx // where V8 says that the function starts
	parameters *ast.ParameterList
	vars       []*ast.VariableDeclaration
	body       []ast.Statement
	end        file.Idx
	home       *variable
	class      *class
	// initializer is set for field initializers and static blocks.
	initializer bool
	// generate emits code before the body.
	generate func()
}

func (c *compiler) describeFunction(literal *ast.FunctionLiteral, flags bytecode.Flags) description {
	if literal.Async {
		flags |= bytecode.Async
	}
	if literal.Generator {
		flags |= bytecode.Generator
	}
	d := description{
		flags: flags, source: literal.Source, start: literal.Function, position: literal.ParameterList.Opening,
		parameters: literal.ParameterList, vars: literal.DeclarationList,
		body: literal.Body.List, end: literal.Body.RightBrace,
	}
	if literal.Name != nil {
		d.name = literal.Name.Name
	}
	return d
}

func (c *compiler) describeArrow(literal *ast.ArrowFunctionLiteral) description {
	d := description{
		flags: bytecode.Arrow, source: literal.Source, start: literal.Start, position: literal.Start,
		parameters: literal.ParameterList, vars: literal.DeclarationList, end: literal.End,
	}
	if literal.Async {
		d.flags |= bytecode.Async
	}
	switch body := literal.Body.(type) {
	case *ast.BlockStatement:
		d.body, d.end = body.List, body.RightBrace
	case *ast.ExpressionBody:
		d.body = []ast.Statement{&ast.ReturnStatement{Return: body.Expression.Idx0(), Argument: body.Expression}}
	}
	return d
}

// closure pushes a new function.
func (c *compiler) closure(d description) {
	code := c.compileFunction(d)
	out := c.fn.out
	out.Functions = append(out.Functions, code)
	c.emit(opCurrentScope, c.scopeIndex(c.scope))
	c.emitAt(d.start, bytecode.Closure, int32(len(out.Functions)-1))
}

func (c *compiler) compileFunction(d description) *bytecode.Function {
	if d.parameters == nil {
		d.parameters = &ast.ParameterList{}
	}
	if c.fn.strict || hasUseStrict(d.body) {
		d.flags |= bytecode.Strict
	}
	out := &bytecode.Function{
		Name: d.name, Flags: d.flags, Source: d.source, Position: c.offset(d.position),
		Parameters: len(d.parameters.List), Length: expectedArguments(d.parameters),
	}
	if d.name == "" {
		out.InferredName = c.inferredName
	}
	inferred := c.inferredName
	c.inferredName = ""
	fn := c.beginFunction(out)
	fn.home, fn.class, fn.initializer = d.home, d.class, d.initializer
	if d.ownName {
		fn.ownName = d.name
	}
	c.at(d.position)
	c.scopeIndex(c.scope)
	c.emit(opPrologue)
	c.functionBody(d)
	c.endFunction()
	c.inferredName = inferred
	return out
}

func expectedArguments(parameters *ast.ParameterList) int {
	for index, parameter := range parameters.List {
		if parameter.Initializer != nil {
			return index
		}
	}
	return len(parameters.List)
}

func (c *compiler) functionBody(d description) {
	fn := c.fn
	if d.parameters.Rest != nil {
		fn.rest = c.temporary()
	}
	c.beginReturns()
	c.declareParameters(d.parameters)
	if d.class != nil && !fn.out.Is(bytecode.Derived) {
		c.initializeInstance(d.class)
	}
	c.bindParameters(d.parameters)
	if fn.hasParameterScope() {
		c.enterScope().holdsVars = true
	}
	c.declareVars(d.vars)
	c.declareLexicals(d.body, true)
	if fn.hasParameterScope() {
		c.copyParametersToVars()
	}
	c.hoistFunctions(d.body, true)
	if fn.out.Is(bytecode.Generator) {
		c.emit(bytecode.NewCoroutine, 0, fn.coroutine)
		c.emit(bytecode.InitialYield, 0, fn.coroutine)
	}
	if d.generate != nil {
		d.generate()
	}
	c.statements(d.body)
	c.at(d.end)
	c.endReturns()
}

func (fn *function) isAsyncFunction() bool {
	return fn.out.Is(bytecode.Async) && !fn.out.Is(bytecode.Generator)
}

// beginReturns prepares for the functions that do something with their result.
func (c *compiler) beginReturns() {
	fn := c.fn
	if fn.out.Is(bytecode.Async | bytecode.Generator) {
		fn.coroutine = c.temporary()
	}
	if fn.isAsyncFunction() || fn.out.Is(bytecode.Derived) {
		fn.result, fn.epilogue = c.temporary(), c.newLabel()
	}
	if fn.isAsyncFunction() {
		c.emit(bytecode.NewCoroutine, 0, fn.coroutine)
		fn.handler = c.newLabel()
	}
}

func (c *compiler) endReturns() {
	fn := c.fn
	c.emit(bytecode.Undefined)
	if fn.epilogue == 0 {
		c.emit(bytecode.Return)
		return
	}
	c.emit(bytecode.SetLocal, fn.result)
	rejection := fn.handler
	fn.handler = 0
	c.place(fn.epilogue)
	c.emit(bytecode.GetLocal, fn.result)
	if fn.out.Is(bytecode.Derived) {
		c.derivedResult()
		return
	}
	c.emit(bytecode.ResolveAsync, 0, fn.coroutine)
	c.emit(bytecode.Return)
	c.place(rejection)
	c.emit(bytecode.RejectAsync, 0, fn.coroutine)
	c.emit(bytecode.Return)
}

// derivedResult returns from a derived constructor, where undefined stands for this.
func (c *compiler) derivedResult() {
	explicit := c.newLabel()
	c.emit(bytecode.JumpIfNotUndefined, explicit)
	c.emitVariable(opGetVariable, c.fn.implicit(thisName))
	c.emit(bytecode.Return)
	c.place(explicit)
	c.emit(bytecode.GetLocal, c.fn.result)
	c.emit(bytecode.CheckDerivedResult)
	c.emit(bytecode.Return)
}

func (c *compiler) declareParameters(list *ast.ParameterList) {
	fn := c.fn
	fn.simpleParameters = list.Rest == nil
	declare := func(id *ast.Identifier) { c.scope.declare(id.Name, kindParameter) }
	for position, parameter := range list.List {
		boundNames(parameter.Target, declare)
		var v *variable
		if id, ok := parameter.Target.(*ast.Identifier); ok {
			v = c.scope.byName[id.Name]
			v.home = int32(bytecode.FirstParameter + position)
		}
		fn.parameters = append(fn.parameters, v)
		fn.simpleParameters = fn.simpleParameters && v != nil && parameter.Initializer == nil
	}
	boundNames(list.Rest, declare)
}

func (c *compiler) bindParameters(list *ast.ParameterList) {
	for position, parameter := range list.List {
		slot := int32(bytecode.FirstParameter + position)
		if v := c.fn.parameters[position]; v != nil && v.home != slot {
			continue // a later parameter has the same name
		}
		if parameter.Initializer != nil {
			given := c.newLabel()
			c.emit(bytecode.GetLocal, slot)
			c.emit(bytecode.JumpIfNotUndefined, given)
			c.valueFor(parameter.Target, parameter.Initializer)
			c.emit(bytecode.SetLocal, slot)
			c.place(given)
		}
		c.bind(parameter.Target, true, func() { c.emit(bytecode.GetLocal, slot) })
	}
	if list.Rest != nil {
		c.bind(list.Rest, true, func() { c.emit(bytecode.GetLocal, c.fn.rest) })
	}
}

// copyParametersToVars starts a var that shares a parameter's name with that parameter's value.
func (c *compiler) copyParametersToVars() {
	fn := c.fn
	for _, v := range c.scope.variables {
		outer := fn.scope.byName[v.name]
		if v.name == "arguments" && fn.hasArguments() {
			outer = fn.implicit(v.name)
		}
		if outer != nil && v.kind == kindVar {
			c.emitVariable(opGetVariable, outer)
			c.emitVariable(opInitVariable, v)
		}
	}
}

// this pushes the receiver.
func (c *compiler) this() {
	switch receiver := c.fn.receiver(); {
	case receiver.module:
		c.emit(bytecode.Undefined)
	case receiver.out.Is(bytecode.TopLevel):
		c.emit(bytecode.GlobalThis)
	default:
		c.emitVariable(opGetVariable, receiver.implicit(thisName))
	}
}

func (c *compiler) metaProperty(e *ast.MetaProperty) {
	if e.Meta.Name == "import" {
		c.emitAt(e.Idx, bytecode.ImportMeta)
		return
	}
	receiver := c.fn.receiver()
	if receiver.out.Is(bytecode.TopLevel) {
		c.fail(e.Idx, "new.target expression is not allowed here")
	}
	c.emitVariable(opGetVariable, receiver.implicit(newTargetName))
}

func (c *compiler) await() {
	if !c.fn.out.Is(bytecode.Async) {
		c.failHere("await is only valid in async functions and the top level bodies of modules")
	}
	c.emit(bytecode.Await, 0, c.fn.coroutine)
}

func (c *compiler) yield(e *ast.YieldExpression) {
	fn := c.fn
	if !fn.out.Is(bytecode.Generator) || fn.hasParameterScope() && c.scope.varScope() == fn.scope {
		c.fail(e.Yield, "Yield expression not allowed here")
	}
	c.optionalExpression(e.Argument)
	c.at(e.Yield)
	if e.Delegate {
		c.delegate(c.describeDelegate(e.Argument))
		return
	}
	if fn.out.Is(bytecode.Async) {
		c.await()
	}
	resumed := c.newLabel()
	c.emit(bytecode.Yield, 0, fn.coroutine)
	c.emit(bytecode.JumpIfFalse, resumed)
	c.returnTop()
	c.place(resumed)
}

// delegate compiles yield* of the iterable on the stack.
func (c *compiler) delegate(text int32) {
	async := c.fn.out.Is(bytecode.Async)
	kind := int32(bytecode.SyncIterator)
	if async {
		kind = bytecode.AsyncIterator
	}
	iterator := c.beginIterator(kind, text)
	defer c.release(iterator)
	c.emit(bytecode.Undefined)
	received := c.save()
	c.number(bytecode.ResumeNext)
	mode := c.save()
	jumpUnlessReturning := func(label int32) {
		c.emit(bytecode.GetLocal, mode)
		c.number(bytecode.ResumeReturn)
		c.emit(bytecode.StrictEqual)
		c.emit(bytecode.JumpIfFalse, label)
	}
	loop, noMethod, noThrow, done, end := c.newLabel(), c.newLabel(), c.newLabel(), c.newLabel(), c.newLabel()

	c.place(loop)
	c.emit(bytecode.GetLocal, received)
	c.emit(bytecode.GetLocal, mode)
	c.emit(bytecode.Delegate, 0, iterator)
	c.emit(bytecode.JumpIfFalse, noMethod)
	if async {
		c.await()
	}
	c.jumpIfDone(done)
	if async {
		c.emit(bytecode.GetField, c.name("value"))
	}
	c.emit(bytecode.Yield, 1, c.fn.coroutine)
	c.emit(bytecode.SetLocal, mode)
	c.emit(bytecode.SetLocal, received)
	c.emit(bytecode.Jump, loop)

	c.place(noMethod)
	jumpUnlessReturning(noThrow)
	if async {
		c.await()
	}
	c.returnTop()
	c.place(noThrow)
	c.closeIterator(iterator, async)
	c.throwError(bytecode.TypeError, "The iterator does not provide a 'throw' method")

	c.place(done)
	c.emit(bytecode.GetField, c.name("value"))
	jumpUnlessReturning(end)
	c.returnTop()
	c.place(end)
}

// jumpIfDone tests the iterator result on the stack, and leaves it there.
func (c *compiler) jumpIfDone(label int32) {
	c.emit(bytecode.CheckIteratorResult)
	c.dup()
	c.emit(bytecode.GetField, c.name("done"))
	c.emit(bytecode.JumpIfTrue, label)
}
