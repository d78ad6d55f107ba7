package indexed

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/value"
)

// The methods of Array.prototype that change their receiver.

func arrayPush(a *Agent, c Call) Value {
	if !a.IsDenseArray(c.This) {
		return callOnArrayLike(a, c, "push", pushOnArrayLike)
	}
	for _, item := range c.Args {
		a.Push(c.This, item)
	}
	return value.Int(a.ArrayLength(c.This))
}

func pushOnArrayLike(a *Agent, c Call, o Value, length int) Value {
	if length+len(c.Args) > value.MaxSafeInteger {
		return a.TypeError("Pushing %d elements on an array-like of length %d is disallowed, as the total surpasses 2**53-1", len(c.Args), length)
	}
	return replaceRange(a, o, length, length, 0, c.Args)
}

// arrayPop leaves a number's box out of a profile, as does shift: optimised V8 makes none.
func arrayPop(a *Agent, c Call) Value {
	if !a.IsDenseArray(c.This) {
		return callOnArrayLike(a, c, "pop", func(a *Agent, _ Call, o Value, length int) Value {
			return removeOne(a, o, length, length-1)
		})
	}
	a.Silence++
	last := a.Pop(c.This)
	a.Silence--
	return last
}

func arrayShift(a *Agent, _ Call, o Value, length int) Value {
	if !a.IsDenseArray(o) {
		return removeOne(a, o, length, 0)
	}
	a.Silence++
	first := a.Shift(o)
	a.Silence--
	return first
}

func removeOne(a *Agent, o Value, length, i int) Value {
	if length == 0 {
		return withLength(a, o, 0, value.Undefined)
	}
	removed := peek(a, o, i)
	if removed.Thrown() {
		return removed
	}
	if err := replaceRange(a, o, length, i, 1, nil); err.Thrown() {
		return err
	}
	return removed
}

func arrayUnshift(a *Agent, c Call, o Value, length int) Value {
	if length+len(c.Args) > value.MaxSafeInteger {
		return a.TypeError("Invalid array length")
	}
	return replaceRange(a, o, length, 0, 0, c.Args)
}

// spliceRange converts the first two arguments of splice and toSpliced.
func spliceRange(a *Agent, c Call, length int) (start, count int, err Value) {
	if start, err = a.RelativeIndex(c.Arg(0), length, 0); err.Thrown() {
		return 0, 0, err
	}
	if len(c.Args) == 1 {
		return start, length - start, value.Undefined
	}
	asked, err := a.ToIntegerOrInfinity(c.Arg(1))
	count = int(max(0, min(asked, float64(length-start))))
	if !err.Thrown() && length-count+len(c.Rest(2)) > value.MaxSafeInteger {
		err = a.TypeError("Invalid array length")
	}
	return start, count, err
}

func arraySplice(a *Agent, c Call, o Value, length int) Value {
	start, count, err := spliceRange(a, c, length)
	if err.Thrown() {
		return err
	}
	removed := speciesCopy(a, o, start, count)
	if removed.Thrown() {
		return removed
	}
	if err := replaceRange(a, o, length, start, count, c.Rest(2)); err.Thrown() {
		return err
	}
	return removed
}

// replaceRange puts items in place of count elements from start, and returns the new length.
func replaceRange(a *Agent, o Value, length, start, count int, items []Value) Value {
	newLength, tail := length-count+len(items), length-start-count
	if isDense(a, o, length) {
		if len(items) != count {
			a.CopyElements(o, start+len(items), o, start+count, tail)
		}
		for i, item := range items {
			a.SetElement(o, start+i, item)
		}
		a.Truncate(o, newLength)
		return value.Int(newLength)
	}
	if len(items) != count {
		if err := moveElements(a, o, start+len(items), start+count, tail, len(items) > count); err.Thrown() {
			return err
		}
	}
	for i := length - 1; i >= newLength; i-- {
		a.Poll()
		if err := store(a, o, i, value.Hole); err.Thrown() {
			return err
		}
	}
	for i, item := range items {
		if err := store(a, o, start+i, item); err.Thrown() {
			return err
		}
	}
	return withLength(a, o, newLength, value.Int(newLength))
}

// moveElements copies count elements within an array-like object, holes included.
func moveElements(a *Agent, o Value, to, from, count int, lastFirst bool) Value {
	for n := range count {
		i := n
		if lastFirst {
			i = count - 1 - n
		}
		if err := store(a, o, to+i, element(a, o, from+i)); err.Thrown() {
			return err
		}
	}
	return o
}

// copyWithinRange converts the arguments of copyWithin.
func copyWithinRange(a *Agent, c Call, length int) (to, from, count int, err Value) {
	if to, err = a.RelativeIndex(c.Arg(0), length, 0); err.Thrown() {
		return 0, 0, 0, err
	}
	from, end, err := support.Bounds(a, c.Arg(1), c.Arg(2), length)
	return to, from, min(end-from, length-to), err
}

func arrayCopyWithin(a *Agent, c Call, o Value, length int) Value {
	to, from, count, err := copyWithinRange(a, c, length)
	if err.Thrown() {
		return err
	}
	if isDense(a, o, length) {
		a.CopyElements(o, to, o, from, count)
		return o
	}
	return moveElements(a, o, to, from, count, from < to && to < from+count)
}

func arrayFill(a *Agent, c Call, o Value, length int) Value {
	from, to, err := support.Bounds(a, c.Arg(1), c.Arg(2), length)
	if err.Thrown() {
		return err
	}
	if from < to && isDense(a, o, length) {
		a.SetElement(o, from, c.Arg(0))
		if block := a.Arrays[o.Index()].Elements; block.IsDoubles() {
			repeatFirst(a.DoubleSlice(block, to)[from:], 1)
		} else {
			repeatFirst(a.MutableSlice(block, from, to), 1)
			a.RememberRange(block, from, to)
		}
		return o
	}
	for i := from; i < to; i++ {
		if err := store(a, o, i, c.Arg(0)); err.Thrown() {
			return err
		}
	}
	return o
}

// repeatFirst fills a slice with copies of its first n items.
func repeatFirst[T any](items []T, n int) {
	for ; n < len(items); n *= 2 {
		copy(items[n:], items[:n])
	}
}

func arrayReverse(a *Agent, _ Call, o Value, length int) Value {
	if a.IsDenseArray(o) {
		if block := a.Arrays[o.Index()].Elements; block.IsDoubles() {
			slices.Reverse(a.DoubleSlice(block, length))
		} else {
			slices.Reverse(a.MutableSlice(block, 0, length))
			a.RememberRange(block, 0, length)
		}
		return o
	}
	for low, high := 0, length-1; low < high; low, high = low+1, high-1 {
		lower := element(a, o, low)
		if lower.Thrown() {
			return lower
		}
		upper := element(a, o, high)
		if lower == value.Hole && upper == value.Hole {
			continue
		}
		if err := store(a, o, low, upper); err.Thrown() {
			return err
		}
		if err := store(a, o, high, lower); err.Thrown() {
			return err
		}
	}
	return o
}
