package structured

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 25.4: the Atomics object.

func installAtomics(a *Agent) {
	atomics := a.Build(a.NewPlainObject())
	a.Build(a.Global()).Value("Atomics", atomics.Object)
	update := func(name string, operands int, combine func(old, x, y word) word) {
		atomics.Method(name, 2+operands, func(a *Agent, c Call) Value { return readModifyWrite(a, c, name, operands, combine) })
	}
	update("load", 0, func(old, _, _ word) word { return old })
	update("store", 1, func(_, x, _ word) word { return x })
	update("add", 1, func(old, x, _ word) word { return old + x })
	update("sub", 1, func(old, x, _ word) word { return old - x })
	update("and", 1, func(old, x, _ word) word { return old & x })
	update("or", 1, func(old, x, _ word) word { return old | x })
	update("xor", 1, func(old, x, _ word) word { return old ^ x })
	update("exchange", 1, func(_, x, _ word) word { return x })
	update("compareExchange", 2, func(old, expected, replacement word) word {
		if old == expected {
			return replacement
		}
		return old
	})
	atomics.Method("isLockFree", 1, atomicsIsLockFree)
	atomics.Method("wait", 4, atomicsWait)
	atomics.Method("waitAsync", 4, atomicsWaitAsync)
	atomics.Method("notify", 3, atomicsNotify)
	atomics.Method("pause", 0, atomicsPause)
	atomics.Tag("Atomics")
}

var (
	integerTypes  = []heap.ElementType{heap.Int8, heap.Uint8, heap.Int16, heap.Uint16, heap.Int32, heap.Uint32, heap.BigInt64, heap.BigUint64}
	waitableTypes = []heap.ElementType{heap.Int32, heap.BigInt64}
)

// A cell is the element that an operation names.
type cell struct {
	array  Value
	kind   heap.ElementType
	index  int
	method string
}

func requireArrayOf(a *Agent, v Value, method string, types []heap.ElementType) Value {
	if v.Tag() != value.TagView || !slices.Contains(types, view(a, v).Type) {
		if len(types) == len(waitableTypes) {
			return a.TypeError("%s is not an int32 or BigInt64 typed array.", a.Describe(v))
		}
		return a.TypeError("%s is not an integer typed array.", a.Describe(v))
	}
	if view(a, v).OutOfBounds {
		return throwOutOfBounds(a, "Atomics."+method)
	}
	return value.Undefined
}

const invalidIndex = "Invalid atomic access index"

func findCell(a *Agent, c Call, method string, types []heap.ElementType) (cell, Value) {
	array := c.Arg(0)
	if err := requireArrayOf(a, array, method, types); err.Thrown() {
		return cell{}, err
	}
	length := view(a, array).Length
	index, err := a.ToIndex(c.Arg(1), invalidIndex)
	if !err.Thrown() && index >= length {
		err = a.RangeError(invalidIndex)
	}
	return cell{array, view(a, array).Type, index, method}, err
}

// bytes returns the element's bytes, which converting an operand may have taken away.
func (e cell) bytes(a *Agent) ([]byte, Value) {
	switch v := view(a, e.array); {
	case v.OutOfBounds:
		return nil, throwOutOfBounds(a, "Atomics."+e.method)
	case e.index >= v.Length:
		return nil, a.RangeError(invalidIndex)
	default:
		return v.Bytes()[e.index*e.kind.Size():][:e.kind.Size()], value.Undefined
	}
}

func isShared(a *Agent, array Value) bool { return buffer(a, view(a, array).Buffer).Shared }

func (e cell) operand(a *Agent, v Value) Value {
	if e.kind.IsBigInt() {
		return a.ToBigInt(v)
	}
	n, err := a.ToIntegerOrInfinity(v)
	if err.Thrown() {
		return err
	}
	return a.TempNumber(n)
}

func readModifyWrite(a *Agent, c Call, method string, count int, combine func(old, x, y word) word) Value {
	e, err := findCell(a, c, method, integerTypes)
	if err.Thrown() {
		return err
	}
	var operand Value
	var operands [2]word
	for i := range count {
		if operand = e.operand(a, c.Arg(2+i)); operand.Thrown() {
			return operand
		}
		operands[i] = encode(a, e.kind, operand)
	}
	bytes, err := e.bytes(a)
	if err.Thrown() {
		return err
	}
	var old word
	sharedMemory.Lock()
	copy(old.bytes(e.kind), bytes)
	if updated := combine(old, operands[0], operands[1]); updated != old {
		copy(bytes, updated.bytes(e.kind))
	}
	sharedMemory.Unlock()
	if method == "store" {
		return operand
	}
	return decode(a, e.kind, old)
}

func atomicsIsLockFree(a *Agent, c Call) Value {
	size, err := a.ToIntegerOrInfinity(c.Arg(0))
	if err.Thrown() {
		return err
	}
	return value.Bool(size == 1 || size == 2 || size == 4 || size == 8)
}

func atomicsPause(a *Agent, c Call) Value {
	if n := c.Arg(0); !n.IsUndefined() && !support.IsIntegral(a, n) {
		return a.TypeError("Atomics.pause argument must be undefined or an integer")
	}
	return value.Undefined
}
