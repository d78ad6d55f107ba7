package indexed

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 23.2.1, 23.2.2 and 23.2.4 to 23.2.7: the typed array constructors.

func installTypedArrays(a *Agent) {
	base := a.Build(a.NewConstructor("TypedArray", 0, func(a *Agent, _ Call) Value {
		return a.TypeError("Abstract class TypedArray not directly constructable")
	}))
	baseProto := a.Build(a.Intrinsic(ecmascript.TypedArrayPrototype))
	base.Constant("prototype", baseProto.Object)
	baseProto.Value("constructor", base.Object)
	base.Method("of", 0, typedArrayOf)
	base.Method("from", 1, typedArrayFrom)
	base.Species()
	installTypedArrayPrototype(a, baseProto)

	for t := range heap.DataView {
		construct := func(a *Agent, c Call) Value { return constructTypedArray(a, c, t) }
		constructor, proto := a.DefineClass(t.String(), 3, construct, ecmascript.ViewConstructors[t], ecmascript.ViewPrototypes[t])
		a.SetPrototypeOf(constructor.Object, base.Object)
		a.SetPrototypeOf(proto.Object, baseProto.Object)
		constructor.Constant("BYTES_PER_ELEMENT", value.Int(t.Size()))
		proto.Constant("BYTES_PER_ELEMENT", value.Int(t.Size()))
		if t == heap.Uint8 {
			installEncodings(constructor, proto)
		}
	}
}

// view returns a view's record, which is valid until the next allocation or call.
func view(a *Agent, o Value) *heap.View { return &a.Views[o.Index()] }

// validateTypedArray returns the length of a typed array whose elements can be reached, or throws.
func validateTypedArray(a *Agent, v Value, method string) (int, Value) {
	if !a.IsTypedArray(v) {
		return 0, notTypedArray(a)
	}
	if view(a, v).OutOfBounds {
		if method != "Construct" {
			method = "%TypedArray%.prototype." + method
		}
		return 0, a.TypeError("Cannot perform %s on a detached or out-of-bounds ArrayBuffer", method)
	}
	return view(a, v).Length, value.Undefined
}

func notTypedArray(a *Agent) Value {
	return a.TypeError("this is not a typed array.")
}

// allocate returns a typed array of zeros, or throws if it cannot fit in the heap.
func allocate(a *Agent, t heap.ElementType, length int) Value {
	if !a.Fits(length * t.Size()) {
		return a.RangeError("Array buffer allocation failed")
	}
	array := a.NewTypedArray(t, length)
	a.AdoptRealm(view(a, array).Buffer)
	return a.AdoptRealm(array)
}

func cloneTypedArray(a *Agent, o Value) Value {
	clone := allocate(a, view(a, o).Type, view(a, o).Length)
	copy(view(a, clone).Bytes(), view(a, o).Bytes())
	return clone
}

func constructTypedArray(a *Agent, c Call, t heap.ElementType) Value {
	if err := support.RequireNew(a, c, t.String()); err.Thrown() {
		return err
	}
	first, length := c.Arg(0), 0
	if !first.IsObject() {
		var err Value
		if length, err = a.ToIndex(first, "Invalid typed array length: %s"); err.Thrown() {
			return err
		}
	}
	proto := a.Intrinsic(ecmascript.ViewPrototypes[t])
	if c.NewTarget != c.Callee {
		if proto = a.PrototypeFromConstructor(c.NewTarget, ecmascript.ViewPrototypes[t]); proto.Thrown() {
			return proto
		}
	}
	var array Value
	switch {
	case !first.IsObject():
		array = allocate(a, t, length)
	case first.Tag() == value.TagBuffer:
		array = viewOfBuffer(a, t, first, c.Arg(1), c.Arg(2))
	case a.IsTypedArray(first):
		if length, array = validateTypedArray(a, first, "Construct"); array.Thrown() {
			return array
		}
		if array = allocate(a, t, length); !array.Thrown() {
			array = convertAll(a, array, 0, first)
		}
	default:
		source, length, err := listOf(a, first, a.GetMethod(first, heap.SymbolIterator), false)
		if err.Thrown() {
			return err
		}
		array = assignAll(a, allocate(a, t, length), 0, source, length)
	}
	if array.Thrown() {
		return array
	}
	return a.WithPrototype(array, proto)
}

// arrayBytes is the size of V8's JSArray.
const arrayBytes = 32

// listOf returns an array-like object of what source holds, and its length.
// iterate is source's iterator method, Undefined, or the failure to get it.
// An array of numbers stands for itself, unless a script may run and change it.
func listOf(a *Agent, source, iterate Value, scriptMayRun bool) (list Value, length int, err Value) {
	switch {
	case iterate.Thrown():
		return source, 0, iterate
	case iterate.IsUndefined():
		source = a.ToObject(source)
		length, err = a.LengthOfArrayLike(source)
		return source, length, err
	case !scriptMayRun && holdsOnlyNumbers(a, source) && iteratesByIndex(a, iterate):
		a.Count(heap.KindArray, arrayBytes+support.ListBytes(a.ArrayLength(source)), source) // V8 does copy it
		return source, a.ArrayLength(source), value.Undefined
	}
	items, err := a.GetIteratorFromMethod(source, iterate)
	if err.Thrown() {
		return source, 0, err
	}
	for list = a.NewArray(0); ; {
		switch item := a.IteratorStep(&items); {
		case item.Thrown():
			return source, 0, item
		case item == value.Hole:
			return list, a.ArrayLength(list), value.Undefined
		default:
			a.Push(list, item)
		}
	}
}

func holdsOnlyNumbers(a *Agent, v Value) bool {
	if !a.IsDenseArray(v) {
		return false
	}
	block := a.Arrays[v.Index()].Elements
	return block.IsDoubles() || !slices.ContainsFunc(a.Slice(block, a.ArrayLength(v)), func(item Value) bool { return !item.IsNumber() })
}

func viewOfBuffer(a *Agent, t heap.ElementType, buffer, byteOffset, length Value) Value {
	offset, err := a.ToIndex(byteOffset, "Start offset %s is outside the bounds of the buffer")
	if err.Thrown() {
		return err
	}
	if offset%t.Size() != 0 {
		return a.RangeError("start offset of %s should be a multiple of %d", t, t.Size())
	}
	fixed := -1
	if !length.IsUndefined() {
		if fixed, err = a.ToIndex(length, "Invalid typed array length: %s"); err.Thrown() {
			return err
		}
	}
	record := &a.Buffers[buffer.Index()]
	available := len(record.Data) - offset
	switch {
	case record.Detached:
		return a.TypeError("Cannot perform Construct on a detached ArrayBuffer")
	case fixed >= 0 && fixed*t.Size() > available:
		return a.RangeError("Invalid typed array length: %d", fixed)
	case fixed < 0 && record.Max < 0 && len(record.Data)%t.Size() != 0:
		return a.RangeError("byte length of %s should be a multiple of %d", t, t.Size())
	case available < 0:
		return a.RangeError("Start offset %d is outside the bounds of the buffer", offset)
	case fixed < 0 && record.Max < 0:
		fixed = available / t.Size()
	}
	return a.AdoptRealm(a.NewView(t, buffer, offset, fixed))
}

// typedArrayCreate constructs a typed array, which must be long enough if args is just a length.
func typedArrayCreate(a *Agent, constructor Value, method string, args ...Value) Value {
	array := a.Construct(constructor, constructor, args...)
	if array.Thrown() {
		return array
	}
	length, err := validateTypedArray(a, array, method)
	if err.Thrown() {
		return err
	}
	if len(args) == 1 && length < args[0].Int() {
		return a.TypeError("Derived TypedArray constructor created an array which was too small")
	}
	return array
}

// speciesOf returns the constructor of the arrays derived from o, or Undefined for the built-in one of its type.
func speciesOf(a *Agent, o Value) Value {
	builtIn := a.Intrinsic(ecmascript.ViewConstructors[view(a, o).Type])
	if constructor := a.SpeciesConstructor(o, builtIn); constructor != builtIn {
		return constructor
	}
	return value.Undefined
}

// constructSpecies makes an array derived from o with a constructor of the script's.
func constructSpecies(a *Agent, o, constructor Value, method string, args ...Value) Value {
	if constructor.Thrown() {
		return constructor
	}
	array := typedArrayCreate(a, constructor, method, args...)
	if !array.Thrown() && view(a, array).Type.IsBigInt() != view(a, o).Type.IsBigInt() {
		return a.TypeError("Content type mismatch")
	}
	return array
}

func typedArraySpeciesCreate(a *Agent, o Value, method string, length int) Value {
	if constructor := speciesOf(a, o); !constructor.IsUndefined() {
		return constructSpecies(a, o, constructor, method, value.Int(length))
	}
	return allocate(a, view(a, o).Type, length)
}

func typedArrayOf(a *Agent, c Call) Value {
	if !a.IsConstructor(c.This) {
		return a.TypeError("%s is not a constructor", a.Describe(c.This))
	}
	array := typedArrayCreate(a, c.This, "of", value.Int(len(c.Args)))
	if array.Thrown() {
		return array
	}
	for i, item := range c.Args {
		if err := a.SetIndex(array, i, item); err.Thrown() {
			return err
		}
	}
	return array
}

func typedArrayFrom(a *Agent, c Call) Value {
	if !a.IsConstructor(c.This) {
		return a.TypeError("%s is not a constructor", a.Describe(c.This))
	}
	mapped := !c.Arg(1).IsUndefined()
	source, length, err := listOf(a, c.Arg(0), iteratorMethod(a, c, heap.SymbolIterator), mapped || c.This.Tag() != value.TagNative)
	if err.Thrown() {
		return err
	}
	array := typedArrayCreate(a, c.This, "from", value.Int(length))
	if !mapped {
		return assignAll(a, array, 0, source, length)
	}
	return mapInto(a, c, array, source, length, store, func(array Value) Value { return array })
}
