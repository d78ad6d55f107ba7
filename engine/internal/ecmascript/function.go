package ecmascript

import (
	"unsafe"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// NativeFunc is a function written in Go.
type NativeFunc func(a *Agent, c Call) Value

// Call is what a native function is called with. Args may be read but not kept or changed.
type Call struct {
	This Value
	// NewTarget is undefined unless the function is being constructed.
	NewTarget Value
	Callee    Value
	Args      []Value
}

// Arg returns argument i, or undefined.
func (c Call) Arg(i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return value.Undefined
}

// Rest returns the arguments from i on.
func (c Call) Rest(i int) []Value { return c.Args[min(i, len(c.Args)):] }

// Native is the code of a function written in Go.
type Native struct {
	Name        string
	Length      int
	Func        NativeFunc
	Constructor bool
	// Realm is nil for a function that runs in its caller's realm.
	Realm *Realm
	// Step is set on an iterator's next method. It gives the next value, or Hole, with no result object.
	Step func(a *Agent, iterator Value) Value
	// Room, if set beside Step, is the capacity that V8 gives a list of what the iterator yields.
	Room func(a *Agent, iterator Value) int
	// Relay is set on a promise handler that passes an outcome on. For stack traces, it gives the promise
	// that waits, and the frame that stands for the wait unless that is the zero one.
	Relay func(a *Agent, handler Value) (Value, StackFrame)
}

// The slots of a bound function's block.
const (
	boundTarget = iota
	boundThis
	boundCount
	boundArguments
)

// maxArguments is the most arguments that a list may be spread into.
const maxArguments = 1 << 20

func (a *Agent) nativeCode(native *Native) uint32 {
	a.natives = append(a.natives, native)
	return uint32(len(a.natives) - 1)
}

// NativeOf returns the code of a native function.
func (a *Agent) NativeOf(f Value) *Native { return a.natives[a.Natives[f.Index()].Code] }

// NewNative returns a function of the current realm. Its code stays in memory as long as the agent does.
func (a *Agent) NewNative(native Native) Value {
	native.Realm = a.Realm
	return a.AdoptRealm(a.AddFunction(value.TagNative, a.nativeCode(&native), value.Undefined))
}

// NewFunction returns a native function that is not a constructor.
func (a *Agent) NewFunction(name string, length int, f NativeFunc) Value {
	return a.NewNative(Native{Name: name, Length: length, Func: f})
}

// NewConstructor returns a native function that can also be called with new.
func (a *Agent) NewConstructor(name string, length int, f NativeFunc) Value {
	return a.NewNative(Native{Name: name, Length: length, Func: f, Constructor: true})
}

// NewNativeClosure returns a function with the code of a package-level Native and Values of its own.
func (a *Agent) NewNativeClosure(native *Native, captures ...Value) Value {
	return a.NewNativeClosureOver(native, a.BlockOf(captures...))
}

// A cachedCode is an entry of the direct-mapped cache in front of Agent.nativeCodes.
type cachedCode struct {
	native *Native
	code   uint32
}

// NewNativeClosureOver is [Agent.NewNativeClosure] for captures that are in a block already, which closures may share.
func (a *Agent) NewNativeClosureOver(native *Native, captures Value) Value {
	cached := &a.cachedCodes[uintptr(unsafe.Pointer(native))/unsafe.Sizeof(*native)%uintptr(len(a.cachedCodes))]
	if cached.native != native {
		code, ok := a.nativeCodes[native]
		if !ok {
			code = a.nativeCode(native)
			a.nativeCodes[native] = code
		}
		*cached = cachedCode{native, code}
	}
	return a.AdoptRealm(a.AddFunction(value.TagNative, cached.code, captures))
}

// Capture returns capture i of a native closure.
func (a *Agent) Capture(f Value, i int) Value { return a.Cell(a.Natives[f.Index()].Scope, i) }

// SetCapture changes capture i of a native closure.
func (a *Agent) SetCapture(f Value, i int, v Value) { a.SetCell(a.Natives[f.Index()].Scope, i, v) }

// NewBoundFunction is BoundFunctionCreate. The caller gives the result its length and name.
func (a *Agent) NewBoundFunction(target, this Value, args []Value) Value {
	proto := a.GetPrototypeOf(target)
	if proto.Thrown() {
		return proto
	}
	block := a.BlockOf(append([]Value{target, this, value.Int(len(args))}, args...)...)
	var isConstructor uint32
	if a.IsConstructor(target) {
		isConstructor = 1
	}
	bound := a.AddFunction(value.TagBound, isConstructor, block)
	a.NewBacking(bound, proto, 2)
	return bound
}

// Unbind returns what a bound function calls, and its arguments followed by args.
func (a *Agent) Unbind(f Value, args []Value) (target, this Value, all []Value) {
	block := a.Bounds[f.Index()].Scope
	all = args
	if count := a.Cell(block, boundCount).Int(); count > 0 {
		all = make([]Value, 0, count+len(args))
		all = append(append(all, a.Slice(block, boundArguments+count)[boundArguments:]...), args...)
	}
	return a.Cell(block, boundTarget), a.Cell(block, boundThis), all
}

// IsCallable reports whether v can be called.
func (a *Agent) IsCallable(v Value) bool {
	return v.IsFunction() || v.Tag() == value.TagObject && a.Objects[v.Index()].Flags&heap.Callable != 0
}

// IsConstructor reports whether v can be called with new.
func (a *Agent) IsConstructor(v Value) bool {
	switch v.Tag() {
	case value.TagClosure:
		return a.ClosureInfo(v).Constructor
	case value.TagNative:
		return a.NativeOf(v).Constructor
	case value.TagBound:
		return a.Bounds[v.Index()].Code != 0
	case value.TagObject:
		return a.Objects[v.Index()].Flags&heap.Constructor != 0
	}
	return false
}

// Call calls f. The caller's Values stay valid.
func (a *Agent) Call(f, this Value, args ...Value) Value {
	floor := a.RaiseFloor()
	result := a.CallMoving(f, this, args...)
	a.LowerFloor(floor)
	return result
}

// CallMoving calls f and lets the collector move and free everything that is not a root, for a caller
// under which a whole simulation may run. Afterwards only the result, and Values in [heap.Heap.Hold]
// slices and other roots, are valid.
func (a *Agent) CallMoving(f, this Value, args ...Value) Value {
	if f.Tag() != value.TagClosure || len(args) > len(a.passing) || a.goDepth >= maxGoDepth {
		return a.invoke(Call{Callee: f, This: this}, args)
	}
	// A callback is called for every element, and the interpreter copies its arguments at once.
	for i, arg := range args { //nolint:staticcheck // quicker than copy for so few
		a.passing[i] = arg
	}
	a.goDepth++
	result := a.CallClosure(f, this, a.passing[:len(args)])
	a.goDepth--
	return result
}

// Construct calls f with new. newTarget may be undefined, which stands for f.
func (a *Agent) Construct(f, newTarget Value, args ...Value) Value {
	if !a.IsConstructor(f) {
		return a.TypeError("%s is not a constructor", a.Quote(f))
	}
	if newTarget == value.Undefined {
		newTarget = f
	}
	floor := a.RaiseFloor()
	result := a.invoke(Call{Callee: f, NewTarget: newTarget}, args)
	a.LowerFloor(floor)
	return result
}

// invoke calls or constructs. It copies args to where the collector sees them, which also lets Go keep
// the caller's slice on its stack.
func (a *Agent) invoke(c Call, args []Value) (result Value) {
	if err := a.EnterGo(); err.Thrown() {
		return err
	}
	c.Args = a.Hold(args...)
	switch f := c.Callee; {
	case f.Tag() == value.TagClosure && c.NewTarget == value.Undefined:
		result = a.CallClosure(f, c.This, c.Args)
	case f.Tag() == value.TagClosure:
		result = a.ConstructClosure(f, c.NewTarget, c.Args)
	case f.Tag() == value.TagNative:
		result = a.CallNative(f, c)
	case f.Tag() == value.TagBound:
		target, this, all := a.Unbind(f, c.Args)
		switch c.NewTarget {
		case f:
			c.NewTarget = target
		case value.Undefined:
			c.This = this
		}
		c.Callee = target
		result = a.invoke(c, all)
	case !a.IsCallable(f):
		result = a.TypeError("%s is not a function", a.Quote(f))
	case c.NewTarget == value.Undefined:
		result = a.exotics[a.ClassOf(f)].Call(a, f, c.This, c.Args)
	default:
		result = a.exotics[a.ClassOf(f)].Construct(a, f, c.NewTarget, c.Args)
	}
	a.Drop(c.Args)
	a.LeaveGo()
	return result
}

// CallNative runs a native function in its realm.
func (a *Agent) CallNative(f Value, c Call) Value {
	native := a.NativeOf(f)
	if len(a.realms) == 1 {
		return native.Func(a, Call{This: c.This, NewTarget: c.NewTarget, Callee: f, Args: c.Args})
	}
	caller := a.Realm
	if c.Callee = f; native.Realm != nil {
		a.Realm = native.Realm
	}
	result := native.Func(a, c)
	a.Realm = caller
	return result
}

// Invoke calls a method of v.
func (a *Agent) Invoke(v, key Value, args ...Value) Value {
	method := a.GetCached(v, key)
	if method.Thrown() {
		return method
	}
	return a.Call(method, v, args...)
}
