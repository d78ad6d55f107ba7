package reflection

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 28.2: the Proxy constructor.

// The internal slots of a proxy. Both are Null once it has been revoked.
const (
	proxyTarget = iota
	proxyHandler
)

func installProxy(a *Agent) {
	a.SetExotic(heap.ClassProxy, proxyMethods{})
	constructor := a.Build(a.NewConstructor("Proxy", 2, constructProxy))
	constructor.Method("revocable", 2, proxyRevocable)
	a.Build(a.Global()).Value("Proxy", constructor.Object)
}

func constructProxy(a *Agent, c Call) Value {
	if err := support.RequireNew(a, c, "Proxy"); err.Thrown() {
		return err
	}
	return newProxy(a, c.Arg(0), c.Arg(1))
}

func newProxy(a *Agent, target, handler Value) Value {
	if !target.IsObject() || !handler.IsObject() {
		return a.TypeError("Cannot create proxy with a non-object as target or handler")
	}
	proxy := a.NewExotic(heap.ClassProxy, value.Null, target, handler)
	if a.IsCallable(target) {
		a.MarkCallable(proxy, a.IsConstructor(target))
	}
	return proxy
}

func proxyRevocable(a *Agent, c Call) Value {
	proxy := newProxy(a, c.Arg(0), c.Arg(1))
	if proxy.Thrown() {
		return proxy
	}
	revoker := a.NewNativeClosure(revoke, proxy)
	a.CountContext(1, revoker)
	result := a.NewObject(a.Intrinsic(ecmascript.ObjectPrototype), 2)
	a.Put(result, a.Key("proxy"), proxy, heap.Plain)
	a.Put(result, a.Key("revoke"), revoker, heap.Plain)
	return result
}

var revoke = &ecmascript.Native{Func: func(a *Agent, c Call) Value {
	if proxy := a.Capture(c.Callee, 0); proxy != value.Null {
		a.SetInternal(proxy, proxyTarget, value.Null)
		a.SetInternal(proxy, proxyHandler, value.Null)
		a.SetCapture(c.Callee, 0, value.Null)
	}
	return value.Undefined
}}

// A trap is a handler's method, found for one operation on one proxy.
type trap struct {
	a                     *Agent
	name, target, handler Value
	// function is Undefined if the handler leaves the operation to the target.
	function Value
}

// findTrap looks a trap up. Its function is thrown if that fails.
func findTrap(a *Agent, proxy, name Value) trap {
	t := trap{a: a, name: name, target: a.Internal(proxy, proxyTarget), handler: a.Internal(proxy, proxyHandler)}
	if t.handler == value.Null {
		t.function = a.TypeError("Cannot perform '%s' on a proxy that has been revoked", a.GoString(name))
		return t
	}
	switch function := a.Get(t.handler, name); {
	case function.Thrown(), a.IsCallable(function):
		t.function = function
	case !function.IsNullish():
		t.function = support.NotAMethod(a, t.handler, name, function)
	}
	return t
}

func (t trap) absent() bool {
	return t.function == value.Undefined
}

// call runs the trap, or passes on the failure to find it.
func (t trap) call(args ...Value) Value {
	if t.function.Thrown() {
		return t.function
	}
	return t.a.Call(t.function, t.handler, args...)
}

// test is call for the traps whose result is a boolean.
func (t trap) test(args ...Value) Value {
	result := t.call(args...)
	if result.Thrown() {
		return result
	}
	return value.Bool(t.a.ToBoolean(result))
}

// violation returns the TypeError of a trap that broke an invariant. Each %s shows one of values.
func (t trap) violation(format string, values ...Value) Value {
	args := []any{t.a.GoString(t.name)}
	for _, v := range values {
		args = append(args, t.a.Describe(v))
	}
	return t.a.TypeError("'%s' on proxy: "+format, args...)
}
