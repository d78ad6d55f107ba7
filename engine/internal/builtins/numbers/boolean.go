package numbers

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

func installBoolean(a *agent) {
	_, proto := a.DefineClass("Boolean", 1, constructBoolean, ecmascript.BooleanConstructor, ecmascript.BooleanPrototype)
	proto.Method("toString", 0, func(a *agent, c call) Value {
		b := thisBoolean(a, c, "toString")
		if b.Thrown() {
			return b
		}
		return a.ToString(b)
	})
	proto.Method("valueOf", 0, func(a *agent, c call) Value { return thisBoolean(a, c, "valueOf") })
}

func constructBoolean(a *agent, c call) Value {
	return wrapIfConstructing(a, c, value.Bool(a.ToBoolean(c.Arg(0))), heap.ClassBoolean, ecmascript.BooleanPrototype)
}

func thisBoolean(a *agent, c call, method string) Value {
	if c.This.IsBool() {
		return c.This
	}
	return unwrap(a, c.This, heap.ClassBoolean, method)
}

// wrapIfConstructing returns a primitive as it is from a call, and in a wrapper from `new`.
func wrapIfConstructing(a *agent, c call, primitive Value, class heap.Class, fallback ecmascript.Intrinsic) Value {
	if c.NewTarget.IsUndefined() || primitive.Thrown() {
		return primitive
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, fallback)
	if proto.Thrown() {
		return proto
	}
	return a.NewInstance(class, proto, primitive)
}

// unwrap returns the primitive in a wrapper of the given class.
func unwrap(a *agent, wrapper Value, class heap.Class, method string) Value {
	if a.ClassOf(wrapper) != class {
		return a.TypeError("%s.prototype.%s requires that 'this' be a %s", class, method, class)
	}
	return a.Internal(wrapper, 0)
}
