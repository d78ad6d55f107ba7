package control

import (
	"math"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 27.1.3 and 27.1.4: the Iterator constructor, and the methods that consume an iterator.

// wrapperBytes is the size of V8's JSValidIteratorWrapper.
const wrapperBytes = 40

var (
	wrapperPrototype = ecmascript.NewIntrinsic()

	// classWrapper has two internal slots: an iterator and its next method.
	classWrapper = heap.NewClass("Wrapped Iterator", wrapperBytes)
)

func installIterator(a *Agent) {
	constructor, proto := a.DefineClass("Iterator", 0, constructIterator, ecmascript.IteratorConstructor, ecmascript.IteratorPrototype)
	constructor.Method("from", 1, iteratorFrom)
	constructor.Method("concat", 0, iteratorConcat)
	constructor.Method("zip", 1, zipper(false))
	constructor.Method("zipKeyed", 1, zipper(true))

	defineOverridable(a, proto, heap.KeyConstructor, func(a *Agent, _ Call) Value { return a.Intrinsic(ecmascript.IteratorConstructor) })
	defineOverridable(a, proto, heap.SymbolToStringTag, func(a *Agent, _ Call) Value { return a.Key("Iterator") })
	proto.SymbolMethod(heap.SymbolIterator, 0, support.ReturnThis)
	proto.SymbolMethod(heap.SymbolDispose, 0, func(a *Agent, c Call) Value {
		if result := callReturn(a, c.This); result.Thrown() {
			return result
		}
		return value.Undefined
	})
	a.Build(a.Intrinsic(ecmascript.AsyncIteratorPrototype)).SymbolMethod(heap.SymbolAsyncDispose, 0, disposeAsyncIterator)
	defineOnIterator(proto, "reduce", 1, checkCallback, iteratorReduce)
	defineOnIterator(proto, "toArray", 0, nil, iteratorToArray)
	defineOnIterator(proto, "forEach", 1, checkCallback, searcher(func(bool, Value) Value { return value.Hole }, value.Undefined))
	defineOnIterator(proto, "some", 1, checkCallback, searcher(stopAt(true), value.False))
	defineOnIterator(proto, "every", 1, checkCallback, searcher(stopAt(false), value.True))
	defineOnIterator(proto, "find", 1, checkCallback, searcher(stopAtMatch, value.Undefined))
	defineOnIterator(proto, "includes", 1, checkSkipCount, iteratorIncludes)
	defineOnIterator(proto, "join", 1, checkSeparator, iteratorJoin)
	installHelpers(a, proto)

	wrapper := support.Prototype(a, wrapperPrototype, ecmascript.IteratorPrototype)
	wrapper.Method("next", 0, wrapperNext)
	wrapper.Method("return", 0, wrapperReturn)
}

// defineOverridable defines an accessor that acts like a data property, which
// an inheriting object can override even when the prototype is frozen.
func defineOverridable(a *Agent, proto ecmascript.Builder, key Value, get ecmascript.NativeFunc) {
	proto.Accessor(key, get, func(a *Agent, c Call) Value {
		if !c.This.IsObject() || c.This == a.Intrinsic(ecmascript.IteratorPrototype) {
			return a.TypeError("Cannot assign to read only property '%s' of %s", a.Describe(key), a.Describe(c.This))
		}
		result := a.HasOwnProperty(c.This, key)
		switch result {
		case value.True:
			result = a.Set(c.This, key, c.Arg(0))
		case value.False:
			result = a.CreateDataPropertyOrThrow(c.This, key, c.Arg(0))
		}
		if result.Thrown() {
			return result
		}
		return value.Undefined
	})
}

func constructIterator(a *Agent, c Call) Value {
	if c.NewTarget == c.Callee {
		return a.TypeError("Abstract class Iterator not directly constructable")
	}
	proto := support.InstancePrototype(a, c, "Iterator", ecmascript.IteratorPrototype)
	if proto.Thrown() {
		return proto
	}
	return a.ObjectCreate(proto)
}

// flattenable returns the iterator of an iterable, or v itself as an iterator if it is not iterable.
func flattenable(a *Agent, v Value, method string, allowStrings bool) (ecmascript.Iterator, Value) {
	if !v.IsObject() && (!allowStrings || !v.IsString()) {
		return ecmascript.Iterator{}, a.TypeError("%s called on non-object", method)
	}
	switch iterate := a.GetMethod(v, heap.SymbolIterator); {
	case iterate.Thrown():
		return ecmascript.Iterator{}, iterate
	case !iterate.IsUndefined():
		return a.GetIteratorFromMethod(v, iterate)
	case !v.IsObject():
		return ecmascript.Iterator{}, a.TypeError("%s is not iterable", a.Describe(v))
	}
	return a.GetIteratorDirect(v)
}

func iteratorFrom(a *Agent, c Call) Value {
	it, err := flattenable(a, c.Arg(0), "Iterator.from", true)
	if err.Thrown() {
		return err
	}
	switch inherits := a.OrdinaryHasInstance(a.Intrinsic(ecmascript.IteratorConstructor), it.Object); {
	case inherits.Thrown():
		return inherits
	case inherits == value.True:
		return it.Object
	}
	return a.NewInstance(classWrapper, a.Intrinsic(wrapperPrototype), it.Object, it.Next)
}

func wrapperNext(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, classWrapper, "%WrapForValidIteratorPrototype%.next"); err.Thrown() {
		return err
	}
	return a.Call(a.Internal(c.This, 1), a.Internal(c.This, 0))
}

func wrapperReturn(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, classWrapper, "%WrapForValidIteratorPrototype%.return"); err.Thrown() {
		return err
	}
	if result := callReturn(a, a.Internal(c.This, 0)); result != value.Hole {
		return result
	}
	return a.IterResult(value.Undefined, true)
}

// callReturn calls an iterator's return method, and gives Hole if it has none.
func callReturn(a *Agent, iterator Value) Value {
	switch method := a.GetMethod(iterator, heap.KeyReturn); {
	case method.Thrown():
		return method
	case method.IsUndefined():
		return value.Hole
	default:
		return a.Call(method, iterator)
	}
}

func disposeAsyncIterator(a *Agent, c Call) Value {
	promise := a.NewPromise()
	result := callReturn(a, c.This)
	if result != value.Hole && !result.Thrown() {
		result = a.PromiseResolve(a.Intrinsic(ecmascript.PromiseConstructor), result)
	}
	switch {
	case result.Thrown():
		a.RejectPromise(promise, result.Caught())
	case result == value.Hole:
		a.ResolvePromise(promise, value.Undefined)
	default:
		ignoreResult := a.NewNativeClosure(repeatOutcome, value.Undefined, value.False)
		a.PerformThenInto(result, ignoreResult, value.Undefined, ecmascript.Capability{Promise: promise})
	}
	return promise
}

// An iteratorMethod is the body of a method of Iterator.prototype, given what its check returned.
type iteratorMethod func(a *Agent, c Call, it ecmascript.Iterator, checked Value) Value

// defineOnIterator adds a method that closes its receiver if check, which may be nil, rejects the arguments.
func defineOnIterator(proto ecmascript.Builder, name string, length int, check ecmascript.NativeFunc, body iteratorMethod) {
	proto.Method(name, length, func(a *Agent, c Call) Value {
		if !c.This.IsObject() {
			return a.TypeError("Iterator.prototype.%s called on non-object", name)
		}
		checked := value.Undefined
		if check != nil {
			if checked = check(a, c); checked.Thrown() {
				return a.IteratorClose(ecmascript.Iterator{Object: c.This}, checked)
			}
		}
		it, err := a.GetIteratorDirect(c.This)
		if err.Thrown() {
			return err
		}
		return body(a, c, it, checked)
	})
}

func checkCallback(a *Agent, c Call) Value {
	if err := support.RequireCallable(a, c.Arg(0)); err.Thrown() {
		return err
	}
	return c.Arg(0)
}

func checkSkipCount(a *Agent, c Call) Value {
	count := c.Arg(1)
	switch {
	case count.IsUndefined():
		return value.Zero
	case !count.IsNumber() || a.Float(count) != math.Trunc(a.Float(count)):
		return a.TypeError("%s is not an integer", a.Describe(count))
	}
	return checkCount(a, a.Float(count))
}

// checkCount returns a count of items as an Int, in which infinity is the largest.
func checkCount(a *Agent, count float64) Value {
	if math.IsNaN(count) || count <= -1 {
		return a.RangeError("%s must be positive", ecmascript.NumberToString(count))
	}
	if count > value.MaxSafeInteger && !math.IsInf(count, 1) {
		return a.RangeError("%s is too large", ecmascript.NumberToString(count))
	}
	return value.Int(int(min(count, value.MaxSafeInteger)))
}

func checkSeparator(a *Agent, c Call) Value {
	separator, err := support.Separator(a, c.Arg(0))
	if err.Thrown() {
		return err
	}
	return a.NewString(separator)
}

func orElse(outcome, atEnd Value) Value {
	if outcome == value.Hole {
		return atEnd
	}
	return outcome
}

// searcher returns a method that calls back with each item, until decide gives something other than Hole.
func searcher(decide func(truthy bool, item Value) Value, atEnd Value) iteratorMethod {
	return func(a *Agent, _ Call, it ecmascript.Iterator, callback Value) Value {
		const function, current = 0, 1
		held := a.Hold(callback, value.Undefined)
		defer a.Drop(held)
		return orElse(support.Consume(a, it, func(item Value, index int) Value {
			held[current] = item
			result := a.CallMoving(held[function], value.Undefined, item, value.Int(index))
			if result.Thrown() {
				return result
			}
			return decide(a.ToBoolean(result), held[current])
		}), atEnd)
	}
}

func stopAt(decisive bool) func(truthy bool, item Value) Value {
	return func(truthy bool, _ Value) Value {
		if truthy == decisive {
			return value.Bool(decisive)
		}
		return value.Hole
	}
}

func stopAtMatch(truthy bool, item Value) Value {
	if truthy {
		return item
	}
	return value.Hole
}

func iteratorReduce(a *Agent, c Call, it ecmascript.Iterator, callback Value) Value {
	const function, total = 0, 1
	held := a.Hold(callback, value.Hole)
	defer a.Drop(held)
	if len(c.Args) > 1 {
		held[total] = c.Args[1]
	}
	outcome := support.Consume(a, it, func(item Value, index int) Value {
		if held[total] != value.Hole {
			if item = a.CallMoving(held[function], value.Undefined, held[total], item, value.Int(index)); item.Thrown() {
				return item
			}
		}
		held[total] = item
		return value.Hole
	})
	if outcome = orElse(outcome, held[total]); outcome == value.Hole {
		return a.TypeError("Reduce of a done iterator with no initial value")
	}
	return outcome
}

func iteratorToArray(a *Agent, _ Call, it ecmascript.Iterator, _ Value) Value {
	array := a.ArrayOf()
	return orElse(support.Consume(a, it, func(item Value, _ int) Value {
		a.Push(array, item)
		return value.Hole
	}), array)
}

func iteratorIncludes(a *Agent, c Call, it ecmascript.Iterator, skip Value) Value {
	return orElse(support.Consume(a, it, func(item Value, index int) Value {
		if index >= skip.Int() && a.SameValueZero(item, c.Arg(0)) {
			return value.True
		}
		return value.Hole
	}), value.False)
}

func iteratorJoin(a *Agent, _ Call, it ecmascript.Iterator, separator Value) Value {
	var text value.Builder
	outcome := support.Consume(a, it, func(item Value, index int) Value {
		err := value.Undefined
		if index > 0 {
			err = support.AppendItem(a, &text, separator)
		}
		if !err.Thrown() {
			err = support.AppendItem(a, &text, item)
		}
		if err.Thrown() {
			return err
		}
		return value.Hole
	})
	if outcome.Thrown() {
		return outcome
	}
	return a.NewString(text.Text())
}
