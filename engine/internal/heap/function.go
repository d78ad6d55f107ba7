package heap

import (
	"unsafe"

	"gcprof/engine/internal/value"
)

// Function is a closure, a native or a bound function. Its name, length and prototype properties come
// into being with its backing object.
type Function struct {
	Backing Value
	// Scope is a closure's scope, a native's captures, or a bound function's target, this and arguments.
	Scope Value
	// Code indexes a table of the interpreter's for a closure, and of the agent's for a native.
	Code uint32
	Hash uint32
}

func (h *Heap) functions(tag value.Tag) *[]Function {
	switch tag {
	case value.TagClosure:
		return &h.Closures
	case value.TagNative:
		return &h.Natives
	}
	return &h.Bounds
}

// Function returns the record of a closure, a native or a bound function.
func (h *Heap) Function(f Value) *Function { return &(*h.functions(f.Tag()))[f.Index()] }

// NewClosure returns a function that runs code in scope.
func (h *Heap) NewClosure(code uint32, scope Value) Value {
	return h.AddFunction(value.TagClosure, code, scope)
}

// AddFunction returns a new function of the kind that tag names.
func (h *Heap) AddFunction(tag value.Tag, code uint32, scope Value) Value {
	vector := h.functions(tag)
	if len(*vector) == cap(*vector) {
		h.grow(unsafe.Pointer(vector), 1)
	}
	index := extendWithinCapacity(h, vector, 1)
	record := &(*vector)[index]
	record.Backing, record.Scope, record.Code, record.Hash = value.Undefined, scope, code, 0
	f := value.Ref(tag, index)
	if tag == value.TagBound {
		h.Count(KindClosure, boundFunctionBytes, f)
	} else {
		h.Count(KindClosure, closureBytes, f)
	}
	return f
}
