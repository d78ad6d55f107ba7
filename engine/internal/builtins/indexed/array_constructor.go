package indexed

import (
	"math"

	"gcprof/engine/internal/builtins/fundamental"
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 23.1.1 and 23.1.2: the Array constructor and its properties.

// maxNesting is how many joins may nest before their list has to grow, which a profile would show.
const maxNesting = 16

// initialRoom is the capacity that V8 gives new Array().
const initialRoom = 4

func installArray(a *Agent) {
	constructor, proto := a.DefineClass("Array", 1, constructArray, ecmascript.ArrayConstructor, ecmascript.ArrayPrototype)
	constructor.Method("isArray", 1, func(a *Agent, c Call) Value { return a.IsArray(c.Arg(0)) })
	constructor.Method("from", 1, arrayFrom)
	constructor.Method("fromAsync", 1, arrayFromAsync)
	constructor.Method("of", 0, arrayOf)
	constructor.Species()

	a.SetIntrinsic(joining, a.NewArray(maxNesting))
	arrays.defineShared(proto)
	proto.Method("concat", 1, arrayConcat)
	proto.Method("push", 1, arrayPush)
	proto.Method("pop", 0, arrayPop)
	proto.Method("toString", 0, arrayToString)
	arrays.define(proto, "copyWithin", 2, arrayCopyWithin)
	arrays.define(proto, "fill", 1, arrayFill)
	arrays.define(proto, "reverse", 0, arrayReverse)
	arrays.define(proto, "shift", 0, arrayShift)
	arrays.define(proto, "unshift", 1, arrayUnshift)
	arrays.define(proto, "slice", 2, arraySlice)
	arrays.define(proto, "splice", 2, arraySplice)
	arrays.define(proto, "filter", 1, arrayFilter)
	arrays.define(proto, "flat", 0, arrayFlat)
	arrays.define(proto, "flatMap", 1, arrayFlatMap)
	arrays.define(proto, "map", 1, arrayMap)
	arrays.define(proto, "toReversed", 0, arrayToReversed)
	arrays.define(proto, "toSpliced", 2, arrayToSpliced)
	arrays.define(proto, "with", 2, arrayWith)
	arrays.defineSort(proto, "sort", arraySort)
	arrays.defineSort(proto, "toSorted", arrayToSorted)
	support.Alias(a, proto.Object, heap.SymbolIterator, "values")
	a.SetIntrinsic(ecmascript.ArrayValues, a.Get(proto.Object, heap.SymbolIterator))

	unscopables := a.ObjectCreate(value.Null)
	for _, name := range []string{
		"at", "copyWithin", "entries", "fill", "find", "findIndex", "findLast", "findLastIndex",
		"flat", "flatMap", "includes", "keys", "toReversed", "toSorted", "toSpliced", "values",
	} {
		a.Put(unscopables, a.Key(name), value.True, heap.Plain)
	}
	a.Put(proto.Object, heap.SymbolUnscopables, unscopables, heap.Configurable)
}

func constructArray(a *Agent, c Call) Value {
	proto := a.Intrinsic(ecmascript.ArrayPrototype)
	if !c.NewTarget.IsUndefined() && c.NewTarget != c.Callee {
		if proto = a.PrototypeFromConstructor(c.NewTarget, ecmascript.ArrayPrototype); proto.Thrown() {
			return proto
		}
	}
	length := c.Arg(0)
	if len(c.Args) == 0 {
		return a.WithPrototype(a.NewArray(initialRoom), proto)
	}
	if len(c.Args) != 1 || !length.IsNumber() {
		return a.WithPrototype(a.ArrayOf(c.Args...), proto)
	}
	n := a.Float(length)
	if n != math.Trunc(n) || n < 0 || n > math.MaxUint32 {
		return a.RangeError("Invalid array length")
	}
	return a.WithPrototype(a.ArrayCreate(int(n)), proto)
}

// noLength asks constructLike for an empty array, and a constructor for one without arguments.
const noLength = -1

// constructLike makes the result of from or of, whose receiver need not be a constructor.
func constructLike(a *Agent, constructor Value, length int) Value {
	switch {
	case constructor == a.Intrinsic(ecmascript.ArrayConstructor) || !a.IsConstructor(constructor):
		return a.ArrayCreate(max(length, 0))
	case length == noLength:
		return a.Construct(constructor, constructor)
	}
	return a.Construct(constructor, constructor, value.Int(length))
}

func arrayOf(a *Agent, c Call) Value {
	array := constructLike(a, c.This, len(c.Args))
	if array.Thrown() {
		return array
	}
	for i, item := range c.Args {
		if err := create(a, array, i, item); err.Thrown() {
			return err
		}
	}
	return withLength(a, array, len(c.Args), array)
}

// iteratorMethod checks the arguments of a from method, and returns the method
// under key by which the source is iterable, or Undefined.
func iteratorMethod(a *Agent, c Call, key Value) Value {
	if mapper := c.Arg(1); !mapper.IsUndefined() && !a.IsCallable(mapper) {
		return support.RequireCallable(a, mapper)
	}
	if c.Arg(0).IsNullish() {
		_, err := a.GetIterator(c.Arg(0))
		return err
	}
	return a.GetMethod(c.Arg(0), key)
}

func arrayFrom(a *Agent, c Call) Value {
	source, mapper := c.Arg(0), c.Arg(1)
	iterate := iteratorMethod(a, c, heap.SymbolIterator)
	switch {
	case iterate.Thrown():
		return iterate
	case iterate.IsUndefined():
		return fromArrayLike(a, c)
	case mapper.IsUndefined() && c.This == a.Intrinsic(ecmascript.ArrayConstructor) && a.IsDenseArray(source) && iteratesByIndex(a, iterate):
		return copyOf(a, source, a.ArrayLength(source), a.ArrayLength(source))
	}
	array := constructLike(a, c.This, noLength)
	if array.Thrown() {
		return array
	}
	items, err := a.GetIteratorFromMethod(source, iterate)
	if err.Thrown() {
		return err
	}
	if mapper.IsUndefined() && a.IsDenseArray(array) {
		a.Reserve(array, a.RoomFor(items))
	}
	const callback, this, output = 0, 1, 2
	held := a.Hold(mapper, c.Arg(2), array)
	defer a.Drop(held)
	length := 0
	err = support.Consume(a, items, func(item Value, i int) Value {
		if !held[callback].IsUndefined() {
			item = a.CallMoving(held[callback], held[this], item, value.Int(i))
		}
		if err := create(a, held[output], i, item); err.Thrown() {
			return err
		}
		length++
		return value.Hole
	})
	if err.Thrown() {
		return err
	}
	return withLength(a, held[output], length, held[output])
}

func fromArrayLike(a *Agent, c Call) Value {
	source := a.ToObject(c.Arg(0))
	length, err := a.LengthOfArrayLike(source)
	if err.Thrown() {
		return err
	}
	return mapInto(a, c, constructLike(a, c.This, length), source, length, create, func(array Value) Value {
		return withLength(a, array, length, array)
	})
}

// mapInto is the loop of a from method: it puts each element of source in
// output, through the call's mapping function if it has one.
func mapInto(a *Agent, c Call, output, source Value, length int, put func(a *Agent, o Value, i int, v Value) Value, finish func(output Value) Value) Value {
	if output.Thrown() {
		return output
	}
	v := visit(a.Hold(source, c.Arg(1), c.Arg(2), value.Undefined, output))
	defer a.Drop(v)
	for i := range length {
		item := get(a, v[visitObject], i)
		if !item.Thrown() && !v[visitCallback].IsUndefined() {
			item = a.CallMoving(v[visitCallback], v[visitThis], item, value.Int(i))
		}
		if err := put(a, v[visitOutput], i, item); err.Thrown() {
			return err
		}
	}
	return finish(v[visitOutput])
}

func arrayToString(a *Agent, c Call) Value {
	o := a.ToObject(c.This)
	if o.Thrown() {
		return o
	}
	switch join := a.Get(o, keyJoin); {
	case join.Thrown():
		return join
	case a.IsCallable(join):
		return a.Call(join, o)
	}
	return fundamental.ObjectToString(a, Call{This: o})
}

var keyJoin = heap.StaticKey("join")
