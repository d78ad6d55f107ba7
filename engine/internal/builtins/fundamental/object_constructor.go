package fundamental

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 20.1.1 and 20.1.2: the Object constructor and its properties.

func installObject(a *Agent) {
	constructor, proto := a.DefineClass("Object", 1, constructObject, ecmascript.ObjectConstructor, ecmascript.ObjectPrototype)
	constructor.Method("assign", 2, objectAssign)
	constructor.Method("getOwnPropertyDescriptor", 2, objectGetOwnPropertyDescriptor)
	constructor.Method("getOwnPropertyDescriptors", 1, objectGetOwnPropertyDescriptors)
	constructor.Method("getOwnPropertyNames", 1, objectOwnKeys(false))
	constructor.Method("getOwnPropertySymbols", 1, objectOwnKeys(true))
	constructor.Method("hasOwn", 2, objectHasOwn)
	constructor.Method("is", 2, objectIs)
	constructor.Method("preventExtensions", 1, objectPreventExtensions)
	constructor.Method("seal", 1, objectSetIntegrity(false))
	constructor.Method("create", 2, objectCreate)
	constructor.Method("defineProperties", 2, objectDefineProperties)
	constructor.Method("defineProperty", 3, objectDefineProperty)
	constructor.Method("freeze", 1, objectSetIntegrity(true))
	constructor.Method("getPrototypeOf", 1, objectGetPrototypeOf)
	constructor.Method("setPrototypeOf", 2, objectSetPrototypeOf)
	constructor.Method("isExtensible", 1, objectIsExtensible)
	constructor.Method("isFrozen", 1, objectTestIntegrity(true))
	constructor.Method("isSealed", 1, objectTestIntegrity(false))
	constructor.Method("keys", 1, objectKeys)
	constructor.Method("entries", 1, objectValues(true))
	constructor.Method("fromEntries", 1, objectFromEntries)
	constructor.Method("values", 1, objectValues(false))
	constructor.Method("groupBy", 2, objectGroupBy)
	installObjectPrototype(a, proto)
}

func constructObject(a *Agent, c Call) Value {
	if !c.NewTarget.IsUndefined() && c.NewTarget != c.Callee {
		proto := a.PrototypeFromConstructor(c.NewTarget, ecmascript.ObjectPrototype)
		if proto.Thrown() {
			return proto
		}
		return a.ObjectCreate(proto)
	}
	if c.Arg(0).IsNullish() {
		return a.NewPlainObject()
	}
	return a.ToObject(c.Arg(0))
}

func objectAssign(a *Agent, c Call) Value {
	target := a.ToObject(c.Arg(0))
	if target.Thrown() {
		return target
	}
	for _, source := range c.Rest(1) {
		if source.IsNullish() {
			continue
		}
		err := support.ForEachEnumerable(a, a.ToObject(source), true, func(key, item Value) Value {
			return a.Set(target, key, item)
		})
		if err.Thrown() {
			return err
		}
	}
	return target
}

// objectAndKey converts the two arguments of getOwnPropertyDescriptor and hasOwn.
func objectAndKey(a *Agent, c Call) (o, key Value) {
	if o = a.ToObject(c.Arg(0)); o.Thrown() {
		return o, o
	}
	return o, a.ToPropertyKey(c.Arg(1))
}

func objectGetOwnPropertyDescriptor(a *Agent, c Call) Value {
	o, key := objectAndKey(a, c)
	if key.Thrown() {
		return key
	}
	return support.GetOwnPropertyDescriptor(a, o, key)
}

func objectGetOwnPropertyDescriptors(a *Agent, c Call) Value {
	o := a.ToObject(c.Arg(0))
	if o.Thrown() {
		return o
	}
	keys, err := a.OwnKeys(o)
	if err.Thrown() {
		return err
	}
	a.CountKeySet(len(keys), false)
	descriptors := a.NewPlainObject()
	for _, key := range keys {
		descriptor := support.DescriptorObject(a, o, key)
		if descriptor.Thrown() {
			return descriptor
		}
		if !descriptor.IsUndefined() {
			a.CreateDataProperty(descriptors, key, descriptor)
		}
	}
	return descriptors
}

func objectOwnKeys(symbols bool) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		o := a.ToObject(c.Arg(0))
		if o.Thrown() {
			return o
		}
		keys, err := a.OwnKeys(o)
		if err.Thrown() {
			return err
		}
		return support.KeysToArray(a, slices.DeleteFunc(keys, func(key Value) bool { return key.IsSymbol() != symbols }))
	}
}

func objectHasOwn(a *Agent, c Call) Value {
	o, key := objectAndKey(a, c)
	if key.Thrown() {
		return key
	}
	return a.HasOwnProperty(o, key)
}

func objectIs(a *Agent, c Call) Value {
	return value.Bool(a.SameValue(c.Arg(0), c.Arg(1)))
}

func objectPreventExtensions(a *Agent, c Call) Value {
	o := c.Arg(0)
	if !o.IsObject() {
		return o
	}
	switch done := a.PreventExtensions(o); {
	case done.Thrown():
		return done
	case done == value.False:
		return a.TypeError("Cannot prevent extensions")
	}
	return o
}

func objectSetIntegrity(frozen bool) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		o := c.Arg(0)
		if !o.IsObject() {
			return o
		}
		if frozen && a.IsTypedArray(o) && a.Views[o.Index()].Length > 0 {
			a.PreventExtensions(o)
			return a.TypeError("Cannot freeze array buffer views with elements")
		}
		switch done := a.SetIntegrityLevel(o, frozen); {
		case done.Thrown():
			return done
		case done == value.False && frozen:
			return a.TypeError("Cannot freeze")
		case done == value.False:
			return a.TypeError("Cannot seal")
		}
		return o
	}
}

func objectTestIntegrity(frozen bool) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		if !c.Arg(0).IsObject() {
			return value.True
		}
		return a.TestIntegrityLevel(c.Arg(0), frozen)
	}
}

// dictionaryBytes is how much more than an ordinary object V8 allocates for one with no prototype.
const dictionaryBytes = 128

func objectCreate(a *Agent, c Call) Value {
	if err := support.RequirePrototype(a, c.Arg(0)); err.Thrown() {
		return err
	}
	o := a.ObjectCreate(c.Arg(0))
	if c.Arg(0) == value.Null {
		a.Count(heap.KindProperties, dictionaryBytes, o)
	}
	if c.Arg(1).IsUndefined() {
		return o
	}
	return defineProperties(a, o, c.Arg(1))
}

func objectDefineProperties(a *Agent, c Call) Value {
	if !c.Arg(0).IsObject() {
		return a.TypeError("Object.defineProperties called on non-object")
	}
	return defineProperties(a, c.Arg(0), c.Arg(1))
}

func defineProperties(a *Agent, o, properties Value) Value {
	if properties = a.ToObject(properties); properties.Thrown() {
		return properties
	}
	var keys []Value
	var descriptors []ecmascript.Descriptor
	err := support.ForEachEnumerable(a, properties, true, func(key, item Value) Value {
		descriptor, err := a.ToPropertyDescriptor(item)
		keys, descriptors = append(keys, key), append(descriptors, descriptor)
		return err
	})
	if err.Thrown() {
		return err
	}
	for i, key := range keys {
		if err := a.DefinePropertyOrThrow(o, key, descriptors[i]); err.Thrown() {
			return err
		}
	}
	return o
}

func objectDefineProperty(a *Agent, c Call) Value {
	o := c.Arg(0)
	if !o.IsObject() {
		return a.TypeError("Object.defineProperty called on non-object")
	}
	key := a.ToPropertyKey(c.Arg(1))
	if key.Thrown() {
		return key
	}
	descriptor, err := a.ToPropertyDescriptor(c.Arg(2))
	if err.Thrown() {
		return err
	}
	if err := a.DefinePropertyOrThrow(o, key, descriptor); err.Thrown() {
		return err
	}
	return o
}

func objectGetPrototypeOf(a *Agent, c Call) Value {
	return prototypeOf(a, c.Arg(0))
}

func prototypeOf(a *Agent, v Value) Value {
	o := a.ToObject(v)
	if o.Thrown() {
		return o
	}
	return a.GetPrototypeOf(o)
}

func objectSetPrototypeOf(a *Agent, c Call) Value {
	o, proto := c.Arg(0), c.Arg(1)
	if err := a.RequireObjectCoercible(o, "Object.setPrototypeOf"); err.Thrown() {
		return err
	}
	if err := support.RequirePrototype(a, proto); err.Thrown() {
		return err
	}
	if err := setPrototypeOrThrow(a, o, proto); err.Thrown() {
		return err
	}
	return o
}

// setPrototypeOrThrow does nothing to a primitive, and says why an object refuses.
func setPrototypeOrThrow(a *Agent, o, proto Value) Value {
	if !o.IsObject() {
		return value.Undefined
	}
	switch done := a.SetPrototypeOf(o, proto); {
	case done.Thrown():
		return done
	case done == value.True:
		return value.Undefined
	case a.ClassOf(o) == heap.ClassProxy:
		return a.TypeError("'setPrototypeOf' on proxy: trap returned falsish for property 'undefined'")
	case a.IsExtensible(o) == value.False:
		return a.TypeError("%s is not extensible", a.Describe(o))
	case o == a.Intrinsic(ecmascript.ObjectPrototype):
		return a.TypeError("Immutable prototype object 'Object.prototype' cannot have their prototype set")
	}
	return a.TypeError("Cyclic __proto__ value")
}

func objectIsExtensible(a *Agent, c Call) Value {
	if !c.Arg(0).IsObject() {
		return value.False
	}
	return a.IsExtensible(c.Arg(0))
}

func objectKeys(a *Agent, c Call) Value {
	o := a.ToObject(c.Arg(0))
	if o.Thrown() {
		return o
	}
	keys, err := a.EnumerableOwnKeys(o)
	if err.Thrown() {
		return err
	}
	return support.KeysToArray(a, keys)
}

func objectValues(withKeys bool) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		o := a.ToObject(c.Arg(0))
		if o.Thrown() {
			return o
		}
		var items []Value
		err := support.ForEachEnumerable(a, o, false, func(key, item Value) Value {
			if withKeys {
				item = a.ArrayOf(a.KeyToValue(key), item)
			}
			items = append(items, item)
			return value.Undefined
		})
		if err.Thrown() {
			return err
		}
		return a.ArrayOf(items...)
	}
}

func objectFromEntries(a *Agent, c Call) Value {
	if c.Arg(0).IsNullish() {
		return a.TypeError("undefined is not iterable")
	}
	o := a.NewPlainObject()
	err := support.ForEachEntry(a, c.Arg(0), func(key, item Value) Value {
		if key = a.ToPropertyKey(key); key.Thrown() {
			return key
		}
		return a.CreateDataProperty(o, key, item)
	})
	if err.Thrown() {
		return err
	}
	return o
}

func objectGroupBy(a *Agent, c Call) Value {
	groups := a.ObjectCreate(value.Null)
	err := support.GroupBy(a, c, "Object.groupBy", func(key, item Value) Value {
		if key = a.ToPropertyKey(key); key.Thrown() {
			return key
		}
		group := a.Get(groups, key)
		if group.IsUndefined() {
			return a.CreateDataProperty(groups, key, a.ArrayOf(item))
		}
		a.Push(group, item)
		return value.Undefined
	})
	if err.Thrown() {
		return err
	}
	return groups
}
