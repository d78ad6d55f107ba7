package ecmascript

import (
	"math"
	"slices"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 10.4.2, arrays. An element with the usual attributes lives in the array's block;
// any other lives in its backing object, under an integer key.

// ArrayCreate returns an array of so many holes.
func (a *Agent) ArrayCreate(length int) Value {
	if length < 0 || length > math.MaxUint32 {
		return a.RangeError("Invalid array length")
	}
	room := length
	if length > heap.MaxDenseLength {
		room = 0
	}
	array := a.NewArray(room)
	record := &a.Arrays[array.Index()]
	if record.Length = uint32(length); room < length {
		record.Flags |= heap.Sparse
	}
	return a.AdoptRealm(array)
}

// ArrayOf is CreateArrayFromList.
func (a *Agent) ArrayOf(values ...Value) Value { return a.AdoptRealm(a.NewArrayOf(values...)) }

// ArraySpeciesCreate returns a new array of the kind that original asks for.
func (a *Agent) ArraySpeciesCreate(original Value, length int) Value {
	return a.ConstructArray(a.ArraySpecies(original), length)
}

// ConstructArray makes an array with what [Agent.ArraySpecies] returned.
func (a *Agent) ConstructArray(species Value, length int) Value {
	switch {
	case species.Thrown():
		return species
	case species == value.Undefined:
		return a.ArrayCreate(length)
	}
	return a.Construct(species, species, value.Int(length))
}

// ArraySpecies returns the constructor of the arrays derived from original, or undefined for ordinary arrays.
func (a *Agent) ArraySpecies(original Value) Value {
	if isArray := a.IsArray(original); isArray != value.True {
		return thrownOr(isArray, value.Undefined)
	}
	constructor, ordinary := a.GetCached(original, heap.KeyConstructor), a.Intrinsic(ArrayConstructor)
	if constructor != ordinary && a.IsConstructor(constructor) {
		realm, err := a.FunctionRealm(constructor)
		if err.Thrown() || constructor == a.IntrinsicOf(realm, ArrayConstructor) {
			return err
		}
	}
	if constructor.IsObject() {
		if constructor = a.getSpecies(constructor); constructor == value.Null || constructor == ordinary {
			return value.Undefined
		}
	}
	if constructor.Thrown() || constructor == value.Undefined || a.IsConstructor(constructor) {
		return constructor
	}
	return a.TypeError("object.constructor[Symbol.species] is not a constructor")
}

// IsDenseArray is [heap.Heap.IsPlainArray] that also accepts an array with named properties or of a
// subclass, so long as nothing that it inherits from can have elements.
func (a *Agent) IsDenseArray(v Value) bool { return a.IsPlainArray(v) || a.hasHarmlessBacking(v) }

func (a *Agent) hasHarmlessBacking(v Value) bool {
	if !v.IsArray() || a.Arrays[v.Index()].Flags != 0 || a.IndexedPrototypes || a.isArrayBase(v) {
		return false
	}
	for proto := a.prototypeOf(v); proto != value.Null && !a.isArrayBase(proto); proto = a.Objects[proto.Index()].Proto {
		if proto.Tag() != value.TagObject || a.Objects[proto.Index()].Shape == heap.DictionaryShape {
			return false
		}
	}
	return true
}

// elementFlags returns the attributes of the elements in an array's block.
func (a *Agent) elementFlags(array Value) heap.Flags {
	switch flags := a.Arrays[array.Index()].Flags; {
	case flags&heap.Frozen != 0:
		return heap.Enumerable
	case flags&heap.Sealed != 0:
		return heap.Enumerable | heap.Writable
	}
	return heap.Plain
}

func (a *Agent) lengthDescriptor(array Value) Descriptor {
	flags := heap.Writable
	if a.Arrays[array.Index()].Flags&heap.FixedLength != 0 {
		flags = 0
	}
	return Data(value.Int(a.ArrayLength(array)), flags)
}

func (a *Agent) arrayGetOwnProperty(array, key Value) (Descriptor, bool, Value) {
	switch {
	case key == heap.KeyLength:
		return a.lengthDescriptor(array), true, value.Undefined
	case key.IsInt() && a.HasElement(array, key.Int()):
		a.Silence++
		v := a.Element(array, key.Int())
		a.Silence--
		return Data(v, a.elementFlags(array)), true, value.Undefined
	}
	return a.OrdinaryGetOwnProperty(array, key)
}

func (a *Agent) defineElement(array, key Value, d Descriptor) Value {
	i := key.Int()
	current, found, _ := a.arrayGetOwnProperty(array, key)
	if i >= a.ArrayLength(array) && !a.lengthDescriptor(array).Writable() ||
		!a.IsCompatibleDescriptor(a.isExtensible(array), d, current, found) {
		return value.False
	}
	d = d.over(current)
	inBlock := a.HasElement(array, i)
	if d.IsData() && d.Flags == a.elementFlags(array) && (inBlock || !found && a.IsNear(array, i) && !a.isArrayBase(array)) {
		a.SetElement(array, i, d.Value)
		return value.True
	}
	if inBlock {
		a.SetElement(array, i, value.Hole)
	}
	a.putDescriptor(array, key, d)
	record := &a.Arrays[array.Index()]
	record.Flags |= heap.Sparse
	record.Length = max(record.Length, uint32(i+1))
	if !found {
		a.densify(array)
	}
	return value.True
}

// denseEnough is the most slots for each element at which a sparse array moves into a block.
const denseEnough = 16

// densify moves the elements of an array that has filled up, as one that is filled from its end does, into
// its block. It looks only when the number of properties has doubled.
func (a *Agent) densify(array Value) {
	backing := a.BackingOf(array)
	count, length := a.PropertyCount(backing), a.ArrayLength(array)
	if count&(count-1) != 0 || count*denseEnough < length || a.Arrays[array.Index()].Flags != heap.Sparse || a.isArrayBase(array) {
		return
	}
	indexes := slices.DeleteFunc(a.AppendKeys(nil, backing), func(key Value) bool { return !key.IsInt() })
	if slices.ContainsFunc(indexes, func(key Value) bool {
		p, _ := a.Find(backing, key)
		return p.Flags != heap.Plain
	}) {
		return
	}
	a.Reserve(array, length)
	a.Silence++
	for _, key := range indexes {
		p, _ := a.Find(backing, key)
		a.SetElement(array, key.Int(), a.Load(p))
		a.RemoveProperty(backing, key)
	}
	a.Silence--
	record, holder := &a.Arrays[array.Index()], a.Objects[backing.Index()]
	if record.Flags = 0; len(indexes) == count && holder.Flags == 0 && holder.Proto == a.IntrinsicOf(a.realms[0], ArrayPrototype) {
		a.RemoveBacking(array)
	}
}

// isArrayBase reports whether array is Array.prototype, whose elements the heap must be told of.
func (a *Agent) isArrayBase(array Value) bool {
	backing := a.BackingOf(array)
	return backing != value.Undefined && a.Objects[backing.Index()].Flags&heap.ArrayBase != 0
}

// defineLength is ArraySetLength.
func (a *Agent) defineLength(array Value, d Descriptor) Value {
	if d.Has&HasValue != 0 {
		length, err := a.ToUint32(d.Value)
		if err.Thrown() {
			return err
		}
		if exact, err := a.ToNumber(d.Value); err.Thrown() {
			return err
		} else if exact != float64(length) {
			return a.RangeError("Invalid array length")
		}
		d.Value = value.Int(int(length))
	}
	current := a.lengthDescriptor(array)
	if !a.IsCompatibleDescriptor(true, d, current, true) {
		return value.False
	}
	d = d.over(current)
	length := a.deleteElementsFrom(array, d.Value.Int())
	if length != a.ArrayLength(array) {
		a.SetLength(array, length)
	}
	if !d.Writable() {
		a.Arrays[array.Index()].Flags |= heap.FixedLength
	}
	return value.Bool(length == d.Value.Int())
}

// deleteElementsFrom prepares to shorten an array. It deletes the unusual elements from the end down, and
// returns the length that the first undeletable element allows.
func (a *Agent) deleteElementsFrom(array Value, length int) int {
	record := a.Arrays[array.Index()]
	if record.Flags&(heap.Sparse|heap.Sealed) == 0 || length >= int(record.Length) {
		return length
	}
	keys := []Value{value.Int(length)}
	if length+1 < int(record.Length) {
		keys, _ = a.OwnKeys(array)
	}
	for _, key := range slices.Backward(keys) {
		if key.IsInt() && key.Int() >= length && a.arrayDelete(array, key) == value.False {
			return key.Int() + 1
		}
	}
	return length
}

func (a *Agent) arrayDelete(array, key Value) Value {
	switch {
	case key == heap.KeyLength:
		return value.False
	case !key.IsInt() || !a.HasElement(array, key.Int()):
		return a.OrdinaryDelete(array, key)
	case a.elementFlags(array)&heap.Configurable == 0:
		return value.False
	}
	a.SetElement(array, key.Int(), value.Hole)
	return value.True
}

// arrayKeys returns the keys that an array has outside its backing object.
func (a *Agent) arrayKeys(array Value) []Value {
	record := a.Arrays[array.Index()]
	keys := slices.DeleteFunc(a.indexKeys(int(min(record.Length, record.Room))), func(key Value) bool {
		return !a.HasElement(array, key.Int())
	})
	return append(keys, heap.KeyLength)
}
