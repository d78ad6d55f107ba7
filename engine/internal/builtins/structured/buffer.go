package structured

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 25.1 and 25.2: ArrayBuffer and SharedArrayBuffer.

// fixedLength is the greatest length of a buffer that cannot be resized.
const fixedLength = -1

type bufferClass struct {
	name                   string
	constructor, prototype ecmascript.Intrinsic
	shared                 bool
}

var (
	plainBuffers  = bufferClass{"ArrayBuffer", ecmascript.ArrayBufferConstructor, ecmascript.ArrayBufferPrototype, false}
	sharedBuffers = bufferClass{"SharedArrayBuffer", ecmascript.SharedArrayBufferConstructor, ecmascript.SharedArrayBufferPrototype, true}

	keyMaxByteLength = heap.StaticKey("maxByteLength")
)

// buffer returns a buffer's record, which is valid until the next allocation or call.
func buffer(a *Agent, o Value) *heap.Buffer { return &a.Buffers[o.Index()] }

func (k bufferClass) install(a *Agent) {
	constructor, proto := a.DefineClass(k.name, 1, k.construct, k.constructor, k.prototype)
	constructor.Species()
	getter := func(name string, read func(b *heap.Buffer) Value) {
		proto.Getter(name, func(a *Agent, c Call) Value {
			if !k.includes(a, c.This) {
				return k.incompatible(a, name, c.This)
			}
			return read(buffer(a, c.This))
		})
	}
	isResizable := func(b *heap.Buffer) Value { return value.Bool(b.Max != fixedLength) }
	getter("byteLength", func(b *heap.Buffer) Value { return value.Int(len(b.Data)) })
	getter("maxByteLength", func(b *heap.Buffer) Value {
		if b.Detached {
			return value.Zero
		}
		return value.Int(max(b.Max, len(b.Data)))
	})
	proto.Method("slice", 2, k.slice)
	if k.shared {
		getter("growable", isResizable)
		proto.Method("grow", 1, k.resizer("grow"))
	} else {
		constructor.Method("isView", 1, func(_ *Agent, c Call) Value { return value.Bool(c.Arg(0).Tag() == value.TagView) })
		getter("resizable", isResizable)
		getter("detached", func(b *heap.Buffer) Value { return value.Bool(b.Detached) })
		proto.Method("resize", 1, k.resizer("resize"))
		proto.Method("transfer", 0, k.transferrer("transfer", true))
		proto.Method("transferToFixedLength", 0, k.transferrer("transferToFixedLength", false))
	}
	proto.Tag(k.name)
}

func (k bufferClass) includes(a *Agent, v Value) bool {
	return v.Tag() == value.TagBuffer && buffer(a, v).Shared == k.shared
}

func (k bufferClass) incompatible(a *Agent, method string, this Value) Value {
	return support.IncompatibleReceiver(a, k.name+".prototype."+method, this)
}

// requireAttached throws unless v is a buffer of this class that still has its bytes.
func (k bufferClass) requireAttached(a *Agent, v Value, method string) Value {
	if !k.includes(a, v) {
		return k.incompatible(a, method, v)
	}
	if buffer(a, v).Detached {
		return detached(a, k.name+".prototype."+method)
	}
	return value.Undefined
}

func detached(a *Agent, operation string) Value {
	return a.TypeError("Cannot perform %s on a detached ArrayBuffer", operation)
}

func throwOutOfBounds(a *Agent, operation string) Value {
	return a.TypeError("Cannot perform %s on a detached or out-of-bounds ArrayBuffer", operation)
}

func (k bufferClass) allocate(a *Agent, proto Value, length, limit int) Value {
	if !a.Fits(max(length, limit)) {
		return a.RangeError("Array buffer allocation failed")
	}
	o := a.NewBuffer(length, limit)
	buffer(a, o).Shared = k.shared
	return a.WithPrototype(o, proto)
}

func (k bufferClass) construct(a *Agent, c Call) Value {
	if err := support.RequireNew(a, c, k.name); err.Thrown() {
		return err
	}
	length, err := a.ToIndex(c.Arg(0), "Invalid array buffer length")
	if err.Thrown() {
		return err
	}
	limit, err := lengthLimit(a, c.Arg(1), length)
	if err.Thrown() {
		return err
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, k.prototype)
	if proto.Thrown() {
		return proto
	}
	return k.allocate(a, proto, length, limit)
}

// lengthLimit reads the constructor's maxByteLength option.
func lengthLimit(a *Agent, options Value, length int) (int, Value) {
	const invalid = "Invalid array buffer max length"
	if !options.IsObject() {
		return fixedLength, value.Undefined
	}
	option := a.Get(options, keyMaxByteLength)
	if option.Thrown() || option.IsUndefined() {
		return fixedLength, option
	}
	limit, err := a.ToIndex(option, invalid)
	if !err.Thrown() && limit < length {
		err = a.RangeError(invalid)
	}
	return limit, err
}

func (k bufferClass) slice(a *Agent, c Call) Value {
	o := c.This
	if err := k.requireAttached(a, o, "slice"); err.Thrown() {
		return err
	}
	length := len(buffer(a, o).Data)
	from, to, err := support.Bounds(a, c.Arg(0), c.Arg(1), length)
	if err.Thrown() {
		return err
	}
	constructor := a.SpeciesConstructor(o, a.Intrinsic(k.constructor))
	if constructor.Thrown() {
		return constructor
	}
	result := a.Construct(constructor, constructor, value.Int(max(0, to-from)))
	if result.Thrown() {
		return result
	}
	for _, b := range []Value{result, o} {
		if err := k.requireAttached(a, b, "slice"); err.Thrown() {
			return err
		}
	}
	if result == o {
		return a.TypeError("ArrayBuffer subclass returned this from species constructor")
	}
	if len(buffer(a, result).Data) < to-from {
		return a.TypeError("ArrayBuffer subclass returned too small a buffer")
	}
	if to = min(to, len(buffer(a, o).Data)); from < to {
		copy(buffer(a, result).Data, buffer(a, o).Data[from:to])
	}
	return result
}

func (k bufferClass) resizer(method string) ecmascript.NativeFunc {
	invalid := k.name + ".prototype." + method + ": Invalid length parameter"
	return func(a *Agent, c Call) Value {
		if !k.includes(a, c.This) || buffer(a, c.This).Max == fixedLength {
			return k.incompatible(a, method, c.This)
		}
		length, err := a.ToIndex(c.Arg(0), invalid)
		if !err.Thrown() {
			err = k.requireAttached(a, c.This, method)
		}
		if err.Thrown() {
			return err
		}
		if b := buffer(a, c.This); length > b.Max || k.shared && length < len(b.Data) {
			return a.RangeError("%s", invalid)
		}
		a.ResizeBuffer(c.This, length)
		return value.Undefined
	}
}

func (k bufferClass) transferrer(method string, keepResizable bool) ecmascript.NativeFunc {
	const invalid = "Invalid array buffer length"
	return func(a *Agent, c Call) Value {
		o := c.This
		if !k.includes(a, o) {
			return k.incompatible(a, method, o)
		}
		length, err := len(buffer(a, o).Data), value.Undefined
		if !c.Arg(0).IsUndefined() {
			length, err = a.ToIndex(c.Arg(0), invalid)
		}
		if !err.Thrown() {
			err = k.requireAttached(a, o, method)
		}
		if err.Thrown() {
			return err
		}
		if buffer(a, o).External {
			return a.TypeError("ArrayBuffer is not detachable and could not be cloned.")
		}
		limit := fixedLength
		if keepResizable {
			limit = buffer(a, o).Max
		}
		if limit != fixedLength && length > limit {
			return a.RangeError(invalid)
		}
		result := k.allocate(a, a.Intrinsic(k.prototype), length, limit)
		if !result.Thrown() {
			copy(buffer(a, result).Data, buffer(a, o).Data)
			a.DetachBuffer(o)
		}
		return result
	}
}
