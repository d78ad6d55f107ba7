package indexed

import (
	"math"
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// The methods of Array.prototype that return a changed copy.

// maxDenseCopy is the longest array without holes that a method will make, as in V8.
const maxDenseCopy = 1 << 27

// copyElements copies count elements to an array that a method is building, and keeps holes.
func copyElements(a *Agent, target Value, at int, source Value, from, count int) Value {
	// A species constructor may return an array with elements, which holes must not replace.
	if a.IsDenseArray(source) && from+count <= a.ArrayLength(source) && a.IsDenseArray(target) && isVacant(a, target, at, count) {
		a.CopyElements(target, at, source, from, count)
		return value.Undefined
	}
	for i := range count {
		if err := create(a, target, at+i, element(a, source, from+i)); err.Thrown() {
			return err
		}
	}
	return value.Undefined
}

// isVacant reports whether a dense array has only holes in a range that starts within it.
func isVacant(a *Agent, array Value, from, count int) bool {
	length, block := a.ArrayLength(array), a.Arrays[array.Index()].Elements
	if from >= length || block.IsDoubles() {
		return from == length
	}
	for _, v := range a.Slice(block, min(length, from+count))[from:] {
		if v != value.Hole {
			return false
		}
	}
	return true
}

// speciesCopy returns count elements of o, in a new array of its species.
func speciesCopy(a *Agent, o Value, from, count int) Value {
	species := a.ArraySpecies(o)
	if species.IsUndefined() && a.IsDenseArray(o) && from+count <= a.ArrayLength(o) {
		return a.AdoptRealm(a.CloneElements(o, from, count))
	}
	result := a.ConstructArray(species, count)
	if result.Thrown() {
		return result
	}
	if err := copyElements(a, result, 0, o, from, count); err.Thrown() {
		return err
	}
	return withLength(a, result, count, result)
}

func arraySlice(a *Agent, c Call, o Value, length int) Value {
	from, to, err := support.Bounds(a, c.Arg(0), c.Arg(1), length)
	if err.Thrown() {
		return err
	}
	return speciesCopy(a, o, from, max(0, to-from))
}

func arrayConcat(a *Agent, c Call) Value {
	if err := a.RequireObjectCoercible(c.This, "Array.prototype.concat"); err.Thrown() {
		return err
	}
	o := a.ToObject(c.This)
	result := a.ArraySpeciesCreate(o, 0)
	if result.Thrown() {
		return result
	}
	if a.IsDenseArray(result) {
		// V8 makes the result at its final size.
		room := likelyLength(a, o)
		for _, item := range c.Args {
			room += likelyLength(a, item)
		}
		a.Reserve(result, min(room, heap.MaxDenseLength))
	}
	length, err := concatOne(a, result, 0, o)
	for i := 0; i < len(c.Args) && !err.Thrown(); i++ {
		length, err = concatOne(a, result, length, c.Args[i])
	}
	if err.Thrown() {
		return err
	}
	return withLength(a, result, length, result)
}

func likelyLength(a *Agent, item Value) int {
	if a.IsDenseArray(item) {
		return a.ArrayLength(item)
	}
	return 1
}

// concatOne appends item, or its elements, to result at length. It returns the new length.
func concatOne(a *Agent, result Value, length int, item Value) (int, Value) {
	spread := value.False
	if item.IsObject() {
		if spread = a.Get(item, heap.SymbolIsConcatSpreadable); spread.IsUndefined() {
			spread = a.IsArray(item)
		}
	}
	if spread.Thrown() {
		return 0, spread
	}
	if !a.ToBoolean(spread) {
		return length + 1, create(a, result, length, item)
	}
	count, err := a.LengthOfArrayLike(item)
	if err.Thrown() {
		return 0, err
	}
	if length+count > value.MaxSafeInteger {
		return 0, a.TypeError("Invalid array length")
	}
	return length + count, copyElements(a, result, length, item, 0, count)
}

// newDense returns an empty array with room for elements that the caller pushes.
func newDense(a *Agent, room int) Value {
	if room > maxDenseCopy {
		return a.RangeError("Invalid array length")
	}
	return a.AdoptRealm(a.NewArray(room))
}

// pushRange appends source's elements from start up to end to a new array, with
// undefined for holes, and returns that array. It passes on a thrown array.
func pushRange(a *Agent, array, source Value, start, end int, step direction) Value {
	if array.Thrown() {
		return array
	}
	if step == forwards && a.IsDenseArray(source) && isPacked(a, source, start, end) {
		a.CopyElements(array, a.ArrayLength(array), source, start, end-start)
		return array
	}
	for i := start; i != end; i += int(step) {
		item := peek(a, source, i)
		if item.Thrown() {
			return item
		}
		a.Push(array, item)
	}
	return array
}

// isPacked reports whether a dense array has an element at every index from start up to end.
func isPacked(a *Agent, array Value, start, end int) bool {
	block := a.Arrays[array.Index()].Elements
	switch {
	case end > a.ArrayLength(array):
		return false
	case block.IsDoubles():
		return !slices.ContainsFunc(a.DoubleSlice(block, end)[start:], func(f float64) bool { return math.Float64bits(f) == heap.HoleBits })
	}
	return !slices.Contains(a.Slice(block, end)[start:], value.Hole)
}

// copyOf returns the first count elements of o in a new array with the given room.
func copyOf(a *Agent, o Value, count, room int) Value {
	if count == room && a.IsDenseArray(o) && isPacked(a, o, 0, count) {
		return a.AdoptRealm(a.CloneElements(o, 0, count))
	}
	return pushRange(a, newDense(a, room), o, 0, count, forwards)
}

// copyReplacing returns a copy of o with items in place of count elements from start.
func copyReplacing(a *Agent, o Value, length, start, count int, items ...Value) Value {
	result := copyOf(a, o, start, length-count+len(items))
	if result.Thrown() {
		return result
	}
	for _, item := range items {
		a.Push(result, item)
	}
	return pushRange(a, result, o, start+count, length, forwards)
}

func arrayToReversed(a *Agent, c Call, o Value, length int) Value {
	if a.IsDenseArray(o) && isPacked(a, o, 0, length) {
		return arrayReverse(a, c, a.AdoptRealm(a.CloneElements(o, 0, length)), length)
	}
	return pushRange(a, newDense(a, length), o, length-1, -1, backwards)
}

func arrayToSpliced(a *Agent, c Call, o Value, length int) Value {
	start, count, err := spliceRange(a, c, length)
	if err.Thrown() {
		return err
	}
	return copyReplacing(a, o, length, start, count, c.Rest(2)...)
}

func arrayWith(a *Agent, c Call, o Value, length int) Value {
	i, err := position(a, c.Arg(0), length)
	if err.Thrown() {
		return err
	}
	if i < 0 || i >= float64(length) {
		return a.RangeError("Invalid index : %s", a.Describe(c.Arg(0)))
	}
	return copyReplacing(a, o, length, int(i), 1, c.Arg(1))
}
