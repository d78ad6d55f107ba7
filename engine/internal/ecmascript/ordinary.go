package ecmascript

import (
	"slices"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 10.1, the internal methods of ordinary objects. An array, a function, a buffer or
// a view takes part through its backing object, and does without one for as long as it can.

// Backing returns the ordinary object that holds o's prototype and named properties, making it if need be.
func (a *Agent) Backing(o Value) Value {
	if backing := a.BackingOf(o); backing != value.Undefined {
		return backing
	}
	return a.createBacking(o, a.realms[0])
}

func (a *Agent) createBacking(o Value, realm *Realm) Value {
	proto := a.IntrinsicOf(realm, a.usualPrototype(o))
	if !o.IsFunction() {
		return a.NewBacking(o, proto, 0)
	}
	var info FunctionInfo
	if o.Tag() == value.TagClosure {
		info = a.ClosureInfo(o)
	} else {
		info = FunctionInfo{Name: a.Intern(value.TextOf(a.NativeOf(o).Name)), Length: a.NativeOf(o).Length}
	}
	a.Silence++
	backing := a.NewBacking(o, proto, 3)
	a.AddProperty(backing, heap.KeyLength, value.Int(info.Length), heap.Configurable)
	a.AddProperty(backing, heap.KeyName, info.Name, heap.Configurable)
	if o.Tag() == value.TagClosure && a.InitClosure != nil {
		a.InitClosure(o, backing)
	}
	a.Silence--
	return backing
}

// usualPrototype returns what o inherits from while it has no backing object.
func (a *Agent) usualPrototype(o Value) Intrinsic {
	switch o.Tag() {
	case value.TagArray:
		return ArrayPrototype
	case value.TagView:
		return ViewPrototypes[a.Views[o.Index()].Type]
	case value.TagBuffer:
		if a.Buffers[o.Index()].Shared {
			return SharedArrayBufferPrototype
		}
		return ArrayBufferPrototype
	}
	return FunctionPrototype
}

// holder returns the ordinary object with o's named properties, or undefined if it has none.
func (a *Agent) holder(o Value) Value {
	if o.IsFunction() {
		return a.Backing(o)
	}
	return a.BackingOf(o)
}

// findNamed locates an own property that is not an element or an array's length.
func (a *Agent) findNamed(o, key Value) (heap.Place, bool) {
	if o = a.holder(o); o == value.Undefined {
		return heap.Place{}, false
	}
	return a.Find(o, key)
}

func (a *Agent) prototypeOf(o Value) Value {
	if holder := a.holder(o); holder != value.Undefined {
		return a.Objects[holder.Index()].Proto
	}
	return a.IntrinsicOf(a.realms[0], a.usualPrototype(o))
}

func (a *Agent) isExtensible(o Value) bool {
	backing := a.BackingOf(o)
	return backing == value.Undefined || a.Objects[backing.Index()].Flags&heap.NotExtensible == 0
}

// OrdinaryGetPrototypeOf is 10.1.1.1.
func (a *Agent) OrdinaryGetPrototypeOf(o Value) Value { return a.prototypeOf(o) }

// OrdinarySetPrototypeOf is 10.1.2.1.
func (a *Agent) OrdinarySetPrototypeOf(o, proto Value) Value {
	if proto == a.prototypeOf(o) {
		return value.True
	}
	backing := a.Backing(o)
	if a.Objects[backing.Index()].Flags&(heap.NotExtensible|heap.FixedPrototype) != 0 {
		return value.False
	}
	for p := proto; p != value.Null && a.ClassOf(p) != heap.ClassProxy; p = a.prototypeOf(p) {
		if p == o {
			return value.False
		}
	}
	a.SetProto(backing, proto)
	return value.True
}

// OrdinaryIsExtensible is 10.1.3.1.
func (a *Agent) OrdinaryIsExtensible(o Value) Value { return value.Bool(a.isExtensible(o)) }

// OrdinaryPreventExtensions is 10.1.4.1.
func (a *Agent) OrdinaryPreventExtensions(o Value) Value {
	backing := a.Backing(o)
	a.Objects[backing.Index()].Flags |= heap.NotExtensible
	return value.True
}

// OrdinaryGetOwnProperty is 10.1.5.1. It never throws.
func (a *Agent) OrdinaryGetOwnProperty(o, key Value) (d Descriptor, found bool, err Value) {
	p, found := a.findNamed(o, key)
	switch {
	case !found:
	case p.Flags&heap.Accessor != 0:
		d = Accessor(a.Getter(p), a.Setter(p), p.Flags)
	default:
		d = Data(a.loadUncounted(p), p.Flags)
	}
	return d, found, value.Undefined
}

// loadUncounted reads a property for a descriptor, which usually serves only to look at attributes.
func (a *Agent) loadUncounted(p heap.Place) Value {
	a.Silence++
	v := a.Load(p)
	a.Silence--
	return v
}

// Getter returns the getter of the accessor property at p.
func (a *Agent) Getter(p heap.Place) Value { return a.Cell(a.Cell(p.Block, p.Slot), 0) }

// Setter returns the setter of the accessor property at p.
func (a *Agent) Setter(p heap.Place) Value { return a.Cell(a.Cell(p.Block, p.Slot), 1) }

// OrdinaryDefineOwnProperty is 10.1.6.1.
func (a *Agent) OrdinaryDefineOwnProperty(o, key Value, d Descriptor) Value {
	current, found, _ := a.OrdinaryGetOwnProperty(o, key)
	if !a.IsCompatibleDescriptor(a.isExtensible(o) || a.IsPrivate(key), d, current, found) {
		return value.False
	}
	a.putDescriptor(o, key, d.over(current))
	return value.True
}

func (a *Agent) putDescriptor(o, key Value, d Descriptor) {
	if d.IsAccessor() {
		a.Put(o, key, a.BlockOf(d.Get, d.Set), d.Flags|heap.Accessor)
	} else {
		a.Put(o, key, d.Value, d.Flags)
	}
}

// OrdinaryHasProperty is 10.1.7.1.
func (a *Agent) OrdinaryHasProperty(o, key Value) Value {
	if own := a.HasOwnProperty(o, key); own != value.False {
		return own
	}
	proto := a.GetPrototypeOf(o)
	if !proto.IsObject() {
		return thrownOr(proto, value.False)
	}
	return a.HasProperty(proto, key)
}

// thrownOr returns v if it is thrown, and otherwise the alternative.
func thrownOr(v, alternative Value) Value {
	if v.Thrown() {
		return v
	}
	return alternative
}

// OrdinaryGetWithReceiver is OrdinaryGet, 10.1.8.1.
func (a *Agent) OrdinaryGetWithReceiver(o, key, receiver Value) Value {
	switch d, found, err := a.GetOwnProperty(o, key); {
	case err.Thrown():
		return err
	case d.IsAccessor():
		return a.callGetter(d.Get, receiver)
	case found:
		return d.Value
	}
	proto := a.GetPrototypeOf(o)
	if !proto.IsObject() {
		return thrownOr(proto, value.Undefined)
	}
	return a.GetWithReceiver(proto, key, receiver)
}

func (a *Agent) callGetter(getter, receiver Value) Value {
	if getter == value.Undefined {
		return value.Undefined
	}
	return a.Call(getter, receiver)
}

func (a *Agent) callSetter(setter, receiver, v Value) Value {
	if setter == value.Undefined {
		return value.False
	}
	return thrownOr(a.Call(setter, receiver, v), value.True)
}

// OrdinarySetWithReceiver is OrdinarySet, 10.1.9.1.
func (a *Agent) OrdinarySetWithReceiver(o, key, v, receiver Value) Value {
	switch d, found, err := a.GetOwnProperty(o, key); {
	case err.Thrown():
		return err
	case d.IsAccessor():
		return a.callSetter(d.Set, receiver, v)
	case found && !d.Writable():
		return value.False
	case !found:
		if proto := a.GetPrototypeOf(o); proto.Thrown() {
			return proto
		} else if proto != value.Null {
			return a.SetWithReceiver(proto, key, v, receiver)
		}
	}
	return a.setOnReceiver(receiver, key, v)
}

// setOnReceiver ends an assignment that met no setter and nothing read-only on the way up.
func (a *Agent) setOnReceiver(receiver, key, v Value) Value {
	if !receiver.IsObject() {
		return value.False
	}
	switch d, found, err := a.GetOwnProperty(receiver, key); {
	case err.Thrown():
		return err
	case !found:
		return a.CreateDataProperty(receiver, key, v)
	case !d.Writable():
		return value.False
	}
	return a.DefineOwnProperty(receiver, key, Descriptor{Value: v, Has: HasValue})
}

// OrdinaryDelete is 10.1.10.1.
func (a *Agent) OrdinaryDelete(o, key Value) Value {
	p, found := a.findNamed(o, key)
	if found && p.Flags&heap.Configurable == 0 {
		return value.False
	}
	if found {
		a.RemoveProperty(a.Backing(o), key)
	}
	return value.True
}

// OrdinaryOwnKeys is OrdinaryOwnPropertyKeys, 10.1.11.1. It never throws.
func (a *Agent) OrdinaryOwnKeys(o Value) ([]Value, Value) {
	return a.ownKeysAfter(nil, o), value.Undefined
}

// ownKeysAfter adds the keys of o's named properties to those of its elements, in the specification's
// order: integers ascending, then strings, then symbols.
func (a *Agent) ownKeysAfter(keys []Value, o Value) []Value {
	holder := a.holder(o)
	if holder == value.Undefined {
		return keys
	}
	first := len(keys)
	keys = a.AppendKeys(keys, holder)
	if !slices.ContainsFunc(keys[first:], func(key Value) bool { return !key.IsString() }) {
		return keys
	}
	var integers, names, symbols []Value
	for _, key := range keys {
		switch {
		case key.IsInt():
			integers = append(integers, key)
		case key.IsString():
			names = append(names, key)
		case !a.IsPrivate(key):
			symbols = append(symbols, key)
		}
	}
	slices.Sort(integers)
	return append(append(integers, names...), symbols...)
}

// ObjectCreate returns an empty object with the given prototype.
func (a *Agent) ObjectCreate(proto Value) Value {
	const roomOfEmptyObject = 4
	return a.NewObject(proto, roomOfEmptyObject)
}

// NewPlainObject returns {}.
func (a *Agent) NewPlainObject() Value { return a.ObjectCreate(a.Intrinsic(ObjectPrototype)) }

// PrototypeFromConstructor is GetPrototypeFromConstructor, 10.1.14. An undefined constructor gives the fallback.
func (a *Agent) PrototypeFromConstructor(constructor Value, fallback Intrinsic) Value {
	if constructor == value.Undefined {
		return a.Intrinsic(fallback)
	}
	if proto := a.GetCached(constructor, heap.KeyPrototype); proto.IsObject() || proto.Thrown() {
		return proto
	}
	realm, err := a.FunctionRealm(constructor)
	if err.Thrown() {
		return err
	}
	return a.IntrinsicOf(realm, fallback)
}
