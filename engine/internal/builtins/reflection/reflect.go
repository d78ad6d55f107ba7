// Package reflection implements clause 28 of the specification, Reflect and
// Proxy, with the internal methods of proxies from clause 10.5.
package reflection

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

// Install defines the chapter's objects in the current realm.
func Install(a *Agent) {
	installProxy(a)

	reflect := a.Build(a.NewPlainObject())
	a.Build(a.Global()).Value("Reflect", reflect.Object)
	onObject := func(name string, length int, body func(a *Agent, target Value, c Call) Value) {
		reflect.Method(name, length, func(a *Agent, c Call) Value {
			if !c.Arg(0).IsObject() {
				return a.TypeError("Reflect.%s called on non-object", name)
			}
			return body(a, c.Arg(0), c)
		})
	}
	onProperty := func(name string, length int, body func(a *Agent, target, key Value, c Call) Value) {
		onObject(name, length, func(a *Agent, target Value, c Call) Value {
			key := a.ToPropertyKey(c.Arg(1))
			if key.Thrown() {
				return key
			}
			return body(a, target, key, c)
		})
	}
	onProperty("defineProperty", 3, reflectDefineProperty)
	onProperty("deleteProperty", 2, func(a *Agent, target, key Value, _ Call) Value { return a.Delete(target, key) })
	reflect.Method("apply", 3, func(a *Agent, c Call) Value { return support.Apply(a, c.Arg(0), c.Arg(1), c.Arg(2)) })
	reflect.Method("construct", 2, reflectConstruct)
	onProperty("get", 2, func(a *Agent, target, key Value, c Call) Value {
		return a.GetWithReceiver(target, key, argumentOrTarget(c, 2))
	})
	onProperty("getOwnPropertyDescriptor", 2, func(a *Agent, target, key Value, _ Call) Value {
		return support.GetOwnPropertyDescriptor(a, target, key)
	})
	onObject("getPrototypeOf", 1, func(a *Agent, target Value, _ Call) Value { return a.GetPrototypeOf(target) })
	onProperty("has", 2, func(a *Agent, target, key Value, _ Call) Value { return a.HasProperty(target, key) })
	onObject("isExtensible", 1, func(a *Agent, target Value, _ Call) Value { return a.IsExtensible(target) })
	onObject("ownKeys", 1, reflectOwnKeys)
	onObject("preventExtensions", 1, func(a *Agent, target Value, _ Call) Value { return a.PreventExtensions(target) })
	onProperty("set", 3, func(a *Agent, target, key Value, c Call) Value {
		return a.SetWithReceiver(target, key, c.Arg(2), argumentOrTarget(c, 3))
	})
	onObject("setPrototypeOf", 2, reflectSetPrototypeOf)
	reflect.Tag("Reflect")
}

// argumentOrTarget returns argument i, or the first if i was left out.
func argumentOrTarget(c Call, i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return c.Arg(0)
}

func reflectDefineProperty(a *Agent, target, key Value, c Call) Value {
	descriptor, err := a.ToPropertyDescriptor(c.Arg(2))
	if err.Thrown() {
		return err
	}
	return a.DefineOwnProperty(target, key, descriptor)
}

func reflectConstruct(a *Agent, c Call) Value {
	target, newTarget := c.Arg(0), argumentOrTarget(c, 2)
	for _, f := range []Value{target, newTarget} {
		if !a.IsConstructor(f) {
			return a.TypeError("%s is not a constructor", a.Describe(f))
		}
	}
	args, err := a.ListFromArrayLike(c.Arg(1))
	if err.Thrown() {
		return err
	}
	return a.Construct(target, newTarget, args...)
}

func reflectOwnKeys(a *Agent, target Value, _ Call) Value {
	keys, err := a.OwnKeys(target)
	if err.Thrown() {
		return err
	}
	if a.ClassOf(target) != heap.ClassProxy {
		a.CountKeySet(len(keys), true)
	}
	return support.KeysToArray(a, keys)
}

func reflectSetPrototypeOf(a *Agent, target Value, c Call) Value {
	if err := support.RequirePrototype(a, c.Arg(1)); err.Thrown() {
		return err
	}
	return a.SetPrototypeOf(target, c.Arg(1))
}
