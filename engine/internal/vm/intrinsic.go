package vm

import (
	"math"
	"strings"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/jsmath"
	"gcprof/engine/internal/value"
)

// An intrinsic is a built-in that V8's optimiser replaces with its own code, so that its numbers need no boxes.
type intrinsic struct {
	kind   intrinsicKind
	unary  func(float64) float64
	binary func(x, y float64) float64
	// op, if not opCold, does the work inside the loop.
	op opcode
}

type intrinsicKind uint8

const (
	notIntrinsic intrinsicKind = iota
	callIntrinsic
	applyIntrinsic
	mathIntrinsic
	pushIntrinsic
	popIntrinsic
	charCodeIntrinsic
	nextIntrinsic // of a generator
	// quietIntrinsic runs as it is, but neither its arguments nor its result count as allocations.
	quietIntrinsic
)

// inlineFunctions holds the original built-ins, for fast paths to check that they are still the ones in use.
type inlineFunctions struct {
	sqrt, abs, floor, min, max, imul       Value
	hasInstance, slice, push, pop          Value
	arrayValues, viewValues, arrayNext     Value
	viewLength, arrayPrototype, charCodeAt Value
}

var mathIntrinsics = map[string]intrinsic{
	"sqrt": {unary: math.Sqrt, op: opSqrt}, "abs": {unary: math.Abs, op: opAbs}, "floor": {unary: math.Floor, op: opFloor},
	"min": {binary: jsmath.Min, op: opMin}, "max": {binary: jsmath.Max, op: opMax}, "imul": {binary: imul, op: opImul},
	"ceil": {unary: math.Ceil}, "trunc": {unary: math.Trunc}, "round": {unary: jsmath.Round},
	"fround": {unary: jsmath.Fround}, "sign": {unary: jsmath.Sign}, "cbrt": {unary: jsmath.Cbrt},
	"sin": {unary: jsmath.Sin}, "cos": {unary: jsmath.Cos}, "tan": {unary: jsmath.Tan},
	"asin": {unary: jsmath.Asin}, "acos": {unary: jsmath.Acos}, "atan": {unary: jsmath.Atan},
	"sinh": {unary: jsmath.Sinh}, "cosh": {unary: jsmath.Cosh}, "tanh": {unary: jsmath.Tanh},
	"asinh": {unary: jsmath.Asinh}, "acosh": {unary: jsmath.Acosh}, "atanh": {unary: jsmath.Atanh},
	"exp": {unary: jsmath.Exp}, "expm1": {unary: jsmath.Expm1},
	"log": {unary: jsmath.Log}, "log1p": {unary: jsmath.Log1p}, "log2": {unary: jsmath.Log2}, "log10": {unary: jsmath.Log10},
	"pow": {binary: jsmath.Pow}, "atan2": {binary: jsmath.Atan2},
}

func imul(x, y float64) float64 { return float64(ecmascript.Int32(x) * ecmascript.Int32(y)) }

var quietIntrinsics = strings.Fields(`
	isNaN isFinite Math.clz32 Number.isNaN Number.isFinite Number.isInteger Number.isSafeInteger Object.is
	Array.prototype.shift Array.prototype.at
	DataView.prototype.getFloat64 DataView.prototype.getFloat32 DataView.prototype.getUint32
	DataView.prototype.setFloat64 DataView.prototype.setFloat32 DataView.prototype.setUint32`)

// builtin returns what a path such as Math.sqrt leads to, or undefined.
func (m *Machine) builtin(path string) Value {
	v := m.a.Global()
	for name := range strings.SplitSeq(path, ".") {
		if v = m.a.Get(v, m.a.Key(name)); !v.IsObject() {
			return value.Undefined
		}
	}
	return v
}

func (m *Machine) findIntrinsics() {
	register := func(f Value, in intrinsic) {
		if f.Tag() == value.TagNative {
			id := int(m.h.Function(f).Code)
			m.intrinsics = append(m.intrinsics, make([]intrinsic, max(id+1-len(m.intrinsics), 0))...)
			m.intrinsics[id] = in
		}
	}
	for name, in := range mathIntrinsics {
		in.kind = mathIntrinsic
		register(m.builtin("Math."+name), in)
	}
	for _, path := range quietIntrinsics {
		register(m.builtin(path), intrinsic{kind: quietIntrinsic})
	}
	register(m.builtin("Function.prototype.call"), intrinsic{kind: callIntrinsic})
	register(m.builtin("Function.prototype.apply"), intrinsic{kind: applyIntrinsic})
	register(m.builtin("Array.prototype.push"), intrinsic{kind: pushIntrinsic})
	register(m.builtin("Array.prototype.pop"), intrinsic{kind: popIntrinsic})
	register(m.builtin("String.prototype.charCodeAt"), intrinsic{kind: charCodeIntrinsic})
	register(m.a.Get(m.a.Intrinsic(generators.prototype), heap.KeyNext), intrinsic{kind: nextIntrinsic})

	a, views := m.a, m.a.Intrinsic(ecmascript.TypedArrayPrototype)
	length, _, _ := a.GetOwnProperty(views, heap.KeyLength)
	m.inline = inlineFunctions{
		sqrt: m.builtin("Math.sqrt"), abs: m.builtin("Math.abs"), floor: m.builtin("Math.floor"),
		min: m.builtin("Math.min"), max: m.builtin("Math.max"), imul: m.builtin("Math.imul"),
		slice:          m.builtin("Array.prototype.slice"),
		push:           m.builtin("Array.prototype.push"),
		pop:            m.builtin("Array.prototype.pop"),
		charCodeAt:     m.builtin("String.prototype.charCodeAt"),
		hasInstance:    a.Get(a.Intrinsic(ecmascript.FunctionPrototype), heap.SymbolHasInstance),
		arrayValues:    a.Get(a.Intrinsic(ecmascript.ArrayPrototype), heap.SymbolIterator),
		viewValues:     a.Get(views, heap.SymbolIterator),
		arrayNext:      a.Get(a.Intrinsic(ecmascript.ArrayIteratorPrototype), heap.KeyNext),
		viewLength:     length.Get,
		arrayPrototype: a.Intrinsic(ecmascript.ArrayPrototype),
	}
	m.h.AddRoots(func(v *heap.Visitor) {
		f := &m.inline
		for _, function := range [...]*Value{
			&f.sqrt, &f.abs, &f.floor, &f.min, &f.max, &f.imul,
			&f.hasInstance, &f.push, &f.pop, &f.slice, &f.arrayValues, &f.viewValues, &f.arrayNext, &f.viewLength, &f.arrayPrototype, &f.charCodeAt,
		} {
			v.Visit(function)
		}
	})
}

var ordinaryNative intrinsic

// intrinsicOf returns nil if f is not a native function.
func (m *Machine) intrinsicOf(f Value) *intrinsic {
	if f.Tag() != value.TagNative {
		return nil
	}
	if id := m.h.Natives[f.Index()].Code; int(id) < len(m.intrinsics) {
		return &m.intrinsics[id]
	}
	return &ordinaryNative
}

func (m *Machine) intrinsicKind(f Value) intrinsicKind {
	if in := m.intrinsicOf(f); in != nil {
		return in.kind
	}
	return notIntrinsic
}

// callIntrinsic does a call without boxing, if its arguments allow.
func (m *Machine) callIntrinsic(ip *instruction, w *window, in *intrinsic) (next *instruction, done bool) {
	call := ip.call()
	if call.count > namedArguments {
		return nil, false
	}
	arguments, this := call.arguments[:call.count], value.Undefined
	if call.this != noSlot {
		this = m.borrow(w, call.this)
	}
	switch in.kind {
	case mathIntrinsic:
		return m.callMath(ip, w, in, arguments)
	case nextIntrinsic:
		if !m.isResumable(this) {
			return nil, false
		}
		sent := value.Undefined
		if len(arguments) > 0 {
			sent = m.escape(w, arguments[0])
		}
		return m.enterCoroutine(this, sent, bytecode.ResumeNext, 0), true
	case pushIntrinsic:
		if !m.h.IsPlainArray(this) {
			return nil, false
		}
		if len(arguments) == 1 {
			ip.op = opPush
		}
		length := m.h.ArrayLength(this)
		for i, slot := range arguments {
			m.storeElement(this, length+i, w, slot)
		}
		return w.yieldNumber(ip, float64(length+len(arguments))), true
	case popIntrinsic:
		if !m.h.IsPlainArray(this) || !m.h.HasElement(this, m.h.ArrayLength(this)-1) {
			return nil, false
		}
		if arrayAt(m.h, this).Elements.IsCells() {
			ip.op = opPop
			return m.finish(ip, w, m.h.Pop(this)), true
		}
	case charCodeIntrinsic:
		if len(arguments) != 1 || !this.IsString() {
			return nil, false
		}
		index := w.f[arguments[0]]
		if !(index >= 0 && index < float64(m.h.StringLength(this))) {
			return nil, false
		}
		ip.op = opCharCodeAt
		return w.yieldNumber(ip, float64(m.h.CharCodeAt(this, int(index)))), true
	}
	m.h.Silence++
	callee, base := w.v[call.callee], m.gather(call, w)
	result := m.callOut(ip, callee, this, m.arguments(base, len(arguments)))
	m.h.Silence--
	if result.IsNumber() {
		return w.yieldNumber(ip, m.h.Float(result)), true
	}
	return m.finish(ip, w, result), true
}

func (m *Machine) callMath(ip *instruction, w *window, in *intrinsic, arguments []uint16) (next *instruction, done bool) {
	for _, slot := range arguments {
		if !w.isNumber(slot) {
			return nil, false
		}
	}
	var result float64
	switch count := len(arguments); {
	case count == 1 && in.unary != nil:
		result = in.unary(w.f[arguments[0]])
	case count == 2 && in.binary != nil:
		result = in.binary(w.f[arguments[0]], w.f[arguments[1]])
	case count > 2 && (in.op == opMin || in.op == opMax):
		result = w.f[arguments[0]]
		for _, slot := range arguments[1:] {
			result = in.binary(result, w.f[slot])
		}
		return w.yieldNumber(ip, result), true
	default:
		return nil, false
	}
	if in.op != opCold {
		ip.op = in.op
	}
	return w.yieldNumber(ip, result), true
}
