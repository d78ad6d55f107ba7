package vm

import (
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A coroutine is a generator, an async generator or a running async function. These are its internal slots.
const (
	coroutineState = iota
	coroutineCallee
	coroutineFrame // a block that holds the frame's slots while it is suspended
	coroutineAt    // the index of the instruction that suspended it
	// coroutinePromise is an async function's result, or an async generator's queue of requests.
	coroutinePromise
)

// The states of a coroutine.
var (
	suspendedAtStart = value.Int(0)
	suspendedAtYield = value.Int(1)
	awaiting         = value.Int(2)
	running          = value.Int(3)
	completed        = value.Int(4)
)

var classAsyncFunction = heap.NewClass("AsyncFunction", 88)

// A coroutineKind names the built-ins of one sort of function.
type coroutineKind struct {
	name                         string
	keyword                      string
	class                        heap.Class
	functionPrototype, prototype ecmascript.Intrinsic
}

var (
	generators = &coroutineKind{
		"GeneratorFunction", "function*", heap.ClassGenerator, ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic(),
	}
	asyncGenerators = &coroutineKind{
		"AsyncGeneratorFunction", "async function*", heap.ClassAsyncGenerator, ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic(),
	}
	asyncFunctions = &coroutineKind{
		name: "AsyncFunction", keyword: "async function", class: classAsyncFunction, functionPrototype: ecmascript.NewIntrinsic(),
	}
	coroutineKinds = map[bytecode.Flags]*coroutineKind{
		bytecode.Generator: generators, bytecode.Async: asyncFunctions, bytecode.Generator | bytecode.Async: asyncGenerators,
	}
)

// installKind defines the constructor of a sort of function, and the prototype of what those return.
func (m *Machine) installKind(kind *coroutineKind, iterators Value) ecmascript.Builder {
	a := m.a
	constructor := a.NewConstructor(kind.name, 1, func(_ *ecmascript.Agent, c ecmascript.Call) Value {
		return m.dynamicFunction(kind, c.Args, c.NewTarget)
	})
	functions := a.ObjectCreate(a.Intrinsic(ecmascript.FunctionPrototype))
	a.SetIntrinsic(kind.functionPrototype, functions)
	a.SetPrototypeOf(constructor, a.Intrinsic(ecmascript.FunctionConstructor))
	a.Put(constructor, heap.KeyPrototype, functions, 0)
	if iterators == value.Undefined {
		a.Put(functions, heap.KeyConstructor, constructor, heap.Configurable)
		a.Build(functions).Tag(kind.name)
		return ecmascript.Builder{}
	}
	prototype := a.ObjectCreate(iterators)
	a.SetIntrinsic(kind.prototype, prototype)
	a.Put(functions, heap.KeyPrototype, prototype, heap.Configurable)
	a.Put(functions, heap.KeyConstructor, constructor, heap.Configurable)
	a.Build(functions).Tag(kind.name)
	a.Put(prototype, heap.KeyConstructor, functions, heap.Configurable)
	a.Build(prototype).Tag(kind.class.String())
	return a.Build(prototype)
}

// resumeMethods names the method for each ResumeMode, in the order that V8 defines them.
var resumeMethods = []struct {
	name string
	mode int
}{{"next", bytecode.ResumeNext}, {"return", bytecode.ResumeReturn}, {"throw", bytecode.ResumeThrow}}

func (m *Machine) installGenerators() {
	prototype := m.installKind(generators, m.a.Intrinsic(ecmascript.IteratorPrototype))
	for _, method := range resumeMethods {
		prototype.Method(method.name, 1, func(a *ecmascript.Agent, c ecmascript.Call) Value {
			if a.ClassOf(c.This) != heap.ClassGenerator {
				return a.TypeError("%s method called on incompatible receiver %s", method.name, a.Describe(c.This))
			}
			return m.resumeGenerator(c.This, c.Arg(0), method.mode)
		})
	}
}

func (m *Machine) newCoroutine(c *code) Value {
	a, callee := m.a, m.frame().callee
	class, prototype, promise := classAsyncFunction, value.Null, value.Undefined
	if c.Is(bytecode.Generator) {
		kind := generators
		if c.Is(bytecode.Async) {
			kind, promise = asyncGenerators, m.hiddenArray(nil)
		}
		if class, prototype = kind.class, m.get(callee, heap.KeyPrototype); !prototype.IsObject() {
			prototype = a.Intrinsic(kind.prototype)
		}
	} else {
		promise = a.NewPromise()
	}
	saved := m.h.NewBlock(int(c.slots))
	m.h.Count(class.Kind(), 16+8*(c.Locals-bytecode.FirstParameter), saved) // V8's array of registers
	return m.h.NewInstance(class, prototype, running, callee, saved, value.Zero, promise)
}

// suspend saves the running frame in its coroutine and leaves it.
func (m *Machine) suspend(ip *instruction, w *window) *instruction {
	m.enterRealm()
	h, c, op, coroutine := m.h, m.code(), bytecode.Op(ip.c), w.v[uint16(ip.y)]
	state, result := suspendedAtStart, coroutine
	switch op {
	case bytecode.Yield:
		state, result = suspendedAtYield, m.escape(w, ip.b)
	case bytecode.Await:
		if thrown := m.await(m.escape(w, ip.b), coroutine, m.natives.resumed); thrown.Thrown() {
			return m.throw(thrown)
		}
		state, result = awaiting, h.Internal(coroutine, coroutinePromise)
	}
	// A dead slot may hold a raw double too, so no box made here is counted.
	slots := h.MutableSlice(objectAt(h, coroutine).Internal, 0, coroutineAt+1)
	slots[coroutineAt], slots[coroutineState] = value.Int(c.indexOf(ip)), state
	saved := slots[coroutineFrame]
	cells, old := h.MutableSlice(saved, 0, int(ip.b)), !h.IsYoung(saved)
	for slot := range cells {
		v := w.v[slot]
		if v == raw {
			v = m.saveNumber(w.f[slot])
		}
		if cells[slot] != v {
			if cells[slot] = v; old && h.IsYoung(v) {
				h.Remember(saved, slot)
			}
		}
	}
	if op != bytecode.Yield || c.Is(bytecode.Async) {
		return m.leave(result)
	}
	return m.yield(result, ip.l == 1)
}

// yield leaves a generator with a value, or with the result object of the iterator that it delegates to.
func (m *Machine) yield(item Value, isResult bool) *instruction {
	f := m.frame()
	if f.kind&enteredFromGo != 0 || f.below().ip.op != opIteratorStep {
		if !isResult {
			item = m.a.IterResult(item, false)
		}
		return m.leave(item)
	}
	// The loop needs no result object, though V8 makes one.
	if isResult {
		m.depth--
		item = m.resultValue(item)
	} else {
		m.h.Count(heap.KindIterator, heap.IteratorResultBytes, value.Undefined)
		m.depth--
	}
	return m.finishStep(m.frame().ip, m.windowAt(m.frame().base), item)
}

// leaveGenerator returns from a generator that the loop resumed.
func (m *Machine) leaveGenerator(ip *instruction, w *window) *instruction {
	result := value.Undefined
	if ip.op == opReturn {
		result = m.escape(w, ip.b)
	}
	result = m.a.IterResult(result, true)
	m.complete(m.stack.values[m.frame().base-1])
	if caller := m.frame().below(); caller.ip.op == opIteratorStep {
		m.depth--
		return m.finishStep(caller.ip, m.windowAt(caller.base), value.Hole)
	}
	return m.leave(result)
}

// saveNumber keeps a whole number raw, which an iteration's state depends on.
func (m *Machine) saveNumber(f float64) Value {
	if isSmi(f) {
		return Value(int32(f))<<32 | raw
	}
	return m.h.TempNumber(f)
}

// isResumable reports whether v is a generator that next can resume inside the loop.
func (m *Machine) isResumable(v Value) bool {
	return m.h.ClassOf(v) == heap.ClassGenerator && *cellAt(m.h, cellOf(objectAt(m.h, v).Internal, coroutineState)) <= suspendedAtYield && m.reach(m.top()+1, 0)
}

// enterCoroutine pushes a coroutine's frame, and returns where it carries on. The stack must have room.
func (m *Machine) enterCoroutine(coroutine, sent Value, mode int, kind frameKind) *instruction {
	h, base := m.h, m.top()+1
	slots := h.MutableSlice(objectAt(h, coroutine).Internal, 0, coroutineAt+1)
	c, w := m.codeOf(slots[coroutineCallee]), m.windowAt(base)
	ip := &c.instructions[slots[coroutineAt].Int()]
	for slot, v := range unsafe.Slice(cellAt(h, slots[coroutineFrame]), ip.b) {
		f := notNumber
		if v.Tag() == value.TagRaw {
			v, f = raw, float64(int32(v>>32))
		} else if v.IsNumber() {
			f = h.Float(v)
		}
		w.v[uint16(slot)], w.f[uint16(slot)] = v, f
	}
	m.stack.values[base-1], slots[coroutineState] = coroutine, running
	m.push(slots[coroutineCallee], c, base, kind|resumed).ip = ip

	if mode == bytecode.ResumeThrow && (bytecode.Op(ip.c) != bytecode.Yield || ip.l == 0) {
		return m.throw(value.Throw(sent))
	}
	m.put(w, ip.a, sent)
	w.v[ip.b+1], w.f[ip.b+1] = value.Int(mode), float64(mode)
	return ip.next()
}

// resume runs a coroutine until it suspends or ends. It may collect, so it also returns where the coroutine is now.
func (m *Machine) resume(coroutine, sent Value, mode int) (result, moved Value) {
	holder := m.top()
	if !m.reach(holder+1, 0) {
		return m.a.StackOverflow(), coroutine
	}
	ip := m.enterCoroutine(coroutine, sent, mode, enteredFromGo)
	if result = m.result; ip != nil {
		m.hurry()
		result = m.runInRealm(ip)
	}
	coroutine = m.stack.values[holder]
	if m.h.Internal(coroutine, coroutineState) == running {
		m.complete(coroutine)
	}
	return result, coroutine
}

func (m *Machine) complete(coroutine Value) {
	m.h.SetInternal(coroutine, coroutineState, completed)
	m.h.SetInternal(coroutine, coroutineFrame, value.Undefined)
}

func (m *Machine) resumeGenerator(generator, sent Value, mode int) Value {
	switch state := m.h.Internal(generator, coroutineState); {
	case state == running:
		return m.a.TypeError("Generator is already running")
	case state == completed || state == suspendedAtStart && mode != bytecode.ResumeNext:
		m.complete(generator)
		if mode == bytecode.ResumeThrow {
			return value.Throw(sent)
		}
		if mode == bytecode.ResumeNext {
			sent = value.Undefined
		}
		return m.a.IterResult(sent, true)
	}
	result, generator := m.resume(generator, sent, mode)
	if result.Thrown() || m.h.Internal(generator, coroutineState) != completed {
		return result
	}
	return m.a.IterResult(result, true)
}
