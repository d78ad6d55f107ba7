package control

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 27.2.3 to 27.2.5: the Promise constructor and prototype.

// originalResolve and originalThen are Promise.resolve and Promise.prototype.then, as they were before any script ran.
var originalResolve, originalThen = ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic()

func installPromise(a *Agent) {
	constructor, proto := a.DefineClass("Promise", 1, constructPromise, ecmascript.PromiseConstructor, ecmascript.PromisePrototype)
	for _, k := range combinators {
		constructor.Method(k.name, 1, k.call)
	}
	a.SetIntrinsic(originalResolve, constructor.Method("resolve", 1, promiseResolve))
	constructor.Method("reject", 1, promiseReject)
	constructor.Method("withResolvers", 0, promiseWithResolvers)
	constructor.Method("try", 1, promiseTry)
	constructor.Species()
	a.SetIntrinsic(originalThen, proto.Method("then", 2, promiseThen))
	proto.Method("catch", 1, promiseCatch)
	proto.Method("finally", 1, promiseFinally)
	proto.Tag("Promise")
}

// constructPromise lets the collector move things, since an executor may be a whole simulation.
func constructPromise(a *Agent, c Call) Value {
	executor := c.Arg(0)
	if c.NewTarget.IsUndefined() {
		return a.TypeError("Promise constructor cannot be invoked without 'new'")
	}
	if !a.IsCallable(executor) {
		return a.TypeError("Promise resolver %s is not a function", a.Describe(executor))
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, ecmascript.PromisePrototype)
	if proto.Thrown() {
		return proto
	}
	promise := a.NewPromiseWithPrototype(proto)
	resolve, reject := a.ResolvingFunctions(promise)
	held := a.Hold(promise, reject)
	defer a.Drop(held)
	if result := a.CallMoving(executor, value.Undefined, resolve, reject); result.Thrown() {
		a.Call(held[1], value.Undefined, result.Caught())
	}
	return held[0]
}

func promiseResolve(a *Agent, c Call) Value {
	if !c.This.IsObject() {
		return a.TypeError("PromiseResolve called on non-object")
	}
	return a.PromiseResolve(c.This, c.Arg(0))
}

func promiseReject(a *Agent, c Call) Value {
	capability, err := a.NewCapability(c.This)
	if err.Thrown() {
		return err
	}
	return a.RejectCapability(capability, c.Arg(0))
}

func promiseWithResolvers(a *Agent, c Call) Value {
	capability, err := a.NewCapabilityWithFunctions(c.This)
	if err.Thrown() {
		return err
	}
	result := a.NewPlainObject()
	a.Put(result, a.Key("promise"), capability.Promise, heap.Plain)
	a.Put(result, keyResolve, capability.Resolve, heap.Plain)
	a.Put(result, a.Key("reject"), capability.Reject, heap.Plain)
	return result
}

func promiseTry(a *Agent, c Call) Value {
	capability, err := a.NewCapability(c.This)
	if err.Thrown() {
		return err
	}
	result := a.Call(c.Arg(0), value.Undefined, c.Rest(1)...)
	if result.Thrown() {
		return a.RejectCapability(capability, result.Caught())
	}
	return a.ResolveCapability(capability, result)
}

func promiseThen(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, heap.ClassPromise, "Promise.prototype.then"); err.Thrown() {
		return err
	}
	constructor := a.SpeciesConstructor(c.This, a.Intrinsic(ecmascript.PromiseConstructor))
	if constructor.Thrown() {
		return constructor
	}
	derived, err := a.NewCapability(constructor)
	if err.Thrown() {
		return err
	}
	a.PerformThenInto(c.This, c.Arg(0), c.Arg(1), derived)
	return derived.Promise
}

func promiseCatch(a *Agent, c Call) Value {
	return a.Invoke(c.This, heap.KeyThen, value.Undefined, c.Arg(0))
}

func promiseFinally(a *Agent, c Call) Value {
	if !c.This.IsObject() {
		return a.TypeError("Promise.prototype.finally called on non-object")
	}
	constructor := a.SpeciesConstructor(c.This, a.Intrinsic(ecmascript.PromiseConstructor))
	if constructor.Thrown() {
		return constructor
	}
	callback := c.Arg(0)
	if !a.IsCallable(callback) {
		return a.Invoke(c.This, heap.KeyThen, callback, callback)
	}
	return a.Invoke(c.This, heap.KeyThen,
		a.NewNativeClosure(finallyHandler, callback, constructor, value.False),
		a.NewNativeClosure(finallyHandler, callback, constructor, value.True))
}

// finallyHandler captures the callback, the species constructor, and whether it handles rejection.
var finallyHandler = &ecmascript.Native{Length: 1, Func: func(a *Agent, c Call) Value {
	result := a.Call(a.Capture(c.Callee, 0), value.Undefined)
	if result.Thrown() {
		return result
	}
	promise := a.PromiseResolve(a.Capture(c.Callee, 1), result)
	if promise.Thrown() {
		return promise
	}
	return a.Invoke(promise, heap.KeyThen, a.NewNativeClosure(repeatOutcome, c.Arg(0), a.Capture(c.Callee, 2)))
}}

// repeatOutcome captures a value and whether to throw it.
var repeatOutcome = &ecmascript.Native{Func: func(a *Agent, c Call) Value {
	if a.Capture(c.Callee, 1) == value.True {
		return value.Throw(a.Capture(c.Callee, 0))
	}
	return a.Capture(c.Callee, 0)
}}
