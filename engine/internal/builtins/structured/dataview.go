package structured

import (
	"slices"
	"strings"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 25.3: DataView objects.

const outsideView = "Offset is outside the bounds of the DataView"

// view returns a view's record, which is valid until the next allocation or call.
func view(a *Agent, o Value) *heap.View { return &a.Views[o.Index()] }

func installDataView(a *Agent) {
	_, proto := a.DefineClass("DataView", 1, constructDataView, ecmascript.ViewConstructors[heap.DataView], ecmascript.ViewPrototypes[heap.DataView])
	getter := func(name string, read func(v *heap.View) Value) {
		proto.Getter(name, func(a *Agent, c Call) Value {
			err := requireDataView(a, c.This, name)
			if !err.Thrown() && name != "buffer" {
				err = requireInBounds(a, c.This, name)
			}
			if err.Thrown() {
				return err
			}
			return read(view(a, c.This))
		})
	}
	getter("buffer", func(v *heap.View) Value { return v.Buffer })
	getter("byteLength", func(v *heap.View) Value { return value.Int(v.Length) })
	getter("byteOffset", func(v *heap.View) Value { return value.Int(v.Offset) })
	for t := range heap.DataView {
		if t != heap.Uint8Clamped {
			name := strings.TrimSuffix(t.String(), "Array")
			proto.Method("get"+name, 1, dataViewGetter("get"+name, t))
			proto.Method("set"+name, 2, dataViewSetter("set"+name, t))
		}
	}
	proto.Tag("DataView")
}

func requireDataView(a *Agent, v Value, method string) Value {
	if v.Tag() != value.TagView || view(a, v).Type != heap.DataView {
		return support.IncompatibleReceiver(a, "DataView.prototype."+method, v)
	}
	return value.Undefined
}

func requireInBounds(a *Agent, v Value, method string) Value {
	if view(a, v).OutOfBounds {
		return throwOutOfBounds(a, "DataView.prototype."+method)
	}
	return value.Undefined
}

func constructDataView(a *Agent, c Call) Value {
	if err := support.RequireNew(a, c, "DataView"); err.Thrown() {
		return err
	}
	source := c.Arg(0)
	if source.Tag() != value.TagBuffer {
		return a.TypeError("First argument to DataView constructor must be an ArrayBuffer")
	}
	offset, err := a.ToIndex(c.Arg(1), "Start offset %s is outside the bounds of the buffer")
	if !err.Thrown() {
		err = checkRange(a, source, offset, 0)
	}
	if err.Thrown() {
		return err
	}
	available, fixed := len(buffer(a, source).Data)-offset, -1
	if !c.Arg(2).IsUndefined() {
		if fixed, err = a.ToIndex(c.Arg(2), "Invalid DataView length %s"); err.Thrown() {
			return err
		}
		if fixed > available {
			return a.RangeError("Invalid DataView length %d", fixed)
		}
	} else if buffer(a, source).Max == fixedLength {
		fixed = available
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, ecmascript.ViewPrototypes[heap.DataView])
	if proto.Thrown() {
		return proto
	}
	// Finding the prototype may have run a script that changed the buffer.
	if err := checkRange(a, source, offset, fixed); err.Thrown() {
		return err
	}
	return a.WithPrototype(a.NewView(heap.DataView, source, offset, fixed), proto)
}

func checkRange(a *Agent, source Value, offset, length int) Value {
	switch b := buffer(a, source); {
	case b.Detached:
		return detached(a, "DataView constructor")
	case offset > len(b.Data):
		return a.RangeError("Start offset %d is outside the bounds of the buffer", offset)
	case offset+length > len(b.Data):
		return a.RangeError("Invalid DataView length %d", length)
	}
	return value.Undefined
}

// dataViewOffset checks the receiver and converts the first argument of a get or set method.
func dataViewOffset(a *Agent, c Call, method string) (int, Value) {
	if err := requireDataView(a, c.This, method); err.Thrown() {
		return 0, err
	}
	return a.ToIndex(c.Arg(0), outsideView)
}

// dataViewBytes returns the bytes of one element.
func dataViewBytes(a *Agent, o Value, method string, offset int, t heap.ElementType) ([]byte, Value) {
	if bytes := view(a, o).Bytes(); offset+t.Size() <= len(bytes) {
		return bytes[offset : offset+t.Size()], value.Undefined
	}
	if err := requireInBounds(a, o, method); err.Thrown() {
		return nil, err
	}
	return nil, a.RangeError(outsideView)
}

func dataViewGetter(method string, t heap.ElementType) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		offset, err := dataViewOffset(a, c, method)
		if err.Thrown() {
			return err
		}
		bytes, err := dataViewBytes(a, c.This, method, offset, t)
		if err.Thrown() {
			return err
		}
		var w word
		copy(w.bytes(t), bytes)
		if littleEndian := a.ToBoolean(c.Arg(1)); !littleEndian {
			slices.Reverse(w.bytes(t))
		}
		return decode(a, t, w)
	}
}

func dataViewSetter(method string, t heap.ElementType) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		offset, err := dataViewOffset(a, c, method)
		if err.Thrown() {
			return err
		}
		item := support.ToElement(a, t, c.Arg(1))
		if item.Thrown() {
			return item
		}
		bytes, err := dataViewBytes(a, c.This, method, offset, t)
		if err.Thrown() {
			return err
		}
		w := encode(a, t, item)
		copy(bytes, w.bytes(t))
		if littleEndian := a.ToBoolean(c.Arg(2)); !littleEndian {
			slices.Reverse(bytes)
		}
		return value.Undefined
	}
}
