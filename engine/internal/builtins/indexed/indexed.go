// Package indexed implements clause 23 of the specification: Array, the typed
// arrays and their iterator.
//
// A method first tries to work on the element block of a dense array, or on
// the bytes of a typed array, and otherwise follows the specification's steps.
// Every loop over a length that a script can invent polls for interruption.
package indexed

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

type (
	// Agent is short for ecmascript.Agent.
	Agent = ecmascript.Agent
	// Call is short for ecmascript.Call.
	Call = ecmascript.Call
	// Value is short for value.Value.
	Value = value.Value
)

// Install defines the chapter's objects in the current realm.
func Install(a *Agent) {
	installArray(a)
	installArrayIterator(a)
	installTypedArrays(a)
}

// A family is the arrays or the typed arrays. Many of their methods differ only
// in how they check the receiver, and in that a typed array has no holes.
type family bool

const (
	arrays      family = false
	typedArrays family = true
)

// A method is the body of a built-in, given its checked receiver and that object's length.
type method func(a *Agent, c Call, o Value, length int) Value

// define adds a method to the family's prototype.
func (f family) define(proto ecmascript.Builder, name string, arity int, body method) {
	proto.Method(name, arity, f.native(name, body))
}

// native wraps a method's body in the family's check of the receiver.
func (f family) native(name string, body method) ecmascript.NativeFunc {
	if f == typedArrays {
		return func(a *Agent, c Call) Value {
			length, err := validateTypedArray(a, c.This, name)
			if err.Thrown() {
				return err
			}
			return body(a, c, c.This, length)
		}
	}
	return func(a *Agent, c Call) Value {
		if c.This.IsArray() {
			return body(a, c, c.This, a.ArrayLength(c.This))
		}
		return callOnArrayLike(a, c, name, body)
	}
}

func callOnArrayLike(a *Agent, c Call, name string, body method) Value {
	if c.This.IsNullish() {
		return a.TypeError("Array.prototype.%s called on null or undefined", name)
	}
	o := a.ToObject(c.This)
	length, err := a.LengthOfArrayLike(o)
	if err.Thrown() {
		return err
	}
	return body(a, c, o, length)
}

// defineShared adds the methods that both families have in common.
func (f family) defineShared(proto ecmascript.Builder) {
	f.define(proto, "at", 1, at)
	f.define(proto, "find", 1, finder(forwards, false))
	f.define(proto, "findIndex", 1, finder(forwards, true))
	f.define(proto, "findLast", 1, finder(backwards, false))
	f.define(proto, "findLastIndex", 1, finder(backwards, true))
	f.define(proto, "includes", 1, includes)
	f.define(proto, "indexOf", 1, indexOf)
	f.define(proto, "lastIndexOf", 1, lastIndexOf)
	f.define(proto, "join", 1, join)
	f.define(proto, "toLocaleString", 0, toLocaleString)
	f.define(proto, "forEach", 1, f.forEach)
	f.define(proto, "every", 1, f.quantifier(false))
	f.define(proto, "some", 1, f.quantifier(true))
	f.define(proto, "reduce", 1, f.reducer(forwards))
	f.define(proto, "reduceRight", 1, f.reducer(backwards))
	f.defineIterators(proto)
}

// get returns o[i].
func get(a *Agent, o Value, i int) Value {
	if o.IsArray() {
		if v := a.Element(o, i); v != value.Hole {
			return v
		}
	}
	a.Poll()
	if a.IsTypedArray(o) {
		return a.TypedArrayGet(o, i)
	}
	return a.GetIndex(o, i)
}

// peek is get for an element that optimised V8 reads without boxing it.
func peek(a *Agent, o Value, i int) Value {
	if o.Tag() != value.TagView && (!o.IsArray() || !a.HasElement(o, i)) {
		return get(a, o, i)
	}
	a.Silence++
	v := get(a, o, i)
	a.Silence--
	return v
}

// element returns o[i], or Hole if o has no such property.
func element(a *Agent, o Value, i int) Value {
	if o.IsArray() {
		if v := a.Element(o, i); v != value.Hole || a.IsDenseArray(o) {
			return v
		}
	}
	a.Poll()
	key := a.IndexKey(i)
	switch has := a.HasProperty(o, key); {
	case has.Thrown():
		return has
	case has == value.False:
		return value.Hole
	}
	return a.Get(o, key)
}

// create defines element i of an array that a method is building.
func create(a *Agent, o Value, i int, v Value) Value {
	switch {
	case v.Thrown(), v == value.Hole:
		return v
	case a.IsDenseArray(o) && a.IsNear(o, i):
		a.SetElement(o, i, v)
		return value.Undefined
	}
	return a.CreateDataPropertyOrThrow(o, a.IndexKey(i), v)
}

// store assigns v to o[i], or deletes that property if v is Hole.
func store(a *Agent, o Value, i int, v Value) Value {
	switch {
	case v.Thrown():
		return v
	case v == value.Hole:
		return a.DeletePropertyOrThrow(o, a.IndexKey(i))
	case a.IsDenseArray(o) && i < a.ArrayLength(o):
		a.SetElement(o, i, v)
		return value.Undefined
	}
	a.Poll()
	if a.IsTypedArray(o) {
		return a.TypedArraySet(o, i, v)
	}
	return a.SetIndex(o, i, v)
}

// withLength sets o's length and returns result, or what the assignment throws.
func withLength(a *Agent, o Value, length int, result Value) Value {
	if a.IsDenseArray(o) && a.ArrayLength(o) == length {
		return result
	}
	if err := a.Set(o, heap.KeyLength, value.Int(length)); err.Thrown() {
		return err
	}
	return result
}

// isDense reports whether o is a dense array that still has the length that a method read.
func isDense(a *Agent, o Value, length int) bool {
	return a.IsDenseArray(o) && a.ArrayLength(o) == length
}

// position converts the index of at and with, which may lie outside the array.
func position(a *Agent, index Value, length int) (float64, Value) {
	i, err := a.ToIntegerOrInfinity(index)
	if i < 0 {
		i += float64(length)
	}
	return i, err
}
