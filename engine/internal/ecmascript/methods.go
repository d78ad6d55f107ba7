package ecmascript

import (
	"math"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file sends each internal method (6.1.7.2) to the kind of object that it is called on.

// GetPrototypeOf returns o's prototype, an object or null.
func (a *Agent) GetPrototypeOf(o Value) Value {
	if a.isExotic(o) {
		return a.viaExotic(o, func(x Exotic) Value { return x.GetPrototypeOf(a, o) })
	}
	return a.prototypeOf(o)
}

// SetPrototypeOf tries to change o's prototype to an object or null.
func (a *Agent) SetPrototypeOf(o, proto Value) Value {
	if a.isExotic(o) {
		return a.viaExotic(o, func(x Exotic) Value { return x.SetPrototypeOf(a, o, proto) })
	}
	return a.OrdinarySetPrototypeOf(o, proto)
}

// IsExtensible tells whether o can gain properties.
func (a *Agent) IsExtensible(o Value) Value {
	if a.isExotic(o) {
		return a.viaExotic(o, func(x Exotic) Value { return x.IsExtensible(a, o) })
	}
	return a.OrdinaryIsExtensible(o)
}

// PreventExtensions tries to stop o from gaining properties.
func (a *Agent) PreventExtensions(o Value) Value {
	switch {
	case a.isExotic(o):
		return a.viaExotic(o, func(x Exotic) Value { return x.PreventExtensions(a, o) })
	case o.IsArray():
		a.Arrays[o.Index()].Flags |= heap.Closed
	case a.IsTypedArray(o) && !a.hasFixedLength(o):
		return value.False
	}
	return a.OrdinaryPreventExtensions(o)
}

// GetOwnProperty returns the complete descriptor of an own property.
func (a *Agent) GetOwnProperty(o, key Value) (d Descriptor, found bool, err Value) {
	if a.intercepts(o, key) {
		err = a.viaExotic(o, func(x Exotic) (err Value) {
			d, found, err = x.GetOwnProperty(a, o, key)
			return err
		})
		return d, found, err
	}
	if o.IsArray() {
		return a.arrayGetOwnProperty(o, key)
	}
	if i, ok := a.numericKey(o, key); ok {
		if !a.isValidIndex(o, i) {
			return d, false, value.Undefined
		}
		return Data(a.TypedArrayGet(o, i), heap.Plain), true, value.Undefined
	}
	return a.OrdinaryGetOwnProperty(o, key)
}

// DefineOwnProperty tries to create or change an own property.
func (a *Agent) DefineOwnProperty(o, key Value, d Descriptor) Value {
	switch {
	case a.intercepts(o, key):
		return a.viaExotic(o, func(x Exotic) Value { return x.DefineOwnProperty(a, o, key, d) })
	case o.IsArray() && key.IsInt():
		return a.defineElement(o, key, d)
	case o.IsArray() && key == heap.KeyLength:
		return a.defineLength(o, d)
	}
	if i, ok := a.numericKey(o, key); ok {
		return a.defineTypedElement(o, i, d)
	}
	return a.OrdinaryDefineOwnProperty(o, key, d)
}

// HasOwnProperty tells whether o itself has a property.
func (a *Agent) HasOwnProperty(o, key Value) Value {
	if a.intercepts(o, key) {
		_, found, err := a.GetOwnProperty(o, key)
		return thrownOr(err, value.Bool(found))
	}
	if i, ok := a.numericKey(o, key); ok {
		return value.Bool(a.isValidIndex(o, i))
	}
	if o.IsArray() && (key == heap.KeyLength || key.IsInt() && a.HasElement(o, key.Int())) {
		return value.True
	}
	_, found := a.findNamed(o, key)
	return value.Bool(found)
}

// HasProperty tells whether o has or inherits a property.
func (a *Agent) HasProperty(o, key Value) Value {
	for ; o != value.Null; o = a.prototypeOf(o) {
		if a.intercepts(o, key) {
			return a.viaExotic(o, func(x Exotic) Value { return x.HasProperty(a, o, key) })
		}
		if a.HasOwnProperty(o, key) == value.True {
			return value.True
		}
		if _, ok := a.numericKey(o, key); ok {
			break
		}
	}
	return value.False
}

// GetWithReceiver is [[Get]].
func (a *Agent) GetWithReceiver(o, key, receiver Value) Value {
	for ; a.isOrdinary(o); o = a.Objects[o.Index()].Proto {
		if p, ok := a.Find(o, key); ok {
			return a.read(p, receiver)
		}
	}
	for ; o != value.Null; o = a.prototypeOf(o) {
		switch {
		case a.intercepts(o, key):
			return a.viaExotic(o, func(x Exotic) Value { return x.GetWithReceiver(a, o, key, receiver) })
		case o.IsArray() && key == heap.KeyLength:
			return value.Int(a.ArrayLength(o))
		case o.IsArray() && key.IsInt():
			if v := a.Element(o, key.Int()); v != value.Hole {
				return v
			}
		case o.Tag() == value.TagView:
			if i, ok := a.numericKey(o, key); ok {
				return a.TypedArrayGet(o, i)
			}
		}
		if p, ok := a.findNamed(o, key); ok {
			return a.read(p, receiver)
		}
	}
	return value.Undefined
}

func (a *Agent) read(p heap.Place, receiver Value) Value {
	if p.Flags&heap.Accessor != 0 {
		return a.callGetter(a.Getter(p), receiver)
	}
	return a.Load(p)
}

// isOrdinary reports whether v is an object whose record tells the whole story.
func (a *Agent) isOrdinary(v Value) bool {
	return v.Tag() == value.TagObject && a.Objects[v.Index()].Flags&heap.Exotic == 0
}

// SetWithReceiver is [[Set]]. o may also be a primitive other than undefined and null.
func (a *Agent) SetWithReceiver(o, key, v, receiver Value) Value {
	if o.IsString() && (key == heap.KeyLength || a.isStringIndex(o, key)) {
		return value.False
	}
	if o == receiver && key.IsInt() && a.IsDenseArray(o) && a.IsNear(o, key.Int()) {
		a.SetElement(o, key.Int(), v)
		return value.True
	}
	if o == receiver && key == heap.KeyLength && o.IsArray() && a.Arrays[o.Index()].Flags == 0 && v.IsInt() && uint(v.Int()) <= math.MaxUint32 {
		if v.Int() != a.ArrayLength(o) {
			a.SetLength(o, v.Int())
		}
		return value.True
	}
	onItself := o == receiver && a.isOrdinary(o)
	if onItself {
		switch p, found := a.Find(o, key); {
		case !found:
			o = a.Objects[o.Index()].Proto
		case p.Flags&heap.Writable != 0:
			a.StoreField(o, p, v)
			return value.True
		}
	} else {
		o = a.firstInChain(o)
	}
	for ; o != value.Null; o = a.prototypeOf(o) {
		if a.intercepts(o, key) {
			return a.viaExotic(o, func(x Exotic) Value { return x.SetWithReceiver(a, o, key, v, receiver) })
		}
		if i, ok := a.numericKey(o, key); ok {
			if o == receiver {
				return thrownOr(a.TypedArraySet(o, i, v), value.True)
			}
			if !a.isValidIndex(o, i) {
				return value.True
			}
			break
		}
		if o.IsArray() && (key == heap.KeyLength || key.IsInt() && a.HasElement(o, key.Int())) {
			return a.OrdinarySetWithReceiver(o, key, v, receiver)
		}
		p, found := a.findNamed(o, key)
		switch {
		case !found:
			continue
		case p.Flags&heap.Accessor != 0:
			return a.callSetter(a.Setter(p), receiver, v)
		case p.Flags&heap.Writable == 0:
			return value.False
		case o == receiver:
			a.StoreField(a.Backing(o), p, v)
			return value.True
		}
		break
	}
	if onItself && a.isExtensible(receiver) {
		a.AddProperty(receiver, key, v, heap.Plain)
		return value.True
	}
	return a.setOnReceiver(receiver, key, v)
}

// Delete tries to remove an own property.
func (a *Agent) Delete(o, key Value) Value {
	switch {
	case a.intercepts(o, key):
		return a.viaExotic(o, func(x Exotic) Value { return x.Delete(a, o, key) })
	case o.IsArray():
		return a.arrayDelete(o, key)
	}
	if i, ok := a.numericKey(o, key); ok {
		return value.Bool(!a.isValidIndex(o, i))
	}
	return a.OrdinaryDelete(o, key)
}

// OwnKeys returns the keys of o's own properties, in a slice that the caller may change.
func (a *Agent) OwnKeys(o Value) (keys []Value, err Value) {
	switch {
	case a.isExotic(o):
		err = a.viaExotic(o, func(x Exotic) (err Value) {
			keys, err = x.OwnKeys(a, o)
			return err
		})
		return keys, err
	case o.IsArray():
		keys = a.arrayKeys(o)
	case a.IsTypedArray(o):
		keys = a.indexKeys(a.Views[o.Index()].Length)
	}
	return a.ownKeysAfter(keys, o), value.Undefined
}

// Found is the result of a search for a named property, for an inline cache.
type Found struct {
	// Cacheable says that the result holds until Heap.Epoch changes, for any receiver with the same shape
	// and prototype. If it is false the other fields mean nothing.
	Cacheable   bool
	Exists, Own bool
	// Holder is the ordinary object, perhaps a backing object, that has the property at Place.
	Holder Value
	Place  heap.Place
}

// Lookup searches v and its prototypes for a named property without running any JavaScript, and watches
// the prototypes that it passes. A receiver that is a dictionary is cacheable only if it is already
// watched, as the global object is: watching one that is used as a map would empty every cache at each new key.
func (a *Agent) Lookup(v, key Value) Found {
	if v.IsNullish() || key.IsInt() || v.IsString() && key == heap.KeyLength {
		return Found{}
	}
	for o := a.firstInChain(v); o != value.Null; o = a.prototypeOf(o) {
		_, numeric := a.numericKey(o, key)
		if numeric || a.intercepts(o, key) && a.ClassOf(o) != heap.ClassString || o.IsArray() && key == heap.KeyLength {
			return Found{}
		}
		holder := a.holder(o)
		if o != v {
			holder = a.Backing(o)
			a.Objects[holder.Index()].Flags |= heap.Watched
		} else if holder == value.Undefined {
			continue
		}
		if record := &a.Objects[holder.Index()]; record.Shape == heap.DictionaryShape && record.Flags&heap.Watched == 0 {
			return Found{}
		}
		if p, ok := a.Find(holder, key); ok {
			return Found{Cacheable: true, Exists: true, Own: o == v, Holder: holder, Place: p}
		}
		if a.IsPrivate(key) {
			break
		}
	}
	return Found{Cacheable: true}
}
