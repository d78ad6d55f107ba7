package host

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/wasm"
)

// This file passes calls, values and exceptions between JavaScript and WebAssembly.

type wasmCalls struct {
	// depth counts the calls into WebAssembly that have not returned.
	depth int
	// exported is the code of every exported function, whose one capture is its *wasm.Function.
	exported *ecmascript.Native
	wrappers map[*wasm.Function]*heap.Handle
	// stacks holds the arguments of the running calls.
	stacks []uint64

	// thrown and termination hold the reason that an import is unwinding the WebAssembly stack.
	thrown      Value
	termination any

	// refsByValue and valuesByRef are tables that map between JavaScript values and externrefs.
	refsByValue, valuesByRef Value
	lastRef                  uint64
	// sweepThreshold is the number of externrefs above which the unreferenced ones are released.
	sweepThreshold int
}

const minSweepThreshold = 1024

var errImportFailed = errors.New("an imported function threw")

// trapMessages maps wazero's message for each trap to V8's.
var trapMessages = [][2]string{
	{"unreachable", "unreachable"},
	{"out of bounds memory access", "memory access out of bounds"},
	{"integer divide by zero", "divide by zero"},
	{"integer overflow", "divide result unrepresentable"},
	{"invalid conversion to integer", "float unrepresentable in integer range"},
	{"invalid table access", "table index is out of bounds"},
	{"indirect call type mismatch", "function signature mismatch"},
}

func (w *wasmBinding) initCalls() {
	a := w.agent
	w.calls = wasmCalls{
		exported: &ecmascript.Native{Func: w.callExported}, wrappers: map[*wasm.Function]*heap.Handle{},
		refsByValue: a.NewTable(heap.MapTable), valuesByRef: a.NewTable(heap.MapTable), sweepThreshold: minSweepThreshold,
	}
	a.AddRoots(func(v *heap.Visitor) {
		v.Visit(&w.calls.thrown)
		v.Visit(&w.calls.refsByValue)
		v.Visit(&w.calls.valuesByRef)
	})
}

// wrapFunction returns the JavaScript function that calls a WebAssembly function, which is named by its index.
func (w *wasmBinding) wrapFunction(function *wasm.Function, index int) Value {
	a := w.agent
	if w.calls.wrappers[function] == nil {
		wrapper := a.NewNativeClosure(w.calls.exported, a.NewForeign(function))
		a.Put(wrapper, heap.KeyLength, value.Int(len(function.Parameters)), heap.Configurable)
		if index >= 0 {
			a.Put(wrapper, heap.KeyName, a.String(strconv.Itoa(index)), heap.Configurable)
		}
		w.calls.wrappers[function] = a.NewHandle(wrapper)
	}
	return w.calls.wrappers[function].Value
}

// getWasmFunction returns nil unless v is a result of wrapFunction.
func (w *wasmBinding) getWasmFunction(v Value) *wasm.Function {
	if a := w.agent; v.Tag() == value.TagNative && a.NativeOf(v) == w.calls.exported {
		return a.Foreign(a.Capture(v, 0)).(*wasm.Function)
	}
	return nil
}

func (w *wasmBinding) callExported(a *ecmascript.Agent, c ecmascript.Call) Value {
	function, calls := w.getWasmFunction(c.Callee), &w.calls
	if calls.depth == 0 && a.TableSize(calls.valuesByRef) > calls.sweepThreshold {
		w.sweepExternRefs()
	}
	base, depth := len(calls.stacks), calls.depth
	defer func() { calls.stacks, calls.depth = calls.stacks[:base], depth }()
	calls.stacks = append(calls.stacks, make([]uint64, max(len(function.Parameters), len(function.Results)))...)
	calls.depth++
	stack := calls.stacks[base:]
	for i, valueType := range function.Parameters {
		var err Value
		if stack[i], err = w.encode(valueType, c.Arg(i)); err.Thrown() {
			return err
		}
	}
	if thrown := w.finishCall(function.Call(stack), "RuntimeError"); thrown.Thrown() || len(function.Results) == 0 {
		return thrown
	}
	if len(function.Results) == 1 {
		return w.decode(function.Results[0], stack[0])
	}
	return a.ArrayOf(w.decodeAll(nil, function.Results, stack)...)
}

// finishCall ends a call into WebAssembly, and throws its error. errorClass is for an error that is not a trap.
func (w *wasmBinding) finishCall(err error, errorClass string) Value {
	calls := &w.calls
	calls.depth--
	w.detachStaleBuffers()
	if err == nil {
		return value.Undefined
	}
	thrown, termination := calls.thrown, calls.termination
	if calls.thrown, calls.termination = value.Undefined, nil; termination != nil {
		panic(termination)
	} else if thrown.Thrown() {
		return thrown
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	if strings.HasSuffix(message, "stack overflow") {
		return w.agent.StackOverflow()
	}
	for _, trap := range trapMessages {
		if strings.HasSuffix(message, trap[0]) {
			return w.throwError("RuntimeError", trap[1])
		}
	}
	return w.throwError(errorClass, message)
}

// newHostFunction returns the import that calls a JavaScript function.
func (w *wasmBinding) newHostFunction(callee Value, signature wasm.Signature) wasm.HostFunction {
	handle := w.agent.NewHandle(callee)
	return wasm.HostFunction{Run: func(stack []uint64) {
		// wazero turns a panic into an error, so a termination waits in calls until finishCall.
		defer func() {
			if w.calls.termination = recover(); w.calls.termination != nil || w.calls.thrown.Thrown() {
				panic(errImportFailed)
			}
		}()
		w.detachStaleBuffers()
		arguments := w.decodeAll(make([]Value, 0, 8), signature.Parameters, stack)
		w.calls.thrown = w.encodeResults(w.agent.Call(handle.Value, value.Undefined, arguments...), signature.Results, stack)
	}}
}

func (w *wasmBinding) encodeResults(result Value, types []byte, stack []uint64) (err Value) {
	if result.Thrown() {
		return result
	}
	results := []Value{result}
	if len(types) > 1 {
		if results, err = w.agent.IterableToList(result); err.Thrown() {
			return err
		} else if len(results) != len(types) {
			return w.agent.TypeError("multi-return length mismatch")
		}
	}
	for i := 0; i < len(types) && !err.Thrown(); i++ {
		stack[i], err = w.encode(types[i], results[i])
	}
	return err
}

// encode is ToWebAssemblyValue.
func (w *wasmBinding) encode(valueType byte, v Value) (bits uint64, err Value) {
	a := w.agent
	switch valueType {
	case wasm.I32, wasm.F32, wasm.F64:
		number, err := a.ToNumber(v)
		switch valueType {
		case wasm.I32:
			return uint64(uint32(ecmascript.Int32(number))), err
		case wasm.F32:
			return uint64(math.Float32bits(float32(number))), err
		}
		return math.Float64bits(number), err
	case wasm.I64:
		if v = a.ToBigInt(v); v.Thrown() {
			return 0, v
		}
		return a.BigIntBits(v), value.Undefined
	case wasm.ExternRef:
		return w.encodeExternRef(v), value.Undefined
	case wasm.FuncRef:
		if function := w.getWasmFunction(v); function != nil {
			return function.Ref(), value.Undefined
		} else if v == value.Null {
			return 0, value.Undefined
		}
	}
	return 0, a.TypeError("type incompatibility when transforming from/to JS")
}

// encodeOptional encodes the first of values, or else the type's default value.
func (w *wasmBinding) encodeOptional(valueType byte, values []Value) (bits uint64, err Value) {
	switch {
	case len(values) > 0 && values[0] != value.Undefined:
		return w.encode(valueType, values[0])
	case valueType == wasm.ExternRef:
		return w.encode(valueType, value.Undefined)
	}
	return 0, value.Undefined
}

// decode is ToJSValue.
func (w *wasmBinding) decode(valueType byte, bits uint64) Value {
	a := w.agent
	switch {
	case valueType == wasm.I32:
		return value.Int(int(int32(bits)))
	case valueType == wasm.I64:
		return a.NewBigInt(big.NewInt(int64(bits)))
	case valueType == wasm.F32:
		return a.Number(float64(math.Float32frombits(uint32(bits))))
	case valueType == wasm.F64:
		return a.Number(math.Float64frombits(bits))
	case bits != 0 && valueType == wasm.ExternRef:
		if bits == negativeZeroRef {
			return value.NegativeZero
		} else if v := a.TableGet(w.calls.valuesByRef, value.Int(int(bits))); v != value.Hole {
			return v
		}
	case bits != 0 && valueType == wasm.FuncRef:
		return w.wrapFunction(w.store.FunctionOf(bits), -1)
	}
	return value.Null
}

func (w *wasmBinding) decodeAll(values []Value, types []byte, stack []uint64) []Value {
	for i, valueType := range types {
		values = append(values, w.decode(valueType, stack[i]))
	}
	return values
}

// negativeZeroRef is the externref of -0, which a table cannot tell from 0.
const negativeZeroRef = 1 << 52

func (w *wasmBinding) encodeExternRef(v Value) uint64 {
	a, calls := w.agent, &w.calls
	if v == value.Null {
		return 0
	} else if v.Tag() == value.TagNumber && a.Float(v) == 0 {
		return negativeZeroRef
	} else if ref := a.TableGet(calls.refsByValue, v); ref != value.Hole {
		return uint64(ref.Int())
	}
	calls.lastRef++
	a.Silence++ // V8 passes a reference with no allocation
	a.TableSet(calls.refsByValue, v, value.Int(int(calls.lastRef)))
	a.TableSet(calls.valuesByRef, value.Int(int(calls.lastRef)), v)
	a.Silence--
	return calls.lastRef
}

// sweepExternRefs releases the JavaScript values that no table or global refers to.
func (w *wasmBinding) sweepExternRefs() {
	a, calls := w.agent, &w.calls
	a.Silence++
	refsByValue, valuesByRef, visitCount := a.NewTable(heap.MapTable), a.NewTable(heap.MapTable), 0
	w.store.VisitExternRefs(func(bits uint64) {
		visitCount++
		ref := value.Int(int(bits))
		if v := a.TableGet(calls.valuesByRef, ref); v != value.Hole {
			a.TableSet(refsByValue, v, ref)
			a.TableSet(valuesByRef, ref, v)
		}
	})
	a.Silence--
	calls.refsByValue, calls.valuesByRef, calls.sweepThreshold = refsByValue, valuesByRef, 2*visitCount+minSweepThreshold
}
