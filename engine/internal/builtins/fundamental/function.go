package fundamental

import (
	"math"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 20.2: Function objects.

func installFunction(a *Agent) {
	thrower := a.NewFunction("", 0, throwTypeError)
	a.SetIntegrityLevel(thrower, true)
	a.SetIntrinsic(ecmascript.ThrowTypeError, thrower)
	for _, name := range []string{"arguments", "caller"} {
		a.DefineOwnProperty(a.Intrinsic(ecmascript.FunctionPrototype), a.Key(name), ecmascript.Accessor(thrower, thrower, heap.Configurable))
	}

	_, proto := a.DefineClass("Function", 1, constructFunction, ecmascript.FunctionConstructor, ecmascript.FunctionPrototype)
	proto.Method("apply", 2, functionApply)
	proto.Method("bind", 1, functionBind)
	proto.Method("call", 1, functionCall)
	proto.Method("toString", 0, functionToString)
	a.Put(proto.Object, heap.SymbolHasInstance, a.NewFunction("[Symbol.hasInstance]", 1, functionHasInstance), 0)
}

func throwTypeError(a *Agent, _ Call) Value {
	return a.TypeError("'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments objects for calls to them")
}

func constructFunction(a *Agent, c Call) Value {
	newTarget := c.NewTarget
	if newTarget.IsUndefined() {
		newTarget = c.Callee
	}
	return a.DynamicFunction(ecmascript.NormalFunction, c.Args, newTarget)
}

func functionApply(a *Agent, c Call) Value {
	if c.Arg(1).IsNullish() && a.IsCallable(c.This) {
		return a.CallMoving(c.This, c.Arg(0))
	}
	return support.Apply(a, c.This, c.Arg(0), c.Arg(1))
}

func functionCall(a *Agent, c Call) Value {
	if !a.IsCallable(c.This) {
		return a.TypeError("%s is not a function", a.Describe(c.This))
	}
	return a.CallMoving(c.This, c.Arg(0), c.Rest(1)...)
}

var boundPrefix = heap.StaticKey("bound ")

func functionBind(a *Agent, c Call) Value {
	target, args := c.This, c.Rest(1)
	if !a.IsCallable(target) {
		return a.TypeError("Bind must be called on a function")
	}
	bound := a.NewBoundFunction(target, c.Arg(0), args)
	if bound.Thrown() {
		return bound
	}
	if len(args) > 0 {
		support.CountList(a, len(args), bound)
	}
	length := boundLength(a, target, len(args))
	if length.Thrown() {
		return length
	}
	name := a.Get(target, heap.KeyName)
	if name.Thrown() {
		return name
	}
	if !name.IsString() {
		name = value.EmptyString
	}
	// V8 computes both properties when they are read, so making them here costs a program nothing.
	a.Silence++
	defer func() { a.Silence-- }()
	if name = a.Concat(boundPrefix, name); name.Thrown() {
		return name
	}
	a.Put(bound, heap.KeyLength, length, heap.Configurable)
	a.Put(bound, heap.KeyName, name, heap.Configurable)
	return bound
}

// boundLength returns how many of target's parameters remain once some are bound.
func boundLength(a *Agent, target Value, boundCount int) Value {
	switch hasLength := a.HasOwnProperty(target, heap.KeyLength); {
	case hasLength.Thrown():
		return hasLength
	case hasLength == value.False:
		return value.Zero
	}
	length := a.Get(target, heap.KeyLength)
	if length.Thrown() {
		return length
	}
	if !length.IsNumber() {
		return value.Zero
	}
	count, _ := a.ToIntegerOrInfinity(length)
	return a.Number(math.Max(0, count-float64(boundCount)))
}

func functionToString(a *Agent, c Call) Value {
	switch {
	case c.This.Tag() == value.TagClosure:
		return a.String(a.ClosureInfo(c.This).Source)
	case c.This.Tag() == value.TagNative:
		return a.String("function " + a.NativeOf(c.This).Name + "() { [native code] }")
	case a.IsCallable(c.This):
		return a.String("function () { [native code] }")
	}
	return a.TypeError("Function.prototype.toString requires that 'this' be a Function")
}

func functionHasInstance(a *Agent, c Call) Value {
	return a.OrdinaryHasInstance(c.This, c.Arg(0))
}
