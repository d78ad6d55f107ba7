package host

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/wasm"
)

// wasmBinding is the state behind lib/internal/webassembly.js.
type wasmBinding struct {
	*Host
	store *wasm.Store
	// buffers holds the ArrayBuffer of each memory that has not grown since the program asked for it.
	buffers map[*wasm.Memory]*heap.Handle
	// hasGrown is set when a memory grows, until the stale buffers are detached.
	hasGrown bool
	calls    wasmCalls
}

var wasmValueTypes = map[string]byte{
	"i32": wasm.I32, "i64": wasm.I64, "f32": wasm.F32, "f64": wasm.F64, "anyfunc": wasm.FuncRef, "externref": wasm.ExternRef,
}

// newWasmBinding returns the module that lib/internal/wasm_binding.d.ts describes.
func (h *Host) newWasmBinding() Value {
	a := h.agent
	w := &wasmBinding{Host: h, buffers: map[*wasm.Memory]*heap.Handle{}}
	w.store = wasm.NewStore(w.reserveMemory)
	w.initCalls()
	h.wasmStore = w.store
	getTable := func(c call) *wasm.Table { return c.unwrap(0).(*wasm.Table) }
	return h.natives([]native{
		{"compile", w.compile},
		{"instantiate", w.instantiate},
		{"newMemory", func(c call) Value {
			if !a.Fits(a.Size() + c.integer(0)*wasmPageBytes) {
				return a.RangeError("WebAssembly.Memory(): could not allocate memory")
			}
			return w.wrapResult(w.store.NewMemory(c.integer(0), c.integer(1)))
		}},
		{"getBuffer", func(c call) Value { return w.getBuffer(c.unwrap(0).(*wasm.Memory)) }},
		{"growMemory", w.growMemory},
		{"newTable", func(c call) Value {
			return w.wrapResult(w.store.NewTable(wasmValueTypes[c.text(0)], c.integer(1), c.integer(2)))
		}},
		{"getTableSize", func(c call) Value { return value.Int(getTable(c).Size()) }},
		{"getElement", func(c call) Value { return w.decode(getTable(c).ElementType, getTable(c).Get(c.integer(1))) }},
		{"setElement", func(c call) Value {
			ref, err := w.encodeOptional(getTable(c).ElementType, c.Rest(2))
			if !err.Thrown() {
				getTable(c).Set(c.integer(1), ref)
			}
			return err
		}},
		{"growTable", func(c call) Value {
			ref, err := w.encodeOptional(getTable(c).ElementType, c.Rest(2))
			if err.Thrown() {
				return err
			}
			return value.Int(getTable(c).Grow(c.integer(1), ref))
		}},
		{"newGlobal", func(c call) Value {
			bits, err := w.encodeOptional(wasmValueTypes[c.text(0)], c.Rest(2))
			if err.Thrown() {
				return err
			}
			return w.wrapResult(w.store.NewGlobal(wasmValueTypes[c.text(0)], c.flag(1), bits))
		}},
		{"getGlobal", func(c call) Value {
			global := c.unwrap(0).(*wasm.Global)
			return w.decode(global.Type(), global.Get())
		}},
		{"setGlobal", func(c call) Value {
			global := c.unwrap(0).(*wasm.Global)
			bits, err := w.encode(global.Type(), c.Arg(1))
			if !err.Thrown() && !global.Set(bits) {
				return a.TypeError("set WebAssembly.Global.value: Can't set the value of an immutable global.")
			}
			return err
		}},
	})
}

const wasmPageBytes = 64 << 10

func (w *wasmBinding) wrapResult(entity any, err error) Value {
	if err != nil {
		return w.agent.RangeError("%v", err)
	}
	return w.wrap(entity)
}

// throwError throws an instance of one of WebAssembly's error classes.
func (w *wasmBinding) throwError(class, message string) Value {
	a := w.agent
	constructor := a.Get(a.Get(w.load("internal/webassembly"), a.Key("errorClasses")), a.Key(class))
	return throw(a.Construct(constructor, value.Undefined, a.String(message)))
}

// compile returns a module and its description, or the message of a CompileError.
func (w *wasmBinding) compile(c call) Value {
	a := w.agent
	module, err := w.store.Compile(c.bytes(0))
	if err != nil {
		return a.String(err.Error())
	}
	imports, exports, sections := a.ArrayOf(), a.ArrayOf(), a.ArrayOf()
	for _, entry := range module.Imports {
		valueType := value.Undefined
		for name, code := range wasmValueTypes {
			if code == entry.ValueType {
				valueType = a.Key(name)
			}
		}
		a.Push(imports, w.object(field{"module", a.String(entry.Module)}, field{"name", a.String(entry.Name)},
			field{"kind", a.Key(entry.Kind.String())}, field{"valueType", valueType}))
	}
	for _, entry := range module.Exports {
		a.Push(exports, w.object(field{"name", a.String(entry.Name)}, field{"kind", a.Key(entry.Kind.String())}, field{"index", value.Int(entry.Index)}))
	}
	for _, section := range module.CustomSections {
		a.Push(sections, w.object(field{"name", a.String(section.Name)}, field{"data", a.NewExternalBuffer(section.Data)}))
	}
	return w.object(field{"handle", w.wrap(module)}, field{"imports", imports}, field{"exports", exports}, field{"sections", sections})
}

// instantiate takes a module, and a function or an entity's handle for each import. It returns the same for each export.
func (w *wasmBinding) instantiate(c call) Value {
	a, module := w.agent, c.unwrap(0).(*wasm.Module)
	imports := make([]wasm.Extern, len(module.Imports))
	for i, entry := range module.Imports {
		imported := a.Element(c.Arg(1), i)
		if entry.Kind != wasm.KindFunction {
			imports[i] = a.Foreign(a.Internal(imported, 0)).(wasm.Extern)
		} else if function := w.getWasmFunction(imported); function != nil && function.IsExported() {
			imports[i] = function
		} else {
			imports[i] = w.newHostFunction(imported, entry.Signature)
		}
	}
	w.calls.depth++
	exports, err := w.store.Instantiate(module, imports)
	if thrown := w.finishCall(err, "LinkError"); thrown.Thrown() {
		return thrown
	}
	values := make([]Value, len(exports))
	for i, export := range exports {
		if function, isFunction := export.(*wasm.Function); isFunction {
			values[i] = w.wrapFunction(function, module.Exports[i].Index)
		} else if export != nil {
			values[i] = w.wrap(export)
		}
	}
	return a.ArrayOf(values...)
}

// reserveMemory counts the growth of a linear memory as storage off the heap.
func (w *wasmBinding) reserveMemory(bytes int) bool {
	w.hasGrown = true
	return w.agent.ReserveExternalBytes(bytes, w.agent.Global())
}

func (w *wasmBinding) getBuffer(memory *wasm.Memory) Value {
	if w.buffers[memory] == nil {
		w.buffers[memory] = w.agent.NewHandle(w.agent.NewExternalBuffer(memory.Bytes()))
	}
	return w.buffers[memory].Value
}

func (w *wasmBinding) growMemory(c call) Value {
	memory := c.unwrap(0).(*wasm.Memory)
	previousPages, ok := memory.Grow(uint32(c.integer(1)))
	if !ok {
		return w.agent.RangeError("WebAssembly.Memory.grow(): Maximum memory size exceeded")
	}
	w.detachBuffer(memory)
	return value.Int(int(previousPages))
}

// detachStaleBuffers must run whenever control passes from WebAssembly to JavaScript.
func (w *wasmBinding) detachStaleBuffers() {
	if !w.hasGrown {
		return
	}
	w.hasGrown = false
	for memory, buffer := range w.buffers {
		if len(w.agent.Buffers[buffer.Value.Index()].Data) != int(memory.Size()) {
			w.detachBuffer(memory)
		}
	}
}

func (w *wasmBinding) detachBuffer(memory *wasm.Memory) {
	if buffer := w.buffers[memory]; buffer != nil {
		w.agent.DetachBuffer(buffer.Value)
		w.agent.Release(buffer)
		delete(w.buffers, memory)
	}
}
