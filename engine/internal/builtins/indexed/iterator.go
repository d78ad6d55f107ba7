package indexed

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 23.1.5: Array Iterator objects.

// iteratorBytes is the size of V8's JSArrayIterator.
const iteratorBytes = 48

// ClassArrayIterator is the class of the iterators over arrays and typed arrays.
var ClassArrayIterator = heap.NewClass("Array Iterator", iteratorBytes)

// The internal slots of an iterator.
const (
	iteratorObject = iota // Undefined once the iterator is done
	iteratorIndex
	iteratorYields
)

// What an iterator yields.
const (
	yieldEntries = iota
	yieldKeys
	yieldValues
)

// originalNext is the next method of array iterators, as it was before any script ran.
var originalNext = ecmascript.NewIntrinsic()

func installArrayIterator(a *Agent) {
	proto := support.Prototype(a, ecmascript.ArrayIteratorPrototype, ecmascript.IteratorPrototype)
	proto.InlinedNext(stepArrayIterator, nil)
	proto.Tag("Array Iterator")
	a.SetIntrinsic(originalNext, a.Get(proto.Object, heap.KeyNext))
}

func (f family) defineIterators(proto ecmascript.Builder) {
	for yields, name := range []string{yieldEntries: "entries", yieldKeys: "keys", yieldValues: "values"} {
		proto.Method(name, 0, func(a *Agent, c Call) Value {
			if f == typedArrays {
				if _, err := validateTypedArray(a, c.This, name); err.Thrown() {
					return err
				}
			}
			o := a.ToObject(c.This)
			if o.Thrown() {
				return o
			}
			return support.NewIterator(a, ClassArrayIterator, ecmascript.ArrayIteratorPrototype, o, yields)
		})
	}
}

// iteratesByIndex reports whether an iterator that method makes for a dense array would just read each element in turn.
func iteratesByIndex(a *Agent, method Value) bool {
	if method != a.Intrinsic(ecmascript.ArrayValues) {
		return false
	}
	next, _, _ := a.GetOwnProperty(a.Intrinsic(ecmascript.ArrayIteratorPrototype), heap.KeyNext)
	return next.Value == a.Intrinsic(originalNext)
}

func stepArrayIterator(a *Agent, iterator Value) Value {
	if a.ClassOf(iterator) != ClassArrayIterator {
		return support.IncompatibleReceiver(a, "Array Iterator.prototype.next", iterator)
	}
	o, index := a.Internal(iterator, iteratorObject), a.Internal(iterator, iteratorIndex)
	var length int
	var err Value
	switch {
	case o.IsUndefined():
		return value.Hole
	case o.IsArray():
		length = a.ArrayLength(o)
	case a.IsTypedArray(o):
		if length = view(a, o).Length; view(a, o).OutOfBounds {
			err = a.TypeError("Cannot perform Array Iterator.prototype.next on a detached or out-of-bounds ArrayBuffer")
		}
	default:
		// V8 optimises the result object away only for arrays and typed arrays.
		a.Count(heap.KindIterator, heap.IteratorResultBytes, value.Undefined)
		length, err = a.LengthOfArrayLike(o)
	}
	if err.Thrown() {
		return err
	}
	if index.Int() >= length {
		a.SetInternal(iterator, iteratorObject, value.Undefined)
		return value.Hole
	}
	a.SetInternal(iterator, iteratorIndex, value.Int(index.Int()+1))
	switch a.Internal(iterator, iteratorYields).Int() {
	case yieldKeys:
		return index
	case yieldValues:
		return peek(a, o, index.Int())
	}
	item := get(a, o, index.Int())
	if item.Thrown() {
		return item
	}
	return a.ArrayOf(index, item)
}
