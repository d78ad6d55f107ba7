package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Exotic is the internal methods of a class of objects. An implementation embeds [Ordinary] and overrides some.
type Exotic interface {
	GetPrototypeOf(a *Agent, o Value) Value
	SetPrototypeOf(a *Agent, o, proto Value) Value
	IsExtensible(a *Agent, o Value) Value
	PreventExtensions(a *Agent, o Value) Value
	GetOwnProperty(a *Agent, o, key Value) (Descriptor, bool, Value)
	DefineOwnProperty(a *Agent, o, key Value, d Descriptor) Value
	HasProperty(a *Agent, o, key Value) Value
	GetWithReceiver(a *Agent, o, key, receiver Value) Value
	SetWithReceiver(a *Agent, o, key, v, receiver Value) Value
	Delete(a *Agent, o, key Value) Value
	OwnKeys(a *Agent, o Value) ([]Value, Value)
	Call(a *Agent, f, this Value, args []Value) Value
	Construct(a *Agent, f, newTarget Value, args []Value) Value
}

// SetExotic gives a class its own internal methods.
func (a *Agent) SetExotic(class heap.Class, methods Exotic) { a.exotics[class] = methods }

// NewExotic returns an instance that uses its class's internal methods. No inline cache matches it.
func (a *Agent) NewExotic(class heap.Class, proto Value, internal ...Value) Value {
	o := a.NewInstance(class, proto, internal...)
	a.MakeDictionary(o)
	a.Objects[o.Index()].Flags |= heap.Exotic
	return o
}

// MarkCallable lets an exotic object be called, and perhaps constructed.
func (a *Agent) MarkCallable(o Value, isConstructor bool) {
	a.Objects[o.Index()].Flags |= heap.Callable
	if isConstructor {
		a.Objects[o.Index()].Flags |= heap.Constructor
	}
}

func (a *Agent) isExotic(o Value) bool {
	return o.Tag() == value.TagObject && a.Objects[o.Index()].Flags&heap.Exotic != 0
}

// intercepts reports whether o has its own way with this key. Private names pass every exotic object by.
func (a *Agent) intercepts(o, key Value) bool { return a.isExotic(o) && !a.IsPrivate(key) }

// viaExotic runs one of o's own internal methods. A chain of proxies recurses in Go, so it is counted.
func (a *Agent) viaExotic(o Value, method func(Exotic) Value) Value {
	if err := a.EnterGo(); err.Thrown() {
		return err
	}
	result := method(a.exotics[a.ClassOf(o)])
	a.LeaveGo()
	return result
}

// Ordinary is the [Exotic] whose methods are all the ordinary ones.
type Ordinary struct{}

// GetPrototypeOf is the ordinary method.
func (Ordinary) GetPrototypeOf(a *Agent, o Value) Value { return a.OrdinaryGetPrototypeOf(o) }

// SetPrototypeOf is the ordinary method.
func (Ordinary) SetPrototypeOf(a *Agent, o, proto Value) Value {
	return a.OrdinarySetPrototypeOf(o, proto)
}

// IsExtensible is the ordinary method.
func (Ordinary) IsExtensible(a *Agent, o Value) Value { return a.OrdinaryIsExtensible(o) }

// PreventExtensions is the ordinary method.
func (Ordinary) PreventExtensions(a *Agent, o Value) Value { return a.OrdinaryPreventExtensions(o) }

// GetOwnProperty is the ordinary method.
func (Ordinary) GetOwnProperty(a *Agent, o, key Value) (Descriptor, bool, Value) {
	return a.OrdinaryGetOwnProperty(o, key)
}

// DefineOwnProperty is the ordinary method.
func (Ordinary) DefineOwnProperty(a *Agent, o, key Value, d Descriptor) Value {
	return a.OrdinaryDefineOwnProperty(o, key, d)
}

// HasProperty is the ordinary method.
func (Ordinary) HasProperty(a *Agent, o, key Value) Value { return a.OrdinaryHasProperty(o, key) }

// GetWithReceiver is the ordinary method.
func (Ordinary) GetWithReceiver(a *Agent, o, key, receiver Value) Value {
	return a.OrdinaryGetWithReceiver(o, key, receiver)
}

// SetWithReceiver is the ordinary method.
func (Ordinary) SetWithReceiver(a *Agent, o, key, v, receiver Value) Value {
	return a.OrdinarySetWithReceiver(o, key, v, receiver)
}

// Delete is the ordinary method.
func (Ordinary) Delete(a *Agent, o, key Value) Value { return a.OrdinaryDelete(o, key) }

// OwnKeys is the ordinary method.
func (Ordinary) OwnKeys(a *Agent, o Value) ([]Value, Value) { return a.OrdinaryOwnKeys(o) }

// Call throws, since an ordinary object is not a function.
func (Ordinary) Call(a *Agent, f, _ Value, _ []Value) Value {
	return a.TypeError("%s is not a function", a.Describe(f))
}

// Construct throws, since an ordinary object is not a constructor.
func (Ordinary) Construct(a *Agent, f, _ Value, _ []Value) Value {
	return a.TypeError("%s is not a constructor", a.Describe(f))
}

// stringExotic is clause 10.4.3, the wrapper of a string.
type stringExotic struct{ Ordinary }

// StringCreate returns the wrapper object of a string.
func (a *Agent) StringCreate(s, proto Value) Value {
	o := a.NewExotic(heap.ClassString, proto, s)
	a.Put(o, heap.KeyLength, value.Int(a.StringLength(s)), 0)
	return o
}

func (a *Agent) isStringIndex(s, key Value) bool { return key.IsInt() && key.Int() < a.StringLength(s) }

func (stringExotic) GetOwnProperty(a *Agent, o, key Value) (Descriptor, bool, Value) {
	if s := a.Internal(o, 0); a.isStringIndex(s, key) {
		return Data(a.Char(a.CharCodeAt(s, key.Int())), heap.Enumerable), true, value.Undefined
	}
	return a.OrdinaryGetOwnProperty(o, key)
}

func (x stringExotic) DefineOwnProperty(a *Agent, o, key Value, d Descriptor) Value {
	if a.isStringIndex(a.Internal(o, 0), key) {
		current, _, _ := x.GetOwnProperty(a, o, key)
		return value.Bool(a.IsCompatibleDescriptor(false, d, current, true))
	}
	return a.OrdinaryDefineOwnProperty(o, key, d)
}

func (stringExotic) Delete(a *Agent, o, key Value) Value {
	if a.isStringIndex(a.Internal(o, 0), key) {
		return value.False
	}
	return a.OrdinaryDelete(o, key)
}

func (stringExotic) OwnKeys(a *Agent, o Value) ([]Value, Value) {
	return a.ownKeysAfter(a.indexKeys(a.StringLength(a.Internal(o, 0))), o), value.Undefined
}

// indexKeys returns the keys from 0 up to n.
func (a *Agent) indexKeys(n int) []Value {
	a.Demand(8 * n)
	keys := make([]Value, n)
	for i := range keys {
		keys[i] = value.Int(i)
	}
	return keys
}
