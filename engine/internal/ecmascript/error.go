package ecmascript

import (
	"fmt"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// NewError returns an error with a message and a stack trace. It does not throw it.
func (a *Agent) NewError(proto Value, message string) Value {
	err := a.NewInstance(heap.ClassError, proto)
	a.CaptureStack(err, value.Undefined)
	a.Put(err, heap.KeyMessage, a.String(message), heap.Hidden)
	return err
}

// ThrowError throws an error whose prototype is the given intrinsic.
func (a *Agent) ThrowError(proto Intrinsic, format string, args ...any) Value {
	return value.Throw(a.NewError(a.Intrinsic(proto), fmt.Sprintf(format, args...)))
}

// TypeError throws a TypeError.
func (a *Agent) TypeError(format string, args ...any) Value {
	return a.ThrowError(TypeErrorPrototype, format, args...)
}

// RangeError throws a RangeError.
func (a *Agent) RangeError(format string, args ...any) Value {
	return a.ThrowError(RangeErrorPrototype, format, args...)
}

// SyntaxError throws a SyntaxError.
func (a *Agent) SyntaxError(format string, args ...any) Value {
	return a.ThrowError(SyntaxErrorPrototype, format, args...)
}

// ReferenceError throws a ReferenceError.
func (a *Agent) ReferenceError(format string, args ...any) Value {
	return a.ThrowError(ReferenceErrorPrototype, format, args...)
}

// URIError throws a URIError.
func (a *Agent) URIError(format string, args ...any) Value {
	return a.ThrowError(URIErrorPrototype, format, args...)
}

// errorHeader is Error.prototype.toString without running any JavaScript.
func (a *Agent) errorHeader(o Value) string {
	name, message := "Error", ""
	if v := a.Peek(o, heap.KeyName); v != value.Undefined && !v.IsObject() {
		name = a.Describe(v)
	}
	if v := a.Peek(o, heap.KeyMessage); v != value.Undefined && !v.IsObject() {
		message = a.Describe(v)
	}
	if name == "" || message == "" {
		return name + message
	}
	return name + ": " + message
}

// Peek returns a named data property of an object or its prototypes without running any JavaScript.
// It gives undefined for an accessor, and stops at a proxy.
func (a *Agent) Peek(o, key Value) Value {
	for ; o.IsObject(); o = a.prototypeOf(o) {
		if p, ok := a.findNamed(o, key); ok {
			if p.Flags&heap.Accessor != 0 {
				break
			}
			return a.Load(p)
		}
	}
	return value.Undefined
}

// Describe returns the text that V8 puts in a message for v, without running any JavaScript.
func (a *Agent) Describe(v Value) string {
	switch {
	case v.IsSymbol() && a.IsPrivate(v):
		return a.FunctionName(v)
	case v.IsSymbol():
		if description := a.SymbolDescription(v); description != value.Undefined {
			return "Symbol(" + a.GoString(description) + ")"
		}
		return "Symbol()"
	case !v.IsObject():
		return a.primitiveText(v).String()
	case v.Tag() == value.TagClosure:
		return abbreviate(a.ClosureInfo(v).Source)
	case v.Tag() == value.TagNative:
		return "function " + a.NativeOf(v).Name + "() { [native code] }"
	case v.Tag() == value.TagBound:
		return "function () { [native code] }"
	case a.ClassOf(v) == heap.ClassError:
		return a.errorHeader(v)
	}
	return a.describeObject(v)
}

func (a *Agent) describeObject(o Value) string {
	for a.ClassOf(o) == heap.ClassProxy && a.proxyTarget(o) != value.Null {
		o = a.proxyTarget(o)
	}
	if a.Peek(o, heap.KeyToString) == a.Peek(a.Intrinsic(ObjectPrototype), heap.KeyToString) {
		if name := a.Peek(a.Peek(o, heap.KeyConstructor), heap.KeyName); name.IsString() && name != value.EmptyString {
			return "#<" + a.GoString(name) + ">"
		}
	}
	tag := a.ClassOf(o).String()
	if custom := a.Peek(o, heap.SymbolToStringTag); custom.IsString() {
		tag = a.GoString(custom)
	} else if o.IsArray() {
		tag = "Array"
	} else if o.Tag() == value.TagView {
		tag = a.Views[o.Index()].Type.String()
	}
	return "[object " + tag + "]"
}

// abbreviate shortens a function's source as V8 does in a message.
func abbreviate(source string) string {
	if text := value.TextOf(source); text.Len() > 128 {
		return text.Slice(0, 111).String() + "...<omitted>..." + text.Slice(text.Len()-2, text.Len()).String()
	}
	return source
}

// Quote is [Agent.Describe] with quotation marks around a string.
func (a *Agent) Quote(v Value) string {
	if v.IsString() {
		return `"` + a.GoString(v) + `"`
	}
	return a.Describe(v)
}

// DescribeTyped returns v's type and, for a primitive, its value, as V8 names a value that has no source text.
func (a *Agent) DescribeTyped(v Value) string {
	kind := a.GoString(a.TypeOf(v))
	if v == value.Undefined || v.IsObject() || v.IsSymbol() || v.IsBigInt() {
		return kind
	}
	return kind + " " + a.Quote(v)
}

// SetFailure throws the TypeError that says why an assignment to a property of v was refused.
func (a *Agent) SetFailure(v, key Value) Value {
	name := a.Describe(key)
	for o := a.firstInChain(v); o != value.Null; o = a.prototypeOf(o) {
		if a.ClassOf(o) == heap.ClassProxy {
			return a.TypeError("'set' on proxy: trap returned falsish for property '%s'", name)
		}
		d, found, _ := a.GetOwnProperty(o, key)
		switch {
		case found && d.IsAccessor():
			return a.TypeError("Cannot set property %s of %s which has only a getter", name, a.Describe(v))
		case found && (!d.Writable() || a.ClassOf(o) == heap.ClassNamespace):
			return a.readOnly(v, name)
		case found && v.IsArray() && key == heap.KeyLength:
			return a.TypeError("Cannot delete property '%d' of [object Array]", a.ArrayLength(v)-1)
		}
	}
	switch {
	case v.IsString() && (key == heap.KeyLength || key.IsInt() && key.Int() < a.StringLength(v)):
		return a.readOnly(v, name)
	case !v.IsObject():
		return a.TypeError("Cannot create property '%s' on %s '%s'", name, a.GoString(a.TypeOf(v)), a.Describe(v))
	case v.IsArray() && a.isExtensible(v):
		return a.readOnly(v, "length")
	}
	return a.TypeError("Cannot add property %s, object is not extensible", name)
}

func (a *Agent) readOnly(v Value, name string) Value {
	return a.TypeError("Cannot assign to read only property '%s' of %s '%s'", name, a.GoString(a.TypeOf(v)), a.Describe(v))
}

func (a *Agent) defineFailure(o, key Value) Value {
	name := a.Describe(key)
	if a.ClassOf(o) == heap.ClassProxy {
		return a.TypeError("'defineProperty' on proxy: trap returned falsish for property '%s'", name)
	}
	if a.HasOwnProperty(o, key) == value.True {
		return a.TypeError("Cannot redefine property: %s", name)
	}
	if _, ok := a.numericKey(o, key); ok {
		return a.TypeError("Invalid typed array index")
	}
	return a.TypeError("Cannot define property %s, object is not extensible", name)
}
