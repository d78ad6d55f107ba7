package vm

import (
	"gcprof/engine/internal/builtins/control"
	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// cold runs a bytecode instruction that has no linked form of its own.
func (m *Machine) cold(ip *instruction, w *window) *instruction {
	c := m.code()
	in := &c.Code[ip.x]
	switch in.Op {
	case bytecode.ToString:
		return m.yieldOrThrow(ip, w, m.a.ToString(m.escape(w, ip.b)))
	case bytecode.DefinePrivate:
		return m.check(ip, m.definePrivate(w, ip.b))
	}
	x := m.operands(w, ip.b, int(ip.k))
	switch in.Op {
	case bytecode.Throw:
		if in.B == 0 {
			m.noteThrow(x[0])
		}
		return m.throw(value.Throw(x[0]))
	case bytecode.CallSpread:
		return m.callSpread(ip, x[0], x[1], x[2], false)
	case bytecode.ConstructSpread:
		return m.callSpread(ip, x[in.B], x[1], x[2], true)
	case bytecode.CallEval:
		return m.callEval(ip, w, x, c.EvalScopes[in.A])
	case bytecode.CheckDerivedResult:
		if !x[0].IsObject() {
			return m.throw(m.a.TypeError("Derived constructors may only return object or undefined"))
		}
		return w.yield(ip, x[0])
	case bytecode.Delegate:
		if inner := w.v[in.B]; x[1].Int() == bytecode.ResumeNext && m.intrinsicKind(w.v[in.B+1]) == nextIntrinsic && m.isResumable(inner) {
			m.put(w, ip.b+1, value.True)
			return m.enterCoroutine(inner, x[0], bytecode.ResumeNext, 0)
		}
		fallthrough
	case bytecode.HasBinding, bytecode.BindingThis, bytecode.NewClass, bytecode.Arguments:
		first, second := m.coldPair(c, in, w, x)
		if second.Thrown() {
			return m.throw(second)
		}
		m.put(w, ip.b, first)
		m.put(w, ip.b+1, second)
		return ip.next()
	}
	// An operation that pushes nothing has a free slot as its destination.
	if in.Op < bytecode.Add {
		return m.finish(ip, w, m.coldVariable(c, in, w, x))
	}
	if in.Op >= bytecode.DynamicImport {
		return m.finish(ip, w, m.coldControl(c, in, w, x))
	}
	return m.finish(ip, w, m.coldValue(c, in, x))
}

// coldPair runs the operations with two results, the second of which may be thrown.
func (m *Machine) coldPair(c *code, in *bytecode.Instruction, w *window, x []Value) (first, second Value) {
	switch in.Op {
	case bytecode.HasBinding:
		return x[0], m.hasBinding(x[0], m.name(c, in.A), in.B == 1)
	case bytecode.BindingThis:
		if m.h.ClassOf(x[0]) == classEvalVariables {
			return value.Undefined, x[1]
		}
		return x[0], x[1]
	case bytecode.NewClass:
		return x[1], m.newClass(x[0], x[1])
	case bytecode.Arguments:
		return m.collectArguments(c, in.A)
	}
	return m.delegate(w, uint16(in.B), x[0], x[1].Int())
}

func (m *Machine) coldVariable(c *code, in *bytecode.Instruction, w *window, x []Value) Value {
	switch in.Op {
	case bytecode.Nip:
		return x[1]
	case bytecode.CopyScope:
		return m.copyScope(x[0], int(in.A))
	case bytecode.BindThis:
		return m.bindThis(in, w, x[0])
	case bytecode.InitGlobal:
		m.h.SetCell(c.unit.realm.lexicals[m.name(c, in.A)].cell[0], 0, x[0])
	case bytecode.DeleteGlobal:
		return m.deleteGlobal(m.name(c, in.A))
	case bytecode.DeclareGlobals:
		return m.declareGlobals(c.Globals)
	case bytecode.DefineGlobalFunction:
		return m.defineGlobalFunction(m.name(c, in.A), x[0], c.Globals.Deletable)
	case bytecode.NewEvalVariables:
		return m.h.NewInstance(classEvalVariables, value.Null)
	case bytecode.DeclareEvalVariable:
		if key := m.name(c, in.A); m.a.HasOwnProperty(x[0], key) == value.False {
			return m.a.CreateDataProperty(x[0], key, value.Undefined)
		}
	case bytecode.GetBinding:
		return m.getBinding(x[0], m.name(c, in.A))
	case bytecode.SetBinding:
		return or(m.setBinding(x[0], m.name(c, in.A), x[1]), x[1])
	}
	return value.Undefined
}

func (m *Machine) bindThis(in *bytecode.Instruction, w *window, this Value) Value {
	var previous Value
	if in.B < 0 {
		if previous = w.v[in.A]; previous == value.Hole {
			m.put(w, uint16(in.A), this)
		}
	} else {
		scope := w.v[uint16(in.B)]
		for range in.B >> 16 {
			scope = m.h.Cell(scope, 0)
		}
		if previous = m.h.Cell(scope, int(in.A)); previous == value.Hole {
			m.h.SetCell(scope, int(in.A), this)
		}
	}
	if previous != value.Hole {
		return m.a.ReferenceError("Super constructor may only be called once")
	}
	return value.Undefined
}

func (m *Machine) coldValue(c *code, in *bytecode.Instruction, x []Value) Value {
	a := m.a
	switch in.Op {
	case bytecode.ToPropertyKey:
		return a.ToPropertyKey(x[0])
	case bytecode.ToObject:
		return a.ToObject(x[0])
	case bytecode.Typeof:
		return a.TypeOf(x[0])
	case bytecode.ThrowError:
		if in.B == bytecode.ReferenceError {
			return a.ReferenceError("%s", c.Names[in.A])
		}
		return a.TypeError("%s", c.Names[in.A])
	case bytecode.DefineElement:
		return a.CreateDataPropertyOrThrow(x[0], a.ToPropertyKey(x[1]), x[2])
	case bytecode.Delete:
		return m.deleteProperty(x[0], x[1])
	case bytecode.HasPrivate:
		return m.hasPrivate(x[0], x[1])
	case bytecode.NewPrivateName:
		return a.NewPrivateSymbol(m.name(c, in.A))
	case bytecode.GetPrototype:
		return a.GetPrototypeOf(x[0])
	case bytecode.GetSuper:
		return m.getSuper(x[0], x[1], x[2])
	case bytecode.SetSuper:
		return m.setSuper(x[0], x[1], x[2], x[3])
	case bytecode.ThrowNotDestructurable:
		return m.notDestructurable(x[0], c.Names[in.A].String(), c.Names[in.B].String())
	case bytecode.SetLiteralPrototype:
		if x[1].IsObject() || x[1] == value.Null {
			return a.SetPrototypeOf(x[0], x[1])
		}
	case bytecode.CloneObject:
		return m.cloneObject(x[0])
	case bytecode.CopyProperties:
		return a.CopyDataProperties(x[0], x[1], nil)
	case bytecode.RestProperties:
		return m.restProperties(x[0], x[1])
	case bytecode.Append:
		m.appendElement(x[0], x[1], in.B)
		return x[0]
	case bytecode.AppendSpread:
		return or(m.appendAll(x[0], x[1], in), x[0])
	case bytecode.RegExp:
		return a.CallMoving(a.Intrinsic(ecmascript.RegExpLiteral), value.Undefined, m.name(c, in.A), m.name(c, in.B))
	case bytecode.TemplateObject:
		return m.templateObject(c, in.A)
	case bytecode.NameFunction:
		return m.nameFunction(x[0], x[1], in.A)
	case bytecode.DefineMethod:
		return m.defineMethod(x[0], x[1], x[2], in.A, in.B == 1)
	}
	return value.Undefined
}

func (m *Machine) notDestructurable(v Value, text, key string) Value {
	if text == "" {
		if text = "undefined"; v == value.Null {
			text = "object null"
		}
	}
	if key == "" {
		return m.a.TypeError("Cannot destructure '%s' as it is %s.", text, m.a.Describe(v))
	}
	return m.a.TypeError("Cannot destructure property '%s' of '%s' as it is %s.", key, text, m.a.Describe(v))
}

func (m *Machine) coldControl(c *code, in *bytecode.Instruction, w *window, x []Value) Value {
	state := uint16(in.B)
	switch in.Op {
	case bytecode.DynamicImport:
		return m.dynamicImport(c, x[0], x[1])
	case bytecode.ImportMeta:
		return m.importMeta(c.unit.module)
	case bytecode.Callee:
		return m.frame().callee
	case bytecode.NewTarget:
		if f := m.frame(); f.kind&constructing != 0 {
			return f.newTarget
		}
	case bytecode.MapArguments:
		m.mapArguments(c, x[0], x[1])
	case bytecode.PassArguments:
		return m.passArguments(x[0], x[1], x[2], in.A)
	case bytecode.GlobalThis:
		return m.a.Global()
	case bytecode.GetIterator:
		return m.getIterator(w, state, x[0], in)
	case bytecode.IteratorRest:
		return m.iteratorRest(w, state)
	case bytecode.CheckIteratorResult:
		return m.checkIteratorResult(x[0])
	case bytecode.NewResources:
		return control.NewResources(m.a)
	case bytecode.UseResource:
		return control.UseResource(m.a, x[1], x[0], in.A == 1)
	case bytecode.DisposeResources:
		if x[2] == value.False {
			return control.DisposeResources(m.a, x[0], value.Hole, in.A == 1)
		}
		return control.DisposeResources(m.a, x[0], x[1], in.A == 1)
	case bytecode.ForInStart:
		return m.startForIn(w, state, x[0])
	case bytecode.NewCoroutine:
		coroutine := m.newCoroutine(c)
		m.put(w, state, coroutine.Caught())
		return coroutine
	case bytecode.ResolveAsync:
		promise := m.h.Internal(w.v[state], coroutinePromise)
		m.a.ResolvePromise(promise, x[0])
		return promise
	case bytecode.RejectAsync:
		promise := m.h.Internal(w.v[state], coroutinePromise)
		m.a.RejectPromise(promise, x[0])
		return promise
	}
	return value.Undefined
}
