package indexed

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/value"
)

// The methods that call a function for each element. The function may run a
// whole simulation, so they leave the collector free to move things, and keep
// every Value that they need afterwards in a visit's rooted slots.

type direction int

const (
	forwards  direction = 1
	backwards direction = -1
)

// start returns the first index of a walk in this direction.
func (d direction) start(length int) int {
	if d == backwards {
		return length - 1
	}
	return 0
}

// A visit is the rooted state of one such method.
type visit []Value

const (
	visitObject = iota
	visitCallback
	visitThis
	visitItem   // the element that the callback was last given
	visitOutput // what the method is building
)

// beginVisit checks the callback. The caller must Drop the visit, even if it fails.
func beginVisit(a *Agent, c Call, o Value) (visit, Value) {
	return a.Hold(o, c.Arg(0), c.Arg(1), value.Undefined, value.Undefined), support.RequireCallable(a, c.Arg(0))
}

// read returns element i, or Hole if the family's methods skip it.
func (f family) read(a *Agent, o Value, i int) Value {
	if f == typedArrays {
		return get(a, o, i)
	}
	return element(a, o, i)
}

// call runs the callback on an element, or passes on that element if it is Hole or thrown.
func (v visit) call(a *Agent, item Value, i int) Value {
	if item == value.Hole || item.Thrown() {
		return item
	}
	v[visitItem] = item
	return a.CallMoving(v[visitCallback], v[visitThis], item, value.Int(i), v[visitObject])
}

// each gives consume the callback's result for each element, and returns the output.
func (v visit) each(a *Agent, f family, length int, consume func(i int, result Value) Value) Value {
	for i := range length {
		result := v.call(a, f.read(a, v[visitObject], i), i)
		if !result.Thrown() && result != value.Hole && consume != nil {
			result = consume(i, result)
		}
		if result.Thrown() {
			return result
		}
	}
	return v[visitOutput]
}

func (f family) forEach(a *Agent, c Call, o Value, length int) Value {
	v, err := beginVisit(a, c, o)
	defer a.Drop(v)
	if err.Thrown() {
		return err
	}
	return v.each(a, f, length, nil)
}

// quantifier returns some or every, which stop at the first result equal to decisive.
func (f family) quantifier(decisive bool) method {
	return func(a *Agent, c Call, o Value, length int) Value {
		v, err := beginVisit(a, c, o)
		defer a.Drop(v)
		if err.Thrown() {
			return err
		}
		for i := range length {
			switch result := v.call(a, f.read(a, v[visitObject], i), i); {
			case result.Thrown():
				return result
			case result != value.Hole && a.ToBoolean(result) == decisive:
				return value.Bool(decisive)
			}
		}
		return value.Bool(!decisive)
	}
}

func finder(step direction, wantIndex bool) method {
	return func(a *Agent, c Call, o Value, length int) Value {
		v, err := beginVisit(a, c, o)
		defer a.Drop(v)
		if err.Thrown() {
			return err
		}
		for i := step.start(length); i >= 0 && i < length; i += int(step) {
			switch result := v.call(a, get(a, v[visitObject], i), i); {
			case result.Thrown():
				return result
			case !a.ToBoolean(result):
			case wantIndex:
				return value.Int(i)
			default:
				return v[visitItem]
			}
		}
		if wantIndex {
			return value.Int(-1)
		}
		return value.Undefined
	}
}

func (f family) reducer(step direction) method {
	return func(a *Agent, c Call, o Value, length int) Value {
		v, err := beginVisit(a, c, o)
		defer a.Drop(v)
		if err.Thrown() {
			return err
		}
		total := value.Hole
		if len(c.Args) > 1 {
			total = c.Args[1]
		}
		for i := step.start(length); i >= 0 && i < length && !total.Thrown(); i += int(step) {
			switch item := f.read(a, v[visitObject], i); {
			case item == value.Hole:
			case item.Thrown(), total == value.Hole:
				total = item
			default:
				total = a.CallMoving(v[visitCallback], value.Undefined, total, item, value.Int(i), v[visitObject])
			}
		}
		if total == value.Hole {
			return a.TypeError("Reduce of empty array with no initial value")
		}
		return total
	}
}

// build runs a method that fills a new array of the receiver's species.
func build(a *Agent, c Call, o Value, length, outputLength int, consume func(v visit, i int, result Value) Value) Value {
	v, err := beginVisit(a, c, o)
	defer a.Drop(v)
	if err.Thrown() {
		return err
	}
	output := a.ArraySpeciesCreate(o, outputLength)
	if output.Thrown() {
		return output
	}
	v[visitOutput] = output
	return v.each(a, arrays, length, func(i int, result Value) Value { return consume(v, i, result) })
}

func arrayMap(a *Agent, c Call, o Value, length int) Value {
	mapped := build(a, c, o, length, length, func(v visit, i int, result Value) Value {
		return create(a, v[visitOutput], i, result)
	})
	// V8 always starts the result as integers, and copies it at the first fraction.
	if mapped.IsArray() && a.Arrays[mapped.Index()].Elements.IsDoubles() {
		support.CountList(a, length, mapped)
	}
	return mapped
}

func arrayFilter(a *Agent, c Call, o Value, length int) Value {
	kept := 0
	return build(a, c, o, length, 0, func(v visit, _ int, result Value) Value {
		if !a.ToBoolean(result) {
			return value.Undefined
		}
		kept++
		return create(a, v[visitOutput], kept-1, v[visitItem])
	})
}

func arrayFlatMap(a *Agent, c Call, o Value, length int) Value {
	next := 0
	return build(a, c, o, length, 0, func(v visit, _ int, result Value) Value {
		return flatten(a, v[visitOutput], &next, result, 1)
	})
}

func arrayFlat(a *Agent, c Call, o Value, length int) Value {
	depth := 1.0
	if !c.Arg(0).IsUndefined() {
		var err Value
		if depth, err = a.ToIntegerOrInfinity(c.Arg(0)); err.Thrown() {
			return err
		}
	}
	output, next := a.ArraySpeciesCreate(o, 0), 0
	if output.Thrown() {
		return output
	}
	if err := flattenElements(a, output, &next, o, length, depth); err.Thrown() {
		return err
	}
	return output
}

// flatten appends item to output at next: its elements, if it is an array and depth allows.
func flatten(a *Agent, output Value, next *int, item Value, depth float64) Value {
	if item == value.Hole || item.Thrown() {
		return item
	}
	if depth > 0 {
		switch isArray := a.IsArray(item); {
		case isArray.Thrown():
			return isArray
		case isArray == value.True:
			length, err := a.LengthOfArrayLike(item)
			if err.Thrown() {
				return err
			}
			return flattenElements(a, output, next, item, length, depth-1)
		}
	}
	*next++
	return create(a, output, *next-1, item)
}

func flattenElements(a *Agent, output Value, next *int, source Value, length int, depth float64) Value {
	if err := a.EnterGo(); err.Thrown() {
		return err
	}
	defer a.LeaveGo()
	a.Poll()
	for i := range length {
		if err := flatten(a, output, next, element(a, source, i), depth); err.Thrown() {
			return err
		}
	}
	return value.Undefined
}

func typedArrayMap(a *Agent, c Call, o Value, length int) Value {
	v, err := beginVisit(a, c, o)
	defer a.Drop(v)
	if err.Thrown() {
		return err
	}
	output := typedArraySpeciesCreate(a, o, "map", length)
	if output.Thrown() {
		return output
	}
	v[visitOutput] = output
	return v.each(a, typedArrays, length, func(i int, result Value) Value { return a.TypedArraySet(v[visitOutput], i, result) })
}

func typedArrayFilter(a *Agent, c Call, o Value, length int) Value {
	v, err := beginVisit(a, c, o)
	defer a.Drop(v)
	if err.Thrown() {
		return err
	}
	v[visitOutput] = a.NewArray(0)
	kept := v.each(a, typedArrays, length, func(_ int, result Value) Value {
		if a.ToBoolean(result) {
			a.Push(v[visitOutput], v[visitItem])
		}
		return value.Undefined
	})
	if kept.Thrown() {
		return kept
	}
	return assignAll(a, typedArraySpeciesCreate(a, v[visitObject], "filter", a.ArrayLength(kept)), 0, kept, a.ArrayLength(kept))
}
