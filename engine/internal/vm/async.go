package vm

import (
	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A reaction is the pair of natives that follow up on a promise. Each closes over one value.
type reaction struct{ fulfilled, rejected *ecmascript.Native }

func newReaction(react func(captured, outcome Value, fulfilled bool) Value) reaction {
	native := func(fulfilled bool) *ecmascript.Native {
		return &ecmascript.Native{Length: 1, Func: func(a *ecmascript.Agent, c ecmascript.Call) Value {
			return react(a.Capture(c.Callee, 0), c.Arg(0), fulfilled)
		}}
	}
	return reaction{native(true), native(false)}
}

func (m *Machine) then(promise, captured Value, r reaction) {
	captures := m.h.BlockOf(captured)
	m.a.PerformThen(promise, m.a.NewNativeClosureOver(r.fulfilled, captures), m.a.NewNativeClosureOver(r.rejected, captures))
}

// natives holds the machine's reactions.
type natives struct {
	resumed        reaction // after an await
	returnAwaited  reaction // after the await of what an async generator is told to return
	unwrapped      reaction // after the value of a sync iterator that serves as an async one
	moduleFinished reaction
	importFinished reaction
}

func (m *Machine) defineNatives() {
	m.natives = natives{
		resumed:        newReaction(m.resumeAfterAwait),
		returnAwaited:  newReaction(m.resumeAfterReturn),
		unwrapped:      newReaction(m.settleUnwrapped),
		moduleFinished: newReaction(m.finishAsyncModule),
		importFinished: newReaction(m.finishImport),
	}
}

// await has r follow up on v. It fails only if v's constructor property throws.
func (m *Machine) await(v, captured Value, r reaction) Value {
	promise := m.a.PromiseResolve(m.a.Intrinsic(ecmascript.PromiseConstructor), v)
	if !promise.Thrown() {
		m.then(promise, captured, r)
	}
	return promise
}

func modeAfter(fulfilled bool, mode int) int {
	if fulfilled {
		return mode
	}
	return bytecode.ResumeThrow
}

func (m *Machine) resumeAfterAwait(coroutine, outcome Value, fulfilled bool) Value {
	if mode := modeAfter(fulfilled, bytecode.ResumeNext); m.h.ClassOf(coroutine) == classAsyncFunction {
		m.resume(coroutine, outcome, mode)
	} else {
		m.serveRequests(m.runAsyncGenerator(coroutine, outcome, mode))
	}
	return value.Undefined
}

var (
	classAsyncFromSync     = heap.NewClass("AsyncFromSyncIterator", 40)
	asyncFromSyncPrototype = ecmascript.NewIntrinsic()
)

func (m *Machine) installAsync() {
	a := m.a
	m.installKind(asyncFunctions, value.Undefined)
	iterators := a.Intrinsic(ecmascript.AsyncIteratorPrototype)
	a.Build(iterators).SymbolMethod(heap.SymbolAsyncIterator, 0, func(_ *ecmascript.Agent, c ecmascript.Call) Value { return c.This })
	prototype, wrapper := m.installKind(asyncGenerators, iterators), a.Build(a.ObjectCreate(iterators))
	a.SetIntrinsic(asyncFromSyncPrototype, wrapper.Object)
	for _, method := range resumeMethods {
		prototype.Method(method.name, 1, func(_ *ecmascript.Agent, c ecmascript.Call) Value {
			return m.request(c.This, c.Arg(0), method.mode, method.name)
		})
		wrapper.Method(method.name, 1, func(_ *ecmascript.Agent, c ecmascript.Call) Value {
			promise := a.NewPromise()
			if thrown := m.stepSync(c, method.mode, a.Key(method.name), promise); thrown.Thrown() {
				a.RejectPromise(promise, thrown.Caught())
			}
			return promise
		})
	}
}

// An async generator's queue holds these for each request.
const (
	requestMode = iota
	requestValue
	requestPromise
	requestSize
)

// request queues a call of an async generator's next, return or throw.
func (m *Machine) request(generator, sent Value, mode int, method string) Value {
	a, promise := m.a, m.a.NewPromise()
	if a.ClassOf(generator) != heap.ClassAsyncGenerator {
		a.RejectPromise(promise, a.TypeError("%s method called on incompatible receiver %s", method, a.Describe(generator)).Caught())
		return promise
	}
	queue := m.h.Internal(generator, coroutinePromise)
	for _, field := range [requestSize]Value{value.Int(mode), sent, promise} {
		m.appendElement(queue, field, 1)
	}
	if m.h.ArrayLength(queue) > requestSize {
		return promise
	}
	held := m.h.Hold(promise)
	defer m.h.Drop(held)
	m.serveRequests(generator)
	return held[0]
}

// serveRequests works through the queue until it is empty or the generator awaits.
func (m *Machine) serveRequests(generator Value) {
	h := m.h
	for {
		queue, state := h.Internal(generator, coroutinePromise), h.Internal(generator, coroutineState)
		if h.ArrayLength(queue) == 0 || state == awaiting || state == running {
			return
		}
		mode, sent := h.Element(queue, requestMode).Int(), h.Element(queue, requestValue)
		if state == suspendedAtStart && mode != bytecode.ResumeNext {
			m.complete(generator)
			state = completed
		}
		switch {
		case mode == bytecode.ResumeReturn:
			h.SetInternal(generator, coroutineState, awaiting)
			if thrown := m.await(sent, generator, m.natives.returnAwaited); thrown.Thrown() {
				generator = m.afterReturn(generator, thrown.Caught(), false)
			}
		case state != completed:
			generator = m.runAsyncGenerator(generator, sent, mode)
		case mode == bytecode.ResumeThrow:
			m.answer(generator, value.Throw(sent), true)
		default:
			m.answer(generator, value.Undefined, true)
		}
	}
}

func (m *Machine) resumeAfterReturn(generator, outcome Value, fulfilled bool) Value {
	m.serveRequests(m.afterReturn(generator, outcome, fulfilled))
	return value.Undefined
}

// afterReturn carries on with a request to return, whose value has been awaited.
func (m *Machine) afterReturn(generator, outcome Value, fulfilled bool) (moved Value) {
	if m.h.Internal(generator, coroutineFrame) != value.Undefined {
		return m.runAsyncGenerator(generator, outcome, modeAfter(fulfilled, bytecode.ResumeReturn))
	}
	if m.complete(generator); !fulfilled {
		outcome = value.Throw(outcome)
	}
	m.answer(generator, outcome, true)
	return generator
}

func (m *Machine) runAsyncGenerator(generator, sent Value, mode int) (moved Value) {
	result, generator := m.resume(generator, sent, mode)
	if state := m.h.Internal(generator, coroutineState); state != awaiting {
		m.answer(generator, result, state == completed)
	}
	return generator
}

// answer settles the oldest request. Resolving may run a getter, whose own requests must wait.
func (m *Machine) answer(generator, result Value, done bool) {
	h := m.h
	queue, state := h.Internal(generator, coroutinePromise), h.Internal(generator, coroutineState)
	promise := h.Element(queue, requestPromise)
	for range requestSize {
		h.Shift(queue)
	}
	h.SetInternal(generator, coroutineState, running)
	if result.Thrown() {
		m.a.RejectPromise(promise, result.Caught())
	} else {
		m.a.ResolvePromise(promise, m.a.IterResult(result, done))
	}
	h.SetInternal(generator, coroutineState, state)
}

// stepSync is a method of %AsyncFromSyncIteratorPrototype%. What it throws rejects the promise.
func (m *Machine) stepSync(c ecmascript.Call, mode int, key, promise Value) Value {
	a := m.a
	iterator, method := a.Internal(c.This, 0), a.Internal(c.This, 1)
	if mode != bytecode.ResumeNext {
		if method = a.GetMethod(iterator, key); method.Thrown() {
			return method
		}
	}
	switch {
	case method == value.Undefined && mode == bytecode.ResumeReturn:
		a.ResolvePromise(promise, a.IterResult(c.Arg(0), true))
		return value.Undefined
	case method == value.Undefined && mode == bytecode.ResumeThrow:
		if thrown := m.closeIterator(iterator); thrown.Thrown() {
			return thrown
		}
		return a.TypeError("The iterator does not provide a 'throw' method")
	}
	result := m.checkIteratorResult(a.Call(method, iterator, c.Args[:min(len(c.Args), 1)]...))
	if result.Thrown() {
		return result
	}
	done := a.Get(result, heap.KeyDone)
	if done.Thrown() {
		return done
	}
	item := a.Get(result, heap.KeyValue)
	if item.Thrown() {
		return item
	}
	if a.ToBoolean(done) || mode == bytecode.ResumeReturn {
		iterator = value.Undefined // a rejection leaves it open
	}
	pending := m.h.BlockOf(promise, value.Bool(a.ToBoolean(done)), iterator)
	if thrown := m.await(item, pending, m.natives.unwrapped); thrown.Thrown() {
		m.settleUnwrapped(pending, thrown.Caught(), false)
	}
	return value.Undefined
}

func (m *Machine) settleUnwrapped(pending, outcome Value, fulfilled bool) Value {
	promise, done, iterator := m.h.Cell(pending, 0), m.h.Cell(pending, 1), m.h.Cell(pending, 2)
	if fulfilled {
		m.a.ResolvePromise(promise, m.a.IterResult(outcome, done == value.True))
		return value.Undefined
	}
	if iterator != value.Undefined {
		m.closeIterator(iterator)
	}
	m.a.RejectPromise(promise, outcome)
	return value.Undefined
}
