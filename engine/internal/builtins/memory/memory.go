// Package memory implements clause 26 of the specification: WeakRef and FinalizationRegistry.
package memory

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

type (
	// Agent is short for ecmascript.Agent.
	Agent = ecmascript.Agent
	// Call is short for ecmascript.Call.
	Call = ecmascript.Call
	// Value is short for value.Value.
	Value = value.Value
)

// registryBytes is the size of V8's JSFinalizationRegistry.
const registryBytes = 80

var (
	classRegistry = heap.NewClass("FinalizationRegistry", registryBytes)

	weakRefConstructor  = ecmascript.NewIntrinsic()
	weakRefPrototype    = ecmascript.NewIntrinsic()
	registryConstructor = ecmascript.NewIntrinsic()
	registryPrototype   = ecmascript.NewIntrinsic()
	// registries is a weak table of the realm's registries.
	registries = ecmascript.NewIntrinsic()
)

// Install defines the chapter's objects in the current realm.
func Install(a *Agent) {
	_, proto := a.DefineClass("WeakRef", 1, constructWeakRef, weakRefConstructor, weakRefPrototype)
	proto.Method("deref", 0, weakRefDeref)
	proto.Tag("WeakRef")

	_, proto = a.DefineClass("FinalizationRegistry", 1, constructRegistry, registryConstructor, registryPrototype)
	proto.Method("register", 2, registryRegister)
	proto.Method("unregister", 1, registryUnregister)
	proto.Tag("FinalizationRegistry")

	a.SetIntrinsic(registries, a.NewTable(heap.WeakTable))
	realm := a.Realm
	a.AfterMajor = append(a.AfterMajor, func() {
		for registry := range support.Entries(a, a.IntrinsicOf(realm, registries)) {
			sweep(a, registry)
		}
	})
}

func constructWeakRef(a *Agent, c Call) Value {
	if err := support.RequireNew(a, c, "WeakRef"); err.Thrown() {
		return err
	}
	if !support.CanBeHeldWeakly(a, c.Arg(0)) {
		return a.TypeError("WeakRef: invalid target")
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, weakRefPrototype)
	if proto.Thrown() {
		return proto
	}
	return a.NewInstance(heap.ClassWeakRef, proto, a.NewWeak(c.Arg(0)))
}

func weakRefDeref(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, heap.ClassWeakRef, "WeakRef.prototype.deref"); err.Thrown() {
		return err
	}
	return a.WeakTarget(a.Internal(c.This, 0))
}

// The internal slots of a registry.
const (
	registryCleanup = iota
	// registryCells maps each registration's number to a block: a weak reference to the target, and the held value.
	registryCells
	// registryTokens weakly maps each token to an array of registration numbers.
	registryTokens
	registryCount
)

func constructRegistry(a *Agent, c Call) Value {
	if err := support.RequireNew(a, c, "FinalizationRegistry"); err.Thrown() {
		return err
	}
	if !a.IsCallable(c.Arg(0)) {
		return a.TypeError("FinalizationRegistry: cleanup must be callable")
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, registryPrototype)
	if proto.Thrown() {
		return proto
	}
	registry := a.NewInstance(classRegistry, proto, c.Arg(0), a.NewTable(heap.MapTable), a.NewTable(heap.WeakTable), value.Zero)
	a.TableSet(a.Intrinsic(registries), registry, value.Undefined)
	return registry
}

func registryRegister(a *Agent, c Call) Value {
	registry, target, held, token := c.This, c.Arg(0), c.Arg(1), c.Arg(2)
	switch {
	case a.ClassOf(registry) != classRegistry:
		return support.IncompatibleReceiver(a, "FinalizationRegistry.prototype.register", registry)
	case !support.CanBeHeldWeakly(a, target):
		return a.TypeError("FinalizationRegistry.prototype.register: invalid target")
	case target == held:
		return a.TypeError("FinalizationRegistry.prototype.register: target and holdings must not be same")
	case !token.IsUndefined() && !support.CanBeHeldWeakly(a, token):
		return invalidToken(a, token)
	}
	number, cells := a.Internal(registry, registryCount), a.Internal(registry, registryCells)
	a.SetInternal(registry, registryCount, value.Int(number.Int()+1))
	a.TableSet(cells, number, a.BlockOf(a.NewWeak(target), held))
	if !token.IsUndefined() {
		tokens := a.Internal(registry, registryTokens)
		if numbers := a.TableGet(tokens, token); numbers != value.Hole {
			a.Push(numbers, number)
		} else {
			a.TableSet(tokens, token, a.ArrayOf(number))
		}
	}
	return value.Undefined
}

func invalidToken(a *Agent, token Value) Value {
	return a.TypeError("Invalid unregisterToken ('%s')", a.Describe(token))
}

// sweep queues a cleanup for each target that has been collected.
func sweep(a *Agent, registry Value) {
	cells := a.Internal(registry, registryCells)
	for number, cell := range support.Entries(a, cells) {
		if a.IsCleared(a.Cell(cell, 0)) {
			a.TableDelete(cells, number)
			a.EnqueueJob(cleanUp, a.Internal(registry, registryCleanup), a.Cell(cell, 1))
		}
	}
}

func cleanUp(a *Agent, args [4]Value) Value { return a.Call(args[0], value.Undefined, args[1]) }

func registryUnregister(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, classRegistry, "FinalizationRegistry.prototype.unregister"); err.Thrown() {
		return err
	}
	token, tokens := c.Arg(0), a.Internal(c.This, registryTokens)
	if !support.CanBeHeldWeakly(a, token) {
		return invalidToken(a, token)
	}
	removed := false
	if numbers := a.TableGet(tokens, token); numbers != value.Hole {
		for i := range a.ArrayLength(numbers) {
			removed = a.TableDelete(a.Internal(c.This, registryCells), a.Element(numbers, i)) || removed
		}
		a.TableDelete(tokens, token)
	}
	return value.Bool(removed)
}
