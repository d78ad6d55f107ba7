package vm

import (
	"math"
	"math/big"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

var constants = map[bytecode.Op]Value{
	bytecode.Undefined: value.Undefined, bytecode.Null: value.Null, bytecode.True: value.True,
	bytecode.False: value.False, bytecode.Hole: value.Hole,
}

// lower emits the instructions for one bytecode instruction.
func (l *linker) lower(in bytecode.Instruction) {
	switch op := in.Op; {
	case op <= bytecode.Pick:
		l.lowerStack(in)
	case op >= bytecode.Add && op <= bytecode.ShiftRightUnsigned:
		l.lowerArithmetic(op)
	case op >= bytecode.Less && op <= bytecode.GreaterEqual:
		l.lowerOrdering(op)
	case op >= bytecode.Jump && op <= bytecode.Return:
		l.lowerControl(in)
	case !l.lowerVariable(in) && !l.lowerOperator(in) && !l.lowerProperty(in) && !l.lowerCreation(in):
		l.lowerCold(in)
	}
}

func (l *linker) lowerStack(in bytecode.Instruction) {
	switch in.Op {
	case bytecode.Number:
		l.pushNumber(l.code.Numbers[in.A])
	case bytecode.String:
		l.pushValue(l.m.name(l.code, in.A))
	case bytecode.BigInt:
		n, _ := new(big.Int).SetString(l.code.Names[in.A].String(), 10)
		l.m.h.Silence++
		l.pushValue(l.m.h.NewBigInt(n))
		l.m.h.Silence--
	case bytecode.Pop:
		l.drop(1)
	case bytecode.Pick:
		l.push(l.peek(int(in.A)))
	default:
		l.pushValue(constants[in.Op])
	}
}

// lowerCold leaves an instruction to cold.go, with its operands side by side.
func (l *linker) lowerCold(in bytecode.Instruction) {
	pops, pushes := in.Effect()
	first := len(l.stack) - pops
	if in.Op >= bytecode.GetIterator || in.Op == bytecode.BindThis {
		l.settleFrom(0) // these write locals
	}
	l.settleFrom(first)
	l.drop(pops)
	cold := instruction{op: opCold, b: l.home(first), c: uint16(in.Op), x: uint32(l.at), k: Value(pops)}
	switch in.Op {
	case bytecode.InitialYield, bytecode.Yield, bytecode.Await:
		cold.op, cold.y, cold.l = opSuspend, uint32(in.B), Value(in.A)
	case bytecode.ToString:
		cold.op, cold.l = opPassType, typeTags["string"]
	case bytecode.CheckIteratorResult, bytecode.ToObject:
		cold.op, cold.l = opPassType, tagSet(value.TagObject, value.TagBound)
	}
	if pushes == 1 {
		l.produce(cold)
		return
	}
	l.perform(cold)
	for range pushes {
		l.pushHome()
	}
}

func (l *linker) lowerControl(in bytecode.Instruction) {
	switch in.Op {
	case bytecode.Leave:
		l.drop(len(l.stack))
		l.jump(in.A)
	case bytecode.Jump:
		l.jump(in.A)
	case bytecode.JumpIfTrue, bytecode.JumpIfFalse:
		l.branch(instruction{op: opTruthy, b: l.pop()}, in.Op == bytecode.JumpIfTrue, in.A)
	case bytecode.JumpIfNullish, bytecode.JumpIfNotNullish:
		l.branch(instruction{op: opNullish, b: l.pop()}, in.Op == bytecode.JumpIfNullish, in.A)
	case bytecode.JumpIfNotUndefined:
		l.branch(instruction{op: opIs, b: l.pop(), l: value.Undefined}, false, in.A)
	case bytecode.Return:
		if top := l.peek(0); top.constant && top.value == value.Undefined {
			l.emit(instruction{op: opReturnUndefined})
		} else {
			l.emit(instruction{op: opReturn, b: l.pop()})
		}
	}
}

func (l *linker) lowerVariable(in bytecode.Instruction) bool {
	scope, hops, slot := uint16(in.B), uint16(in.B>>16), cellOf(0, int(in.A))
	switch in.Op {
	case bytecode.GetLocal:
		l.push(operand{slot: uint16(in.A)})
	case bytecode.SetLocal:
		l.setLocal(uint16(in.A))
	case bytecode.TeeLocal:
		l.setLocal(uint16(in.A))
		l.push(operand{slot: uint16(in.A)})
	case bytecode.CheckInitialized:
		l.emit(instruction{op: opCheckInitialized, b: l.peek(0).slot})
	case bytecode.GetScoped:
		op := opGetScoped
		if hops == 0 {
			op = opGetInScope
		}
		l.produce(instruction{op: op, b: scope, c: hops, k: slot})
	case bytecode.SetScoped:
		l.emit(instruction{op: opSetScoped, b: scope, c: l.pop(), y: uint32(hops), k: slot})
	case bytecode.InitScoped:
		l.emit(instruction{op: opInitScoped, b: scope, c: l.pop(), y: uint32(hops), k: slot})
	case bytecode.GetGlobal, bytecode.GetImport:
		l.produce(instruction{op: opGetCell})
	case bytecode.SetGlobal:
		l.perform(instruction{op: opSetCell, c: l.pop()})
	case bytecode.CoerceThis:
		l.emit(instruction{op: opCoerceThis})
	default:
		return false
	}
	return true
}

// arithmeticOps gives each operator's opcodes for two slots, a constant on the right and one on the left.
var arithmeticOps = map[bytecode.Op][3]opcode{
	bytecode.Add:                {opAdd, opAddK, opAddK},
	bytecode.Subtract:           {opSubtract, opAddK, opSubtractFromK},
	bytecode.Multiply:           {opMultiply, opMultiplyK, opMultiplyK},
	bytecode.Divide:             {opDivide, opDivideK, opDivideKBy},
	bytecode.Remainder:          {opRemainder, opRemainderK},
	bytecode.Power:              {opArithmetic},
	bytecode.BitAnd:             {opAnd, opAndK, opAndK},
	bytecode.BitOr:              {opOr, opOrK, opOrK},
	bytecode.BitXor:             {opXor, opXorK, opXorK},
	bytecode.ShiftLeft:          {opShiftLeft, opShiftLeftK},
	bytecode.ShiftRight:         {opShiftRight, opShiftRightK},
	bytecode.ShiftRightUnsigned: {opShiftUnsigned, opShiftUnsignedK},
}

func (l *linker) lowerArithmetic(op bytecode.Op) {
	left, right, forms := l.peek(1), l.peek(0), arithmeticOps[op]
	in := instruction{y: uint32(op)}
	var constant float64
	switch {
	case left.isNumber() && right.isNumber():
		l.drop(2)
		l.pushNumber(numberOperation(op, left.number, right.number))
		return
	case right.isNumber() && op == bytecode.Power && right.number == 2:
		l.drop(1)
		in.b = l.pop()
		in.op, in.c, in.x, in.l = opMultiply, in.b, constantRight, numberBits(2)
		l.produce(in)
		return
	case right.isNumber() && forms[constantRight] != opCold:
		l.drop(1)
		in.x, in.b, constant = constantRight, l.pop(), right.number
	case left.isNumber() && forms[constantLeft] != opCold:
		in.x, in.b, constant = constantLeft, l.pop(), left.number
		l.drop(1)
	default:
		in.c = l.pop()
		in.b = l.pop()
	}
	in.op, in.k, in.l = forms[in.x], numberBits(constant), numberBits(constant)
	switch fraction, exponent := math.Frexp(constant); {
	case op >= bytecode.BitAnd:
		in.k = Value(ecmascript.Int32(constant))
	case op == bytecode.Subtract && in.op == opAddK:
		in.k = numberBits(-constant)
	case in.op == opDivideK && fraction == 0.5 && exponent > -1000:
		in.op, in.k = opMultiplyK, numberBits(1/constant)
	}
	l.produce(in)
}

// unaryOps does each unary operator as a binary one with a constant.
var unaryOps = map[bytecode.Op]instruction{
	bytecode.Negate:    {op: opMultiplyK, k: numberBits(-1)},
	bytecode.BitNot:    {op: opXorK, k: math.MaxUint32},
	bytecode.Increment: {op: opAddK, k: numberBits(1)},
	bytecode.Decrement: {op: opAddK, k: numberBits(-1)},
	bytecode.ToNumber:  {op: opMultiplyK, k: numberBits(1)},
	bytecode.ToNumeric: {op: opMultiplyK, k: numberBits(1)},
}

func (l *linker) lowerOrdering(op bytecode.Op) {
	// Each list is in the order of the bytecode's operations: <, <=, >, >=.
	which := op - bytecode.Less
	switch left, right := l.peek(1), l.peek(0); {
	case right.isNumber():
		l.drop(1)
		ops := [...]opcode{opLessK, opLessEqualK, opGreaterK, opGreaterEqualK}
		l.test(instruction{op: ops[which], b: l.pop(), k: numberBits(right.number)})
	case left.isNumber():
		ops := [...]opcode{opGreaterK, opGreaterEqualK, opLessK, opLessEqualK}
		slot := l.pop()
		l.drop(1)
		l.test(instruction{op: ops[which], b: slot, k: numberBits(left.number)})
	default:
		in := instruction{op: [...]opcode{opLess, opLessEqual, opLess, opLessEqual}[which]}
		if in.c, in.b = l.pop(), l.pop(); op >= bytecode.Greater {
			in.b, in.c, in.l = in.c, in.b, value.True // l tells the slow path to convert c first
		}
		l.test(in)
	}
}

func (l *linker) lowerEquality(strict bool) {
	constant, onRight := l.peek(0), true
	if !constant.constant {
		constant, onRight = l.peek(1), false
	}
	var in instruction
	switch v := constant.value; {
	case constant.constant && !strict && v.IsNullish():
		in.op = opNullish
	case constant.constant && strict && v == raw:
		in.op, in.k = opEqualsNumber, numberBits(constant.number)
	case constant.constant && strict && (v.IsNullish() || v.IsBool() || v.IsSmall()):
		in.op, in.l = opIs, v
	case strict:
		l.test(instruction{op: opStrictEqual, c: l.pop(), b: l.pop()})
		return
	default:
		l.test(instruction{op: opEqual, c: l.pop(), b: l.pop()})
		return
	}
	if onRight {
		l.drop(1)
		in.b = l.pop()
	} else {
		in.b = l.pop()
		l.drop(1)
	}
	l.test(in)
}

func tagSet(first, last value.Tag) Value { return 1<<(last+1) - 1<<first }

// typeTags gives the tags for each result of typeof.
var typeTags = map[bytecode.Name]Value{
	"undefined": 1 << value.TagUndefined,
	"boolean":   1 << value.TagBool,
	"number":    tagSet(value.TagRaw, value.TagNumber),
	"bigint":    1 << value.TagBigInt,
	"symbol":    1 << value.TagSymbol,
	"string":    tagSet(value.TagSmall0, value.TagString),
	"object":    1<<value.TagNull | tagSet(value.TagObject, value.TagView),
	"function":  tagSet(value.TagClosure, value.TagBound),
}

func (l *linker) lowerOperator(in bytecode.Instruction) bool {
	switch in.Op {
	case bytecode.Equal, bytecode.StrictEqual:
		l.lowerEquality(in.Op == bytecode.StrictEqual)
	case bytecode.InstanceOf:
		l.test(instruction{op: opInstanceOf, c: l.pop(), b: l.pop()})
	case bytecode.In:
		l.test(instruction{op: opIn, c: l.pop(), b: l.pop()})
	case bytecode.ArraysIteratePlainly:
		l.test(instruction{op: opPlainIteration})
	case bytecode.Not:
		l.test(instruction{op: opTruthy, b: l.pop()})
	case bytecode.TypeofIs:
		l.test(instruction{op: opHasType, b: l.pop(), k: typeTags[l.code.Names[in.A]]})
	case bytecode.Negate, bytecode.BitNot, bytecode.Increment, bytecode.Decrement, bytecode.ToNumber, bytecode.ToNumeric:
		unary := unaryOps[in.Op]
		unary.b, unary.x, unary.y = l.pop(), oneSlot, uint32(in.Op)
		l.produce(unary)
	default:
		return false
	}
	return true
}

// popIndex pops the top operand if it is a constant array index.
func (l *linker) popIndex() (uint32, bool) {
	key := l.peek(0)
	if !key.isNumber() || key.number < 0 || key.number > math.MaxInt32 || key.number != math.Trunc(key.number) {
		return 0, false
	}
	l.drop(1)
	return uint32(key.number), true
}

func (l *linker) lowerProperty(in bytecode.Instruction) bool {
	switch in.Op {
	case bytecode.GetField:
		op := opGetOwn
		if l.m.name(l.code, in.A) == heap.KeyLength {
			op = opGetLength
		}
		l.produce(instruction{op: op, b: l.pop(), x: noShape, y: noShape})
	case bytecode.SetField, bytecode.DefineField:
		l.perform(instruction{op: opSetOwn, c: l.pop(), b: l.pop(), x: noShape})
	case bytecode.GetPrivate:
		l.produce(instruction{op: opGetPrivate, c: l.pop(), b: l.pop()})
	case bytecode.SetPrivate:
		l.perform(instruction{op: opSetPrivate, c: l.pop(), x: uint32(l.pop()), b: l.pop()})
	case bytecode.GetElement:
		if index, ok := l.popIndex(); ok {
			l.produce(instruction{op: opGetElementK, b: l.pop(), x: index})
		} else {
			l.produce(instruction{op: opGetElement, c: l.pop(), b: l.pop()})
		}
	case bytecode.SetElement:
		from := uint32(l.pop())
		if index, ok := l.popIndex(); ok {
			l.perform(instruction{op: opSetElementK, b: l.pop(), x: index, y: from})
		} else {
			l.perform(instruction{op: opSetElement, c: l.pop(), b: l.pop(), y: from})
		}
	case bytecode.IteratorStep, bytecode.IteratorValue, bytecode.ForInStep:
		l.lowerStep(in)
	case bytecode.IteratorClose:
		l.emit(instruction{op: opIteratorClose, b: uint16(in.B), c: uint16(in.A)})
	default:
		return false
	}
	return true
}

func (l *linker) lowerStep(in bytecode.Instruction) {
	step := instruction{op: opIteratorStep, b: uint16(in.B), c: uint16(in.Op)}
	if in.Op == bytecode.IteratorValue {
		step.y = uint32(in.A)
		l.produce(step)
		return
	}
	l.settleFrom(0)
	step.a = l.home(len(l.stack))
	l.emit(step)
	l.exitTo(in.A, true)
	l.pushHome()
	l.fresh = true
}

// popRun pops operands that must lie side by side, and returns the slot of the first.
func (l *linker) popRun(count int) uint16 {
	first := len(l.stack) - count
	l.settleFrom(first)
	l.drop(count)
	return l.home(first)
}

func (l *linker) lowerCreation(in bytecode.Instruction) bool {
	switch in.Op {
	case bytecode.Call:
		l.lowerCall(opCall, int(in.A))
	case bytecode.New:
		l.lowerCall(opNew, int(in.A))
	case bytecode.Construct:
		l.lowerCall(opConstruct, int(in.A))
	case bytecode.NewScope:
		l.produce(instruction{op: opNewScope, b: l.pop(), x: uint32(in.A), y: uint32(in.B)})
	case bytecode.Closure:
		inner := l.m.newCode(l.code.Functions[in.A], l.code.unit)
		l.produce(instruction{op: opClosure, b: l.pop(), x: inner.index})
	case bytecode.ArrayLiteral:
		l.produce(instruction{op: opArray, b: l.popRun(int(in.A)), c: uint16(in.A), x: uint32(in.B)})
	case bytecode.ObjectLiteral:
		room := uint32(in.A + max(in.C, 0))
		if room == 0 {
			room = emptyLiteralRoom
		}
		literal := instruction{op: opObject, b: l.popRun(int(in.A)), c: uint16(in.A), x: noShape, y: room}
		if in.C == bytecode.LocalObject {
			literal.k = 1
		}
		l.produce(literal)
	default:
		return false
	}
	return true
}

func (l *linker) lowerCall(op opcode, count int) {
	first := len(l.stack) - count - bytecode.FirstParameter
	var in instruction
	call := in.call()
	call.op, call.base, call.count = op, l.home(first), uint16(count)
	if count > namedArguments {
		l.settleFrom(first + bytecode.FirstParameter + namedArguments)
		l.drop(count - namedArguments)
		if op == opCall {
			call.op = opCallMany
		}
	}
	for i := min(count, namedArguments) - 1; i >= 0; i-- {
		call.arguments[i] = l.pop()
	}
	call.callee = l.pop()
	if this := l.peek(0); this.constant && this.value == value.Undefined {
		call.this = noSlot
		l.drop(1)
	} else {
		call.this = l.pop()
	}
	l.produce(in)
}
