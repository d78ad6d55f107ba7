package compiler

import (
	"slices"
	"strings"

	"gcprof/engine/internal/bytecode"
)

// Optimised V8 does not allocate a literal that never leaves its function. This file finds such literals, so that
// a profile leaves them out too. They are still made, so it cannot change what a program does.

// A usage is what a function does with one object or array.
type usage struct {
	escapes bool
	named   []name // the keys that it stores to
	method  bool   // it reads a property other than length
	indexed bool   // it reads or stores an element
	roams   bool   // it reads one at an index that is not a constant
	stores  bool   // to an element
	spread  bool   // into a call's arguments
	holder  int    // the array literal that takes it as an element, or 0
}

type escapeFinder struct {
	*function
	// uses lists the instructions that name each variable.
	uses map[*variable][]int
}

// hideLocalLiterals marks the literals, and the rest parameter, that do not escape.
func (fn *function) hideLocalLiterals() {
	if fn.out.Is(bytecode.Generator | bytecode.Async) { // suspending stores the locals in the heap
		return
	}
	f := escapeFinder{function: fn}
	for at := len(fn.code) - 1; at >= 0; at-- { // backwards, to meet an array before its elements
		switch in := &fn.code[at]; {
		case in.Op == bytecode.ObjectLiteral && in.C == 0:
			u, keys := f.usageOf(at), fn.out.KeyLists[in.B]
			if !u.escapes && !u.indexed && !u.spread && !slices.ContainsFunc(u.named, func(key name) bool { return !slices.Contains(keys, key) }) {
				in.C = bytecode.LocalObject
			}
		case in.Op == bytecode.ArrayLiteral && in.B == 0:
			in.B = f.arrayFlags(at)
		case in.Op == bytecode.GetLocal && fn.rest != 0 && in.A == fn.rest:
			u := f.usageOf(at)
			fn.restIsLocal = u.isLocalArray() && !u.stores
		}
	}
}

func (u *usage) isLocalArray() bool { return !u.escapes && !u.method && len(u.named) == 0 }

// arrayFlags says which parts of an array literal V8 does without. Elements that are all constants are shared until they change.
func (f *escapeFinder) arrayFlags(at int) int32 {
	u, shared := f.usageOf(at), f.hasConstantOperands(at)
	switch {
	case u.holder != 0 && shared && f.code[u.holder].B&bytecode.LocalArray != 0:
		return bytecode.LocalElements
	case !u.isLocalArray() || u.spread:
		return 0
	case !u.stores && (shared || !u.roams || f.code[at].A <= 2): // V8 turns an index into a pair into a choice
		return bytecode.LocalArray | bytecode.LocalElements
	}
	return bytecode.LocalArray
}

func (f *escapeFinder) hasConstantOperands(at int) bool {
	for left := f.code[at].A; left > 0; {
		switch at--; f.code[at].Op {
		case bytecode.Number, bytecode.String, bytecode.True, bytecode.False, bytecode.Null:
			left--
		case bytecode.Negate:
		default:
			return false
		}
	}
	return true
}

func (f *escapeFinder) usageOf(at int) (u usage) {
	f.follow(at, &u)
	return u
}

// follow adds to u what becomes of the operand that an instruction pushes.
func (f *escapeFinder) follow(pushed int, u *usage) {
	for at, above := pushed+1, 0; !u.escapes; at++ {
		in := f.code[at]
		pops, pushes, known := f.effect(in)
		switch {
		case known && pops > above:
			f.consume(at, pushed, above, u)
			return
		case !known || in.Op == bytecode.Label || in.Op.Jumps() || in.Op.Ends():
			u.escapes = true // as in V8, where it would meet another value
		case in.Op == bytecode.Pick && int(in.A) == above:
			f.follow(at, u)
		}
		above += pushes - pops
	}
}

// consume notes what an instruction does to its operand, which has so many others above it.
func (f *escapeFinder) consume(at, pushed, above int, u *usage) {
	switch in := f.code[at]; {
	case in.Op == bytecode.GetField:
		u.method = u.method || f.out.Names[in.A] != "length"
	case in.Op == bytecode.SetField && above == 1:
		u.named = append(u.named, f.out.Names[in.A])
	case in.Op == bytecode.GetElement && above == 1:
		u.indexed, u.roams = true, u.roams || at != pushed+2 || f.code[at-1].Op != bytecode.Number
	case in.Op == bytecode.SetElement && above == 2:
		u.indexed, u.stores = true, true
	case in.Op == bytecode.GetIterator && in.A == bytecode.LoopIterator:
		u.indexed, u.roams = true, true
	case in.Op == bytecode.AppendSpread && above == 0 && in.B == bytecode.HiddenArray:
		u.spread = true
	case in.Op == bytecode.Call && in.A == 2 && above == 0 && strings.HasSuffix(f.out.Names[in.C].String(), ".apply"):
		u.spread = true
	case in.Op == bytecode.ArrayLiteral:
		u.escapes, u.holder = true, at
	case in.Op == opInitVariable, in.Op == opSetResolved && in.B == 0:
		f.followVariable(at, u)
	case in.Op == bytecode.SetLocal && f.code[at+1].Op == bytecode.GetLocal && f.code[at+1].A == in.A:
		f.followPatternSource(at, u)
	case in.Op != bytecode.JumpIfNotNullish && in.Op != bytecode.ThrowNotDestructurable:
		u.escapes = true
	}
}

// followVariable follows the reads of a local that only one instruction assigns.
func (f *escapeFinder) followVariable(assignment int, u *usage) {
	v := f.references[f.code[assignment].A].variable
	if v == nil || v.captured || v.readEarly || v.home >= 0 {
		u.escapes = true
		return
	}
	for _, at := range f.usesOf(v) {
		if op := f.code[at].Op; op == opGetVariable {
			f.follow(at, u)
		} else if at != assignment && op != opResolveVariable {
			u.escapes = true
		}
		if u.escapes {
			return
		}
	}
}

// followPatternSource follows the reads of the temporary that an object pattern keeps its source in.
func (f *escapeFinder) followPatternSource(assignment int, u *usage) {
	slot := f.code[assignment].A
	for at := assignment + 1; at < len(f.code) && !u.escapes; at++ {
		switch in := f.code[at]; {
		case in.A != slot:
		case in.Op == bytecode.GetLocal:
			f.follow(at, u)
		case in.Op == bytecode.SetLocal, in.Op == bytecode.TeeLocal:
			return
		}
	}
}

func (f *escapeFinder) usesOf(v *variable) []int {
	if f.uses == nil {
		f.uses = map[*variable][]int{}
		for at, in := range f.code {
			if isVariableOp(in.Op) {
				named := f.references[in.A].variable
				f.uses[named] = append(f.uses[named], at)
			}
		}
	}
	return f.uses[v]
}

func isVariableOp(op bytecode.Op) bool { return op >= opGetVariable && op <= opDeleteVariable }

// effect is [bytecode.Instruction.Effect] for code that still has its placeholders.
func (f *escapeFinder) effect(in bytecode.Instruction) (pops, pushes int, known bool) {
	if in.Op < bytecode.OpCount {
		pops, pushes = in.Effect()
		return pops, pushes, true
	}
	if isVariableOp(in.Op) && len(f.references[in.A].objects) > 0 {
		return 0, 0, false
	}
	switch in.Op {
	case opResolveVariable, opEnterScope, opExitScope:
		return 0, 0, true
	case opInitHome:
		return 0, 0, !f.references[in.A].variable.captured
	case opGetVariable, opGetResolved, opCurrentScope:
		return 0, 1, true
	case opGetCallee:
		return 0, 2, true
	case opSetResolved:
		return 1, int(in.B), true
	case opInitVariable:
		return 1, 0, true
	}
	return 0, 0, false
}
