package vm

import (
	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A call that is being prepared lies on the stack as the callee's frame will: this, the function, the arguments.
const calleeSlot = bytecode.ScopeSlot

// gather moves a call's operands to their places, boxing doubles, and returns where they start.
func (m *Machine) gather(call *callInstruction, w *window) uint32 {
	if call.this == noSlot {
		m.put(w, call.base, value.Undefined)
	} else {
		w.v[call.base], w.f[call.base] = m.escape(w, call.this), w.f[call.this]
	}
	w.v[call.base+calleeSlot] = m.borrow(w, call.callee)
	for i := range call.count {
		to := call.base + bytecode.FirstParameter + i
		from := to
		if i < namedArguments {
			from = call.arguments[i]
		}
		if w.v[from] == raw {
			m.escape(w, from)
		}
		w.v[to], w.f[to] = w.v[from], w.f[from]
	}
	return m.frame().base + uint32(call.base)
}

func (m *Machine) callInstruction(ip *instruction, w *window) *instruction {
	call := ip.call()
	callee := w.v[call.callee]
	switch in := m.intrinsicOf(callee); {
	case in == nil:
	case in.kind > applyIntrinsic:
		if next, done := m.callIntrinsic(ip, w, in); done {
			return next
		}
	case in.kind == notIntrinsic:
		if ip.op == opCall {
			ip.specialize(opCallNative)
		}
		arguments := m.arguments(m.gather(call, w), int(call.count))
		return m.finish(ip, w, m.a.CallNative(callee, ecmascript.Call{This: w.v[call.base], Args: arguments}))
	}
	return m.call(ip, m.gather(call, w), int(call.count))
}

func (m *Machine) constructInstruction(ip *instruction, w *window) *instruction {
	m.enterRealm()
	call := ip.call()
	callee, newTarget := w.v[call.callee], value.Undefined
	if ip.op == opNew {
		newTarget = callee
	} else if call.this != noSlot {
		newTarget = w.v[call.this]
	}
	if callee.Tag() == value.TagClosure && newTarget.Tag() == value.TagClosure && call.count <= namedArguments && m.hasRoom(call) {
		if this, ok := m.instantiateKnown(callee, newTarget); ok {
			inner := w.above(call.base)
			for i, from := range call.arguments[:call.count] {
				if m.h.Profiling {
					m.escape(w, from)
				}
				inner.v[bytecode.FirstParameter+i], inner.f[bytecode.FirstParameter+i] = w.v[from], w.f[from]
			}
			inner.v[bytecode.ThisSlot], inner.f[bytecode.ThisSlot], inner.v[calleeSlot] = this, notNumber, callee
			m.frame().above().newTarget = newTarget
			return m.enter(m.frame().base+uint32(call.base), int(call.count), constructing).start
		}
	}
	base := m.gather(call, w)
	if ip.op == opNew {
		w.v[call.base] = w.v[call.base+calleeSlot]
	}
	return m.construct(ip, base, int(call.count))
}

// instantiateKnown returns the this of a construction, if that takes no lookup. It is a hole for a derived constructor.
func (m *Machine) instantiateKnown(callee, newTarget Value) (this Value, ok bool) {
	c := m.codeOf(callee)
	if !c.makesThis {
		return value.Hole, c.IsConstructor()
	}
	if callee != newTarget {
		c = m.codeOf(newTarget)
	}
	if known := &c.instances; known.owner == newTarget && known.epoch == m.h.Epoch && known.made > learningInstances {
		if prototype := *cellAt(m.h, known.prototype); prototype.IsObject() {
			return m.h.NewShaped(prototype, known.root, known.room), true
		}
	}
	return value.Undefined, false
}

// prepare lays out a call above every frame. It reports false if the stack is full.
func (m *Machine) prepare(this, callee Value, arguments []Value) (base uint32, ok bool) {
	base = m.top()
	if !m.reach(base, len(arguments)) {
		return 0, false
	}
	m.stack.values[base], m.stack.floats[base] = this, m.floatHalf(this)
	m.stack.values[base+calleeSlot] = callee
	m.putArguments(base, arguments)
	return base, true
}

func (m *Machine) putArguments(base uint32, arguments []Value) {
	for i, v := range arguments {
		m.put(m.windowAt(base+uint32(i)), bytecode.FirstParameter, v)
	}
}

// callWith calls a function on behalf of an instruction, which gets the result.
func (m *Machine) callWith(ip *instruction, this, callee Value, arguments ...Value) *instruction {
	base, ok := m.prepare(this, callee, arguments)
	if !ok {
		return m.throw(m.a.StackOverflow())
	}
	return m.call(ip, base, len(arguments))
}

func (m *Machine) arguments(base uint32, count int) []Value {
	return m.stack.values[base+bytecode.FirstParameter:][:count:count]
}

// call starts the call that lies at base. Functions that only pass it on take no frame, in Go or here.
func (m *Machine) call(ip *instruction, base uint32, count int) *instruction {
	w, reserved := m.windowAt(base), m.reserved
	for {
		callee := w.v[calleeSlot]
		if !m.reach(base, count) {
			return m.throw(m.a.StackOverflow())
		}
		if callee.Tag() == value.TagClosure {
			return m.enter(base, count, 0).call
		}
		m.reserved = max(reserved, base+bytecode.FirstParameter+uint32(count))
		var result Value
		var passed bool
		if count, result, passed = m.passOn(base, count); !passed && !result.Thrown() {
			result = m.callOut(ip, callee, w.v[bytecode.ThisSlot], m.arguments(base, count))
		}
		m.reserved = reserved
		if !passed {
			return m.finish(ip, m.windowAt(m.frame().base), result)
		}
		// A chain of such calls can be endless, and the loop is not here to count it.
		if m.countdown--; m.countdown <= 0 {
			m.reserved = max(reserved, base+bytecode.FirstParameter+uint32(count))
			m.safepoint()
			m.reserved = reserved
		}
	}
}

// callOut calls anything but a closure.
func (m *Machine) callOut(ip *instruction, callee, this Value, arguments []Value) Value {
	switch {
	case callee.Tag() == value.TagNative:
		return m.a.CallNative(callee, ecmascript.Call{This: this, Callee: callee, Args: arguments})
	case m.a.IsCallable(callee):
		return m.a.CallMoving(callee, this, arguments...)
	}
	return m.a.TypeError("%s is not a function", m.calleeText(ip, callee))
}

// calleeText returns how the source spells what an instruction calls.
func (m *Machine) calleeText(ip *instruction, callee Value) string {
	if in := m.origin(ip); in.Op >= bytecode.Call && in.Op <= bytecode.CallEval {
		return m.code().Names[in.C].String()
	}
	return m.a.Describe(callee)
}

// passOn rewrites a call of call, apply, a bound function or a proxy with no trap into a call of its target.
func (m *Machine) passOn(base uint32, count int) (newCount int, thrown Value, passed bool) {
	w := m.windowAt(base)
	this, callee := w.v[bytecode.ThisSlot], w.v[calleeSlot]
	first := ecmascript.Call{Args: m.arguments(base, count)}.Arg(0)
	switch kind := m.intrinsicKind(callee); {
	case kind == callIntrinsic && m.a.IsCallable(this):
		count = max(count-1, 0)
		m.putAll(base+bytecode.FirstParameter, m.arguments(base+1, count))
	case kind == applyIntrinsic && m.a.IsCallable(this):
		list := ecmascript.Call{Args: m.arguments(base, count)}.Arg(1)
		if count = 0; !list.IsNullish() {
			if count, thrown = m.spread(base, list); thrown.Thrown() {
				return 0, thrown, false
			}
		}
	case callee.Tag() == value.TagBound:
		return m.unbind(base, count)
	case m.h.ClassOf(callee) == heap.ClassProxy && m.a.IsCallable(callee) &&
		m.peek(m.h.Internal(callee, 1), keyApply) == value.Undefined:
		w.v[calleeSlot] = m.h.Internal(callee, 0)
		return count, value.Undefined, true
	default:
		return count, value.Undefined, false
	}
	m.put(w, bytecode.ThisSlot, first)
	w.v[calleeSlot] = this
	return count, value.Undefined, true
}

var keyApply = heap.StaticKey("apply")

func (m *Machine) unbind(base uint32, count int) (newCount int, thrown Value, passed bool) {
	w := m.windowAt(base)
	block := m.h.Function(w.v[calleeSlot]).Scope
	bound := m.h.Cell(block, 2).Int()
	if !m.reach(base, count+bound) {
		return 0, m.a.StackOverflow(), false
	}
	if bound > 0 {
		m.putAll(base+bytecode.FirstParameter+uint32(bound), m.arguments(base, count))
		m.putAll(base+bytecode.FirstParameter, m.h.Slice(block, 3+bound)[3:])
	}
	m.put(w, bytecode.ThisSlot, m.h.Cell(block, 1))
	w.v[calleeSlot] = m.h.Cell(block, 0)
	return count + bound, value.Undefined, true
}

// spread makes the elements of an array-like the arguments of the call at base.
func (m *Machine) spread(base uint32, list Value) (count int, thrown Value) {
	if !m.h.IsPlainArray(list) {
		values, thrown := m.a.ListFromArrayLike(list)
		if thrown.Thrown() {
			return 0, thrown
		}
		if !m.reach(base, len(values)) {
			return 0, m.a.StackOverflow()
		}
		m.putAll(base+bytecode.FirstParameter, values)
		return len(values), value.Undefined
	}
	count = m.h.ArrayLength(list)
	if !m.reach(base, count) {
		return 0, m.a.StackOverflow()
	}
	for i := range count {
		v := m.h.Element(list, i)
		if v == value.Hole {
			v = value.Undefined
		}
		at := int(base) + bytecode.FirstParameter + i
		m.stack.values[at], m.stack.floats[at] = v, m.floatHalf(v)
	}
	return count, value.Undefined
}

// callSpread calls or constructs with the elements of a hidden array.
func (m *Machine) callSpread(ip *instruction, this, callee, list Value, constructs bool) *instruction {
	base, ok := m.prepare(this, callee, nil)
	if !ok {
		return m.throw(m.a.StackOverflow())
	}
	count, thrown := m.spread(base, list)
	switch {
	case thrown.Thrown():
		return m.throw(thrown)
	case constructs:
		return m.construct(ip, base, count)
	}
	return m.call(ip, base, count)
}

// enter pushes the frame of the closure whose call lies at base.
func (m *Machine) enter(base uint32, count int, kind frameKind) *code {
	w := m.windowAt(base)
	callee := w.v[calleeSlot]
	closure := closureAt(m.h, callee)
	c := m.codes[closure.Code]
	w.pad(uint16(min(count, int(c.firstLocal))), c.firstLocal)
	w.v[bytecode.ScopeSlot] = closure.Scope
	f := m.push(callee, c, base, kind)
	f.count = uint32(count)
	if m.countdown--; m.countdown <= 0 {
		f.ip = c.start
		m.safepoint()
	}
	return c
}

func (m *Machine) push(callee Value, c *code, base uint32, kind frameKind) *frame {
	caller := m.frame()
	m.depth++
	f := caller.above()
	f.callee, f.base, f.code, f.count, f.callers, f.kind, f.trail = callee, base, c.index, 0, 0, kind, caller.siteKey(caller.ip)
	return f
}

// construct starts a construction that lies at base, with new.target in the place of this.
func (m *Machine) construct(ip *instruction, base uint32, count int) *instruction {
	w, reserved := m.windowAt(base), m.reserved
	newTarget, callee := w.v[bytecode.ThisSlot], w.v[calleeSlot]
	m.reserved = max(reserved, base+bytecode.FirstParameter+uint32(count))
	var result Value
	var start *instruction
	switch {
	case callee.Tag() == value.TagClosure && m.codeOf(callee).IsConstructor():
		start, result = m.enterConstructor(base, count, 0)
	case m.a.IsConstructor(callee):
		result = m.a.Construct(callee, newTarget, m.arguments(base, count)...)
	default:
		result = m.a.TypeError("%s is not a constructor", m.calleeText(ip, callee))
	}
	m.reserved = reserved
	if start != nil {
		return start
	}
	return m.finish(ip, m.windowAt(m.frame().base), result)
}

func (m *Machine) enterConstructor(base uint32, count int, kind frameKind) (start *instruction, thrown Value) {
	if !m.reach(base, count) {
		return nil, m.a.StackOverflow()
	}
	w := m.windowAt(base)
	newTarget, this := w.v[bytecode.ThisSlot], value.Hole
	if !m.codeOf(w.v[calleeSlot]).Is(bytecode.Derived) {
		if this = m.newInstance(newTarget); this.Thrown() {
			return nil, this
		}
	}
	w.v[bytecode.ThisSlot], w.f[bytecode.ThisSlot] = this, notNumber
	m.frames[m.depth+1].newTarget = newTarget
	return m.enter(base, count, kind|constructing).start, value.Undefined
}

// callClosure is how Go calls a closure.
func (m *Machine) callClosure(f, this Value, arguments []Value) Value {
	base := m.top()
	if !m.reach(base, len(arguments)) {
		return m.a.StackOverflow()
	}
	// This is prepare and enter in one, since a built-in calls its callback for every element.
	w, closure := m.windowAt(base), closureAt(m.h, f)
	c := m.codes[closure.Code]
	m.put(w, bytecode.ThisSlot, this)
	m.putArguments(base, arguments)
	w.pad(uint16(min(len(arguments), int(c.firstLocal))), c.firstLocal)
	w.v[bytecode.ScopeSlot] = closure.Scope
	frame := m.push(f, c, base, enteredFromGo)
	frame.count = uint32(len(arguments))
	if m.countdown--; m.countdown <= 0 || m.wantsSafepoint() {
		frame.save(c.start)
		m.safepoint()
	}
	return m.runInRealm(c.call)
}

func (m *Machine) constructClosure(f, newTarget Value, arguments []Value) Value {
	base, ok := m.prepare(newTarget, f, arguments)
	if !ok {
		return m.a.StackOverflow()
	}
	reserved := m.reserved
	m.reserved = base + bytecode.FirstParameter + uint32(len(arguments))
	start, thrown := m.enterConstructor(base, len(arguments), enteredFromGo)
	if m.reserved = reserved; start == nil {
		return thrown
	}
	return m.runInRealm(start)
}

// runInRealm is run, after which the caller's realm is current again.
func (m *Machine) runInRealm(ip *instruction) Value {
	realm := m.a.Realm
	result := m.run(ip)
	if m.a.Realm != realm {
		m.a.Realm = realm
	}
	return result
}
