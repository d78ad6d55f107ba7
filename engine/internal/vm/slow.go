package vm

import (
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/value"
)

// slow runs one instruction in full. It returns the next, or nil to leave the loop with m.result.
func (m *Machine) slow(ip *instruction, w *window) (next *instruction) {
	m.enterRealm()
	switch ip.op {
	case opCold, opPassType:
		next = m.cold(ip, w)
	case opLink:
		next = m.linkAndStart(ip)
	case opCall, opCallMany, opSqrt, opAbs, opFloor, opMin, opMax, opImul, opPush, opPop, opCharCodeAt:
		next = m.callInstruction(ip, w)
	case opReturn, opReturnUndefined:
		next = m.leaveGenerator(ip, w)
	case opGetOwn, opGetInherited, opGetCached, opGetLength:
		next = m.getField(ip, w)
	case opSetOwn, opAddOwn, opSetCached:
		next = m.setField(ip, w)
	case opGetPrivate:
		next = m.getPrivate(ip, w)
	case opSetPrivate:
		next = m.check(ip, m.setPrivate(ip, w))
	case opGetElement, opGetElementK:
		next = m.getElement(ip, w)
	case opSetElement, opSetElementK:
		next = m.check(ip, m.setElement(ip, w))
	case opGetCell:
		next = m.finish(ip, w, m.getCell(ip))
	case opSetCell:
		next = m.check(ip, m.setGlobal(ip, m.escape(w, ip.c)))
	case opGetScoped, opGetInScope, opSetScoped, opCheckInitialized:
		next = m.throw(m.uninitialized(m.code().Names[m.origin(ip).C]))
	case opCoerceThis:
		next = m.coerceThis(ip, w)
	case opIteratorStep:
		next = m.step(ip, w)
	case opIteratorClose:
		if outcome := m.closeIterator(w.v[ip.b]); ip.c == 1 {
			next = ip.next()
		} else {
			next = m.check(ip, outcome)
		}
	case opPlainIteration:
		next = ip.branch(m.arraysIteratePlainly())
	case opLess, opLessEqual, opLessK, opLessEqualK, opGreaterK, opGreaterEqualK, opLoopLess,
		opEqual, opStrictEqual, opTruthy, opInstanceOf, opIn:
		if outcome := m.test(ip, w); outcome.Thrown() {
			next = m.throw(outcome)
		} else {
			next = ip.branch(outcome == value.True)
		}
	default:
		next = m.arithmetic(ip, w)
	}
	return next
}

// enterRealm makes the running function's realm current, which a call inside the loop does not.
func (m *Machine) enterRealm() {
	if m.manyRealms {
		m.a.Realm = m.code().unit.realm.Realm
	}
}

// finish ends an instruction with its result, which may be thrown.
func (m *Machine) finish(ip *instruction, w *window, result Value) *instruction {
	if result.Thrown() {
		return m.throw(result)
	}
	m.put(w, ip.a, result)
	return ip.next()
}

// yield is finish for a result that is neither thrown nor a number.
func (w *window) yield(ip *instruction, result Value) *instruction {
	w.v[ip.a], w.f[ip.a] = result, notNumber
	return ip.next()
}

// yieldOrThrow is finish for a result that is not a number.
func (m *Machine) yieldOrThrow(ip *instruction, w *window, result Value) *instruction {
	if result.Thrown() {
		return m.throw(result)
	}
	return w.yield(ip, result)
}

func (w *window) yieldNumber(ip *instruction, f float64) *instruction {
	w.putNumber(ip.a, f)
	return ip.next()
}

// check ends an instruction that has no result.
func (m *Machine) check(ip *instruction, outcome Value) *instruction {
	if outcome.Thrown() {
		return m.throw(outcome)
	}
	return ip.next()
}

// indexOf returns ip's place in the function's instructions, or -1 if it is a stub.
func (c *code) indexOf(ip *instruction) int {
	index := (uintptr(unsafe.Pointer(ip)) - uintptr(unsafe.Pointer(c.start))) / instructionSize
	if index >= uintptr(len(c.instructions)) {
		return -1
	}
	return int(index)
}

// origin returns the bytecode that an instruction of the running function came from.
func (m *Machine) origin(ip *instruction) *bytecode.Instruction {
	c := m.code()
	return &c.Code[c.origins[c.indexOf(ip)]]
}

func (m *Machine) linkAndStart(ip *instruction) *instruction {
	c := m.code()
	if ip == &c.stubs[1] {
		// As in V8, the error is the caller's, and the constructor has no frame in its stack.
		m.depth--
		thrown := m.a.TypeError("Class constructor %s cannot be invoked without 'new'", c.Name)
		if m.depth > 0 {
			m.noteThrow(thrown)
		}
		m.depth++
		return m.throw(thrown)
	}
	if c.instructions == nil && !m.link(c) {
		return m.throw(m.a.RangeError("Function is too large: it needs more than %d variables and operands", bytecode.MaxSlots))
	}
	return c.start
}

// throw sends an exception to its handler, noting where it comes from unless it is only passing through Go.
func (m *Machine) throw(thrown Value) *instruction {
	if thrown.Caught() != m.lastThrown || m.lastThrow == 0 {
		m.noteThrow(thrown)
	}
	return m.unwind(thrown)
}

func (m *Machine) noteThrow(thrown Value) {
	m.lastThrown, m.lastThrow = thrown.Caught(), m.locationOf(m.frame())
}

func (m *Machine) unwind(thrown Value) *instruction {
	for {
		f := m.frame()
		c := m.codes[f.code]
		if index := c.indexOf(f.ip); index >= 0 {
			if handler := c.Code[c.origins[index]].Handler; handler != 0 {
				m.put(m.windowAt(f.base), uint16(c.Locals), thrown.Caught())
				return &c.instructions[c.labels[handler]]
			}
		}
		if m.depth--; f.kind&resumed != 0 {
			m.complete(m.stack.values[f.base-1])
		}
		if f.kind&enteredFromGo != 0 {
			m.result = thrown
			return nil
		}
	}
}

// leave returns from the running function, which is not a constructor.
func (m *Machine) leave(result Value) *instruction {
	kind := m.frame().kind
	m.depth--
	if kind&enteredFromGo != 0 {
		m.result = result
		return nil
	}
	caller := m.frame()
	return m.finish(caller.ip, m.windowAt(caller.base), result)
}

func (m *Machine) uninitialized(name bytecode.Name) Value {
	if name == "this" {
		return m.a.ReferenceError("Must call super constructor in derived class before accessing 'this' or returning from derived constructor")
	}
	return m.a.ReferenceError("Cannot access '%s' before initialization", name)
}

func (m *Machine) coerceThis(ip *instruction, w *window) *instruction {
	this := w.v[bytecode.ThisSlot]
	if this.IsNullish() {
		this = m.a.Global()
	}
	m.put(w, bytecode.ThisSlot, m.a.ToObject(this))
	return ip.next()
}
