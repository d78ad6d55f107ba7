package compiler

import (
	"math"

	"gcprof/engine/internal/bytecode"
)

// An expander writes a function's final code, in which every variable has a place.
type expander struct {
	fn        *function
	source    bytecode.Instruction // gives its position and handler to what replaces it
	nextLocal int32
}

func (c *compiler) expand(fn *function) {
	e := &expander{fn: fn, nextLocal: fn.temporaryLimit}
	fn.out.Locals = int(e.nextLocal)
	fn.out.Code = make([]bytecode.Instruction, 0, len(fn.code)+len(fn.code)/8+4)
	for _, in := range fn.code {
		e.source = in
		switch {
		case in.Op < bytecode.OpCount:
			fn.out.Code = append(fn.out.Code, in)
		case in.Op <= opDeleteVariable:
			e.variable(in, &fn.references[in.A])
		case in.Op == opPrologue:
			e.prologue()
		case in.Op == opDeclareOuter:
			e.declareOuter()
		default:
			e.scope(in.Op, fn.scopes[in.A])
		}
	}
	fn.code, fn.references, fn.names, fn.numbers = nil, nil, nil, nil
}

func (e *expander) emit(op bytecode.Op, operands ...int32) {
	var all [3]int32
	copy(all[:], operands)
	in := e.source
	in.Op, in.A, in.B, in.C = op, all[0], all[1], all[2]
	e.fn.out.Code = append(e.fn.out.Code, in)
}

func (e *expander) newLocal() int32 {
	e.nextLocal++
	e.fn.out.Locals = max(e.fn.out.Locals, int(e.nextLocal))
	return e.nextLocal - 1
}

func (e *expander) scope(op bytecode.Op, s *scope) {
	switch op {
	case opEnterScope:
		e.enter(s)
	case opExitScope:
		e.nextLocal = s.firstLocal
	case opCurrentScope:
		e.emit(bytecode.GetLocal, e.innermostRecord(s))
	case opCopyScope:
		if s.size > 0 {
			e.emit(bytecode.GetLocal, s.slot)
			e.emit(bytecode.CopyScope, s.size)
			e.emit(bytecode.SetLocal, s.slot)
		}
	}
}

// innermostRecord returns the local that holds the nearest scope with a record in the heap.
func (e *expander) innermostRecord(s *scope) int32 {
	for ; s != nil && s.fn == e.fn; s = s.parent {
		if s.size > 0 {
			return s.slot
		}
	}
	return bytecode.ScopeSlot
}

func (e *expander) enter(s *scope) {
	s.firstLocal = e.nextLocal
	switch {
	case s.global:
		return
	case s.isModuleScope():
		s.slot = bytecode.ScopeSlot
	case s.size > 0:
		s.slot = e.newLocal()
		e.emit(bytecode.GetLocal, e.innermostRecord(s.parent))
		e.emit(bytecode.NewScope, s.size, s.holes)
		e.emit(bytecode.SetLocal, s.slot)
	}
	for _, v := range s.variables {
		if v.captured || v.kind == kindImport || v.name == homeName {
			continue
		}
		if v.home >= 0 && (!v.readEarly || v.name == thisName) {
			v.slot = v.home
		} else {
			v.slot = e.newLocal()
		}
		// A derived constructor's this arrives as a hole.
		if v.readEarly && v.name != thisName {
			if v.kind == kindVar {
				e.emit(bytecode.Undefined)
			} else {
				e.emit(bytecode.Hole)
			}
			e.emit(bytecode.SetLocal, v.slot)
		}
	}
	if s.object != nil && !s.with {
		e.emit(bytecode.NewEvalVariables)
		e.initialize(s.object)
	}
}

// prologue comes before any local is written, because surplus arguments lie where the locals will be.
func (e *expander) prologue() {
	fn, s := e.fn, e.fn.scope
	this := s.byName[thisName]
	if this != nil && !fn.out.Is(bytecode.Strict) {
		e.emit(bytecode.CoerceThis)
	}
	arguments := fn.argumentsVariable()
	if flags := fn.argumentsFlags(); flags != 0 {
		e.emit(bytecode.Arguments, flags)
		if fn.rest != 0 {
			e.emit(bytecode.SetLocal, fn.rest)
		} else {
			e.emit(bytecode.Pop)
		}
		if arguments == nil {
			e.emit(bytecode.Pop)
		}
	}
	e.enter(s)
	if arguments != nil {
		e.mapArguments()
		e.initialize(arguments)
	}
	if this != nil && this.captured && this.filledByPrologue() {
		e.emit(bytecode.GetLocal, bytecode.ThisSlot)
		e.initialize(this)
	}
	for _, id := range []name{newTargetName, calleeName, ownNameName} {
		if v := s.byName[id]; v != nil {
			if id == newTargetName {
				e.emit(bytecode.NewTarget)
			} else {
				e.emit(bytecode.Callee)
			}
			e.initialize(v)
		}
	}
}

func (fn *function) argumentsFlags() (flags int32) {
	switch {
	case fn.argumentsAreArray():
		flags = bytecode.ArrayArguments
	case fn.mapsArguments():
		flags = bytecode.SloppyArguments
	case fn.argumentsVariable() != nil:
		flags = bytecode.UnmappedArguments
	}
	switch {
	case fn.rest == 0:
	case fn.restIsLocal, fn.class != nil && fn.class.defaultConstructor:
		flags |= bytecode.HiddenRestArray
	default:
		flags |= bytecode.RestArray
	}
	return flags
}

func (e *expander) mapArguments() {
	fn := e.fn
	if !fn.mapsArguments() || len(fn.parameters) == 0 {
		return
	}
	for position, v := range fn.parameters {
		index := int(v.slot)
		if int(v.home) != bytecode.FirstParameter+position {
			index = -1
		}
		fn.out.MappedParameters = append(fn.out.MappedParameters, index)
	}
	e.emit(bytecode.Pick, 0)
	e.emit(bytecode.GetLocal, fn.scope.slot)
	e.emit(bytecode.MapArguments)
}

func (e *expander) declareOuter() {
	fn := e.fn
	if fn.out.Globals != nil {
		e.emit(bytecode.DeclareGlobals)
	}
	for _, id := range fn.evalVariables {
		e.load(fn.scope.varScope().object, false)
		e.emit(bytecode.DeclareEvalVariable, fn.nameIndex(id))
	}
}

// placeOf returns the place operand that reaches a scope's record.
func (e *expander) placeOf(target *scope) int32 {
	if target.fn == e.fn {
		return target.slot
	}
	hops := int32(0)
	s := e.fn.scope.parent
	for ; s != target; s = s.parent {
		if s.size > 0 {
			hops++
		}
	}
	return bytecode.ScopeSlot | hops<<16
}

func (e *expander) scoped(op bytecode.Op, v *variable) {
	e.emit(op, v.slot, e.placeOf(v.scope), e.fn.nameIndex(v.name))
}

func (e *expander) load(v *variable, checked bool) {
	switch {
	case v.kind == kindImport:
		e.emit(bytecode.GetImport, v.slot, 0, e.fn.nameIndex(v.name))
	case v.captured:
		e.scoped(bytecode.GetScoped, v)
	default:
		e.emit(bytecode.GetLocal, v.slot)
		if checked {
			e.emit(bytecode.CheckInitialized, 0, 0, e.fn.nameIndex(v.name))
		}
	}
}

func (e *expander) initialize(v *variable) {
	if v.captured {
		e.scoped(bytecode.InitScoped, v)
	} else {
		e.emit(bytecode.SetLocal, v.slot)
	}
}

func (e *expander) variable(in bytecode.Instruction, ref *reference) {
	switch in.Op {
	case opPeekArguments:
		in.Op = opGetVariable
	case opIndexedArguments, opPassArguments:
		e.guardArguments(in, ref)
		return
	}
	if len(ref.objects) > 0 && in.Op != opInitVariable {
		e.dynamicVariable(in, ref)
		return
	}
	switch in.Op {
	case opGetCallee:
		e.emit(bytecode.Undefined)
		e.get(ref, 0)
	case opGetVariable, opGetResolved:
		e.get(ref, in.B)
	case opSetResolved:
		e.set(ref, in.B == 1)
	case opSetOuter:
		if ref.variable == nil {
			e.emit(bytecode.SetGlobal, e.fn.nameIndex(ref.name), 1)
		} else {
			e.initialize(ref.variable)
		}
	case opInitVariable:
		if ref.variable == nil {
			e.emit(bytecode.InitGlobal, e.fn.nameIndex(ref.name))
		} else {
			e.initialize(ref.variable)
		}
	case opInitHome:
		if ref.variable.captured {
			e.emit(bytecode.Pick, 0)
			e.initialize(ref.variable)
		}
	case opBindThis:
		if v := ref.variable; v.captured {
			e.scoped(bytecode.BindThis, v)
		} else {
			e.emit(bytecode.BindThis, v.slot, -1)
		}
	case opDeleteVariable:
		e.delete(ref)
	}
}

// guardArguments has the vm make the real object after all, should a use of its stand-in turn out to need it.
func (e *expander) guardArguments(in bytecode.Instruction, ref *reference) {
	switch code := e.fn.out.Code; {
	case ref.variable != e.fn.argumentsVariable() || !e.fn.argumentsAreArray():
	case in.Op == opIndexedArguments:
		code[len(code)-1].B = 1
	default:
		e.emit(bytecode.Pick, in.B+1)
		e.emit(bytecode.Pick, in.B+1)
		e.emit(bytecode.PassArguments, in.B)
	}
}

func (e *expander) get(ref *reference, quiet int32) {
	switch {
	case ref.variable != nil:
		e.load(ref.variable, ref.checked)
	case ref.name == "undefined":
		e.emit(bytecode.Undefined)
	case ref.name == "NaN":
		e.emit(bytecode.Number, e.fn.numberIndex(math.NaN()))
	case ref.name == "Infinity":
		e.emit(bytecode.Number, e.fn.numberIndex(math.Inf(1)))
	default:
		e.emit(bytecode.GetGlobal, e.fn.nameIndex(ref.name), quiet)
	}
}

func (e *expander) set(ref *reference, keep bool) {
	v := ref.variable
	readOnly := v != nil && v.kind >= kindConst
	if v != nil && v.kind != kindImport && ref.checked && (readOnly || !v.captured) {
		e.load(v, true)
		e.emit(bytecode.Pop)
	}
	if keep && v != nil && !v.captured && !readOnly {
		e.emit(bytecode.TeeLocal, v.slot)
		return
	}
	if keep {
		e.emit(bytecode.Pick, 0)
	}
	switch {
	case v == nil:
		e.emit(bytecode.SetGlobal, e.fn.nameIndex(ref.name))
	case readOnly:
		if v.kind != kindOwnName || ref.strict {
			e.emit(bytecode.ThrowError, e.fn.nameIndex("Assignment to constant variable."), bytecode.TypeError)
		}
		e.emit(bytecode.Pop)
	case v.captured:
		e.scoped(bytecode.SetScoped, v)
	default:
		e.emit(bytecode.SetLocal, v.slot)
	}
}

func (e *expander) delete(ref *reference) {
	if ref.variable == nil {
		e.emit(bytecode.DeleteGlobal, e.fn.nameIndex(ref.name))
	} else {
		e.emit(bytecode.False)
	}
}

// dynamicVariable expands a use of a name that a with statement or an eval may have taken.
func (e *expander) dynamicVariable(in bytecode.Instruction, ref *reference) {
	id := e.fn.nameIndex(ref.name)
	get := func() {
		e.onBase(0, func() {
			e.emit(bytecode.Pick, 0)
			e.emit(bytecode.GetBinding, id)
		}, func() { e.get(ref, in.B) })
	}
	switch in.Op {
	case opResolveVariable:
		e.findBase(ref)
	case opGetResolved:
		get()
	case opDropResolved:
		e.emit(bytecode.Nip)
	case opGetVariable:
		e.findBase(ref)
		get()
		e.emit(bytecode.Nip)
	case opGetCallee:
		e.findBase(ref)
		get()
		e.emit(bytecode.BindingThis)
	case opSetResolved:
		e.onBase(1, func() { e.emit(bytecode.SetBinding, id) }, func() {
			e.set(ref, true)
			e.emit(bytecode.Nip)
		})
		if in.B == 0 {
			e.emit(bytecode.Pop)
		}
	case opSetOuter:
		e.load(ref.objects[0].object, false)
		e.emit(bytecode.Pick, 1)
		e.emit(bytecode.SetField, id)
		e.emit(bytecode.Pop)
	case opDeleteVariable:
		e.findBase(ref)
		e.onBase(0, func() {
			e.emit(bytecode.String, id)
			e.emit(bytecode.Delete)
		}, func() {
			e.emit(bytecode.Pop)
			e.delete(ref)
		})
	}
}

// findBase pushes the first object that has the name, or undefined.
func (e *expander) findBase(ref *reference) {
	found := e.fn.newLabel()
	for _, s := range ref.objects {
		e.load(s.object, false)
		e.emit(bytecode.HasBinding, e.fn.nameIndex(ref.name), flag(s.with))
		e.emit(bytecode.JumpIfTrue, found)
		e.emit(bytecode.Pop)
	}
	e.emit(bytecode.Undefined)
	e.emit(bytecode.Label, found)
}

// onBase branches on whether the base, depth places below the top, is an object.
func (e *expander) onBase(depth int32, object, static func()) {
	none, end := e.fn.newLabel(), e.fn.newLabel()
	e.emit(bytecode.Pick, depth)
	e.emit(bytecode.JumpIfNullish, none)
	object()
	e.emit(bytecode.Jump, end)
	e.emit(bytecode.Label, none)
	static()
	e.emit(bytecode.Label, end)
}
