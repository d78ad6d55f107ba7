package indexed

import (
	"math"
	"slices"
	"unsafe"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// sort and toSorted, of both families.

// sortStateBytes is what V8 allocates for any sort of an array: its state and its stack of runs.
const sortStateBytes = 800

// defineSort adds a method that checks its comparison function before its receiver.
func (f family) defineSort(proto ecmascript.Builder, name string, body method) {
	checked := f.native(name, body)
	proto.Method(name, 1, func(a *Agent, c Call) Value {
		if compare := c.Arg(0); !compare.IsUndefined() && !a.IsCallable(compare) {
			return a.TypeError("The comparison function must be either a function or undefined: %s", a.Describe(compare))
		}
		return checked(a, c)
	})
}

// A sorter holds a copy of the elements in rooted slots, since a comparison
// function may allocate without bound. The sort itself moves only their indexes.
type sorter struct {
	a     *Agent
	held  []Value
	order []int32
	// failed is set once the comparison function has thrown; it is not called again.
	failed bool
}

const (
	sorterTarget = iota
	sorterCompare
	sorterItems
	sorterFailure
)

// newSorter returns a sorter that will write to target. The caller must Drop its slots.
func newSorter(a *Agent, target, compare Value, items []Value) *sorter {
	s := &sorter{a: a, held: a.Hold(target, compare, a.BlockOf(items...), value.Undefined), order: make([]int32, len(items))}
	for i := range s.order {
		s.order[i] = int32(i)
	}
	return s
}

// account adds V8's working memory for this sort to a profile.
func (s *sorter) account(bytes int) {
	if bytes > 0 {
		s.a.Count(heap.KindArray, bytes, s.held[sorterItems])
	}
}

func (s *sorter) item(i int32) Value { return s.a.Cell(s.held[sorterItems], int(i)) }

func (s *sorter) compare(x, y int32) float64 {
	if s.failed {
		return 0
	}
	if s.held[sorterCompare].Tag() != value.TagClosure {
		s.a.Poll() // a built-in has no safepoints
	}
	result := s.a.CallMoving(s.held[sorterCompare], value.Undefined, s.item(x), s.item(y))
	if result.IsNumber() {
		return s.a.Float(result)
	}
	if !result.Thrown() {
		var sign float64
		if sign, result = s.a.ToNumber(result); !result.Thrown() {
			return sign
		}
	}
	s.fail(result)
	return 0
}

func (s *sorter) fail(err Value) {
	s.failed, s.held[sorterFailure] = true, err.Caught()
}

// sortAsStrings converts each item once, where the specification would for each comparison.
func (s *sorter) sortAsStrings() {
	s.a.Demand(int(unsafe.Sizeof(value.Text{})) * len(s.order))
	texts := make([]value.Text, len(s.order))
	for i := range texts {
		var err Value
		if texts[i], err = s.a.ToText(s.item(int32(i))); err.Thrown() {
			s.fail(err)
			return
		}
	}
	s.account(sortLikeV8(s.order, func(x, y int32) bool {
		s.a.Poll()
		return texts[x].Compare(texts[y]) < 0
	}))
}

// writeBack stores the items in their order, and returns the target.
func (s *sorter) writeBack(put func(a *Agent, o Value, i int, v Value) Value) Value {
	if s.failed {
		return value.Throw(s.held[sorterFailure])
	}
	for i, from := range s.order {
		if err := put(s.a, s.held[sorterTarget], i, s.item(from)); err.Thrown() {
			return err
		}
	}
	return s.held[sorterTarget]
}

func arraySort(a *Agent, c Call, o Value, length int) Value {
	if length < 2 {
		return o
	}
	return sortInto(a, o, store, o, length, element, c.Arg(0))
}

func arrayToSorted(a *Agent, c Call, o Value, length int) Value {
	result := newDense(a, length)
	if result.Thrown() {
		return result
	}
	return sortInto(a, result, create, o, length, get, c.Arg(0))
}

// sortInto puts source's elements in target: in order, then the undefined ones, then the holes.
func sortInto(a *Agent, target Value, put func(a *Agent, o Value, i int, v Value) Value, source Value, length int, read func(a *Agent, o Value, i int) Value, compare Value) Value {
	items := make([]Value, 0, min(length, 1<<16))
	present := 0
	for i := range length {
		switch item := read(a, source, i); {
		case item.Thrown():
			return item
		case item == value.Hole:
			continue
		case len(items) == maxDenseCopy:
			return a.RangeError("Invalid array length")
		case !item.IsUndefined():
			if len(items) == cap(items) {
				a.Demand(support.ListBytes(2 * len(items)))
			}
			items = append(items, item)
		}
		present++
	}
	s := newSorter(a, target, compare, items)
	defer a.Drop(s.held)
	s.account(sortStateBytes)
	s.account(support.ListBytes(len(items)))
	if !compare.IsUndefined() {
		s.account(sortLikeV8(s.order, func(x, y int32) bool { return s.compare(x, y) < 0 }))
	} else if len(items) > 1 {
		s.sortAsStrings()
	}
	if target = s.writeBack(put); target.Thrown() {
		return target
	}
	for i := len(items); i < length; i++ {
		filler := value.Undefined
		if i >= present {
			a.Poll()
			filler = value.Hole
		}
		if err := put(a, target, i, filler); err.Thrown() {
			return err
		}
	}
	return target
}

func typedArrayToSorted(a *Agent, c Call, o Value, length int) Value {
	return typedArraySort(a, c, cloneTypedArray(a, o), length)
}

func typedArraySort(a *Agent, c Call, o Value, length int) Value {
	if c.Arg(0).IsUndefined() || length < 2 {
		sortNumerically(view(a, o))
		return o
	}
	if length > maxDenseCopy {
		return a.TypeError("Custom comparefn not supported for huge TypedArrays")
	}
	a.Demand(support.ListBytes(length))
	items := make([]Value, length)
	for i := range items {
		items[i] = get(a, o, i)
	}
	s := newSorter(a, o, c.Arg(0), items)
	defer a.Drop(s.held)
	s.account(support.ListBytes(length))
	s.account(support.ListBytes(length))
	mergeSortLikeV8(slices.Clone(s.order), s.order, func(x, y int32) bool { return s.compare(x, y) > 0 })
	return s.writeBack(store)
}

func sortNumerically(v *heap.View) {
	switch v.Type {
	case heap.Int8:
		slices.Sort(heap.Elements[int8](v))
	case heap.Int16:
		slices.Sort(heap.Elements[int16](v))
	case heap.Uint16:
		slices.Sort(heap.Elements[uint16](v))
	case heap.Int32:
		slices.Sort(heap.Elements[int32](v))
	case heap.Uint32:
		slices.Sort(heap.Elements[uint32](v))
	case heap.BigInt64:
		slices.Sort(heap.Elements[int64](v))
	case heap.BigUint64:
		slices.Sort(heap.Elements[uint64](v))
	case heap.Float16:
		sortFloatBits(heap.Elements[int16](v), math.MaxInt16, 0x7C00)
	case heap.Float32:
		sortFloatBits(heap.Elements[int32](v), math.MaxInt32, 0x7F80_0000)
	case heap.Float64:
		sortFloatBits(heap.Elements[int64](v), math.MaxInt64, 0x7FF0<<48)
	default:
		slices.Sort(v.Bytes())
	}
}

// sortFloatBits sorts floats as the integers that their bits make, which puts
// -0 before 0 and NaN last once negative numbers count downwards and NaN has no sign.
func sortFloatBits[T int16 | int32 | int64](floats []T, magnitude, infinity T) {
	flipNegatives := func() {
		for i, bits := range floats {
			if bits < 0 {
				floats[i] ^= magnitude
			}
		}
	}
	for i, bits := range floats {
		if bits&magnitude > infinity {
			floats[i] &= magnitude
		}
	}
	flipNegatives()
	slices.Sort(floats)
	flipNegatives()
}
