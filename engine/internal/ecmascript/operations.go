package ecmascript

import (
	"slices"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 7.3, operations on objects.

// Get returns a property of any value.
func (a *Agent) Get(v, key Value) Value {
	switch {
	case v.IsObject():
		return a.GetWithReceiver(v, key, v)
	case v.IsNullish():
		return a.TypeError("Cannot read properties of %s (reading '%s')", a.Describe(v), a.Describe(key))
	case v.IsString() && key == heap.KeyLength:
		return value.Int(a.StringLength(v))
	case v.IsString() && a.isStringIndex(v, key):
		return a.Char(a.CharCodeAt(v, key.Int()))
	case v.Thrown():
		return v
	}
	return a.GetWithReceiver(a.firstInChain(v), key, v)
}

// GetCached is [Agent.Get] for a key that the specification names, which built-ins read again and again.
func (a *Agent) GetCached(v, key Value) Value {
	if a.PeekCached != nil && v.IsObject() {
		if content := a.PeekCached(v, key); content != value.Hole {
			return content
		}
	}
	return a.Get(v, key)
}

// GetIndex is [Agent.Get] for an integer.
func (a *Agent) GetIndex(v Value, i int) Value { return a.Get(v, a.IndexKey(i)) }

// Set assigns to a property of any value, as strict code does.
func (a *Agent) Set(o, key, v Value) Value {
	if o.IsNullish() {
		return a.TypeError("Cannot set properties of %s (setting '%s')", a.Describe(o), a.Describe(key))
	}
	done := a.SetWithReceiver(o, key, v, o)
	if done == value.False {
		return a.SetFailure(o, key)
	}
	return thrownOr(done, value.Undefined)
}

// SetIndex is [Agent.Set] for an integer.
func (a *Agent) SetIndex(o Value, i int, v Value) Value { return a.Set(o, a.IndexKey(i), v) }

// CreateDataProperty tries to define an own property as assignment would, but passes setters by.
func (a *Agent) CreateDataProperty(o, key, v Value) Value {
	if key.IsInt() && a.IsPlainArray(o) && a.IsNear(o, key.Int()) {
		a.SetElement(o, key.Int(), v)
		return value.True
	}
	if o.Tag() == value.TagObject && a.Objects[o.Index()].Flags&(heap.Exotic|heap.NotExtensible) == 0 {
		if _, found := a.Find(o, key); !found {
			a.AddProperty(o, key, v, heap.Plain)
			return value.True
		}
	}
	return a.DefineOwnProperty(o, key, Data(v, heap.Plain))
}

// CreateDataPropertyOrThrow is [Agent.CreateDataProperty] that throws if o refuses.
func (a *Agent) CreateDataPropertyOrThrow(o, key, v Value) Value {
	return a.requireDefined(o, key, a.CreateDataProperty(o, key, v))
}

// DefinePropertyOrThrow is [Agent.DefineOwnProperty] that throws if o refuses.
func (a *Agent) DefinePropertyOrThrow(o, key Value, d Descriptor) Value {
	return a.requireDefined(o, key, a.DefineOwnProperty(o, key, d))
}

func (a *Agent) requireDefined(o, key, done Value) Value {
	if done == value.False {
		return a.defineFailure(o, key)
	}
	return thrownOr(done, value.Undefined)
}

// DeletePropertyOrThrow is [Agent.Delete] that throws if o refuses.
func (a *Agent) DeletePropertyOrThrow(o, key Value) Value {
	switch done := a.Delete(o, key); {
	case done != value.False:
		return thrownOr(done, value.Undefined)
	case a.ClassOf(o) == heap.ClassProxy:
		return a.TypeError("'deleteProperty' on proxy: trap returned falsish for property '%s'", a.Describe(key))
	}
	return a.TypeError("Cannot delete property '%s' of %s", a.Describe(key), a.Describe(o))
}

// GetMethod returns a property that is a function, or undefined if it is undefined or null.
func (a *Agent) GetMethod(v, key Value) Value {
	switch method := a.GetCached(v, key); {
	case method.IsNullish():
		return value.Undefined
	case method.Thrown(), a.IsCallable(method):
		return method
	default:
		return a.TypeError("%s is not a function", a.DescribeTyped(method))
	}
}

// SetIntegrityLevel seals or freezes o.
func (a *Agent) SetIntegrityLevel(o Value, frozen bool) Value {
	if done := a.PreventExtensions(o); done != value.True {
		return done
	}
	if o.IsArray() { // the whole block changes at once, and the backing object has the rest
		a.Arrays[o.Index()].Flags |= heap.Sealed
		if frozen {
			a.Arrays[o.Index()].Flags |= heap.Frozen | heap.FixedLength
		}
		o = a.Backing(o)
	}
	if a.isOrdinary(o) {
		if frozen {
			a.ClearFlags(o, heap.Configurable|heap.Writable)
		} else {
			a.ClearFlags(o, heap.Configurable)
		}
		return value.True
	}
	keys, err := a.OwnKeys(o)
	for _, key := range keys {
		change := Descriptor{Has: HasConfigurable}
		if frozen {
			d, found, err := a.GetOwnProperty(o, key)
			if err.Thrown() {
				return err
			} else if !found {
				continue
			} else if d.IsData() {
				change.Has |= HasWritable
			}
		}
		if err := a.DefinePropertyOrThrow(o, key, change); err.Thrown() {
			return err
		}
	}
	return thrownOr(err, value.True)
}

// TestIntegrityLevel tells whether o is sealed or frozen.
func (a *Agent) TestIntegrityLevel(o Value, frozen bool) Value {
	if extensible := a.IsExtensible(o); extensible != value.False {
		return thrownOr(extensible, value.False)
	}
	keys, err := a.OwnKeys(o)
	for _, key := range keys {
		if d, _, err := a.GetOwnProperty(o, key); err.Thrown() || d.Configurable() || frozen && d.Writable() {
			return thrownOr(err, value.False)
		}
	}
	return thrownOr(err, value.True)
}

// LengthOfArrayLike returns o's length property as an integer.
func (a *Agent) LengthOfArrayLike(o Value) (int, Value) {
	if o.IsArray() {
		return a.ArrayLength(o), value.Undefined
	}
	return a.ToLength(a.Get(o, heap.KeyLength))
}

// ListFromArrayLike is CreateListFromArrayLike.
func (a *Agent) ListFromArrayLike(o Value) ([]Value, Value) {
	if !o.IsObject() {
		return nil, a.TypeError("CreateListFromArrayLike called on non-object")
	}
	length, err := a.LengthOfArrayLike(o)
	if length > maxArguments {
		return nil, a.StackOverflow()
	}
	list := make([]Value, length)
	for i := range list {
		if list[i] = a.GetIndex(o, i); list[i].Thrown() {
			return nil, list[i]
		}
	}
	return list, err
}

// InstanceOf is the instanceof operator.
func (a *Agent) InstanceOf(v, target Value) Value {
	if !target.IsObject() {
		return a.TypeError("Right-hand side of 'instanceof' is not an object")
	}
	switch method := a.GetMethod(target, heap.SymbolHasInstance); {
	case method.Thrown():
		return method
	case method != value.Undefined:
		result := a.Call(method, target, v)
		return thrownOr(result, value.Bool(a.ToBoolean(result)))
	case !a.IsCallable(target):
		return a.TypeError("Right-hand side of 'instanceof' is not callable")
	}
	return a.OrdinaryHasInstance(target, v)
}

// OrdinaryHasInstance tells whether v inherits from a function's prototype property.
func (a *Agent) OrdinaryHasInstance(constructor, v Value) Value {
	if constructor.Tag() == value.TagBound {
		return a.InstanceOf(v, a.Cell(a.Bounds[constructor.Index()].Scope, boundTarget))
	}
	if !a.IsCallable(constructor) || !v.IsObject() {
		return value.False
	}
	proto := a.Get(constructor, heap.KeyPrototype)
	if proto.Thrown() {
		return proto
	}
	if !proto.IsObject() {
		return a.TypeError("Function has non-object prototype '%s' in instanceof check", a.Describe(proto))
	}
	for v = a.GetPrototypeOf(v); v.IsObject() && v != proto; v = a.GetPrototypeOf(v) {
		a.Poll() // proxies can make the chain endless
	}
	return thrownOr(v, value.Bool(v == proto))
}

// SpeciesConstructor returns the constructor for objects that are derived from o.
func (a *Agent) SpeciesConstructor(o, fallback Value) Value {
	constructor := a.GetCached(o, heap.KeyConstructor)
	if constructor.Thrown() || constructor == value.Undefined {
		return thrownOr(constructor, fallback)
	}
	if !constructor.IsObject() {
		return a.TypeError("The .constructor property is not an object")
	}
	switch species := a.getSpecies(constructor); {
	case species.IsNullish():
		return fallback
	case species.Thrown(), a.IsConstructor(species):
		return species
	}
	return a.TypeError("object.constructor[Symbol.species] is not a constructor")
}

// getSpecies reads Symbol.species, without calling a built-in constructor's own getter.
func (a *Agent) getSpecies(constructor Value) Value {
	if constructor.Tag() == value.TagNative && a.BackingOf(constructor) != value.Undefined {
		if place, ok := a.Find(a.BackingOf(constructor), heap.SymbolSpecies); ok && place.Flags&heap.Accessor != 0 {
			if getter := a.Getter(place); getter.Tag() == value.TagNative && a.NativeOf(getter).Name == speciesGetterName {
				return constructor
			}
		}
	}
	return a.Get(constructor, heap.SymbolSpecies)
}

const speciesGetterName = "get [Symbol.species]"

// IsEnumerable tells whether o has an own enumerable property.
func (a *Agent) IsEnumerable(o, key Value) Value {
	if a.isOrdinary(o) {
		p, _ := a.Find(o, key)
		return value.Bool(p.Flags&heap.Enumerable != 0)
	}
	d, _, err := a.GetOwnProperty(o, key)
	return thrownOr(err, value.Bool(d.Enumerable()))
}

// EnumerableOwnKeys returns the keys that Object.keys lists.
func (a *Agent) EnumerableOwnKeys(o Value) ([]Value, Value) {
	if o.Tag() == value.TagObject && a.Objects[o.Index()].Shape != heap.DictionaryShape {
		properties := a.Shapes[a.Objects[o.Index()].Shape].Properties
		keys := make([]Value, 0, len(properties))
		for _, p := range properties {
			if p.Flags&heap.Enumerable != 0 && !p.Key.IsSymbol() {
				keys = append(keys, p.Key)
			}
		}
		return keys, value.Undefined
	}
	keys, err := a.OwnKeys(o)
	enumerable := keys[:0]
	for _, key := range keys {
		if key.IsSymbol() {
			continue
		}
		if is := a.IsEnumerable(o, key); is.Thrown() {
			return nil, is
		} else if is == value.True {
			enumerable = append(enumerable, key)
		}
	}
	return enumerable, err
}

// CopyDataProperties copies the own enumerable properties of source, but for some keys, as spreading does.
func (a *Agent) CopyDataProperties(target, source Value, excluded []Value) Value {
	if source.IsNullish() {
		return value.Undefined
	}
	source = a.ToObject(source)
	keys, err := a.OwnKeys(source)
	for _, key := range keys {
		if slices.Contains(excluded, key) {
			continue
		}
		if is := a.IsEnumerable(source, key); is.Thrown() {
			return is
		} else if is == value.False {
			continue
		}
		v := a.getForCopy(source, key)
		if v.Thrown() {
			return v
		}
		a.CreateDataProperty(target, key, v)
	}
	return err
}

// getForCopy is Get for a value that goes straight into another object's field, which makes its own box.
func (a *Agent) getForCopy(o, key Value) Value {
	if a.isOrdinary(o) {
		if p, ok := a.Find(o, key); ok && p.Flags&heap.Accessor == 0 {
			return a.loadUncounted(p)
		}
	}
	return a.Get(o, key)
}
