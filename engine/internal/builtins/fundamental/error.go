package fundamental

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 20.5: Error objects, with V8's stack, captureStackTrace and stackTraceLimit.

// defaultStackTraceLimit is how many frames V8 keeps in a stack.
const defaultStackTraceLimit = 10

var (
	keyCause      = heap.StaticKey("cause")
	keyError      = heap.StaticKey("error")
	keyErrors     = heap.StaticKey("errors")
	keySuppressed = heap.StaticKey("suppressed")

	// subclassConstructor is where DefineClass leaves the constructors that nothing looks up.
	subclassConstructor = ecmascript.NewIntrinsic()
)

func installErrors(a *Agent) {
	base, proto := a.DefineClass("Error", 1, constructError(ecmascript.ErrorPrototype), ecmascript.ErrorConstructor, ecmascript.ErrorPrototype)
	base.Method("captureStackTrace", 2, errorCaptureStackTrace)
	base.Method("isError", 1, errorIsError)
	a.Put(base.Object, a.Key("stackTraceLimit"), value.Int(defaultStackTraceLimit), heap.Plain)
	proto.Value("name", a.Key("Error"))
	proto.Value("message", value.EmptyString)
	proto.Method("toString", 0, errorToString)

	subclass := func(name string, length int, construct ecmascript.NativeFunc, id ecmascript.Intrinsic) {
		constructor, derived := a.DefineClass(name, length, construct, subclassConstructor, id)
		a.SetPrototypeOf(constructor.Object, base.Object)
		a.SetPrototypeOf(derived.Object, proto.Object)
		derived.Value("name", a.Key(name))
		derived.Value("message", value.EmptyString)
	}
	subclass("AggregateError", 2, constructAggregateError, ecmascript.AggregateErrorPrototype)
	subclass("EvalError", 1, constructError(ecmascript.EvalErrorPrototype), ecmascript.EvalErrorPrototype)
	subclass("RangeError", 1, constructError(ecmascript.RangeErrorPrototype), ecmascript.RangeErrorPrototype)
	subclass("ReferenceError", 1, constructError(ecmascript.ReferenceErrorPrototype), ecmascript.ReferenceErrorPrototype)
	subclass("SyntaxError", 1, constructError(ecmascript.SyntaxErrorPrototype), ecmascript.SyntaxErrorPrototype)
	subclass("TypeError", 1, constructError(ecmascript.TypeErrorPrototype), ecmascript.TypeErrorPrototype)
	subclass("URIError", 1, constructError(ecmascript.URIErrorPrototype), ecmascript.URIErrorPrototype)
	subclass("SuppressedError", 3, constructSuppressedError, ecmascript.SuppressedErrorPrototype)
}

func constructError(fallback ecmascript.Intrinsic) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		return newError(a, c, fallback, c.Arg(0), c.Arg(1))
	}
}

// newError does what all the error constructors share.
func newError(a *Agent, c Call, fallback ecmascript.Intrinsic, message, options Value) Value {
	newTarget := c.NewTarget
	if newTarget.IsUndefined() {
		newTarget = c.Callee
	}
	proto := a.PrototypeFromConstructor(newTarget, fallback)
	if proto.Thrown() {
		return proto
	}
	err := a.NewInstance(heap.ClassError, proto)
	// A stack starts where the error is made, not in the constructors of a subclass.
	skip := value.Undefined
	if newTarget.Tag() == value.TagClosure {
		skip = newTarget
	}
	a.CaptureStack(err, skip)
	if !message.IsUndefined() {
		if message = a.ToString(message); message.Thrown() {
			return message
		}
		a.Put(err, heap.KeyMessage, message, heap.Hidden)
	}
	if failure := installCause(a, err, options); failure.Thrown() {
		return failure
	}
	return err
}

func installCause(a *Agent, err, options Value) Value {
	if !options.IsObject() {
		return value.Undefined
	}
	if has := a.HasProperty(options, keyCause); has != value.True {
		return has
	}
	cause := a.Get(options, keyCause)
	if !cause.Thrown() {
		a.Put(err, keyCause, cause, heap.Hidden)
	}
	return cause
}

func constructAggregateError(a *Agent, c Call) Value {
	err := newError(a, c, ecmascript.AggregateErrorPrototype, c.Arg(1), c.Arg(2))
	if err.Thrown() {
		return err
	}
	errors, failure := a.IterableToList(c.Arg(0))
	if failure.Thrown() {
		return failure
	}
	a.Put(err, keyErrors, a.ArrayOf(errors...), heap.Hidden)
	return err
}

// NewAggregateError returns the error with which Promise.any gives up; errors is an array.
func NewAggregateError(a *Agent, errors Value) Value {
	err := a.NewError(a.Intrinsic(ecmascript.AggregateErrorPrototype), "All promises were rejected")
	a.Put(err, keyErrors, errors, heap.Hidden)
	return err
}

func constructSuppressedError(a *Agent, c Call) Value {
	err := newError(a, c, ecmascript.SuppressedErrorPrototype, c.Arg(2), value.Undefined)
	if err.Thrown() {
		return err
	}
	return withSuppressed(a, err, c.Arg(0), c.Arg(1))
}

// NewSuppressedError returns the error that stands for latest, thrown by a
// disposal while suppressed was already on its way.
func NewSuppressedError(a *Agent, latest, suppressed Value) Value {
	err := a.NewError(a.Intrinsic(ecmascript.SuppressedErrorPrototype), "An error was suppressed during disposal")
	return withSuppressed(a, err, latest, suppressed)
}

func withSuppressed(a *Agent, err, latest, suppressed Value) Value {
	a.Put(err, keyError, latest, heap.Hidden)
	a.Put(err, keySuppressed, suppressed, heap.Hidden)
	return err
}

func errorCaptureStackTrace(a *Agent, c Call) Value {
	o, skip := c.Arg(0), c.Arg(1)
	if !o.IsObject() || a.ClassOf(o) == heap.ClassProxy {
		return a.TypeError("Invalid argument %s", a.Describe(o))
	}
	if err := a.DefinePropertyOrThrow(o, heap.KeyStack, ecmascript.Data(value.Undefined, heap.Hidden)); err.Thrown() {
		return err
	}
	if skip.Tag() != value.TagClosure {
		skip = value.Undefined
	}
	a.CaptureStack(o, skip)
	return value.Undefined
}

func errorIsError(a *Agent, c Call) Value {
	return value.Bool(a.ClassOf(c.Arg(0)) == heap.ClassError)
}

func errorToString(a *Agent, c Call) Value {
	if !c.This.IsObject() {
		return support.IncompatibleReceiver(a, "Error.prototype.toString", c.This)
	}
	return a.ErrorToString(c.This)
}
