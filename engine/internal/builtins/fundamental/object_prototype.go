package fundamental

import (
	"cmp"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 20.1.3: the properties of Object.prototype.

func installObjectPrototype(a *Agent, proto ecmascript.Builder) {
	proto.Method("__defineGetter__", 2, defineAccessor("__defineGetter__", ecmascript.HasGet))
	proto.Method("__defineSetter__", 2, defineAccessor("__defineSetter__", ecmascript.HasSet))
	proto.Method("hasOwnProperty", 1, objectHasOwnProperty)
	proto.Method("__lookupGetter__", 1, lookupAccessor(ecmascript.HasGet))
	proto.Method("__lookupSetter__", 1, lookupAccessor(ecmascript.HasSet))
	proto.Method("isPrototypeOf", 1, objectIsPrototypeOf)
	proto.Method("propertyIsEnumerable", 1, objectPropertyIsEnumerable)
	proto.Method("toString", 0, ObjectToString)
	proto.Method("valueOf", 0, objectValueOf)
	proto.Accessor(a.Key("__proto__"), getProto, setProto)
	proto.Method("toLocaleString", 0, objectToLocaleString)
}

func defineAccessor(method string, half ecmascript.Fields) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		o := a.ToObject(c.This)
		if o.Thrown() {
			return o
		}
		if !a.IsCallable(c.Arg(1)) {
			return a.TypeError("Object.prototype.%s: Expecting function", method)
		}
		key := a.ToPropertyKey(c.Arg(0))
		if key.Thrown() {
			return key
		}
		descriptor := ecmascript.Descriptor{
			Flags: heap.Enumerable | heap.Configurable,
			Has:   half | ecmascript.HasEnumerable | ecmascript.HasConfigurable,
		}
		if half == ecmascript.HasGet {
			descriptor.Get = c.Arg(1)
		} else {
			descriptor.Set = c.Arg(1)
		}
		if err := a.DefinePropertyOrThrow(o, key, descriptor); err.Thrown() {
			return err
		}
		return value.Undefined
	}
}

func lookupAccessor(half ecmascript.Fields) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		o := a.ToObject(c.This)
		if o.Thrown() {
			return o
		}
		key := a.ToPropertyKey(c.Arg(0))
		if key.Thrown() {
			return key
		}
		for o != value.Null {
			descriptor, found, err := a.GetOwnProperty(o, key)
			switch {
			case err.Thrown():
				return err
			case found && half == ecmascript.HasGet:
				return descriptor.Get
			case found:
				return descriptor.Set
			}
			if o = a.GetPrototypeOf(o); o.Thrown() {
				return o
			}
			a.Poll()
		}
		return value.Undefined
	}
}

// keyAndThis converts the key before the receiver, as the specification orders.
func keyAndThis(a *Agent, c Call) (key, o Value) {
	if key = a.ToPropertyKey(c.Arg(0)); key.Thrown() {
		return key, key
	}
	return key, a.ToObject(c.This)
}

func objectHasOwnProperty(a *Agent, c Call) Value {
	key, o := keyAndThis(a, c)
	if o.Thrown() {
		return o
	}
	return a.HasOwnProperty(o, key)
}

func objectPropertyIsEnumerable(a *Agent, c Call) Value {
	key, o := keyAndThis(a, c)
	if o.Thrown() {
		return o
	}
	descriptor, found, err := a.GetOwnProperty(o, key)
	if err.Thrown() {
		return err
	}
	return value.Bool(found && descriptor.Enumerable())
}

func objectIsPrototypeOf(a *Agent, c Call) Value {
	v := c.Arg(0)
	if !v.IsObject() {
		return value.False
	}
	o := a.ToObject(c.This)
	if o.Thrown() {
		return o
	}
	for {
		switch v = a.GetPrototypeOf(v); {
		case v.Thrown():
			return v
		case v == value.Null, v == o:
			return value.Bool(v == o)
		}
		a.Poll()
	}
}

// What Object.prototype.toString returns for the objects that it knows without Symbol.toStringTag.
var (
	objectTag   = heap.StaticKey("[object Object]")
	arrayTag    = heap.StaticKey("[object Array]")
	functionTag = heap.StaticKey("[object Function]")
	classTags   = map[heap.Class]Value{
		heap.ClassArguments: heap.StaticKey("[object Arguments]"),
		heap.ClassError:     heap.StaticKey("[object Error]"),
		heap.ClassBoolean:   heap.StaticKey("[object Boolean]"),
		heap.ClassNumber:    heap.StaticKey("[object Number]"),
		heap.ClassString:    heap.StaticKey("[object String]"),
		heap.ClassDate:      heap.StaticKey("[object Date]"),
		heap.ClassRegExp:    heap.StaticKey("[object RegExp]"),
	}
)

// ObjectToString is Object.prototype.toString, on which Array.prototype.toString falls back.
func ObjectToString(a *Agent, c Call) Value {
	switch c.This {
	case value.Undefined:
		return a.Key("[object Undefined]")
	case value.Null:
		return a.Key("[object Null]")
	}
	o := a.ToObject(c.This)
	isArray := a.IsArray(o)
	if isArray.Thrown() {
		return isArray
	}
	switch tag := a.Get(o, heap.SymbolToStringTag); {
	case tag.Thrown():
		return tag
	case tag.IsString():
		return support.Concat(a, a.Key("[object "), tag, a.Key("]"))
	case isArray == value.True:
		return arrayTag
	case a.IsCallable(o):
		return functionTag
	}
	return cmp.Or(classTags[a.ClassOf(o)], objectTag)
}

func objectValueOf(a *Agent, c Call) Value {
	return a.ToObject(c.This)
}

func objectToLocaleString(a *Agent, c Call) Value {
	if err := a.RequireObjectCoercible(c.This, "Object.prototype.toLocaleString"); err.Thrown() {
		return err
	}
	return a.Invoke(c.This, heap.KeyToString)
}

func getProto(a *Agent, c Call) Value {
	return prototypeOf(a, c.This)
}

func setProto(a *Agent, c Call) Value {
	if err := a.RequireObjectCoercible(c.This, "set Object.prototype.__proto__"); err.Thrown() {
		return err
	}
	if proto := c.Arg(0); proto.IsObject() || proto == value.Null {
		return setPrototypeOrThrow(a, c.This, proto)
	}
	return value.Undefined
}
