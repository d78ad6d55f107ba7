package indexed

import (
	"math"
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 23.2.3: the methods that only typed arrays have, or that work on their bytes.

func installTypedArrayPrototype(a *Agent, proto ecmascript.Builder) {
	getter := func(name string, read func(v *heap.View) Value) {
		proto.Getter(name, func(a *Agent, c Call) Value {
			if !a.IsTypedArray(c.This) {
				return support.IncompatibleReceiver(a, "get TypedArray.prototype."+name, c.This)
			}
			return read(view(a, c.This))
		})
	}
	getter("buffer", func(v *heap.View) Value { return v.Buffer })
	getter("byteLength", func(v *heap.View) Value { return value.Int(v.Length * v.Type.Size()) })
	getter("length", func(v *heap.View) Value { return value.Int(v.Length) })
	getter("byteOffset", func(v *heap.View) Value {
		if v.OutOfBounds {
			return value.Zero
		}
		return value.Int(v.Offset)
	})
	proto.Accessor(heap.SymbolToStringTag, func(a *Agent, c Call) Value {
		if !a.IsTypedArray(c.This) {
			return value.Undefined
		}
		return a.Key(view(a, c.This).Type.String())
	}, nil)

	typedArrays.defineShared(proto)
	proto.Method("set", 1, typedArraySet)
	proto.Method("subarray", 2, typedArraySubarray)
	typedArrays.define(proto, "copyWithin", 2, typedArrayCopyWithin)
	typedArrays.define(proto, "fill", 1, typedArrayFill)
	typedArrays.define(proto, "filter", 1, typedArrayFilter)
	typedArrays.define(proto, "map", 1, typedArrayMap)
	typedArrays.define(proto, "reverse", 0, func(a *Agent, _ Call, o Value, _ int) Value { return reverseView(a, o) })
	typedArrays.define(proto, "toReversed", 0, func(a *Agent, _ Call, o Value, _ int) Value { return reverseView(a, cloneTypedArray(a, o)) })
	typedArrays.define(proto, "slice", 2, typedArraySlice)
	typedArrays.define(proto, "with", 2, typedArrayWith)
	typedArrays.defineSort(proto, "sort", typedArraySort)
	typedArrays.defineSort(proto, "toSorted", typedArrayToSorted)
	proto.Value("toString", a.Get(a.Intrinsic(ecmascript.ArrayPrototype), heap.KeyToString))
	support.Alias(a, proto.Object, heap.SymbolIterator, "values")
}

func typedArraySet(a *Agent, c Call) Value {
	target, source := c.This, c.Arg(0)
	if !a.IsTypedArray(target) {
		return notTypedArray(a)
	}
	offset, err := a.ToIntegerOrInfinity(c.Arg(1))
	if err.Thrown() {
		return err
	}
	if offset < 0 {
		return a.RangeError("offset is out of bounds")
	}
	room, err := validateTypedArray(a, target, "set")
	if err.Thrown() {
		return err
	}
	var length int
	if a.IsTypedArray(source) {
		length, err = validateTypedArray(a, source, "set")
	} else if source = a.ToObject(source); source.Thrown() {
		return source
	} else {
		length, err = a.LengthOfArrayLike(source)
	}
	switch {
	case err.Thrown():
	case offset+float64(length) > float64(room):
		err = a.RangeError("offset is out of bounds")
	case a.IsTypedArray(source):
		err = convertAll(a, target, int(offset), source)
	default:
		err = assignAll(a, target, int(offset), source, length)
	}
	if err.Thrown() {
		return err
	}
	return value.Undefined
}

// convertAll copies one typed array into another that has room for it at offset, and returns the target.
func convertAll(a *Agent, target Value, offset int, source Value) Value {
	to, from := view(a, target), view(a, source)
	switch {
	case to.Type.IsBigInt() != from.Type.IsBigInt():
		return a.TypeError("Cannot mix BigInt and other types, use explicit conversions")
	case to.Type == from.Type || to.Type.IsBigInt():
		copy(to.Bytes()[offset*to.Type.Size():], from.Bytes())
		return target
	case to.Buffer == from.Buffer:
		a.Silence++
		source = cloneTypedArray(a, source)
		a.Silence--
		to, from = view(a, target), view(a, source)
	}
	for i := range from.Length {
		to.Store(offset+i, from.Load(i))
	}
	return target
}

// assignAll copies the first count elements of an array-like object into a
// typed array from offset on, and returns that array. It passes on a thrown array.
func assignAll(a *Agent, target Value, offset int, source Value, count int) Value {
	if target.Thrown() {
		return target
	}
	if to := view(a, target); !to.Type.IsBigInt() && offset+count <= to.Length && isDense(a, source, count) && holdsOnlyNumbers(a, source) {
		storeNumbers(a, to, offset, a.Arrays[source.Index()].Elements, count)
		return target
	}
	for i := range count {
		if err := store(a, target, offset+i, peek(a, source, i)); err.Thrown() {
			return err
		}
	}
	return target
}

func storeNumbers(a *Agent, to *heap.View, offset int, block Value, count int) {
	if !block.IsDoubles() {
		for i, v := range a.Slice(block, count) {
			to.Store(offset+i, a.Float(v))
		}
		return
	}
	for i, f := range a.DoubleSlice(block, count) {
		if math.IsNaN(f) {
			f = math.NaN() // a hole's bits must not show
		}
		to.Store(offset+i, f)
	}
}

func typedArraySubarray(a *Agent, c Call) Value {
	o := c.This
	if !a.IsTypedArray(o) {
		return notTypedArray(a)
	}
	source := *view(a, o)
	from, to, err := support.Bounds(a, c.Arg(0), c.Arg(1), source.Length)
	if err.Thrown() {
		return err
	}
	offset, length := value.Int(source.Offset+from*source.Type.Size()), value.Int(max(0, to-from))
	follows := source.Fixed < 0 && c.Arg(1).IsUndefined()
	switch constructor := speciesOf(a, o); {
	case constructor.IsUndefined() && follows:
		return viewOfBuffer(a, source.Type, source.Buffer, offset, value.Undefined)
	case constructor.IsUndefined():
		return viewOfBuffer(a, source.Type, source.Buffer, offset, length)
	case follows:
		return constructSpecies(a, o, constructor, "subarray", source.Buffer, offset)
	default:
		return constructSpecies(a, o, constructor, "subarray", source.Buffer, offset, length)
	}
}

func typedArrayCopyWithin(a *Agent, c Call, o Value, length int) Value {
	to, from, count, err := copyWithinRange(a, c, length)
	if err.Thrown() {
		return err
	}
	if count <= 0 {
		return o
	}
	if length, err = validateTypedArray(a, o, "copyWithin"); err.Thrown() {
		return err
	}
	if count = min(count, length-from, length-to); count > 0 {
		bytes, size := view(a, o).Bytes(), view(a, o).Type.Size()
		copy(bytes[to*size:], bytes[from*size:(from+count)*size])
	}
	return o
}

func typedArrayFill(a *Agent, c Call, o Value, length int) Value {
	filler := support.ToElement(a, view(a, o).Type, c.Arg(0))
	if filler.Thrown() {
		return filler
	}
	from, to, err := support.Bounds(a, c.Arg(1), c.Arg(2), length)
	if err.Thrown() {
		return err
	}
	if length, err = validateTypedArray(a, o, "fill"); err.Thrown() {
		return err
	}
	if to = min(to, length); from >= to {
		return o
	}
	size := view(a, o).Type.Size()
	if bytes := view(a, o).Bytes()[from*size : to*size]; filler == value.Zero {
		clear(bytes)
	} else {
		a.SetIndex(o, from, filler)
		repeatFirst(bytes, size)
	}
	return o
}

func reverseView(a *Agent, o Value) Value {
	switch v := view(a, o); v.Type.Size() {
	case 1:
		slices.Reverse(v.Bytes())
	case 2:
		slices.Reverse(heap.Elements[uint16](v))
	case 4:
		slices.Reverse(heap.Elements[uint32](v))
	default:
		slices.Reverse(heap.Elements[uint64](v))
	}
	return o
}

func typedArraySlice(a *Agent, c Call, o Value, length int) Value {
	from, to, err := support.Bounds(a, c.Arg(0), c.Arg(1), length)
	if err.Thrown() {
		return err
	}
	result := typedArraySpeciesCreate(a, o, "slice", max(0, to-from))
	if result.Thrown() || from >= to {
		return result
	}
	if length, err = validateTypedArray(a, o, "slice"); err.Thrown() {
		return err
	}
	if to = min(to, length); from >= to {
		return result
	}
	source, target := view(a, o), view(a, result)
	if source.Type != target.Type {
		for i := from; i < to; i++ {
			a.SetIndex(result, i-from, peek(a, o, i))
		}
		return result
	}
	bytes := source.Bytes()[from*source.Type.Size() : to*source.Type.Size()]
	if source.Buffer != target.Buffer {
		copy(target.Bytes(), bytes)
		return result
	}
	// Within one buffer the specification copies byte by byte, upwards.
	for i := range min(len(bytes), len(target.Bytes())) {
		target.Bytes()[i] = bytes[i]
	}
	return result
}

func typedArrayWith(a *Agent, c Call, o Value, length int) Value {
	i, err := position(a, c.Arg(0), length)
	if err.Thrown() {
		return err
	}
	item := support.ToElement(a, view(a, o).Type, c.Arg(1))
	if item.Thrown() {
		return item
	}
	if i < 0 || i >= float64(view(a, o).Length) {
		return a.RangeError("Invalid typed array index")
	}
	var result Value
	if view(a, o).Length == length {
		result = cloneTypedArray(a, o)
	} else if result = assignAll(a, allocate(a, view(a, o).Type, length), 0, o, length); result.Thrown() {
		return result
	}
	a.SetIndex(result, int(i), item)
	return result
}
