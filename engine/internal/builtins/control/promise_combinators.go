package control

import (
	"slices"

	"gcprof/engine/internal/builtins/fundamental"
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Promise.all and its relatives. They differ in which outcomes they gather
// into a list; any other outcome settles the combined promise at once.

var (
	keyResolve = heap.StaticKey("resolve")
	keyStatus  = heap.StaticKey("status")
	keyReason  = heap.StaticKey("reason")
)

// outcomes is a set of the ways in which a promise settles.
type outcomes int

const (
	fulfilments outcomes = 1 << iota
	rejections
)

type combinator struct {
	name    string
	gathers outcomes
	// keyed combinators take and give an object instead of an iterable and an array.
	keyed bool
}

var combinators = []combinator{
	{name: "all", gathers: fulfilments},
	{name: "allSettled", gathers: fulfilments | rejections},
	{name: "any", gathers: rejections},
	{name: "race"},
	{name: "allKeyed", gathers: fulfilments, keyed: true},
	{name: "allSettledKeyed", gathers: fulfilments | rejections, keyed: true},
}

// The slots of a gathering, the block that the handlers of one call share.
const (
	gatheringOutcomes = iota
	gatheringResults  // an array, or for a keyed combinator an object
	gatheringRemaining
	gatheringFinish // the function that settles the combined promise
)

func (k combinator) call(a *Agent, c Call) Value {
	if !c.This.IsObject() {
		return a.TypeError("Promise.%s called on non-object", k.name)
	}
	combined, err := a.NewCapabilityWithFunctions(c.This)
	if err.Thrown() {
		return err
	}
	if err := k.subscribe(a, c.This, c.Arg(0), combined); err.Thrown() {
		return a.RejectCapability(combined, err.Caught())
	}
	return combined.Promise
}

// subscribe adds handlers to each of the inputs.
func (k combinator) subscribe(a *Agent, constructor, inputs Value, combined ecmascript.Capability) Value {
	resolve := a.GetCached(constructor, keyResolve)
	if resolve.Thrown() {
		return resolve
	}
	if !a.IsCallable(resolve) {
		return a.TypeError("Promise resolve or reject function is not callable")
	}
	results, finish := a.ArrayOf(), combined.Resolve
	if k.keyed {
		results = a.ObjectCreate(value.Null)
	}
	if k.gathers == rejections {
		finish = combined.Reject
	}
	gathering := a.BlockOf(value.Int(int(k.gathers)), results, value.Int(1), finish)
	follow := func(key, input Value) Value {
		if k.keyed {
			a.CreateDataProperty(results, key, value.Undefined)
		} else {
			a.Push(results, value.Undefined)
		}
		var promise Value
		if resolve == a.Intrinsic(originalResolve) {
			promise = a.PromiseResolve(constructor, input)
		} else {
			promise = a.Call(resolve, constructor, input)
		}
		if promise.Thrown() {
			return promise
		}
		onFulfilled, onRejected := combined.Resolve, combined.Reject
		element := a.BlockOf(gathering, key)
		if k.gathers&fulfilments != 0 {
			onFulfilled = a.NewNativeClosure(gatherer, element, value.Int(int(fulfilments)))
		}
		if k.gathers&rejections != 0 {
			onRejected = a.NewNativeClosure(gatherer, element, value.Int(int(rejections)))
		}
		addRemaining(a, gathering, 1)
		then := a.GetCached(promise, heap.KeyThen)
		if then == a.Intrinsic(originalThen) {
			return promiseThen(a, Call{This: promise, Args: []Value{onFulfilled, onRejected}})
		} else if then.Thrown() {
			return then
		}
		return a.Call(then, promise, onFulfilled, onRejected)
	}
	if err := k.forEachInput(a, inputs, follow); err.Thrown() || k.gathers == 0 {
		return err
	}
	if k.gathers == rejections && a.Cell(gathering, gatheringRemaining) == value.Int(1) {
		return value.Throw(fundamental.NewAggregateError(a, results))
	}
	return countDown(a, gathering)
}

func (k combinator) forEachInput(a *Agent, inputs Value, visit func(key, input Value) Value) Value {
	if k.keyed {
		if !inputs.IsObject() {
			return a.TypeError("Promise.%s argument must be an object", k.name)
		}
		return support.ForEachEnumerable(a, inputs, true, visit)
	}
	count := 0
	return a.Iterate(inputs, func(input Value) Value {
		count++
		return visit(value.Int(count-1), input)
	})
}

func addRemaining(a *Agent, gathering Value, change int) int {
	remaining := a.Cell(gathering, gatheringRemaining).Int() + change
	a.SetCell(gathering, gatheringRemaining, value.Int(remaining))
	return remaining
}

// countDown settles the combined promise once nothing remains to wait for.
func countDown(a *Agent, gathering Value) Value {
	if addRemaining(a, gathering, -1) > 0 {
		return value.Undefined
	}
	results := a.Cell(gathering, gatheringResults)
	if outcomes(a.Cell(gathering, gatheringOutcomes).Int()) == rejections {
		results = fundamental.NewAggregateError(a, results)
	}
	return a.Call(a.Cell(gathering, gatheringFinish), value.Undefined, results)
}

// gatherer records one outcome of one input. It captures that outcome's kind
// and a block of the gathering and the input's key, which its first call empties.
var gatherer = &ecmascript.Native{Length: 1, Relay: describeGatherer, Func: func(a *Agent, c Call) Value {
	element, outcome := a.Capture(c.Callee, 0), outcomes(a.Capture(c.Callee, 1).Int())
	gathering, result := a.Cell(element, 0), c.Arg(0)
	if gathering.IsUndefined() {
		return value.Undefined
	}
	a.SetCell(element, 0, value.Undefined)
	if outcomes(a.Cell(gathering, gatheringOutcomes).Int()) == fulfilments|rejections {
		result = settlement(a, outcome, result)
	}
	a.CreateDataProperty(a.Cell(gathering, gatheringResults), a.Cell(element, 1), result)
	return countDown(a, gathering)
}}

// describeGatherer gives the combined promise, and the frame that V8 lists for an input.
func describeGatherer(a *Agent, handler Value) (Value, ecmascript.StackFrame) {
	element := a.Capture(handler, 0)
	gathering, key := a.Cell(element, 0), a.Cell(element, 1)
	if gathering.IsUndefined() {
		return value.Undefined, ecmascript.StackFrame{}
	}
	gathers, keyed := outcomes(a.Cell(gathering, gatheringOutcomes).Int()), !a.Cell(gathering, gatheringResults).IsArray()
	k := combinators[slices.IndexFunc(combinators, func(k combinator) bool { return k.gathers == gathers && k.keyed == keyed })]
	return a.PromiseOf(a.Cell(gathering, gatheringFinish)), ecmascript.StackFrame{
		Receiver: "Promise", Function: k.name, Input: "index " + a.Describe(key), Async: true,
	}
}

// settlement returns the object by which allSettled describes an outcome.
func settlement(a *Agent, outcome outcomes, result Value) Value {
	status, key := "fulfilled", heap.KeyValue
	if outcome == rejections {
		status, key = "rejected", keyReason
	}
	o := a.NewPlainObject()
	a.Put(o, keyStatus, a.Key(status), heap.Plain)
	a.Put(o, key, result, heap.Plain)
	return o
}
