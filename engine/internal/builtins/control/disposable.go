package control

import (
	"gcprof/engine/internal/builtins/fundamental"
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// DisposableStack and AsyncDisposableStack.

// stackBytes is the size of V8's JSDisposableStackBase.
const stackBytes = 56

// A stackClass is one of the two classes. A stack's one internal slot holds
// its newest resource, Null if it has none, or Undefined once it is disposed.
type stackClass struct {
	name                   string
	class                  heap.Class
	constructor, prototype ecmascript.Intrinsic
	async                  bool
}

var (
	syncStacks  = newStackClass("DisposableStack", false)
	asyncStacks = newStackClass("AsyncDisposableStack", true)
)

func newStackClass(name string, async bool) stackClass {
	return stackClass{name, heap.NewClass(name, stackBytes), ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic(), async}
}

// The slots of a resource, which is a block.
const (
	resourceOlder  = iota
	resourceMethod // Undefined for a null resource of an asynchronous stack
	resourceThis
	resourceArgument // Hole for none
	resourceAwaited  // whether disposal waits for what the method returns
)

func (k stackClass) install(a *Agent) {
	_, proto := a.DefineClass(k.name, 0, k.construct, k.constructor, k.prototype)
	whileOpen := func(method string, length int, body ecmascript.NativeFunc) {
		proto.Method(method, length, func(a *Agent, c Call) Value {
			if err := support.RequireClass(a, c.This, k.class, k.name+".prototype."+method); err.Thrown() {
				return err
			}
			if a.Internal(c.This, 0).IsUndefined() {
				return a.ReferenceError("Cannot call %s.prototype.%s on an already-disposed DisposableStack", k.name, method)
			}
			return body(a, c)
		})
	}
	whileOpen("use", 1, k.use)
	whileOpen("adopt", 2, func(a *Agent, c Call) Value {
		if err := pushCallback(a, c.This, c.Arg(1), c.Arg(0)); err.Thrown() {
			return err
		}
		return c.Arg(0)
	})
	whileOpen("defer", 1, func(a *Agent, c Call) Value { return pushCallback(a, c.This, c.Arg(0), value.Hole) })
	whileOpen("move", 0, func(a *Agent, c Call) Value {
		return a.NewInstance(k.class, a.Intrinsic(k.prototype), takeResources(a, c.This))
	})
	proto.Getter("disposed", k.disposed)
	if k.async {
		proto.Method("disposeAsync", 0, k.disposeAsync)
		support.Alias(a, proto.Object, heap.SymbolAsyncDispose, "disposeAsync")
	} else {
		proto.Method("dispose", 0, k.dispose)
		support.Alias(a, proto.Object, heap.SymbolDispose, "dispose")
	}
	proto.Tag(k.name)
}

func (k stackClass) construct(a *Agent, c Call) Value {
	proto := support.InstancePrototype(a, c, k.name, k.prototype)
	if proto.Thrown() {
		return proto
	}
	return a.NewInstance(k.class, proto, value.Null)
}

func (k stackClass) disposed(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, k.class, "get "+k.name+".prototype.disposed"); err.Thrown() {
		return err
	}
	return value.Bool(a.Internal(c.This, 0).IsUndefined())
}

func (k stackClass) use(a *Agent, c Call) Value {
	resource := c.Arg(0)
	if resource.IsNullish() {
		if k.async {
			push(a, c.This, value.Undefined, value.Undefined, value.Hole, false)
		}
		return resource
	}
	if !resource.IsObject() {
		return a.TypeError("An object is expected with `using` declarations")
	}
	method := value.Undefined
	if k.async {
		method = a.GetMethod(resource, heap.SymbolAsyncDispose)
	}
	awaited := !method.IsUndefined()
	if !awaited {
		method = a.GetMethod(resource, heap.SymbolDispose)
	}
	switch {
	case method.Thrown():
		return method
	case method.IsUndefined():
		return a.TypeError("Symbol(Symbol.dispose) is not a function")
	}
	push(a, c.This, method, resource, value.Hole, awaited)
	return resource
}

func pushCallback(a *Agent, stack, callback, argument Value) Value {
	err := support.RequireCallable(a, callback)
	if !err.Thrown() {
		push(a, stack, callback, value.Undefined, argument, true)
	}
	return err
}

func push(a *Agent, stack, method, this, argument Value, awaited bool) {
	// A getter may have disposed of the stack since the method checked it.
	if older := a.Internal(stack, 0); !older.IsUndefined() {
		a.SetInternal(stack, 0, a.BlockOf(older, method, this, argument, value.Bool(awaited)))
	}
}

// takeResources marks a stack as disposed and returns its newest resource, or Null.
func takeResources(a *Agent, stack Value) Value {
	newest := a.Internal(stack, 0)
	a.SetInternal(stack, 0, value.Undefined)
	if newest.IsUndefined() {
		return value.Null
	}
	return newest
}

func release(a *Agent, resource Value) Value {
	method, this, argument := a.Cell(resource, resourceMethod), a.Cell(resource, resourceThis), a.Cell(resource, resourceArgument)
	if argument == value.Hole {
		return a.Call(method, this)
	}
	return a.Call(method, this, argument)
}

// accumulate returns the error to throw after latest, given the earlier one or Hole.
func accumulate(a *Agent, earlier, latest Value) Value {
	if earlier == value.Hole {
		return latest
	}
	return fundamental.NewSuppressedError(a, latest, earlier)
}

func (k stackClass) dispose(a *Agent, c Call) Value {
	if err := support.RequireClass(a, c.This, k.class, "DisposableStack.prototype.dispose"); err.Thrown() {
		return err
	}
	return disposeFrom(a, takeResources(a, c.This), value.Hole)
}

// disposeFrom releases a resource and all older ones, given an earlier error or Hole.
func disposeFrom(a *Agent, newest, failure Value) Value {
	for resource := newest; resource != value.Null; resource = a.Cell(resource, resourceOlder) {
		if result := release(a, resource); result.Thrown() {
			failure = accumulate(a, failure, result.Caught())
		}
	}
	if failure == value.Hole {
		return value.Undefined
	}
	return value.Throw(failure)
}

// An asyncDisposal is one call of disposeAsync in progress.
type asyncDisposal struct {
	promise, next, failure Value
	// A null resource makes the disposal wait once, if nothing else does.
	mustWait, waited bool
}

func (d *asyncDisposal) Trace(v *heap.Visitor) {
	v.Visit(&d.promise)
	v.Visit(&d.next)
	v.Visit(&d.failure)
}

func (k stackClass) disposeAsync(a *Agent, c Call) Value {
	promise := a.NewPromise()
	if err := support.RequireClass(a, c.This, k.class, "AsyncDisposableStack.prototype.disposeAsync"); err.Thrown() {
		a.RejectPromise(promise, err.Caught())
		return promise
	}
	support.StartTask(a, &asyncDisposal{promise: promise, next: takeResources(a, c.This), failure: value.Hole})
	return promise
}

func (d *asyncDisposal) Resume(a *Agent, outcome Value) (awaited Value) {
	for {
		if outcome.Thrown() {
			d.failure = accumulate(a, d.failure, outcome.Caught())
		}
		resource := d.next
		if resource == value.Null {
			break
		}
		d.next = a.Cell(resource, resourceOlder)
		if a.Cell(resource, resourceMethod).IsUndefined() {
			d.mustWait, outcome = true, value.Undefined
			continue
		}
		if outcome = release(a, resource); outcome.Thrown() && a.Cell(resource, resourceAwaited) == value.True {
			continue
		}
		d.waited = true
		if a.Cell(resource, resourceAwaited) == value.True {
			return outcome
		}
		// A synchronous method's result is ignored, and its exception is a rejection.
		settled := a.NewPromise()
		if outcome.Thrown() {
			a.RejectPromise(settled, outcome.Caught())
		} else {
			a.ResolvePromise(settled, value.Undefined)
		}
		return settled
	}
	switch {
	case d.mustWait && !d.waited:
		d.waited = true
		return value.Undefined
	case d.failure == value.Hole:
		a.ResolvePromise(d.promise, value.Undefined)
	default:
		a.RejectPromise(d.promise, d.failure)
	}
	return value.Hole
}
