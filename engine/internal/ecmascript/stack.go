package ecmascript

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// An error's stack property is an accessor, as in V8. The frames are taken when the error is made, and
// the text when it is first read, so it has the name and message that a subclass's constructor gave.

var (
	keyStackTraceLimit = heap.StaticKey("stackTraceLimit")
	// keyStackState holds the frames, as a Foreign, until the property is read or written, and then its value.
	keyStackState = heap.StaticPrivateSymbol("stack")

	stackGetter, stackSetter = NewIntrinsic(), NewIntrinsic()
)

// StackFrame is one call in a stack trace. Lines and columns count from 1, columns in UTF-16 units.
type StackFrame struct {
	Function, File string
	// Line and Column are of the running expression. A built-in has none.
	Line, Column int
	// FunctionLine and FunctionColumn are where the function starts.
	FunctionLine, FunctionColumn int
	// Receiver names the type of this in a method call, and Method the property that holds the function.
	Receiver, Method string
	// EvalOrigin says which code evaluated the text that is running, such as "f (file.js:1:2)".
	EvalOrigin string
	// Input stands in place of a position in the frame of Promise.all or a relative, such as "index 2".
	Input              string
	Constructor, Async bool
}

const anonymous = "<anonymous>"

// String formats the frame as V8 does after "at".
func (f StackFrame) String() string {
	place := cmp.Or(f.Input, anonymous)
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", cmp.Or(f.File, anonymous), f.Line, f.Column)
	}
	if f.EvalOrigin != "" {
		place = "eval at " + f.EvalOrigin + ", " + place
	}
	if name := f.callName(); name != "" {
		place = name + " (" + place + ")"
	}
	if f.Async {
		return "async " + place
	}
	return place
}

func (f StackFrame) callName() string {
	switch {
	case f.Constructor:
		return "new " + cmp.Or(f.Function, anonymous)
	case f.Receiver == "":
		return f.Function
	case f.Function == "":
		return f.Receiver + "." + cmp.Or(f.Method, anonymous)
	}
	name := f.Function
	if isIdentifier(name) && name != f.Receiver {
		name = f.Receiver + "." + name
	}
	if f.Method != "" && f.Function != f.Method && !strings.HasSuffix(f.Function, "."+f.Method) {
		name += " [as " + f.Method + "]"
	}
	return name
}

func isIdentifier(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != '$' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// What V8 allocates for a stack trace, and for each frame in it.
const traceBytes, frameBytes = 96, 56

// CaptureStack gives o a stack property. If skipUntil is a function, the trace starts below its call.
func (a *Agent) CaptureStack(o, skipUntil Value) {
	var frames []StackFrame
	a.Silence++
	defer func() {
		a.Silence--
		a.Count(heap.ClassError.Kind(), traceBytes+frameBytes*len(frames), o)
	}()
	if a.Realm.intrinsics[stackGetter] == value.Undefined {
		a.SetIntrinsic(stackGetter, a.NewFunction("", 0, getStack))
		a.SetIntrinsic(stackSetter, a.NewFunction("", 1, setStack))
	}
	state := value.Undefined
	if limit := a.Peek(a.Intrinsic(ErrorConstructor), keyStackTraceLimit); limit.IsNumber() {
		if n := a.Float(limit); n >= 1 && a.StackTrace != nil {
			frames = a.StackTrace(int(min(n, maxGoDepth)), skipUntil)
		}
		state = a.NewForeign(frames)
	}
	a.Put(o, heap.KeyStack, a.BlockOf(a.Intrinsic(stackGetter), a.Intrinsic(stackSetter)), heap.Accessor|heap.Configurable)
	a.Put(o, keyStackState, state, heap.Hidden)
}

// stackHolder returns the object, o or one of its prototypes, whose stack was captured, or Undefined.
func (a *Agent) stackHolder(o Value) Value {
	for ; o.IsObject(); o = a.prototypeOf(o) {
		if _, found := a.findNamed(o, keyStackState); found {
			return o
		}
	}
	return value.Undefined
}

func getStack(a *Agent, c Call) Value { return a.formatStack(a.stackHolder(c.This)) }

func setStack(a *Agent, c Call) Value {
	if holder := a.stackHolder(c.This); holder != value.Undefined {
		a.Put(holder, keyStackState, c.Arg(0), heap.Hidden)
	}
	return value.Undefined
}

func (a *Agent) formatStack(holder Value) Value {
	state := a.Peek(holder, keyStackState)
	if state.Tag() != value.TagForeign {
		return state
	}
	frames := a.Foreign(state).([]StackFrame)
	// A getter of the name or the message that reads the stack finds it undefined.
	a.Put(holder, keyStackState, value.Undefined, heap.Hidden)
	stack := value.Hole
	if a.FormatStack != nil {
		stack = a.FormatStack(holder, frames)
	}
	if stack == value.Hole {
		stack = a.stackText(holder, frames)
	}
	if stack.Thrown() {
		a.Put(holder, keyStackState, state, heap.Hidden)
	} else {
		a.Put(holder, keyStackState, stack, heap.Hidden)
	}
	return stack
}

func (a *Agent) stackText(o Value, frames []StackFrame) Value {
	heading := a.ErrorToString(o)
	if heading.Thrown() {
		return heading
	}
	var text strings.Builder
	for _, frame := range frames {
		text.WriteString("\n    at " + frame.String())
	}
	return a.Concat(heading, a.String(text.String()))
}

// Stack returns the text of a thrown value's stack property, or Undefined. It calls no getter of that name
// but the engine's own.
func (a *Agent) Stack(thrown Value) Value {
	stack := a.Peek(thrown, heap.KeyStack)
	if !stack.IsString() {
		stack = a.formatStack(a.stackHolder(thrown))
	}
	if stack.Thrown() || !stack.IsString() {
		return value.Undefined
	}
	return stack
}

// ErrorToString is Error.prototype.toString of an object.
func (a *Agent) ErrorToString(o Value) Value {
	name := a.stringProperty(o, heap.KeyName, a.Key("Error"))
	if name.Thrown() {
		return name
	}
	message := a.stringProperty(o, heap.KeyMessage, value.EmptyString)
	switch {
	case message.Thrown(), name == value.EmptyString:
		return message
	case message == value.EmptyString:
		return name
	}
	if name = a.Concat(name, a.Key(": ")); name.Thrown() {
		return name
	}
	return a.Concat(name, message)
}

func (a *Agent) stringProperty(o, key, ifUndefined Value) Value {
	switch v := a.Get(o, key); {
	case v.Thrown():
		return v
	case v.IsUndefined():
		return ifUndefined
	default:
		return a.ToString(v)
	}
}

// SoleReaction returns the fulfilment handler of a pending promise that has exactly one, and the promise
// that waits for it. Either may be Undefined. Stack traces follow it to the code that waits, and list
// the frame unless it is the zero one.
func (a *Agent) SoleReaction(promise Value) (handler, waiting Value, frame StackFrame) {
	if a.ClassOf(promise) != heap.ClassPromise || a.Internal(promise, promiseState) != value.Int(int(Pending)) {
		return value.Undefined, value.Undefined, frame
	}
	reaction := a.Internal(promise, promiseResult)
	if reaction == value.Undefined || a.Cell(reaction, reactionNext) != value.Undefined {
		return value.Undefined, value.Undefined, frame
	}
	handler = a.Cell(reaction, reactionOnFulfilled)
	for _, relay := range []Value{a.Cell(reaction, reactionOnRejected), handler} {
		if relay.Tag() == value.TagNative && a.NativeOf(relay).Relay != nil {
			waiting, frame = a.NativeOf(relay).Relay(a, relay)
			return handler, waiting, frame
		}
	}
	return handler, a.Cell(reaction, reactionPromise), frame
}

// PromiseOf returns the promise that a built-in resolve or reject function has yet to settle, or Undefined.
func (a *Agent) PromiseOf(settle Value) Value {
	if settle.Tag() != value.TagNative || a.NativeOf(settle) != resolveFunction && a.NativeOf(settle) != rejectFunction {
		return value.Undefined
	}
	return a.Capture(settle, 0)
}

// A Fault is a place in text that a script gave to eval or JSON.parse. Lines and columns count from 1.
type Fault struct {
	Text                 value.Text
	Line, Column, Length int
}

var keyFault = heap.StaticPrivateSymbol("fault")

// WithFault notes where the text is wrong that a thrown error refuses, for the header above it, and returns the error.
func (a *Agent) WithFault(thrown Value, fault Fault) Value {
	a.Put(thrown.Caught(), keyFault, a.NewForeign(fault), heap.Hidden)
	return thrown
}

// FaultOf returns what [Agent.WithFault] noted of an error.
func (a *Agent) FaultOf(err Value) (fault Fault, found bool) {
	if noted := a.Peek(err, keyFault); noted != value.Undefined {
		return a.Foreign(noted).(Fault), true
	}
	return fault, false
}
