package vm

import (
	"math"
	"unsafe"
)

// An opcode is an operation of linked code. Its operands name slots of the
// frame, so most pushes and pops of the stack bytecode have disappeared.
type opcode uint8

// An instruction holds its operands and its inline cache. a is always the slot
// that gets the result; b and c are usually the slots of the operands. A test
// goes on x bytes if it holds and y bytes if not. K stands for the constant k.
type instruction struct {
	op opcode
	// generic is the opcode that the instruction had before it was first specialised, or else opCold.
	generic opcode
	a, b, c uint16
	x, y    uint32
	k, l    Value
}

const (
	opCold opcode = iota // bytecode instruction x, on the operands from slot b up
	opLink               // the entry of a function that has not run yet
	opMove
	opConstant  // l, whose numeric value is k
	opFalseSkip // a = false, and skip the next instruction

	// For the slow path y is the bytecode operation, x an operandForm, and l the constant as written.
	opAdd
	opAddK
	opSubtract
	opSubtractFromK
	opMultiply
	opMultiplyK
	opDivide
	opDivideK
	opDivideKBy
	opRemainder
	opRemainderK
	opAnd
	opAndK
	opOr
	opOrK
	opXor
	opXorK
	opShiftLeft
	opShiftLeftK
	opShiftRight
	opShiftRightK
	opShiftUnsigned
	opShiftUnsignedK
	opArithmetic // has no fast path

	opJump
	opLoop // a jump backwards, which is a safepoint
	opLess
	opLessEqual
	opLessK
	opLessEqualK
	opGreaterK
	opGreaterEqualK
	opEqual
	opStrictEqual
	opEqualsNumber // b === k
	opIs           // b === l, where identity is equality
	opNullish
	opTruthy
	opHasType // the tag of b is in the set k; a callable TagObject counts as a closure
	opInstanceOf
	opIn
	opPlainIteration

	opGetScoped  // the slot k>>32 of the scope c parents above b
	opGetInScope // the same with no parents
	opSetScoped  // likewise, with y parents and the value in c
	opInitScoped
	opGetCell // a global or an import: the cell l, as of epoch y
	opSetCell
	opCheckInitialized
	opCoerceThis
	opPassType // a = b if its tag is in the set l; otherwise as opCold

	// A named access rewrites itself to suit what it meets; see property.go.
	opGetOwn       // slot k>>32 of shape x, or slot l>>32 of shape y
	opGetInherited // the cell l, for shape x and prototype k as of epoch y
	opGetCached    // key k, through the shared cache
	opGetPrivate   // the key in c, likewise
	opGetLength    // of the set of view types x as of epoch y, or of anything else
	opSetOwn       // slot k>>32 of shape x
	opAddOwn       // shape x and prototype k become shape l, with slot l>>32, as of epoch y
	opSetCached
	opSetPrivate // the key in slot x
	opGetElement
	opGetElementK // index x
	opSetElement  // b[c] = the slot y
	opSetElementK // b[x] = the slot y

	opCall // these and the intrinsics are laid out as a callInstruction
	opCallMany
	opNew
	opConstruct
	opSqrt
	opAbs
	opFloor
	opMin
	opMax
	opImul
	opPush
	opPop
	opCharCodeAt
	opReturn
	opReturnUndefined

	opNewScope // in b, with x slots of which y are holes
	opClosure  // code x in scope b
	opObject   // literal x with room y, from c operands at b; k is 1 if a profile leaves it out
	opArray    // from c operands at b
	opSuspend  // bytecode operation c, as for opCold, of the coroutine in slot y; l is the operation's A
	opIteratorStep
	opIteratorClose

	// An instruction that meets only these operands specialises itself; see specialize.go.
	opBigIntArithmetic
	opConcatenate
	opCallNative

	// A fused instruction does the work of the next one or two as well. They stay
	// in place, so it can always fall back to doing only its own.
	opLoopLess
	opCountLess
	opCountLessK
	opMultiplyAdd
	opMultiplySubtract

	// opLast is never emitted. A case for it makes the loop's jump table cover every opcode, so that it needs no bounds check.
	opLast opcode = math.MaxUint8
)

// The operand forms of arithmetic.
const (
	twoSlots = iota
	constantRight
	constantLeft
	oneSlot
)

// callInstruction is the layout of a call. The callee's frame starts at base.
type callInstruction struct {
	op, generic    opcode
	a, base, count uint16
	this, callee   uint16
	// arguments names where each one is. Any beyond these are in their places already.
	arguments [namedArguments]uint16
}

const (
	namedArguments  = 10
	noSlot          = math.MaxUint16 // as this: undefined
	instructionSize = unsafe.Sizeof(instruction{})
)

// Linked code always ends in an instruction that is never passed, so these pointers stay inside it.

func (ip *instruction) next() *instruction {
	return (*instruction)(unsafe.Add(unsafe.Pointer(ip), instructionSize))
}

func (ip *instruction) jump(bytes uint32) *instruction {
	return (*instruction)(unsafe.Add(unsafe.Pointer(ip), int32(bytes)))
}

func (ip *instruction) branch(holds bool) *instruction {
	if holds {
		return ip.jump(ip.x)
	}
	return ip.jump(ip.y)
}

func (ip *instruction) call() *callInstruction { return (*callInstruction)(unsafe.Pointer(ip)) }

// argument returns the slot of argument i, which is below namedArguments.
func (call *callInstruction) argument(i int) uint16 {
	return *(*uint16)(unsafe.Add(unsafe.Pointer(&call.arguments), 2*i))
}

func (ip *instruction) number() float64 { return *(*float64)(unsafe.Pointer(&ip.k)) }

func numberBits(f float64) Value { return Value(math.Float64bits(f)) }
