package vm

import (
	"cmp"
	"slices"
	"strings"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// The frames of error.stack, named as V8 names them. A built-in has no frame here: it is found among the
// operands of the call that its caller is in, so calling one costs nothing more.

// unlistedNatives are the built-ins that V8 leaves out of a trace.
var unlistedNatives = []string{"call", "apply", "construct", "eval", "captureStackTrace", "Array"}

// stackTrace describes the innermost frames, starting below the latest call of skipUntil if that is a closure.
func (m *Machine) stackTrace(limit int, skipUntil Value) []ecmascript.StackFrame {
	depth := m.depth
	if skipUntil.Tag() == value.TagClosure {
		for depth > 0 && m.frames[depth].callee != skipUntil {
			depth--
		}
		depth--
	}
	var frames []ecmascript.StackFrame
	for ; depth > 0 && len(frames) < limit; depth-- {
		f := &m.frames[depth]
		if native, isListed := m.nativeCalledBy(f); isListed {
			frames = append(frames, native)
		}
		described := m.describe(m.locationOf(f), f.callee, m.stack.values[f.base+bytecode.ThisSlot])
		described.Constructor = f.kind&constructing != 0
		frames = append(frames, described)
		if c := m.codes[f.code]; c.Is(bytecode.Generator) && !c.Is(bytecode.Async) && m.coroutineOf(f) != value.Undefined {
			frames = append(frames, ecmascript.StackFrame{Function: "next", Receiver: cmp.Or(c.Name.String(), "Generator")})
		}
	}
	if depth == 0 && m.depth > 0 {
		frames = m.appendAwaiters(frames, m.coroutineOf(&m.frames[1]), limit)
	}
	return frames[:min(len(frames), limit)]
}

func (m *Machine) describe(where location, callee, this Value) ecmascript.StackFrame {
	described, c := m.locate(uint64(where)), m.codes[where.code()]
	if c.unit != nil && c.unit.eval {
		caller := m.locate(uint64(c.unit.origin))
		described.EvalOrigin = ecmascript.StackFrame{
			Function: cmp.Or(caller.Function, "<anonymous>"), File: caller.File, Line: caller.Line, Column: caller.Column,
		}.String()
		if described.Function == "anonymous" {
			described.Function = "eval"
		}
	}
	if !c.Is(bytecode.TopLevel) {
		if described.Receiver = m.receiverName(this); described.Receiver != "" {
			described.Method = m.methodName(this, callee, described.Function)
		}
	}
	return described
}

// nativeCalledBy describes the built-in that a frame is calling, if it is calling one that traces list.
func (m *Machine) nativeCalledBy(f *frame) (described ecmascript.StackFrame, isListed bool) {
	c := m.codes[f.code]
	// What the host's own library calls is no more the user's business than Node's bindings are.
	if c.indexOf(f.ip) < 0 || c.unit == nil || strings.HasPrefix(c.unit.source.Name, "node:") {
		return described, false
	}
	if op := f.ip.op; op != opCall && op != opCallMany && op != opCallNative && op != opNew {
		return described, false
	}
	call, w := f.ip.call(), m.windowAt(f.base)
	callee, this := w.v[call.callee], value.Undefined
	if callee.Tag() != value.TagNative {
		return described, false
	}
	if call.this != noSlot && f.ip.op != opNew {
		this = w.v[call.this]
	}
	name := m.a.NativeOf(callee).Name
	if name == "" || strings.HasSuffix(name, "Error") || slices.Contains(unlistedNatives, name) || m.h.ClassOf(this) == heap.ClassGenerator {
		return described, false
	}
	return ecmascript.StackFrame{Function: name, Receiver: m.receiverName(this), Constructor: f.ip.op == opNew}, true
}

// coroutineOf returns the generator or async function that a frame was resumed from, or Undefined.
func (m *Machine) coroutineOf(f *frame) Value {
	if f.kind&resumed == 0 {
		return value.Undefined
	}
	holder := m.stack.values[f.base-1]
	class := m.h.ClassOf(holder)
	if class != classAsyncFunction && class != heap.ClassGenerator || m.h.Internal(holder, coroutineCallee) != f.callee {
		return value.Undefined
	}
	return holder
}

// appendAwaiters adds the async functions that wait for a running one, each at its await.
func (m *Machine) appendAwaiters(frames []ecmascript.StackFrame, coroutine Value, limit int) []ecmascript.StackFrame {
	h := m.h
	if h.ClassOf(coroutine) != classAsyncFunction {
		return frames
	}
	// Promises may wait for each other in a ring, so the walk is bounded.
	promise := h.Internal(coroutine, coroutinePromise)
	for steps := 0; steps < 4*limit && len(frames) < limit && promise != value.Undefined; steps++ {
		var handler Value
		var relay ecmascript.StackFrame
		if handler, promise, relay = m.a.SoleReaction(promise); relay.Async {
			frames = append(frames, relay)
		}
		if handler.Tag() != value.TagNative || m.a.NativeOf(handler) != m.natives.resumed.fulfilled {
			continue
		}
		waiter := m.a.Capture(handler, 0)
		if h.ClassOf(waiter) != classAsyncFunction {
			break
		}
		callee, this := h.Internal(waiter, coroutineCallee), h.Cell(h.Internal(waiter, coroutineFrame), bytecode.ThisSlot)
		described := m.describe(location(m.codeOf(callee).index)<<32|location(h.Internal(waiter, coroutineAt).Int()+1), callee, this)
		described.Async = true
		frames, promise = append(frames, described), h.Internal(waiter, coroutinePromise)
	}
	return frames
}

// importedNameOffset finds an imported name in its declaration, since the parser keeps only where that starts.
func importedNameOffset(source string, entry bytecode.Import) int32 {
	start := int(entry.Position) + len("import ")
	declaration, _, _ := strings.Cut(source[min(start, len(source)):], " from")
	words := strings.FieldsFuncSeq(declaration, func(r rune) bool { return strings.ContainsRune("{}, \t\r\n", r) })
	offset := 0
	for word := range words {
		if offset += strings.Index(declaration[offset:], word); word == entry.Name.String() {
			return int32(start + offset)
		}
		offset += len(word)
	}
	return int32(start) // a default import
}

// receiverName returns what V8 prints before a method's name.
func (m *Machine) receiverName(this Value) string {
	a := m.a
	switch {
	case this == raw || this.IsNumber():
		return "Number"
	case this.IsString():
		return "String"
	case !this.IsObject() || this == a.Global():
		return ""
	case this.IsFunction():
		return cmp.Or(m.nameOf(this), "Function")
	}
	name := m.nameOf(a.Peek(this, heap.KeyConstructor))
	if tag := a.Peek(this, heap.SymbolToStringTag); tag.IsString() && (name == "Object" || name == "") {
		return a.GoString(tag)
	}
	return cmp.Or(name, "Object")
}

func (m *Machine) nameOf(function Value) string {
	if !function.IsFunction() {
		return ""
	}
	if name := m.a.Peek(m.a.Backing(function), heap.KeyName); name.IsString() {
		return m.a.GoString(name)
	}
	return ""
}

// methodName returns the one key under which a receiver holds a function, or "".
func (m *Machine) methodName(this, callee Value, functionName string) string {
	if this.Tag() != value.TagObject {
		return ""
	}
	found := ""
	for o := this; o.Tag() == value.TagObject; o = m.h.Objects[o.Index()].Proto {
		// A dictionary may be huge, and an error must not cost a search of it.
		if m.h.Objects[o.Index()].Shape == heap.DictionaryShape {
			continue
		}
		for _, key := range m.h.AppendKeys(nil, o) {
			if place, _ := m.h.Find(o, key); !key.IsString() || m.h.Cell(place.Block, place.Slot) != callee {
				continue
			}
			name := m.a.GoString(key)
			if name == functionName || found != "" && found != name {
				return ""
			}
			found = name
		}
	}
	return found
}
