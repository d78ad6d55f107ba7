package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Builder gives a built-in object its properties, with the attributes that the specification asks for.
type Builder struct {
	Object Value
	agent  *Agent
}

// Build returns a Builder for o.
func (a *Agent) Build(o Value) Builder { return Builder{o, a} }

// DefineClass makes a constructor, links it with its prototype and defines it as a global.
func (a *Agent) DefineClass(name string, length int, construct NativeFunc, constructorID, prototypeID Intrinsic) (constructor, prototype Builder) {
	constructor, prototype = a.Build(a.NewConstructor(name, length, construct)), a.Build(a.Intrinsic(prototypeID))
	a.SetIntrinsic(constructorID, constructor.Object)
	a.Put(constructor.Object, heap.KeyPrototype, prototype.Object, 0)
	a.Put(prototype.Object, heap.KeyConstructor, constructor.Object, heap.Hidden)
	a.Build(a.Global()).Value(name, constructor.Object)
	return constructor, prototype
}

// Put gives o a named property, or replaces one, with no checks and no setters.
func (a *Agent) Put(o, key, v Value, flags heap.Flags) { a.DefineProperty(a.Backing(o), key, v, flags) }

// Value defines a property that is writable and configurable.
func (b Builder) Value(name string, v Value) {
	b.agent.Put(b.Object, b.agent.Key(name), v, heap.Hidden)
}

// Constant defines a property that can never change.
func (b Builder) Constant(name string, v Value) { b.agent.Put(b.Object, b.agent.Key(name), v, 0) }

// Method defines a method, and returns it.
func (b Builder) Method(name string, length int, f NativeFunc) Value {
	method := b.agent.NewFunction(name, length, f)
	b.Value(name, method)
	return method
}

// SymbolMethod defines a method under a symbol, and returns it.
func (b Builder) SymbolMethod(symbol Value, length int, f NativeFunc) Value {
	method := b.agent.NewFunction(b.agent.FunctionName(symbol), length, f)
	b.agent.Put(b.Object, symbol, method, heap.Hidden)
	return method
}

// Getter defines an accessor with no setter.
func (b Builder) Getter(name string, get NativeFunc) { b.Accessor(b.agent.Key(name), get, nil) }

// Accessor defines an accessor. Either function may be nil.
func (b Builder) Accessor(key Value, get, set NativeFunc) {
	a, name := b.agent, b.agent.FunctionName(key)
	var getter, setter Value
	if get != nil {
		getter = a.NewFunction("get "+name, 0, get)
	}
	if set != nil {
		setter = a.NewFunction("set "+name, 1, set)
	}
	a.Put(b.Object, key, a.BlockOf(getter, setter), heap.Accessor|heap.Configurable)
}

// Tag defines Symbol.toStringTag.
func (b Builder) Tag(tag string) {
	b.agent.Put(b.Object, heap.SymbolToStringTag, b.agent.Key(tag), heap.Configurable)
}

// Species defines a constructor's Symbol.species.
func (b Builder) Species() {
	b.Accessor(heap.SymbolSpecies, func(_ *Agent, c Call) Value { return c.This }, nil)
}

// Next defines an iterator's next method from its [Native.Step].
func (b Builder) Next(step func(a *Agent, iterator Value) Value) { b.next(Native{Step: step}, 0) }

// InlinedNext is [Builder.Next] for an iterator whose result objects optimised V8 does not make. room may be nil.
func (b Builder) InlinedNext(step func(a *Agent, iterator Value) Value, room func(a *Agent, iterator Value) int) {
	b.next(Native{Step: step, Room: room}, 1)
}

func (b Builder) next(native Native, silence int) {
	native.Name = "next"
	native.Func = func(a *Agent, c Call) Value {
		v := native.Step(a, c.This)
		if v.Thrown() {
			return v
		}
		done := v == value.Hole
		if done {
			v = value.Undefined
		}
		a.Silence += silence
		result := a.IterResult(v, done)
		a.Silence -= silence
		return result
	}
	b.Value("next", b.agent.NewNative(native))
}

// FunctionName returns the name that a function gets from the key it is defined under.
func (a *Agent) FunctionName(key Value) string {
	if !key.IsSymbol() {
		return a.Describe(key)
	}
	description := a.SymbolDescription(key)
	switch {
	case description == value.Undefined:
		return ""
	case a.IsPrivate(key):
		return a.GoString(description)
	}
	return "[" + a.GoString(description) + "]"
}
