package compiler

import (
	"slices"

	"gcprof/engine/internal/bytecode"
)

// resolve binds each of the function's references to a variable, and finds
// which variables are captured and which may be read before they are assigned.
func (fn *function) resolve() {
	flow := assignments{firstJump: make([]int, fn.out.Labels+1)}
	for index, in := range fn.code {
		flow.noteJump(in.Handler, index)
		switch {
		case in.Op == bytecode.Label:
			flow.join(in.A)
		case in.Op < bytecode.OpCount:
			if in.Op.Jumps() {
				flow.noteJump(in.A, index)
			}
		case isVariableOp(in.Op):
			ref := &fn.references[in.A]
			fn.bind(ref, in.Op)
			if v := ref.variable; v != nil && v.scope.fn == fn {
				flow.use(ref, in.Op, index)
			}
		}
	}
}

func (fn *function) bind(ref *reference, op bytecode.Op) {
	switch {
	case ref.variable != nil:
	case op == opSetOuter:
		if s := ref.scope.varScope(); !s.isGlobal() {
			ref.variable = s.byName[ref.name]
			if ref.variable == nil {
				ref.objects = []*scope{s}
			}
		}
	default:
		ref.search()
	}
	if v := ref.variable; v != nil {
		peeks := op >= opPeekArguments && op <= opPassArguments && len(ref.objects) == 0
		v.exposed = v.exposed || !peeks
		v.reassigned = v.reassigned || op == opSetResolved || op == opSetOuter
		if v.scope.fn != fn {
			v.captured, ref.checked = true, true
		}
	}
	for _, s := range ref.objects {
		if s.fn != fn {
			s.object.captured = true
		}
	}
}

func (ref *reference) search() {
	for s := ref.scope; s != nil && !s.global; s = s.parent {
		if ref.variable = s.byName[ref.name]; ref.variable != nil {
			return
		}
		outermost := s == s.fn.scope
		if outermost && ref.name == "arguments" && s.fn.hasArguments() {
			ref.variable = s.fn.implicit(ref.name)
			return
		}
		if s.object != nil {
			ref.objects = append(ref.objects, s)
		}
		if outermost && ref.name == s.fn.ownName {
			ref.variable = s.declare(ownNameName, kindOwnName)
			return
		}
	}
}

func (fn *function) hasArguments() bool {
	return !fn.out.Is(bytecode.Arrow | bytecode.TopLevel)
}

// argumentsVariable returns the variable that starts as the arguments object, if the function needs one.
func (fn *function) argumentsVariable() *variable {
	if v := fn.scope.byName["arguments"]; v != nil && v.kind == kindVar && fn.hasArguments() {
		return v
	}
	return nil
}

func (fn *function) aliasesParameters() bool {
	return fn.simpleParameters && !fn.out.Is(bytecode.Strict)
}

// argumentsAreArray reports whether a hidden array can stand in for the arguments object, as V8's optimiser has one do.
func (fn *function) argumentsAreArray() bool {
	v := fn.argumentsVariable()
	if v == nil || v.exposed || v.captured || fn.scope.seenByEval {
		return false
	}
	return !fn.aliasesParameters() || !slices.ContainsFunc(fn.parameters, func(p *variable) bool { return p.reassigned })
}

func (fn *function) mapsArguments() bool {
	return fn.argumentsVariable() != nil && fn.aliasesParameters() && !fn.argumentsAreArray()
}

// assignments tracks which variables are certainly assigned, in one pass over
// structured code: a label undoes what was assigned since the first jump to it.
// A local that is never read early needs no initial value and no check.
type assignments struct {
	firstJump []int // by label: an instruction's index plus one
	stack     []assignment
}

type assignment struct {
	variable *variable
	index    int
}

func (a *assignments) noteJump(label int32, index int) {
	if a.firstJump[label] == 0 {
		a.firstJump[label] = index + 1
	}
}

func (a *assignments) join(label int32) {
	if a.firstJump[label] == 0 {
		return
	}
	for len(a.stack) > 0 && a.stack[len(a.stack)-1].index >= a.firstJump[label]-1 {
		a.stack[len(a.stack)-1].variable.assigned = false
		a.stack = a.stack[:len(a.stack)-1]
	}
}

func (a *assignments) use(ref *reference, op bytecode.Op, index int) {
	v := ref.variable
	if v.assigned || op == opResolveVariable || op == opDropResolved || op == opDeleteVariable {
		return
	}
	setsVar := v.kind == kindVar && len(ref.objects) == 0 && (op == opSetResolved || op == opSetOuter)
	if op == opInitVariable || op == opInitHome || op == opBindThis || setsVar {
		v.assigned = true
		a.stack = append(a.stack, assignment{v, index})
		return
	}
	if !v.filledByPrologue() {
		v.readEarly = true
		ref.checked = v.kind != kindVar
	}
}

func (v *variable) filledByPrologue() bool {
	switch v.name {
	case thisName:
		return !v.scope.fn.out.Is(bytecode.Derived)
	case newTargetName, calleeName, ownNameName:
		return true
	}
	return false
}

// maxScopeLocals keeps generated code within a frame's limit: the other variables of a scope go to the heap.
const maxScopeLocals = bytecode.MaxSlots / 4

// layOutScopes numbers the captured variables. Slot 0 of a scope is its parent,
// and the variables that start as holes come next.
func (c *compiler) layOutScopes(fn *function) {
	if fn.mapsArguments() {
		for _, parameter := range fn.parameters {
			parameter.captured = true
		}
	}
	for _, s := range fn.scopes {
		if s.size != 0 || s.global {
			continue
		}
		for _, v := range s.variables[min(len(s.variables), maxScopeLocals):] {
			v.captured = true
		}
		next := int32(1)
		for _, isVar := range []bool{false, true} {
			for _, v := range s.variables {
				v.captured = (v.captured || s.seenByEval) && v.kind != kindImport
				if v.captured && (v.kind == kindVar) == isVar {
					v.slot = next
					next++
				}
			}
			if !isVar {
				s.holes = next - 1
			}
		}
		if next > 1 || s.isModuleScope() {
			s.size = next
		}
	}
}

func (s *scope) isModuleScope() bool { return s.fn.module && s == s.fn.scope }
