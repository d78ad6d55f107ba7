package control

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/value"
)

// The resources of a block with using declarations are a stack that no script can reach.

// NewResources returns an empty stack.
func NewResources(a *Agent) Value { return a.NewInstance(syncStacks.class, value.Null, value.Null) }

// UseResource adds the value of a using declaration, or of an await using one, and returns it.
func UseResource(a *Agent, resources, resource Value, async bool) Value {
	kind := syncStacks
	if async {
		kind = asyncStacks
	}
	return kind.use(a, Call{This: resources, Args: []Value{resource}})
}

// DisposeResources ends a block. failure is what the block threw, or Hole. With async it returns
// a promise to wait for, or undefined if there is nothing to dispose of.
func DisposeResources(a *Agent, resources, failure Value, async bool) Value {
	newest := takeResources(a, resources)
	switch {
	case newest == value.Null:
		return value.Undefined
	case !async:
		return disposeFrom(a, newest, failure)
	}
	promise := a.NewPromise()
	support.StartTask(a, &asyncDisposal{promise: promise, next: newest, failure: failure})
	return promise
}
