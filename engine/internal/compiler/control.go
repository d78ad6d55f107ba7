package compiler

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"gcprof/engine/internal/bytecode"
)

// A control is an enclosing construct that break, continue and return must know about.
type control struct {
	labels                    []name
	breakLabel, continueLabel int32 // 0 where the statement has none
	plainBreak                bool  // break without a label ends it
	outerHandler              int32

	iterator int32 // the local of an iterator to close on the way out, or 0
	async    bool

	finally *finally
}

// A finally block is compiled once. Each way into it stores its number in state.
type finally struct {
	label        int32
	state, value int32
	exits        []exit
}

// An exit is a jump out of statements: to a label outside all but the first
// keep controls, or, if there is no label, out of the function.
type exit struct {
	keep  int
	label int32
}

// The states of a finally block; its exits are numbered from firstExit.
const (
	fellThrough = iota
	threw
	firstExit
)

func (c *compiler) pushControl(ctl *control) *control {
	ctl.outerHandler = c.fn.handler
	c.fn.controls = append(c.fn.controls, ctl)
	return ctl
}

func (c *compiler) popControl() {
	fn := c.fn
	fn.handler = fn.controls[len(fn.controls)-1].outerHandler
	fn.controls = fn.controls[:len(fn.controls)-1]
}

func (c *compiler) branch(s *ast.BranchStatement) {
	for index, ctl := range slices.Backward(c.fn.controls) {
		if s.Label != nil && !slices.Contains(ctl.labels, s.Label.Name) {
			continue
		}
		if s.Token == token.CONTINUE && ctl.continueLabel != 0 {
			c.leave(exit{index + 1, ctl.continueLabel}, 0)
			return
		}
		if s.Token == token.BREAK && (s.Label != nil || ctl.plainBreak) {
			c.leave(exit{index, ctl.breakLabel}, 0)
			return
		}
	}
	c.fail(s.Idx, "Illegal %s statement", s.Token)
}

// returnTop returns the operand on top of the stack.
func (c *compiler) returnTop() {
	needsCleanUp := func(ctl *control) bool { return ctl.iterator != 0 || ctl.finally != nil }
	if c.fn.epilogue == 0 && !slices.ContainsFunc(c.fn.controls, needsCleanUp) {
		c.emit(bytecode.Return)
		return
	}
	value := c.save()
	c.leave(exit{}, value)
	c.release(value)
}

// leave closes iterators up to the exit's target or the first finally block,
// which carries on from there. The local value holds the result of a return.
func (c *compiler) leave(e exit, value int32) {
	fn := c.fn
	defer func(handler int32) { fn.handler = handler }(fn.handler)
	for _, ctl := range slices.Backward(fn.controls[e.keep:]) {
		fn.handler = ctl.outerHandler
		if ctl.iterator != 0 {
			c.closeIterator(ctl.iterator, ctl.async)
		}
		if f := ctl.finally; f != nil {
			if e.label == 0 {
				c.emit(bytecode.GetLocal, value)
				c.emit(bytecode.SetLocal, f.value)
			}
			if !slices.Contains(f.exits, e) {
				f.exits = append(f.exits, e)
			}
			c.setState(f, firstExit+slices.Index(f.exits, e))
			c.emit(bytecode.Leave, f.label)
			return
		}
	}
	if e.label != 0 {
		c.emit(bytecode.Leave, e.label)
		return
	}
	c.emit(bytecode.GetLocal, value)
	if fn.epilogue == 0 {
		c.emit(bytecode.Return)
		return
	}
	c.emit(bytecode.SetLocal, fn.result)
	c.emit(bytecode.Leave, fn.epilogue)
}

func (c *compiler) setState(f *finally, state int) {
	c.number(float64(state))
	c.emit(bytecode.SetLocal, f.state)
}

func (c *compiler) try(s *ast.TryStatement) {
	c.resetCompletion()
	if s.Finally == nil {
		c.tryCatch(s)
		return
	}
	body := func() { c.block(s.Body.List) }
	if s.Catch != nil {
		body = func() { c.tryCatch(s) }
	}
	c.tryFinally(body, func(*finally) { c.finallyBlock(s.Finally) })
}

// tryFinally compiles a body, and the code that runs however the body ends.
func (c *compiler) tryFinally(body func(), cleanUp func(*finally)) {
	f := &finally{label: c.newLabel(), state: c.temporary(), value: c.temporary()}
	defer c.release(f.state)
	c.pushControl(&control{finally: f})
	handler := c.newLabel()
	c.fn.handler = handler
	body()
	c.popControl()
	c.setState(f, fellThrough)
	c.emit(bytecode.Jump, f.label)
	c.place(handler)
	c.emit(bytecode.SetLocal, f.value)
	c.setState(f, threw)
	c.place(f.label)
	cleanUp(f)

	inState := func(state int, then func()) {
		next := c.newLabel()
		c.emit(bytecode.GetLocal, f.state)
		c.number(float64(state))
		c.emit(bytecode.StrictEqual)
		c.emit(bytecode.JumpIfFalse, next)
		then()
		c.place(next)
	}
	inState(threw, func() { c.rethrow(f.value) })
	for index, e := range f.exits {
		inState(firstExit+index, func() { c.leave(e, f.value) })
	}
}

func (c *compiler) rethrow(local int32) {
	c.emit(bytecode.GetLocal, local)
	c.emit(bytecode.Throw, 0, 1)
}

// finallyBlock compiles a block whose completion value counts only if it jumps away.
func (c *compiler) finallyBlock(block *ast.BlockStatement) {
	completion := c.fn.completion
	if completion == 0 {
		c.block(block.List)
		return
	}
	c.emit(bytecode.GetLocal, completion)
	saved := c.save()
	c.resetCompletion()
	c.block(block.List)
	c.emit(bytecode.GetLocal, saved)
	c.emit(bytecode.SetLocal, completion)
}

func (c *compiler) tryCatch(s *ast.TryStatement) {
	outer, handler, end := c.fn.handler, c.newLabel(), c.newLabel()
	c.fn.handler = handler
	c.block(s.Body.List)
	c.fn.handler = outer
	c.emit(bytecode.Jump, end)
	c.place(handler)
	exception := c.save()
	c.resetCompletion()
	c.enterScope()
	if parameter := s.Catch.Parameter; parameter != nil {
		kind := kindLet
		if _, simple := parameter.(*ast.Identifier); simple {
			kind = kindCatch
		}
		c.declareTarget(parameter, kind)
		c.bind(parameter, true, func() { c.emit(bytecode.GetLocal, exception) })
	}
	c.release(exception)
	c.block(s.Catch.Body.List)
	c.exitScope()
	c.place(end)
}

// beginIterator pops an iterable and returns the first of the locals that hold its iterator.
func (c *compiler) beginIterator(kind, text int32) int32 {
	iterator := c.temporary()
	c.temporary()
	c.emit(bytecode.GetIterator, kind, iterator, text)
	return iterator
}

func (c *compiler) closeIterator(iterator int32, async bool) {
	if !async {
		c.emit(bytecode.IteratorClose, 0, iterator)
		return
	}
	absent, end := c.newLabel(), c.newLabel()
	c.emit(bytecode.GetLocal, iterator)
	c.dup()
	c.emit(bytecode.GetField, c.name("return"))
	c.dup()
	c.emit(bytecode.JumpIfNullish, absent)
	c.emit(bytecode.Call, 0, 0, c.name("iterator.return"))
	c.await()
	c.emit(bytecode.CheckIteratorResult)
	c.emit(bytecode.Jump, end)
	c.place(absent)
	c.emit(bytecode.Pop)
	c.place(end)
	c.emit(bytecode.Pop)
}

// closeOnThrow places a handler that closes an iterator and passes the exception on.
func (c *compiler) closeOnThrow(handler, iterator int32, async bool) {
	c.place(handler)
	exception := c.save()
	defer c.release(exception)
	if !async {
		c.emit(bytecode.IteratorClose, 1, iterator)
		c.rethrow(exception)
		return
	}
	outer, swallow := c.fn.handler, c.newLabel()
	c.fn.handler = swallow
	c.closeIterator(iterator, true)
	c.fn.handler = outer
	c.rethrow(exception)
	c.place(swallow)
	c.rethrow(exception)
}
