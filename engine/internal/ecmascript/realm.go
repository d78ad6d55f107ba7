package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Realm is a global object and a set of intrinsics. It lives as long as its agent.
type Realm struct {
	Global Value
	// Environment is the interpreter's, for the realm's global lexical bindings.
	Environment any
	// Host is the embedder's.
	Host any

	intrinsics []Value
}

// Intrinsic names an object that each realm has one of.
type Intrinsic int

var intrinsicCount Intrinsic

// NewIntrinsic declares an intrinsic. Only the initialiser of a package-level variable may call it.
func NewIntrinsic() Intrinsic {
	intrinsicCount++
	return intrinsicCount - 1
}

func newClassIntrinsics() (constructor, prototype Intrinsic) { return NewIntrinsic(), NewIntrinsic() }

// The standard intrinsics that more than one package needs.
var (
	ObjectConstructor, ObjectPrototype                       = newClassIntrinsics()
	FunctionConstructor, FunctionPrototype                   = newClassIntrinsics()
	ArrayConstructor, ArrayPrototype                         = newClassIntrinsics()
	BooleanConstructor, BooleanPrototype                     = newClassIntrinsics()
	NumberConstructor, NumberPrototype                       = newClassIntrinsics()
	StringConstructor, StringPrototype                       = newClassIntrinsics()
	SymbolConstructor, SymbolPrototype                       = newClassIntrinsics()
	BigIntConstructor, BigIntPrototype                       = newClassIntrinsics()
	DateConstructor, DatePrototype                           = newClassIntrinsics()
	RegExpConstructor, RegExpPrototype                       = newClassIntrinsics()
	MapConstructor, MapPrototype                             = newClassIntrinsics()
	SetConstructor, SetPrototype                             = newClassIntrinsics()
	PromiseConstructor, PromisePrototype                     = newClassIntrinsics()
	IteratorConstructor, IteratorPrototype                   = newClassIntrinsics()
	ArrayBufferConstructor, ArrayBufferPrototype             = newClassIntrinsics()
	SharedArrayBufferConstructor, SharedArrayBufferPrototype = newClassIntrinsics()
	TypedArrayConstructor, TypedArrayPrototype               = newClassIntrinsics()
	ErrorConstructor, ErrorPrototype                         = newClassIntrinsics()

	AggregateErrorPrototype  = NewIntrinsic()
	EvalErrorPrototype       = NewIntrinsic()
	RangeErrorPrototype      = NewIntrinsic()
	ReferenceErrorPrototype  = NewIntrinsic()
	SuppressedErrorPrototype = NewIntrinsic()
	SyntaxErrorPrototype     = NewIntrinsic()
	TypeErrorPrototype       = NewIntrinsic()
	URIErrorPrototype        = NewIntrinsic()

	ArrayIteratorPrototype = NewIntrinsic()
	AsyncIteratorPrototype = NewIntrinsic()
	// ArrayValues is Array.prototype.values.
	ArrayValues    = NewIntrinsic()
	ThrowTypeError = NewIntrinsic()
	// RegExpLiteral is a native that makes a RegExp from an interned source and flags.
	RegExpLiteral = NewIntrinsic()

	// ViewConstructors and ViewPrototypes are indexed by heap.ElementType.
	ViewConstructors, ViewPrototypes = newViewIntrinsics(), newViewIntrinsics()
)

func newViewIntrinsics() (ids [heap.DataView + 1]Intrinsic) {
	for i := range ids {
		ids[i] = NewIntrinsic()
	}
	return ids
}

// NewRealm returns a realm that the agent's installers have filled.
func (a *Agent) NewRealm() *Realm {
	realm := &Realm{intrinsics: make([]Value, intrinsicCount)}
	a.realms = append(a.realms, realm)
	previous := a.Realm
	a.Realm = realm
	a.createIntrinsics()
	for _, install := range a.Installers {
		install(a)
	}
	a.Realm = previous
	return realm
}

// createIntrinsics makes the global object, and the prototypes that are not plain objects.
func (a *Agent) createIntrinsics() {
	root := a.NewObject(value.Null, 0)
	a.Objects[root.Index()].Flags |= heap.FixedPrototype | heap.ArrayBase
	a.SetIntrinsic(ObjectPrototype, root)

	function := a.AddFunction(value.TagNative, a.nativeCode(&Native{Func: returnUndefined, Realm: a.Realm}), value.Undefined)
	a.SetIntrinsic(FunctionPrototype, function)
	a.SetProto(a.Backing(function), root)

	array := a.NewArray(0)
	backing := a.NewBacking(array, root, 0)
	a.Objects[backing.Index()].Flags |= heap.ArrayBase
	a.SetIntrinsic(ArrayPrototype, array)

	a.SetIntrinsic(BooleanPrototype, a.NewInstance(heap.ClassBoolean, root, value.False))
	a.SetIntrinsic(NumberPrototype, a.NewInstance(heap.ClassNumber, root, value.Zero))
	a.SetIntrinsic(StringPrototype, a.StringCreate(value.EmptyString, root))

	a.Realm.Global = a.NewObject(root, 0)
	a.MakeDictionary(a.Realm.Global)
	a.Objects[a.Realm.Global.Index()].Flags |= heap.Watched
}

func returnUndefined(*Agent, Call) Value { return value.Undefined }

// MainRealm returns the realm that the agent started with.
func (a *Agent) MainRealm() *Realm { return a.realms[0] }

// Global returns the current realm's global object.
func (a *Agent) Global() Value { return a.Realm.Global }

// Intrinsic returns an intrinsic of the current realm.
func (a *Agent) Intrinsic(id Intrinsic) Value { return a.IntrinsicOf(a.Realm, id) }

// IntrinsicOf returns an intrinsic of any realm. One that was never set starts as an empty object, so
// that installers can run in any order.
func (a *Agent) IntrinsicOf(realm *Realm, id Intrinsic) Value {
	if realm.intrinsics[id] == value.Undefined {
		a.createPlainIntrinsic(realm, id)
	}
	return realm.intrinsics[id]
}

func (a *Agent) createPlainIntrinsic(realm *Realm, id Intrinsic) {
	realm.intrinsics[id] = a.NewObject(realm.intrinsics[ObjectPrototype], 0)
}

// SetIntrinsic sets an intrinsic of the current realm.
func (a *Agent) SetIntrinsic(id Intrinsic, v Value) { a.Realm.intrinsics[id] = v }

// AdoptRealm ties a new array, buffer, view or function to the current realm, and returns it. Without a
// backing object it would inherit from the first realm's prototypes.
func (a *Agent) AdoptRealm(o Value) Value {
	if a.Realm != a.realms[0] && a.BackingOf(o) == value.Undefined {
		a.createBacking(o, a.Realm)
	}
	return o
}

// WithPrototype gives a new array, buffer or view its prototype, and returns it. The usual prototype costs nothing.
func (a *Agent) WithPrototype(o, proto Value) Value {
	if proto != a.prototypeOf(o) {
		a.SetProto(a.Backing(o), proto)
	}
	return o
}

// FunctionRealm returns the realm that a function belongs to.
func (a *Agent) FunctionRealm(f Value) (*Realm, Value) {
	for {
		var realm *Realm
		switch {
		case f.Tag() == value.TagBound:
			f = a.Cell(a.Bounds[f.Index()].Scope, boundTarget)
			continue
		case a.ClassOf(f) == heap.ClassProxy:
			if f = a.proxyTarget(f); f == value.Null {
				return nil, a.TypeError("Cannot perform 'GetFunctionRealm' on a proxy that has been revoked")
			}
			continue
		case f.Tag() == value.TagNative:
			realm = a.NativeOf(f).Realm
		case f.Tag() == value.TagClosure:
			realm = a.ClosureInfo(f).Realm
		}
		if realm == nil {
			realm = a.Realm
		}
		return realm, value.Undefined
	}
}

// proxyTarget returns a proxy's target, or null once it is revoked.
func (a *Agent) proxyTarget(proxy Value) Value {
	if a.Internal(proxy, 1) == value.Null {
		return value.Null
	}
	return a.Internal(proxy, 0)
}
