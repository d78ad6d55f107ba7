package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 7.4, operations on iterators.

// Iterator is an Iterator Record.
type Iterator struct {
	Object, Next Value
	// Done is set once the iterator has ended or thrown, after which it must not be closed.
	Done bool
}

// GetIterator starts to iterate over v.
func (a *Agent) GetIterator(v Value) (Iterator, Value) {
	method := value.Undefined
	if !v.IsNullish() {
		method = a.GetCached(v, heap.SymbolIterator)
	}
	if method.Thrown() {
		return Iterator{}, method
	}
	if !a.IsCallable(method) {
		return Iterator{}, a.TypeError("%s is not iterable (cannot read property Symbol(Symbol.iterator))", a.DescribeTyped(v))
	}
	return a.GetIteratorFromMethod(v, method)
}

// GetIteratorFromMethod starts to iterate over v with a method that has already been fetched.
func (a *Agent) GetIteratorFromMethod(v, method Value) (Iterator, Value) {
	if method == a.Realm.intrinsics[ArrayValues] { // V8 reads an array directly
		a.Silence++
		defer func() { a.Silence-- }()
	}
	object := a.Call(method, v)
	if object.Thrown() {
		return Iterator{}, object
	}
	if !object.IsObject() {
		return Iterator{}, a.TypeError("Result of the Symbol.iterator method is not an object")
	}
	return a.GetIteratorDirect(object)
}

// GetIteratorDirect takes an object as its own iterator.
func (a *Agent) GetIteratorDirect(object Value) (Iterator, Value) {
	next := a.GetCached(object, heap.KeyNext)
	return Iterator{Object: object, Next: next}, thrownOr(next, value.Undefined)
}

// IteratorStep is IteratorStepValue. It returns the next value, or Hole at the end.
func (a *Agent) IteratorStep(it *Iterator) Value {
	a.Poll()
	v := a.step(*it)
	it.Done = v == value.Hole || v.Thrown()
	return v
}

func (a *Agent) step(it Iterator) Value {
	if it.Next.Tag() == value.TagNative && a.NativeOf(it.Next).Step != nil {
		if err := a.EnterGo(); err.Thrown() {
			return err
		}
		floor := a.RaiseFloor()
		v := a.NativeOf(it.Next).Step(a, it.Object)
		a.LowerFloor(floor)
		a.LeaveGo()
		return v
	}
	return a.ResultValue(a.Call(it.Next, it.Object))
}

// CheckResult looks at what a next method returned. It gives Hole at the end, and otherwise undefined.
func (a *Agent) CheckResult(result Value) Value {
	if err := a.requireResultObject(result); err.Thrown() {
		return err
	}
	if done := a.Get(result, heap.KeyDone); done.Thrown() || a.ToBoolean(done) {
		return thrownOr(done, value.Hole)
	}
	return value.Undefined
}

// ResultValue returns the value in what a next method returned, or Hole at the end.
func (a *Agent) ResultValue(result Value) Value {
	if end := a.CheckResult(result); end != value.Undefined {
		return end
	}
	return a.Get(result, heap.KeyValue)
}

func (a *Agent) requireResultObject(result Value) Value {
	if result.IsObject() || result.Thrown() {
		return result
	}
	return a.TypeError("Iterator result %s is not an object", a.Describe(result))
}

// IteratorClose tells an iterator that it is left early. It returns completion, unless that is not
// thrown and closing throws.
func (a *Agent) IteratorClose(it Iterator, completion Value) Value {
	result := a.GetMethod(it.Object, heap.KeyReturn)
	if result == value.Undefined {
		return completion
	}
	if !result.Thrown() {
		result = a.Call(result, it.Object)
	}
	if completion.Thrown() {
		return completion
	}
	return thrownOr(a.requireResultObject(result), completion)
}

// Iterate calls each with every value of an iterable. If each throws, the iterator is closed.
func (a *Agent) Iterate(iterable Value, each func(item Value) Value) Value {
	it, err := a.GetIterator(iterable)
	if err.Thrown() {
		return err
	}
	return a.Drain(it, each)
}

// Drain is [Agent.Iterate] for an iterator that has been started.
func (a *Agent) Drain(it Iterator, each func(item Value) Value) Value {
	for {
		item := a.IteratorStep(&it)
		if it.Done {
			return thrownOr(item, value.Undefined)
		}
		if result := each(item); result.Thrown() {
			return a.IteratorClose(it, result)
		}
	}
}

// IterableToList returns every value of an iterable.
func (a *Agent) IterableToList(iterable Value) (list []Value, err Value) {
	err = a.Iterate(iterable, func(item Value) Value {
		if len(list) == cap(list) {
			a.Demand(16 * len(list))
		}
		list = append(list, item)
		return value.Undefined
	})
	return list, err
}

// RoomFor returns the capacity with which V8 starts a list of what an iterator yields.
func (a *Agent) RoomFor(it Iterator) int {
	if it.Next.Tag() != value.TagNative || a.NativeOf(it.Next).Room == nil {
		return 0
	}
	return a.NativeOf(it.Next).Room(a, it.Object)
}

// IterResult is CreateIteratorResultObject.
func (a *Agent) IterResult(v Value, done bool) Value {
	result := a.NewShapedAs(heap.KindIterator, a.Intrinsic(ObjectPrototype), a.resultShape, 2)
	slots := a.Slice(a.Objects[result.Index()].Slots, 2)
	slots[0], slots[1] = v, value.Bool(done)
	return result
}
