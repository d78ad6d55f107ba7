package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file holds the abstract operations of clause 27.2, which the virtual
// machine and the host need as well as the Promise built-ins.

// PromiseState says whether a promise has settled, and how.
type PromiseState int

// The states of a promise.
const (
	Pending PromiseState = iota
	Fulfilled
	Rejected
)

// The internal slots of a promise.
const (
	promiseState   = iota
	promiseResult  // while pending, the newest reaction
	promiseHandled // True or False
)

// The slots of a reaction, which is a block.
const (
	reactionNext = iota
	reactionOnFulfilled
	reactionOnRejected
	reactionPromise
	reactionResolve
	reactionReject
)

// reactionBytes is the size of V8's PromiseReaction, which it reuses as the job.
const reactionBytes = 48

// A Capability is a promise with the functions that settle it. Resolve and
// Reject are Undefined for a built-in promise that only the engine settles,
// which saves two closures for each call of then.
type Capability struct {
	Promise, Resolve, Reject Value
}

// NewPromise returns a pending promise of the current realm.
func (a *Agent) NewPromise() Value {
	return a.NewPromiseWithPrototype(a.Intrinsic(PromisePrototype))
}

// NewPromiseWithPrototype returns a pending promise that inherits from proto.
func (a *Agent) NewPromiseWithPrototype(proto Value) Value {
	return a.NewInstance(heap.ClassPromise, proto, value.Int(int(Pending)), value.Undefined, value.False)
}

// PromiseState returns the state of a promise and, once it has settled, its result.
func (a *Agent) PromiseState(promise Value) (PromiseState, Value) {
	state := PromiseState(a.Internal(promise, promiseState).Int())
	if state == Pending {
		return state, value.Undefined
	}
	return state, a.Internal(promise, promiseResult)
}

// PromiseIsHandled reports whether a promise has ever had a handler.
func (a *Agent) PromiseIsHandled(promise Value) bool {
	return a.Internal(promise, promiseHandled) == value.True
}

// MarkPromiseHandled keeps a promise's rejection from being reported as unhandled.
func (a *Agent) MarkPromiseHandled(promise Value) {
	if a.PromiseIsHandled(promise) {
		return
	}
	a.SetInternal(promise, promiseHandled, value.True)
	if state, _ := a.PromiseState(promise); state == Rejected && a.TrackRejection != nil {
		a.TrackRejection(promise, true)
	}
}

// ResolvePromise fulfils a promise with resolution, or makes it follow a thenable.
func (a *Agent) ResolvePromise(promise, resolution Value) {
	if !resolution.IsObject() {
		a.settlePromise(promise, Fulfilled, resolution)
		return
	}
	if resolution == promise {
		a.RejectPromise(promise, a.TypeError("Chaining cycle detected for promise #<Promise>").Caught())
		return
	}
	then := a.GetCached(resolution, heap.KeyThen)
	switch {
	case then.Thrown():
		a.RejectPromise(promise, then.Caught())
	case a.IsCallable(then):
		a.EnqueueJob(resolveThenableJob, promise, resolution, then)
	default:
		a.settlePromise(promise, Fulfilled, resolution)
	}
}

// RejectPromise rejects a promise, unless it has settled already.
func (a *Agent) RejectPromise(promise, reason Value) {
	if a.settlePromise(promise, Rejected, reason) && !a.PromiseIsHandled(promise) && a.TrackRejection != nil {
		a.TrackRejection(promise, false)
	}
}

// settlePromise stores the result and queues the reactions, oldest first. It
// reports whether the promise was still pending.
func (a *Agent) settlePromise(promise Value, state PromiseState, result Value) bool {
	if current, _ := a.PromiseState(promise); current != Pending {
		return false
	}
	oldest := value.Undefined
	for reaction := a.Internal(promise, promiseResult); reaction != value.Undefined; {
		older := a.Cell(reaction, reactionNext)
		a.SetCell(reaction, reactionNext, oldest)
		oldest, reaction = reaction, older
	}
	a.SetInternal(promise, promiseState, value.Int(int(state)))
	a.SetInternal(promise, promiseResult, result)
	for reaction := oldest; reaction != value.Undefined; reaction = a.Cell(reaction, reactionNext) {
		a.EnqueueJob(reactionJob, reaction, value.Int(int(state)), result)
	}
	return true
}

// reactionJob runs one handler. The handler may be a whole simulation, so the
// collector stays free to move things while it runs.
func reactionJob(a *Agent, args [4]Value) Value {
	reaction, rejected, result := args[0], PromiseState(args[1].Int()) == Rejected, args[2]
	handler := a.Cell(reaction, reactionOnFulfilled)
	if rejected {
		handler = a.Cell(reaction, reactionOnRejected)
	}
	if handler != value.Undefined && a.Cell(reaction, reactionPromise) == value.Undefined { // as after an await
		return a.CallMoving(handler, value.Undefined, result)
	}
	held := a.Hold(a.Cell(reaction, reactionPromise), a.Cell(reaction, reactionResolve), a.Cell(reaction, reactionReject))
	defer a.Drop(held)
	if handler != value.Undefined {
		result = a.CallMoving(handler, value.Undefined, result)
	} else if rejected {
		result = value.Throw(result)
	}
	derived := Capability{Promise: held[0], Resolve: held[1], Reject: held[2]}
	switch {
	case derived.Promise == value.Undefined:
		return value.Undefined
	case result.Thrown():
		return a.RejectCapability(derived, result.Caught())
	}
	return a.ResolveCapability(derived, result)
}

func resolveThenableJob(a *Agent, args [4]Value) Value {
	promise, thenable, then := args[0], args[1], args[2]
	resolve, reject := a.ResolvingFunctions(promise)
	if result := a.Call(then, thenable, resolve, reject); result.Thrown() {
		return a.Call(reject, value.Undefined, result.Caught())
	}
	return value.Undefined
}

// ResolvingFunctions returns the pair of functions that an executor gets. Only
// the first call of either has an effect.
func (a *Agent) ResolvingFunctions(promise Value) (resolve, reject Value) {
	unsettled := a.NewScope(promise, 1, 0)
	return a.NewNativeClosureOver(resolveFunction, unsettled), a.NewNativeClosureOver(rejectFunction, unsettled)
}

// claimPromise takes the promise from the block that a pair of resolving
// functions shares, and returns Undefined if the other took it first.
func (a *Agent) claimPromise(function Value) Value {
	promise := a.Capture(function, 0)
	a.SetCapture(function, 0, value.Undefined)
	return promise
}

var (
	resolveFunction    = &Native{Length: 1}
	rejectFunction     = &Native{Length: 1}
	capabilityExecutor = &Native{Length: 2}
)

// The functions are set here because they refer, through jobs, to the variables that hold them.
func init() {
	resolveFunction.Func = func(a *Agent, c Call) Value {
		if promise := a.claimPromise(c.Callee); promise != value.Undefined {
			a.ResolvePromise(promise, c.Arg(0))
		}
		return value.Undefined
	}
	resolveFunction.Relay = func(a *Agent, handler Value) (Value, StackFrame) { return a.PromiseOf(handler), StackFrame{} }
	rejectFunction.Func = func(a *Agent, c Call) Value {
		if promise := a.claimPromise(c.Callee); promise != value.Undefined {
			a.RejectPromise(promise, c.Arg(0))
		}
		return value.Undefined
	}
	capabilityExecutor.Func = func(a *Agent, c Call) Value {
		if a.Capture(c.Callee, 0) != value.Undefined || a.Capture(c.Callee, 1) != value.Undefined {
			return a.TypeError("Promise executor has already been invoked with non-undefined arguments")
		}
		a.SetCapture(c.Callee, 0, c.Arg(0))
		a.SetCapture(c.Callee, 1, c.Arg(1))
		return value.Undefined
	}
}

// NewCapability makes a promise with constructor, for the engine to settle
// through ResolveCapability and RejectCapability.
func (a *Agent) NewCapability(constructor Value) (Capability, Value) {
	if constructor == a.Intrinsic(PromiseConstructor) {
		return Capability{Promise: a.NewPromise()}, value.Undefined
	}
	if !a.IsConstructor(constructor) {
		return Capability{}, a.TypeError("%s is not a constructor", a.Describe(constructor))
	}
	executor := a.NewNativeClosure(capabilityExecutor, value.Undefined, value.Undefined)
	promise := a.Construct(constructor, constructor, executor)
	if promise.Thrown() {
		return Capability{}, promise
	}
	capability := Capability{Promise: promise, Resolve: a.Capture(executor, 0), Reject: a.Capture(executor, 1)}
	if !a.IsCallable(capability.Resolve) || !a.IsCallable(capability.Reject) {
		return Capability{}, a.TypeError("Promise resolve or reject function is not callable")
	}
	return capability, value.Undefined
}

// NewCapabilityWithFunctions is NewCapability for callers that hand Resolve or Reject to a script.
func (a *Agent) NewCapabilityWithFunctions(constructor Value) (Capability, Value) {
	capability, err := a.NewCapability(constructor)
	if !err.Thrown() && capability.Resolve == value.Undefined {
		capability.Resolve, capability.Reject = a.ResolvingFunctions(capability.Promise)
	}
	return capability, err
}

// ResolveCapability resolves a capability's promise, and returns that promise
// or what a subclass's resolve function throws.
func (a *Agent) ResolveCapability(capability Capability, resolution Value) Value {
	if capability.Resolve == value.Undefined {
		a.ResolvePromise(capability.Promise, resolution)
	} else if result := a.Call(capability.Resolve, value.Undefined, resolution); result.Thrown() {
		return result
	}
	return capability.Promise
}

// RejectCapability rejects a capability's promise, and returns that promise or
// what a subclass's reject function throws.
func (a *Agent) RejectCapability(capability Capability, reason Value) Value {
	if capability.Reject == value.Undefined {
		a.RejectPromise(capability.Promise, reason)
	} else if result := a.Call(capability.Reject, value.Undefined, reason); result.Thrown() {
		return result
	}
	return capability.Promise
}

// PromiseResolve returns v if constructor made it, and otherwise a new promise resolved with v.
func (a *Agent) PromiseResolve(constructor, v Value) Value {
	if a.ClassOf(v) == heap.ClassPromise {
		maker := a.GetCached(v, heap.KeyConstructor)
		if maker.Thrown() {
			return maker
		}
		if maker == constructor {
			return v
		}
	}
	capability, err := a.NewCapability(constructor)
	if err.Thrown() {
		return err
	}
	return a.ResolveCapability(capability, v)
}

// PerformThen adds handlers to a promise without deriving another from it, as await does.
func (a *Agent) PerformThen(promise, onFulfilled, onRejected Value) {
	a.PerformThenInto(promise, onFulfilled, onRejected, Capability{})
}

// Then adds handlers to a promise, and returns a new promise of their result.
func (a *Agent) Then(promise, onFulfilled, onRejected Value) Value {
	derived := a.NewPromise()
	a.PerformThenInto(promise, onFulfilled, onRejected, Capability{Promise: derived})
	return derived
}

// PerformThenInto adds handlers to a promise; their result settles derived.
// A handler that is not callable passes the outcome through.
func (a *Agent) PerformThenInto(promise, onFulfilled, onRejected Value, derived Capability) {
	if !a.IsCallable(onFulfilled) {
		onFulfilled = value.Undefined
	}
	if !a.IsCallable(onRejected) {
		onRejected = value.Undefined
	}
	reaction := a.BlockOf(value.Undefined, onFulfilled, onRejected, derived.Promise, derived.Resolve, derived.Reject)
	a.Count(heap.ClassPromise.Kind(), reactionBytes, reaction)
	if state, result := a.PromiseState(promise); state == Pending {
		a.SetCell(reaction, reactionNext, a.Internal(promise, promiseResult))
		a.SetInternal(promise, promiseResult, reaction)
	} else {
		a.EnqueueJob(reactionJob, reaction, value.Int(int(state)), result)
	}
	a.MarkPromiseHandled(promise)
}
